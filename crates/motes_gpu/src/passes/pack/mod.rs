//! Prepares what the renderer draws: the instances, and the arguments of its indirect draws.

pub mod batches;
pub mod draws;
mod records;
