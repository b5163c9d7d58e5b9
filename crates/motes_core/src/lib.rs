//! The engine-free half of [`bevy_motes`](https://docs.rs/bevy_motes): what an effect is, how its
//! file is read, and the kernels that move its particles. It needs no `App`, `World` or GPU.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

#[macro_use]
pub mod format;

pub mod collision;
pub mod dynamics;
pub mod effect;
pub mod emission;
pub mod file;
pub mod formula;
pub mod lowered;
pub mod modules;
pub mod noise;
pub mod particles;
pub mod picture;
pub mod pose;
pub mod program;
pub mod random;
pub mod records;
pub mod script;
mod serialization;
pub mod shader;
pub mod simd;
pub mod skinning;
pub mod step;
pub mod vary;
