//! The simulation half of [`bevy_motes`](https://docs.rs/bevy_motes): components, the six ordered
//! stages and asset loading. It runs without a renderer.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

mod clock;
mod copies;
mod disabling;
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
mod seekers;
mod settings;
mod shift;
mod step;

pub use crate::{
    disabling::mark_changed_when_enabled,
    effect::{
        BackendStatus, EffectAsset, EffectFinished, EffectInstance, EffectModifiers,
        EffectParameters, EffectPart, EffectParts, FallbackReason, Holds, Muted, PartIndex,
        ParticleEffect, PlayState, Playback, Prewarming, WhenFinished,
    },
    entities::{EmittedBy, Particle},
    error_log::LastError,
    meter::Meter,
    physics::{ClothState, Grab, Spring, SpringBroke, SpringState, Worn, solver_counters},
    plugin::SimulationPlugin,
    pool::{
        EffectBurst, EmitterState, Follows, GpuOffer, GpuPool, GpuRefusal, GpuShare, PoolStep,
        Progress, Readiness, SpareBudget, SubEmitter,
    },
    scene::{
        AnchorPart, Anchors, AwaitsAsset, ForeignCollider, Joint, ModelShape, Placer, PoseHistory,
        Rig, Teleported, Transient, Viewers,
    },
    schedule::{FrameSystems, MotesFrame, MotesStep, MotesSystems, MotesUpdate},
    seekers::Stepping,
    settings::MotesSettings,
    shift::ShiftParticles,
    step::{
        Exposure, GpuPoolData, GpuPoolDataItem, GpuPools, ParticleDied, ParticleHit,
        ParticleSource, StepInputs, Surroundings,
    },
};
