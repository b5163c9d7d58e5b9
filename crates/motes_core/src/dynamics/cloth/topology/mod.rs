//! What instances of a cloth share, because it depends only on their shape and pins.

mod adjacency;
pub(super) mod batches;
pub(super) mod cache;
pub(super) mod geometry;
pub(super) mod pin_paths;
pub(super) mod pin_selection;
pub(super) mod shared;
mod weak_cache;
