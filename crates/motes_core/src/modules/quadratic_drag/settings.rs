//! What a file says of quadratic drag.

use crate::format::Quantity;

settings! {
    /// Resistance in proportion to the square of the speed. Under a gravity g, a particle falls at up to
    /// √(g / coefficient).
    pub struct QuadraticDrag {
        /// The deceleration at a speed of 1.
        coefficient: f32 = 0.1 => Quantity::of("1/u").at_least(0.0).usually(0.0, 2.0),
    }
}
