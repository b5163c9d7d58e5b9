//! What a file says of radial motion.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// Motion straight away from a point.
    pub struct RadialVelocity {
        /// The speed. Negative draws particles in, and stops them at the point.
        speed: f32 = 1.0 => Quantity::VELOCITY,
        /// The point.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The name of an anchor that `center` is measured from. Without that anchor it does nothing.
        target: String = String::new(),
    }
}
