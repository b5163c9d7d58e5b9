//! The entities that hold particles: emitters, and the passive pools of cloths, structures and
//! hand-spawned particles.

pub(crate) mod admission;
pub(crate) mod backend;
mod births;
pub(crate) mod burst;
pub(crate) mod emitter;
pub(crate) mod follow;
mod gpu_refusal;
mod gpu_share;
pub(crate) mod lifecycle;
pub(crate) mod nozzle;
mod pool_step;
mod state;
pub(crate) mod sub_emitter;
pub(crate) mod surface;

pub use self::{
    backend::{GpuOffer, Readiness},
    burst::EffectBurst,
    emitter::{EmitterState, GpuPool},
    follow::Follows,
    gpu_refusal::GpuRefusal,
    gpu_share::{GpuShare, SpareBudget},
    pool_step::PoolStep,
    state::Progress,
    sub_emitter::SubEmitter,
};
pub(crate) use self::{
    births::{Births, BudgetClass},
    pool_step::interpolate,
    state::{Environment, Events, OverBudget, PassiveState, Pool},
};
