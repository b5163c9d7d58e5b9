//! Limits how much of a character's motion reaches its cloth.
//!
//! The cloth is simulated as if its character moved at a velocity that follows the true one within some limits. It is
//! carried through the rest of the motion, bodily, before each step.

use bevy_math::{Affine3A, Mat3A, Quat, Vec3A};

use crate::{effect::Skinning, skinning::mean_scale};

#[derive(Debug, Default)]
pub(super) struct Inertia {
    /// The velocity that the cloth takes its character to have.
    pub felt_velocity: Vec3A,
}

/// How the joint that carries a cloth moves in one step.
pub(super) struct CarrierMotion {
    /// The middle of the pins, at the two ends of the step.
    pub pivots: [Vec3A; 2],
    /// What it does to a direction.
    pub linear: Mat3A,
    pub has_teleported: bool,
    /// The cloth's length in the world.
    pub length: f32,
    pub dt: f32,
}

impl CarrierMotion {
    fn is_jump(&self, settings: &Skinning) -> bool {
        self.has_teleported
            || self.linear.determinant() < 0.0
            || self.pivots[0].distance(self.pivots[1]) > settings.teleport * self.length
    }

    /// A map that takes the first pivot to a point.
    fn about_pivot(&self, matrix3: Mat3A, to: Vec3A) -> Affine3A {
        Affine3A { matrix3, translation: to - matrix3 * self.pivots[0] }
    }
}

impl Inertia {
    /// The part of the motion that the cloth does not feel.
    pub fn unfelt(&mut self, motion: &CarrierMotion, settings: &Skinning) -> Affine3A {
        let CarrierMotion { pivots: [from, to], linear, length, dt, .. } = *motion;
        let mut unfelt = linear;
        if motion.is_jump(settings) {
            self.felt_velocity = linear * self.felt_velocity;
        } else {
            let wanted = ((to - from) / dt).clamp_length_max(settings.max_speed * length);
            self.felt_velocity += (wanted - self.felt_velocity)
                .clamp_length_max(settings.max_acceleration * length * dt);

            let growth = mean_scale(&Affine3A { matrix3: linear, translation: Vec3A::ZERO });
            let turn = Quat::from_mat3a(&(linear / growth)).normalize();
            let turn = if turn.w < 0.0 { -turn } else { turn };
            let half_angle = libm::atan2f(turn.xyz().length(), turn.w);
            let (sin, cos) =
                libm::sincosf((half_angle - 0.5 * settings.max_turn.to_radians() * dt).max(0.0));
            unfelt = Mat3A::from_quat(Quat::from_vec4(
                (turn.xyz().normalize_or_zero() * sin).extend(cos),
            )) * growth;
        }
        motion.about_pivot(unfelt, to - self.felt_velocity * dt)
    }
}
