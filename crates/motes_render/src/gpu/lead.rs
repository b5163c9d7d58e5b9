//! Where the head of a strip is. Both back ends trace strips from this.

use bevy::prelude::*;

/// A strip reaches to where its next particle would be born, if that place is known.
#[derive(Debug, Clone, Copy, Default)]
pub enum Lead {
    /// The place is not known, so each strip ends at its youngest particle.
    #[default]
    Loose,
    /// The place is the emitter.
    Emitter {
        /// The one strip that the emitter is adding to.
        strand: u32,
        /// The emitter's position in the world.
        position: Vec3,
        /// Whether that position is a step ahead of the particles, as they are drawn.
        is_ahead: bool,
    },
    /// Each strip reaches to the parent particle that it trails.
    Parent {
        /// The emitter of the parent particles.
        emitter: Entity,
        /// The age at which a parent particle stops emitting.
        ends: f32,
    },
}
