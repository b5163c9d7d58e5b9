//! The drawing half of [`bevy_motes`](https://docs.rs/bevy_motes): instanced sprites, spheres and
//! meshes for `Camera2d` and `Camera3d`.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

mod gpu;
mod plugin;
mod scene;

pub use gpu::resident;
pub use plugin::DrawingPlugin;
pub use scene::{
    bounds::ParticleBounds,
    field_texture::FieldTexture,
    look::{ParticleMesh, ParticleTexture},
    ready::DrawStats,
    shape_mesh::ShapeMesh,
    surface::OwnMaterial,
};
