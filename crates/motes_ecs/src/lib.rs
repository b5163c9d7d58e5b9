//! The simulation half of [`bevy_motes`](https://docs.rs/bevy_motes): components, the six ordered
//! stages and asset loading. It runs without a renderer.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

mod clock;
mod effect;
mod entities;
mod error_log;
mod instance;
pub mod jobs;
mod meter;
mod physics;
mod plugin;
mod pool;
mod scene;
mod schedule;
mod settings;
mod step;

pub use crate::{
    effect::{
        BackendStatus, EffectAsset, EffectFinished, EffectInstance, EffectModifiers,
        EffectParameters, EffectPart, EffectParts, FallbackReason, Holds, Muted, PartIndex,
        ParticleEffect, PlayState, Playback, WhenFinished,
    },
    entities::{EmittedBy, Particle},
    error_log::LastError,
    meter::Meter,
    physics::{Anchors, ClothState, Grab, Spring, SpringBroke, SpringState},
    plugin::SimulationPlugin,
    pool::{
        EffectBurst, EmitterState, Follows, GpuOffer, GpuPool, GpuRefusal, GpuShare, PoolStep,
        Progress, Readiness, SpareBudget, SubEmitter,
    },
    scene::{AwaitsAsset, ForeignCollider, Placer, PoseHistory, Teleported, Viewers},
    schedule::{FrameSystems, MotesFrame, MotesStep, MotesSystems, MotesUpdate},
    settings::MotesSettings,
    step::{
        GpuPoolData, GpuPoolDataItem, GpuPools, ParticleDied, ParticleHit, ParticleSource,
        StepInputs, Surroundings,
    },
};
