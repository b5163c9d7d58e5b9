//! Gives each pool a slot on the GPU, and bounds the number of particles that it can have.

mod budget;
pub mod forecast;
pub mod plan;
pub mod refusal;
pub mod slots;
