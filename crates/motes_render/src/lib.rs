//! The drawing half of [`bevy_motes`](https://docs.rs/bevy_motes): instanced sprites, spheres and
//! meshes for `Camera2d` and `Camera3d`.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.
//!
//! Each way of drawing particles is a folder in `looks`, and no other module names one. A frame goes
//! through the shared modules in this order:
//!
//! | Module | World | Does |
//! |---|---|---|
//! | `appearance` | Main | Turns each entity's look component into a pipeline key, assets and numbers |
//! | `scene` | Main | Measures bounds, places lights, and holds effects until they can be drawn |
//! | `extract` | Both | Lists the visible emitters, and packs their instances into the `frame` |
//! | `queue` | Render | Turns that list into draws for each view, each with its `pipeline` |
//! | `upload` | Render | Sends the instances and the emitter `table` to the GPU |
//! | `draw` | Render | Issues the draw calls. Those that read the `scene_color` have a pass of their own |

mod appearance;
mod bindings;
mod draw;
mod extract;
mod frame;
pub mod gpu_draws;
mod ignored;
mod instance;
mod library;
mod looks;
mod material;
mod pass;
mod pipeline;
mod plugin;
mod pool;
mod queue;
mod scene;
mod scene_color;
mod table;
mod upload;

pub use appearance::given::{ParticleAtlas, ParticleMesh, ParticleTexture};
pub use library::{map_image, solid_mesh};
pub use material::game::{EmitterMaterial, ParticleMaterial, ParticleMaterialPlugin};
pub use plugin::DrawingPlugin;
pub use scene::{
    bounds::ParticleBounds, cloth_surface::OwnMaterial, field_texture::FieldTexture,
    ready::DrawStats,
};
