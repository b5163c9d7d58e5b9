//! The geometry and the impulse of a hit, which speculative contacts and sweeps share.

use bevy_math::Vec3A;

use crate::effect::Collision;

/// A ball that goes more than this many radii in a step is a bullet. Its path is swept against the
/// other balls, since its neighbours at the start of the step are not those that it meets.
pub(super) const BULLET_TRAVEL: f32 = 2.0;
/// The solver is told of at most this many radii of an overlap, so that a deep one opens gently.
pub(super) const MAX_OVERLAP: f32 = 0.2;

/// The motion of one ball as seen from another.
pub(super) struct RelativeMotion {
    /// The vector between the centres at time 0.
    pub offset: Vec3A,
    /// How that vector changes by time 1.
    pub travel: Vec3A,
    /// The sum of the radii.
    pub radii: f32,
}

impl RelativeMotion {
    /// The first root of |offset + t × travel| = radii, or the time of the closest approach as an
    /// error if there is none. `travel` must not be zero.
    ///
    /// It is measured back from the closest approach. The usual formula subtracts two squares of the
    /// distance, and so loses the radii of small balls that are far apart.
    #[inline(always)]
    pub fn time_of_impact(&self) -> Result<f32, f32> {
        let Self { offset, travel, radii } = *self;
        let travel_squared = travel.length_squared();
        let closest = -offset.dot(travel) / travel_squared;
        let half_chord_squared = radii * radii - (offset + travel * closest).length_squared();
        if half_chord_squared > 0.0 {
            Ok(closest - (half_chord_squared / travel_squared).sqrt())
        } else {
            Err(closest)
        }
    }
}

/// How two surfaces meet.
#[derive(Debug, Clone, Copy)]
pub(super) struct Material {
    pub restitution: f32,
    pub friction: f32,
}

impl Material {
    /// That of a ball against a collider.
    #[inline]
    pub fn of(ball: &Collision) -> Self {
        Self { restitution: ball.restitution, friction: ball.friction }
    }

    /// That of two balls.
    #[inline]
    pub fn between(a: &Collision, b: &Collision) -> Self {
        Self {
            restitution: a.restitution.midpoint(b.restitution),
            friction: a.friction.midpoint(b.friction),
        }
    }

    /// How a hit changes the relative velocity: by -(1 + e) vₙ along the normal, and against the
    /// sliding by at most μ times that. The impulse is this times the effective mass.
    #[inline]
    pub fn velocity_change(self, velocity: Vec3A, normal: Vec3A) -> Vec3A {
        let normal_velocity = velocity.dot(normal);
        let along = (-normal_velocity).max(0.0) * (1.0 + self.restitution);
        let across = (normal * normal_velocity - velocity).clamp_length_max(self.friction * along);
        normal * along + across
    }
}
