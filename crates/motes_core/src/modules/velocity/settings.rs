//! What a file says of an added velocity.

use crate::{format::Quantity, step::Space};

settings! {
    /// A velocity that moves particles, and that no force or drag acts on.
    pub struct AddedVelocity {
        /// Along x.
        x: f32 = 0.0 => Quantity::VELOCITY,
        /// Along y.
        y: f32 = 0.0 => Quantity::VELOCITY,
        /// Along z.
        z: f32 = 0.0 => Quantity::VELOCITY,
        /// Whether x, y and z are in the emitter's frame, or in the world's.
        space: Space = Space::Local,
    }
}
