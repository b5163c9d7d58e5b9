//! What a file says of orbital motion.

use bevy_math::Vec3;

use crate::format::{Quantity, check_direction};

settings! {
    /// Motion round an axis. It turns each particle's place, so the radius stays exactly as it is.
    pub struct OrbitalVelocity {
        /// Degrees a second, anticlockwise seen from the axis's tip.
        rate: f32 = 90.0 => Quantity::TURNING,
        /// The speed away from the axis. Negative draws particles in, and stops them there.
        outward: f32 = 0.0 => Quantity::VELOCITY,
        /// The direction of the axis. Use +z in 2D.
        axis: Vec3 = Vec3::Y,
        /// A point on the axis.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The name of an anchor that `center` is measured from, and that carries the particles with it.
        target: String = String::new(),
    }

    fn check(&self) {
        check_direction("axis", self.axis)
    }
}
