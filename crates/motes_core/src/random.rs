//! Random values as a pure function of (instance seed, emitter name, birth key, channel).
//!
//! Nothing is drawn from a stream, so a value is the same on any thread and in any order.

use std::f32::consts::TAU;

use bevy_math::Vec2;

use crate::simd::*;

macro_rules! channels {
    ($($name:ident),+) => {
        /// What a random value is for. Each channel has eight independent draws.
        #[derive(Debug, Clone, Copy)]
        #[expect(missing_docs, reason = "each is named for its setting")]
        pub enum Channel { $($name),+ }

        impl Channel {
            /// Every channel.
            pub const ALL: [Self; [$(Self::$name),+].len()] = [$(Self::$name),+];
        }
    };
}

// A channel's place here salts its values, so add new ones at the end.
channels! {
    Lifetime, Size, Speed, VelocityX, VelocityY, VelocityZ, Rotation, Spin, Color, Shape, Wander,
    Chance, Look, Spread, Timing
}

impl Channel {
    const DRAWS: u32 = 8;

    /// The number that [`mix`] turns, with a particle's own, into one draw.
    pub(crate) fn salt(self, draw: u32) -> u32 {
        (self as u32 * Self::DRAWS + draw + 1).wrapping_mul(0x9e37_79b9)
    }
}

/// The shifts and multipliers of Chris Wellons's public-domain `lowbias32` hash.
const MIX: ([u32; 3], [u32; 2]) = ([16, 15, 16], [0x7feb_352d, 0x846c_a68b]);

/// Scrambles the bits of a number.
pub fn mix(mut x: u32) -> u32 {
    let (shifts, factors) = MIX;
    x = (x ^ (x >> shifts[0])).wrapping_mul(factors[0]);
    x = (x ^ (x >> shifts[1])).wrapping_mul(factors[1]);
    x ^ (x >> shifts[2])
}

/// [`mix`] in each lane.
#[inline(always)]
pub(crate) fn mix_lanes<S: Simd>(mut x: Words<S>) -> Words<S> {
    let (shifts, factors) = MIX;
    x = (x ^ (x >> shifts[0])) * factors[0];
    x = (x ^ (x >> shifts[1])) * factors[1];
    x ^ (x >> shifts[2])
}

/// Random bits as a number in `0..1`, in each lane.
#[inline(always)]
pub(crate) fn unit_lanes<S: Simd>(bits: Words<S>) -> Floats<S> {
    (bits >> 8).bitcast::<S::i32s>().to_float::<Floats<S>>() * (1.0 / (1 << 24) as f32)
}

/// The seed of one emitter of one instance.
pub(crate) fn emitter_seed(instance_seed: u64, name: &str) -> u32 {
    let seed = mix(mix(instance_seed as u32 ^ 0x6d6f_7465) ^ (instance_seed >> 32) as u32);
    name.bytes().fold(seed, |seed, byte| mix(seed ^ u32::from(byte)))
}

/// An [`Rng`] in each lane.
#[derive(Clone, Copy)]
pub(crate) struct RngLanes<S: Simd>(Words<S>);

impl<S: Simd> RngLanes<S> {
    #[inline(always)]
    pub fn new(emitter_seed: u32, particle_seeds: Words<S>) -> Self {
        Self(mix_lanes::<S>(mix_lanes::<S>(particle_seeds) ^ emitter_seed))
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Rng {
        Rng(self.0[lane])
    }

    #[inline(always)]
    pub fn bits(self, channel: Channel, draw: u32) -> Words<S> {
        mix_lanes::<S>(self.0 + channel.salt(draw))
    }

    #[inline(always)]
    pub fn unit(self, channel: Channel, draw: u32) -> Floats<S> {
        unit_lanes::<S>(self.bits(channel, draw))
    }
}

/// The random generator of one particle. It has no state: each value is named by a channel and a draw.
#[derive(Clone, Copy)]
pub(crate) struct Rng(u32);

impl Rng {
    pub fn new(emitter_seed: u32, particle_seed: u32) -> Self {
        Self(mix(mix(particle_seed) ^ emitter_seed))
    }

    /// A generator of its own for the `nth` of something.
    pub fn split(self, nth: u32) -> Self {
        Self::new(self.0, nth)
    }

    /// Uniform in `0..1`.
    pub fn unit(self, channel: Channel, draw: u32) -> f32 {
        (mix(self.0.wrapping_add(channel.salt(draw))) >> 8) as f32 / (1 << 24) as f32
    }

    /// Uniform in `-0.5..0.5`.
    #[cfg(test)]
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
    #[cfg(test)]
    pub fn on_sphere(self, channel: Channel) -> bevy_math::Vec3 {
        let z = 2.0 * self.centered(channel, 0);
        (self.on_circle(channel, 1) * (1.0 - z * z).sqrt()).extend(z)
    }
}
