//! What a file says of wind.

use crate::{format::Quantity, step::Space};

settings! {
    /// An acceleration whose strength can rise and fall.
    pub struct Wind {
        /// Acceleration along x.
        x: f32 = 0.0 => Quantity::ACCELERATION,
        /// Acceleration along y.
        y: f32 = 0.0 => Quantity::ACCELERATION,
        /// Acceleration along z.
        z: f32 = 0.0 => Quantity::ACCELERATION,
        /// How much the strength varies: at 1, from nothing to double.
        gust: f32 = 0.0 => Quantity::FRACTION,
        /// About how many gusts come a second.
        gust_rate: f32 = 0.5 => Quantity::RATE,
        /// Whether x, y and z are the world's axes, or those of its emitter or force field.
        space: Space = Space::World,
    }
}
