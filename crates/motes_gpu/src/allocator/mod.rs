//! Gives each pool a slot on the GPU, and bounds the number of particles that it can have.

pub mod plan;
pub mod slots;
