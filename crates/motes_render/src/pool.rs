//! What drawing reads from a pool. No other module reads the simulation's state for that.

use bevy::{ecs::query::QueryData, prelude::*};
use motes_core::{
    effect::{Emitter, OverLife, Shape},
    particles::{Bounds, Particles, mirror_bits},
    pose::Pose,
};
use motes_ecs::{ClothState, EmitterState, PoolStep, PoseHistory};

/// The particles of an emitter, a cloth or a structure.
#[derive(QueryData)]
#[query_data(derive(Clone, Copy))]
pub(crate) struct Pool {
    pub particles: &'static Particles,
    pub step: &'static PoolStep,
    pub cloth: Option<&'static ClothState>,
    poses: &'static PoseHistory,
    emitter: Option<&'static EmitterState>,
}

impl<'w> PoolItem<'w, '_> {
    /// The pose that takes the pool's positions to the world.
    pub fn frame(&self) -> Pose {
        self.poses.drawn_frame(self.step.space())
    }

    /// The pose of the pool's entity in the world.
    pub fn pose(&self) -> &Pose {
        &self.poses.now
    }

    /// The position of the pool's entity in the world.
    pub fn origin(&self) -> Vec3 {
        self.poses.now.translation
    }

    /// The `MIRROR_BITS` of the pool's entity, as it stands now.
    pub fn mirror_bits(&self) -> u32 {
        mirror_bits(&self.poses.now)
    }

    /// Whether [`Self::origin`] is a step ahead of the particles, as they are drawn.
    pub fn is_origin_ahead(&self) -> bool {
        !self.poses.is_at_drawn_time
    }

    /// A cloth works out where its particles are drawn. For any other pool this is empty.
    pub fn cloth_positions(&self) -> &'w [Vec3] {
        self.cloth.map_or(&[], |cloth| &cloth.drawn)
    }

    fn settings(&self) -> Option<&'w Emitter> {
        self.emitter.map(|emitter| emitter.settings())
    }

    /// The curve that multiplies each particle's size.
    pub fn size_over_life(&self) -> &'w OverLife<f32> {
        static FLAT: OverLife<f32> = OverLife(Vec::new());
        self.settings().map_or(&FLAT, |settings| &settings.size_over_life)
    }

    /// The gradient that multiplies each particle's colour.
    pub fn color_over_life(&self) -> &'w OverLife<Color> {
        static WHITE: OverLife<Color> = OverLife(Vec::new());
        self.settings().map_or(&WHITE, |settings| &settings.color_over_life)
    }

    /// Whether its effect's tint applies to it.
    pub fn is_tinted(&self) -> bool {
        self.settings().is_none_or(|settings| settings.tinted)
    }

    /// A number from 0 to 1 that stays with the particle, or the strip, that has this key.
    #[inline]
    pub fn random(&self, key: u32) -> f32 {
        match self.emitter {
            Some(emitter) => emitter.random(key),
            None => (motes_core::random::mix(key) >> 8) as f32 / (1 << 24) as f32,
        }
    }

    /// Whether every particle is born at the emitter's own position.
    pub fn emits_from_a_point(&self) -> bool {
        self.settings().is_some_and(|settings| settings.shape == Shape::Point)
    }

    /// The seconds after its start at which emission ends.
    pub fn emission_end(&self) -> f32 {
        self.settings().map_or(0.0, |settings| settings.delay + settings.duration)
    }

    /// The strip that the emitter's own births are joining, while it emits.
    pub fn open_strand(&self) -> Option<u32> {
        self.emitter?.open_strand(self.step)
    }

    /// Whether the GPU may hold particles of this pool now.
    pub fn has_gpu_particles(&self) -> bool {
        self.emitter.is_some_and(|emitter| emitter.gpu_slot().is_some())
    }

    /// The bounds that the GPU last reported. `None` if the pool is simulated on the CPU.
    pub fn gpu_bounds(&self) -> Option<Bounds> {
        Some(self.emitter?.gpu.as_ref()?.bounds)
    }

    /// Whether the GPU's particles are all born at the emitter, so that old bounds tell where they can be.
    pub fn is_born_in_place(&self) -> bool {
        self.emitter.and_then(|emitter| emitter.gpu.as_ref()).is_some_and(|gpu| !gpu.has_strays)
    }

    /// The particles that lights can follow. The GPU sends back copies of a few for that.
    pub fn light_carriers(&self) -> &'w Particles {
        let gpu = self.emitter.and_then(|emitter| emitter.gpu.as_ref());
        gpu.map_or(self.particles, |gpu| &gpu.light_particles)
    }
}
