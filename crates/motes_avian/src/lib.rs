//! Makes a game's [avian](https://docs.rs/avian3d) colliders stop the particles and cloth of
//! [`bevy_motes`](https://docs.rs/bevy_motes).
//!
//! Depend on `bevy_motes`, and turn on its `avian3d` or its `avian2d` feature.

#![cfg(any(feature = "2d", feature = "3d"))]

mod mirror;
mod parts;
#[cfg(feature = "2d")]
mod prism;
#[cfg(feature = "3d")]
mod solid;

use bevy::prelude::*;

/// Mirrors each collider that is not a sensor and not disabled, and all collision layers.
pub struct AvianCollidersPlugin;

impl Plugin for AvianCollidersPlugin {
    fn build(&self, app: &mut App) {
        #[cfg(feature = "2d")]
        mirror::register::<mirror::Avian2d>(app);
        #[cfg(feature = "3d")]
        mirror::register::<mirror::Avian3d>(app);
    }
}
