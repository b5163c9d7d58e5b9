//! What a file says of an attractor.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// A pull toward a point.
    pub struct Attractor {
        /// The acceleration near the centre. Negative repels.
        strength: f32 = 10.0 => Quantity::ACCELERATION,
        /// The point.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The distance at which the pull is halved. Far beyond, it follows the inverse square.
        falloff: f32 = f32::INFINITY => Quantity::REACH,
        /// The name of an anchor that `center` is measured from. Without that anchor it does nothing.
        target: String = String::new(),
    }
}
