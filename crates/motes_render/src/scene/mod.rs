//! The main world's part in drawing: looks, bounds, and waiting until a look can be drawn.

pub(crate) mod bounds;
pub(crate) mod facing;
pub(crate) mod library;
pub(crate) mod look;
pub(crate) mod ready;
mod texture;
