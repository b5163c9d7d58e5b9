//! About what a step costs, in steps of one plain particle.

use bevy::{ecs::query::QueryData, prelude::*};
use motes_core::{effect::Storage, particles::Particles};

use crate::{
    physics::ClothState,
    pool::{EmitterState, PassiveState},
    settings::MotesSettings,
};

/// What all prewarms share in a frame, and so do all effects that catch up. It is 10 to 20 ms.
pub(super) const WORK_PER_FRAME: usize = 4_000_000;

/// What an effect's step costs before it has any pool, and a pool before it has any particle.
pub(super) const STEP_COST: usize = 2048;
const POOL_COST: usize = 512;
/// A pool on the GPU costs its dispatches, and far less for each particle.
const GPU_POOL_COST: usize = 8192;
const GPU_PARTICLES_PER_UNIT: usize = 4;
/// What a particle costs for being an entity, and for each substep of the solver.
const ENTITY_COST: usize = 30;
const SUBSTEP_COST: usize = 8;

#[derive(QueryData)]
pub(crate) struct PoolCost {
    particles: &'static Particles,
    emitter: Option<&'static EmitterState>,
    cloth: Option<&'static ClothState>,
    is_passive: Has<PassiveState>,
}

impl PoolCostItem<'_, '_> {
    pub fn of_step(&self, settings: &MotesSettings) -> usize {
        if let Some(emitter) = self.emitter {
            let own = emitter.settings();
            let substeps = if own.collision.mutual { own.collision.substeps } else { 0 };
            let is_entity = own.storage == Storage::Entities;
            let each = 1 + SUBSTEP_COST * substeps as usize + ENTITY_COST * usize::from(is_entity);
            return match &emitter.gpu {
                Some(gpu) => GPU_POOL_COST + each * gpu.share.counted / GPU_PARTICLES_PER_UNIT,
                None => POOL_COST + each * self.particles.len(),
            };
        }
        let substeps = match self.cloth {
            Some(cloth) => cloth.instance.settings().substeps,
            None if self.is_passive => settings.spring_substeps,
            None => 0,
        };
        POOL_COST + SUBSTEP_COST * substeps as usize * self.particles.len()
    }
}
