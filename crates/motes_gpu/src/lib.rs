//! The GPU back end of [`bevy_motes`](https://docs.rs/bevy_motes): the six stages as compute passes.
//!
//! The CPU still keeps each effect's clock and timetable. For every step it writes *orders* for all
//! pools into one buffer, and a fixed set of kernels carries them out on one shared arena of
//! particles. Counts, bounds and hits come back in *reports*, a few frames later.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

mod calls;
mod deliver;
mod engine;
mod kernels;
mod layout;
mod memory;
mod orders;
mod pack;
mod plugin;
mod read;
mod report;
mod roster;
mod script;
mod seating;
mod setup;
mod step;
mod tables;

pub use engine::GpuStats;
pub use plugin::GpuPlugin;
pub use read::read_particles;
