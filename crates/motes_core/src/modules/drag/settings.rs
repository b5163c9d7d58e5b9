//! What a file says of drag.

use crate::format::Quantity;

settings! {
    /// Resistance in proportion to speed.
    pub struct Drag {
        /// After a second, exp(-rate) of the speed is left.
        rate: f32 = 1.0 => Quantity::RATE,
    }
}
