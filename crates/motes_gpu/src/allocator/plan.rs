//! The start of a step: gives a slot to each pool that may have particles, and works out how many.
//!
//! The true counts are on the GPU, and come back late. So memory is sized by the most that a pool can
//! have: its last known count, plus all that may have been born since.

use std::ops::Range;

use bevy::prelude::*;
use motes_core::{
    emission::{self, SpawnBatch, TopUp},
    lowered::Trigger,
    program::Edits,
};
use motes_ecs::{GpuPool, GpuPoolDataItem, GpuPools, StepInputs, Surroundings};

use super::slots::{PoolHandle, Role, Slot, SlotAllocator};
use crate::layout::MAX_COUNT;

/// The most spawn events that one sub-emitter emits from at a time.
pub const MAX_SPAWN_EVENTS: u32 = emission::MAX_EVENTS as u32;

/// Emission by distance has memory set aside for parents that move this many units in a step.
const ASSUMED_STEP_DISTANCE: f32 = 2.0;

/// One pool's part in a step.
pub struct PoolDispatch {
    pub entity: Entity,
    pub handle: PoolHandle,
    /// Its range of [`StepPlan::batches`].
    pub batches: Range<usize>,
    /// The births in those batches.
    pub listed: u32,
    pub keep_alive: TopUp,
    pub edits: Edits,
}

#[derive(Clone, Copy)]
struct Candidate {
    entity: Entity,
    generation: usize,
    /// Its place in the query, which orders the pools of one generation.
    order: usize,
    parent: Option<Entity>,
}

/// The pools that have a slot in this step, with parents before their sub-emitters.
#[derive(Default)]
pub struct StepPlan {
    pub pools: Vec<PoolDispatch>,
    /// The spawn batches of all pools.
    pub batches: Vec<SpawnBatch>,
    /// Every pool that runs on the GPU, with or without a slot.
    candidates: Vec<Candidate>,
}

impl StepPlan {
    pub fn rebuild(
        &mut self,
        slots: &mut SlotAllocator,
        pools: &mut GpuPools,
        around: &Surroundings,
    ) {
        slots.free_orphans(|entity| pools.get(entity).ok()?.state.gpu_slot());
        self.pools.clear();
        self.batches.clear();
        self.candidates.clear();
        for pool in pools.iter_mut().filter(|pool| pool.state.gpu.is_some()) {
            let (entity, generation, parent) = (pool.entity, pool.generation(), pool.parent());
            let order = self.candidates.len();
            self.candidates.push(Candidate { entity, generation, order, parent });
        }
        self.candidates.sort_unstable_by_key(|it| (it.generation, it.order));

        for nth in 0..self.candidates.len() {
            let Candidate { entity, generation, parent, .. } = self.candidates[nth];
            let parent = parent.and_then(|parent| {
                Some(slots.at(pools.get(parent).ok()?.state.gpu_slot()?)?.handle)
            });
            let Ok(mut pool) = pools.get_mut(entity) else { continue };
            let Some(dispatch) = self.plan_pool(slots, &mut pool, parent.is_some()) else {
                continue;
            };
            let inputs = pool.inputs(around);
            link_to_parent(slots, dispatch.handle, parent, &inputs, generation);
            let parents = slots.max_parents(dispatch.handle);
            if let Some(slot) = slots.get_mut(dispatch.handle) {
                slot.is_emitting = pool.is_emitting();
                count_step(slot, &dispatch, parents, &inputs);
            }
            self.pools.push(dispatch);
        }
    }

    /// Whether any pool takes the step, or has an edit to apply.
    pub fn has_work(&self, pools: &GpuPools) -> bool {
        self.pools.iter().any(|dispatch| {
            dispatch.edits != default() || pools.get(dispatch.entity).is_ok_and(|it| it.is_active())
        })
    }

