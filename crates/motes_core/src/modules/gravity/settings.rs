//! What a file says of gravity.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// A constant acceleration, fixed in the world.
    pub struct Gravity {
        /// In units a second squared.
        acceleration: Vec3 = Vec3::new(0.0, -9.81, 0.0) => Quantity::ACCELERATION,
    }
}
