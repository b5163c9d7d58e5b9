//! The main world's part in drawing: looks, bounds, and waiting until a look can be drawn.

pub(crate) mod bounds;
pub(crate) mod facing;
pub(crate) mod library;
pub(crate) mod lines;
pub(crate) mod look;
pub(crate) mod ready;
pub(crate) mod shape_mesh;
pub(crate) mod surface;
mod texture;
