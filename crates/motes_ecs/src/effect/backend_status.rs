//! Where an effect is simulated.

use bevy::prelude::*;
use motes_core::effect::Backend;

/// Where an effect runs, and why. It is beside each [`Playback`](crate::Playback).
#[derive(Component, Debug, Clone, Copy, Default, PartialEq)]
pub struct BackendStatus {
    pub(crate) wanted: Backend,
    pub(crate) fallback: Option<FallbackReason>,
}

impl BackendStatus {
    /// The back end that simulates it.
    pub fn running(&self) -> Backend {
        if self.fallback.is_some() { Backend::Cpu } else { self.wanted }
    }

    /// The back end that its `Backend` component, or else its file, asks for.
    pub fn wanted(&self) -> Backend {
        self.wanted
    }

    /// Why it runs on the CPU, if it asked for the GPU.
    pub fn fallback(&self) -> Option<FallbackReason> {
        self.fallback
    }
}

/// Why an effect cannot run on the GPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FallbackReason {
    /// The `gpu` feature is off.
    #[error("bevy_motes was built without its `gpu` feature")]
    NoFeature,
    /// The app has no renderer.
    #[error("the app has no renderer")]
    NoRenderer,
    /// The device cannot run the kernels, as under WebGL2.
    #[error("the graphics device lacks compute shaders or indirect drawing")]
    NoCompute,
    /// The device's shader compiler has refused one of the kernels. Its error is in the log.
    #[error("the GPU back end's kernels do not compile on this device")]
    KernelRefused,
    /// The effects on the GPU together needed more than one of the device's buffers holds.
    #[error("the effects on the GPU fill the device's largest buffer")]
    GpuFull,
    /// The device had no memory left for the particles.
    #[error("the graphics device ran out of memory")]
    OutOfMemory,
    /// An emitter has `storage: Entities`.
    #[error("its particles are entities")]
    Entities,
    /// It has a structure.
    #[error("it has springs")]
    Springs,
    /// It has a cloth.
    #[error("it has cloth")]
    Cloth,
    /// Its `mutual` particles differ so much in size that one may touch more than the GPU keeps track of.
    #[error("some of its `mutual` particles are over four times the size of others")]
    MixedBalls,
    /// An emitter meets a triangle collider, and the scene's have over a million triangles together.
    #[error(
        "the scene's colliders have more triangles than the GPU holds, which is about a million"
    )]
    MeshCollider,
    /// Likewise, where that collider is avian's.
    #[error("avian's colliders have more triangles than the GPU holds, which is about a million")]
    AvianCollider,
    /// It would not fit in one of the device's buffers.
    #[error(
        "it may keep {needed} particles alive, and this device has room for {room}; lower its `capacity`"
    )]
    TooLarge {
        /// About the most particles that it keeps alive, by its emission, lifetimes and capacities.
        needed: u64,
        /// How many the device has room for.
        room: u64,
    },
}
