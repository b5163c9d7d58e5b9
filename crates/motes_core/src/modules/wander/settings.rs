//! What a file says of wandering.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// Smooth wandering about a home. Every particle has its own path.
    pub struct Wander {
        /// The greatest offset along each axis of the particles' space; about 0.3 of it is
        /// typical. Other forces move a particle only along axes where this is 0.
        extent: Vec3 = Vec3::ONE => Quantity::LENGTH,
        /// About how many times a second a particle changes course.
        change: f32 = 0.3 => Quantity::RATE,
    }
}
