//! The main world's part in drawing: looks, bounds, lights, and waiting until a look can be drawn.

pub(crate) mod bounds;
pub(crate) mod emit_mesh;
pub(crate) mod facing;
pub(crate) mod field_texture;
pub(crate) mod key;
pub(crate) mod library;
pub(crate) mod lights;
pub(crate) mod lines;
pub(crate) mod look;
pub(crate) mod ready;
pub(crate) mod shape_mesh;
mod sprite;
pub(crate) mod strips;
pub(crate) mod surface;
mod texture;
pub(crate) mod viewers;
