//! What comes back from the GPU: counts, bounds, hits, deaths and lights in every frame, and whole
//! pools on request.

pub mod deliver;
pub mod particles;
pub mod queue;