    /// Lists a pool's births. Returns `None` if it has no slot and needs none.
    fn plan_pool(
        &mut self,
        slots: &mut SlotAllocator,
        pool: &mut GpuPoolDataItem,
        has_parent: bool,
    ) -> Option<PoolDispatch> {
        let edits = pool.state.take_edits();
        if edits.reborn {
            if let Some(index) = pool.state.gpu_slot() {
                slots.free(index);
            }
            let share = std::mem::take(&mut pool.state.gpu.as_mut()?.share);
            pool.state.gpu = Some(Box::new(GpuPool { share, ..default() }));
            pool.particles.add_gpu_counts(0, 0, 0);
        }
        let first = self.batches.len();
        let share = &pool.state.gpu.as_ref()?.share;
        let keep_alive = share.keep_alive;
        self.batches.extend(&share.batches);
        let batches = first..self.batches.len();
        let listed = share.listed.min(MAX_COUNT.into()) as u32;

        let entity = pool.entity;
        let may_spawn = listed > 0 || keep_alive.population > 0 || (has_parent && pool.is_active());
        let gpu = pool.state.gpu.as_mut()?;
        if gpu.slot.is_none() && may_spawn {
            gpu.slot = Some(slots.allocate(entity, Role::Particles)?.index);
        }
        let handle = slots.at(gpu.slot?)?.handle;
        Some(PoolDispatch { entity, handle, batches, listed, keep_alive, edits })
    }
}

/// Sets the pool that a sub-emitter emits from. `Along` emits straight from the parent's particles.
/// The other rules emit from a pool of spawn events, which in turn is filled from the parent.
///
/// Generation `g` spawns in round `2g`, and its spawn events in round `2g - 1`.
fn link_to_parent(
    slots: &mut SlotAllocator,
    handle: PoolHandle,
    parent: Option<PoolHandle>,
    inputs: &StepInputs,
    generation: usize,
) {
    let Some(slot) = slots.get(handle) else { return };
    let entity = slot.entity;
    let mut events = slots.spawn_events_of(slot).map(|events| events.handle);
    let trigger = inputs.parent.and_then(|context| Trigger::of(context.rule));
    let is_active = inputs.step.dt > 0.0;

    let emits_from = if matches!(trigger, None | Some(Trigger::Along)) {
        if let Some(events) = events {
            slots.free(events.index);
        }
        parent
    } else {
        if events.is_none() && parent.is_some() && is_active {
            events = slots.allocate(entity, Role::SpawnEvents);
        }
        let parents = parent.and_then(|parent| slots.get(parent)).map_or(0, |it| it.max_count);
        if let Some(slot) = events.and_then(|events| slots.get_mut(events)) {
            slot.progress.steps += u64::from(is_active);
            // A particle is born and dies once, but it may hit something in every step.
            let is_on_hit = trigger == Some(Trigger::OnHit);
            let each = if is_on_hit { slot.since_readback().steps.min(4) as u32 } else { 1 };
            let max_count = slot.known_count().saturating_add(parents.saturating_mul(each));
            slot.max_count = max_count.min(2 * MAX_SPAWN_EVENTS);
            slot.parent = parent;
            slot.round = (2 * generation).saturating_sub(1);
        }
        events
    };
    if let Some(slot) = slots.get_mut(handle) {
        slot.parent = emits_from;
        slot.round = 2 * generation;
    }
}

/// Adds the step to a pool's progress, and works out the most particles that it can have after it.
fn count_step(slot: &mut Slot, dispatch: &PoolDispatch, parents: u32, inputs: &StepInputs) {
    let (settings, dt) = (inputs.emitter.settings(), inputs.step.dt as f32);
    if dt == 0.0 {
        return;
    }
    let population = dispatch.keep_alive.population;
    slot.progress.steps += 1;
    slot.progress.births += u64::from(dispatch.listed) + u64::from(population > 0);
    let since = slot.since_readback();

    let (steps, time) = (since.steps as f32, since.steps as f32 * dt);
    let per_parent = inputs.emitter.emission().most_births(time, ASSUMED_STEP_DISTANCE * steps);
    let from_parents = parents as f32 * per_parent;
    // The dead of a `keep_alive` population stay for one step, beside those that replace them.
    let kept = u64::from(slot.known_count()).max(2 * population);
    let max_count = kept.saturating_add(since.births).saturating_add(from_parents as u64);
    // Just after the capacity is lowered, the pool may still hold more than it allows.
    let limit = (2 * u64::from(settings.capacity)).max(slot.max_count.into());
    slot.max_count = max_count.min(limit).min(MAX_COUNT.into()) as u32;
}
