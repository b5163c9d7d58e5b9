//! A step: its beginning, its births, and the runner that takes pools through their programs.

pub(crate) mod begin;
pub(crate) mod budget;
mod cost;
mod cpu_births;
pub(crate) mod frame;
mod gpu;
mod gpu_births;
pub(crate) mod messages;
pub(crate) mod runner;
pub(crate) mod seek;
pub(crate) mod spawn;
pub(crate) mod unseen;
pub(crate) mod watchers;

pub use self::unseen::Exposure;
pub use self::{
    gpu::{GpuPoolData, GpuPoolDataItem, GpuPools, StepInputs, Surroundings},
    messages::{ParticleDied, ParticleHit, ParticleSource},
};
