//! Marks the entities that Motes can spawn again.

use bevy::prelude::*;

/// On an entity that Motes has spawned for an emitter or a structure, such as a light or a spring.
/// It is disabled with its parent. A loaded or cloned copy is despawned, since the copy of the
/// parent spawns its own.
#[derive(Component, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Transient {
    #[reflect(ignore)]
    is_original: bool,
}

impl Transient {
    /// The marker to spawn with.
    pub const ORIGINAL: Self = Self { is_original: true };

    pub(crate) fn is_copy(&self) -> bool {
        !self.is_original
    }
}
