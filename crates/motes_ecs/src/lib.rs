//! The simulation half of [`bevy_motes`](https://docs.rs/bevy_motes): components, the six ordered
//! stages and asset loading. It runs without a renderer.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

mod asset;
mod backend;
mod budget;
mod burst;
mod clock;
mod cloth;
mod collider;
mod emitter;
mod family;
mod field;
mod follow;
mod fused;
mod grab;
mod instance;
pub mod jobs;
mod kernels;
mod messages;
mod meter;
mod modifiers;
mod particle;
mod playback;
mod plugin;
pub mod remote;
mod report;
mod schedule;
mod settings;
mod solve;
mod spawn;
mod spring;
mod stages;
mod structure;
pub mod track;

pub use asset::EffectAsset;
pub use backend::{BackendStatus, FallbackReason, GpuOffer, Readiness};
pub use burst::EffectBurst;
pub use cloth::{Anchors, ClothState};
pub use collider::{AwaitsAsset, ForeignCollider};
pub use emitter::{EmitterState, PoolStep};
pub use family::SubEmitter;
pub use follow::Follows;
pub use grab::Grab;
pub use instance::{
    EffectInstance, EffectParameters, EffectPart, EffectParts, Muted, PartIndex, ParticleEffect,
};
pub use messages::{ParticleDied, ParticleHit, ParticleSource};
pub use meter::Meter;
pub use modifiers::EffectModifiers;
pub use particle::{EmittedBy, Particle};
pub use playback::{EffectFinished, Holds, PlayState, Playback, WhenFinished};
pub use plugin::SimulationPlugin;
pub use report::LastError;
pub use schedule::{FrameSystems, MotesFrame, MotesStep, MotesSystems, MotesUpdate, add_to_step};
pub use settings::MotesSettings;
pub use spawn::Viewers;
pub use spring::{Spring, SpringBroke, SpringState};
pub use track::Teleported;
