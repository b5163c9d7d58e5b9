//! The part of [`bevy_motes`](https://docs.rs/bevy_motes) that reads a game's meshes: levels as colliders, surfaces to emit
//! from, and the cloth and bone chains of characters. It needs no renderer.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

mod changed_assets;
mod character;
mod emit_character;
mod emit_mesh;
mod files;
#[cfg(feature = "gltf")]
mod gltf;
mod level;
mod model_collider;
mod paint;
mod plugin;
mod primitive;
mod read;
mod rig_reader;
mod scenes;
mod shape_mesh;
mod shared;

pub use self::{
    changed_assets::ChangedAssets, character::FittedBody, files::ModelFiles, level::ModelCollider,
    plugin::ModelsPlugin, primitive::Primitive, shape_mesh::ShapeMesh,
};
