//! What a file says of thrust.

use crate::format::Quantity;

settings! {
    /// An acceleration along each particle's own velocity. It does nothing to one at rest.
    pub struct Thrust {
        /// The speed that is gained in each second. Negative slows a particle, and never reverses it.
        acceleration: f32 = 5.0 => Quantity::ACCELERATION,
    }
}
