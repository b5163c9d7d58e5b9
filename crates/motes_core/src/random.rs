//! Random values as a pure function of (instance seed, emitter name, birth key, channel).
//!
//! Nothing is drawn from a stream, so a value is the same on any thread and in any order.

use std::f32::consts::TAU;

use bevy_math::{Vec2, Vec3};

/// What a random value is for. Each channel has eight independent draws.
#[derive(Debug, Clone, Copy)]
#[expect(missing_docs, reason = "each is named for its setting")]
pub enum Channel {
    Lifetime,
    Size,
    Speed,
    VelocityX,
    VelocityY,
    VelocityZ,
    Rotation,
    Spin,
    Color,
    Shape,
    Wander,
    Chance,
    Look,
}

impl Channel {
    const DRAWS: u32 = 8;

    /// Every channel.
    pub const ALL: [Self; 13] = {
        use Channel::*;
        [
            Lifetime, Size, Speed, VelocityX, VelocityY, VelocityZ, Rotation, Spin, Color, Shape,
            Wander, Chance, Look,
        ]
    };

    /// The number that [`mix`] turns, with a particle's own, into one draw.
    pub(crate) fn salt(self, draw: u32) -> u32 {
        (self as u32 * Self::DRAWS + draw + 1).wrapping_mul(0x9e37_79b9)
    }
}

/// The shifts and multipliers of Chris Wellons's public-domain `lowbias32` hash.
pub(crate) const MIX: ([u32; 3], [u32; 2]) = ([16, 15, 16], [0x7feb_352d, 0x846c_a68b]);

/// Scrambles the bits of a number.
pub fn mix(mut x: u32) -> u32 {
    let (shifts, factors) = MIX;
    x = (x ^ (x >> shifts[0])).wrapping_mul(factors[0]);
    x = (x ^ (x >> shifts[1])).wrapping_mul(factors[1]);
    x ^ (x >> shifts[2])
}

/// The seed of one emitter of one instance.
pub(crate) fn emitter_seed(instance_seed: u64, name: &str) -> u32 {
    let seed = mix(mix(instance_seed as u32 ^ 0x6d6f_7465) ^ (instance_seed >> 32) as u32);
    name.bytes().fold(seed, |seed, byte| mix(seed ^ u32::from(byte)))
}

/// All the random values of one particle.
#[derive(Clone, Copy)]
pub(crate) struct Dice(u32);

impl Dice {
    pub fn new(seed: u32, key: u32) -> Self {
        Self(mix(mix(key) ^ seed))
    }

    /// Uniform in `0..1`.
    pub fn unit(self, channel: Channel, draw: u32) -> f32 {
        (mix(self.0.wrapping_add(channel.salt(draw))) >> 8) as f32 / (1 << 24) as f32
    }

    /// Uniform in `-0.5..0.5`.
    pub fn centered(self, channel: Channel, draw: u32) -> f32 {
        self.unit(channel, draw) - 0.5
    }

    /// Standard normal, by the Box–Muller transform. It takes draws 0 and 1.
    pub fn normal(self, channel: Channel) -> f32 {
        (-2.0 * libm::logf(1.0 - self.unit(channel, 0))).sqrt() * self.on_circle(channel, 1).x
    }

    /// Uniform on the unit circle.
    pub fn on_circle(self, channel: Channel, draw: u32) -> Vec2 {
        let (sin, cos) = libm::sincosf(TAU * self.unit(channel, draw));
        Vec2::new(cos, sin)
    }

    /// Uniform on the unit sphere. It takes draws 0 and 1.
    pub fn on_sphere(self, channel: Channel) -> Vec3 {
        let z = 2.0 * self.centered(channel, 0);
        (self.on_circle(channel, 1) * (1.0 - z * z).sqrt()).extend(z)
    }
}
