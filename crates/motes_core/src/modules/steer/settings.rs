//! What a file says of steering noise.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// Curl noise that turns each particle toward its own direction there.
    pub struct Steer {
        /// How quickly a particle turns. At 1, it comes about two thirds of the way round in a second.
        rate: f32 = 3.0 => Quantity::RATE.usually(0.0, 20.0),
        /// The width of an eddy.
        size: f32 = 1.0 => Quantity::SPACING,
        /// About how many times a second the noise at one place changes.
        change: f32 = 0.3 => Quantity::RATE,
        /// Multiplies the noise along each axis. Use (1, 1, 0) in 2D.
        axes: Vec3 = Vec3::ONE => Quantity::FACTOR,
    }
}
