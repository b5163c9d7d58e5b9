//! The GPU back end of [`bevy_motes`](https://docs.rs/bevy_motes): the six stages as compute passes.
//!
//! The main world keeps each effect's clock and emission, and gives each pool a slot (`allocator`).
//! For every step it writes the settings of all pools as words (`parameters`), and lists the kernels
//! to dispatch (`passes`). That is plain data (`commands`), which is extracted once in a frame. The
//! render world carries it out (`executor`) on buffers that all pools share (`buffers`). Counts,
//! bounds and hits come back a few frames later (`readback`).
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

mod allocator;
mod buffers;
mod commands;
mod device;
mod error_handler;
mod error_scope;
mod executor;
mod kernels;
mod layout;
mod modules;
mod parameters;
mod passes;
mod pipelines;
mod plugin;
mod readback;
mod render;
mod scripts;
mod step;

pub use plugin::GpuPlugin;
pub use readback::particles::read_particles;
pub use render::GpuStats;
