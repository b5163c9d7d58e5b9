//! What a file says of homing.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// Steers each particle's velocity toward a point, and along with that point as it moves.
    pub struct Seek {
        /// The name of an anchor that `center` is measured from. Without that anchor it does nothing.
        target: String = String::new(),
        /// The point.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The speed at which a particle closes in.
        speed: f32 = 5.0 => Quantity::VELOCITY.at_least(0.0),
        /// How quickly it takes that velocity. After a second, exp(-rate) of the difference is left.
        rate: f32 = 8.0 => Quantity::RATE.usually(0.0, 30.0),
        /// The distance from which it slows, so as to stop at the point.
        slowing: f32 = 0.0 => Quantity::LENGTH,
        /// The age at which it starts to seek.
        delay: f32 = 0.0 => Quantity::TIME,
    }
}
