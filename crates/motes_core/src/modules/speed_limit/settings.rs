//! What a file says of a speed limit.

use crate::format::Quantity;

settings! {
    /// A limit on speed, which a particle comes down to over time.
    pub struct SpeedLimit {
        /// The limit.
        speed: f32 = 1.0 => Quantity::VELOCITY.at_least(0.0),
        /// After a second, exp(-rate) of the speed over the limit is left.
        rate: f32 = 5.0 => Quantity::RATE.or("Unlimited"),
    }
}
