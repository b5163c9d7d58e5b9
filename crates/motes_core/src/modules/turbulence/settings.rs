//! What a file says of turbulence, or of curl noise.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// A smooth, random field of acceleration, fixed in the world. It repeats every 8 sizes.
    pub struct Noise {
        /// The root mean square acceleration of the first octave.
        strength: f32 = 5.0 => Quantity::ACCELERATION,
        /// The width of an eddy.
        size: f32 = 1.0 => Quantity::SPACING,
        /// About how many times a second the field at one place changes.
        change: f32 = 0.3 => Quantity::RATE,
        /// Layers of detail, each half the size and strength of the last. Each costs as much as
        /// the first.
        octaves: u32 = 1 => Quantity::COUNT.within(1.0, 4.0),
        /// Multiplies the acceleration along each axis. Use (1, 1, 0) in 2D.
        axes: Vec3 = Vec3::ONE => Quantity::FACTOR,
    }
}
