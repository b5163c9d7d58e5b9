//! What a file says of damping.

use crate::format::Quantity;

settings! {
    /// A steady loss of speed, which stops a particle and never reverses it.
    pub struct Damping {
        /// The speed that is lost in each second.
        deceleration: f32 = 1.0 => Quantity::ACCELERATION.at_least(0.0),
    }
}
