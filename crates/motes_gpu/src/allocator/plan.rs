//! The start of a step: gives a slot to each pool that may have particles, and works out how many.

use std::ops::Range;

use bevy::prelude::*;
use motes_core::{
    emission::{SpawnBatch, TopUp},
    lowered::Trigger,
    program::Edits,
};
use motes_ecs::{GpuPool, GpuPoolDataItem, GpuPools, SpareBudget, StepInputs, Surroundings};

pub use super::forecast::MAX_SPAWN_EVENTS;
use super::{
    budget::{Bid, share_spare},
    forecast::{HIT_STEPS, Parents, forecast, forecast_events, slack_among},
    slots::{PoolHandle, Role, SlotAllocator},
};
use crate::layout::MAX_COUNT;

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
    /// The most particles that it has memory for, if its births may have to wait for more.
    pub allowance: Option<u32>,
    /// The most live particles that the budget leaves it, if it might otherwise have more.
    pub ceiling: Option<u32>,
    /// About the most particles that its own schedule keeps alive.
    pub most_alive: u64,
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
    /// The most hits and deaths that may wait to be read back. `None` if no pool reports any.
    pub events: Option<u64>,
    /// The births that the budget has refused.
    pub dropped: u64,
    /// Every pool that runs on the GPU, with or without a slot.
    candidates: Vec<Candidate>,
    bids: Vec<Bid>,
}

impl StepPlan {
    pub fn rebuild(
        &mut self,
        slots: &mut SlotAllocator,
        pools: &mut GpuPools,
        around: &Surroundings,
        spare: &SpareBudget,
    ) {
        slots.free_orphans(|entity| pools.get(entity).ok()?.state.gpu_slot());
        self.pools.clear();
        self.batches.clear();
        self.candidates.clear();
        self.bids.clear();
        (self.events, self.dropped) = (None, 0);
        for pool in pools.iter_mut().filter(|pool| pool.state.gpu.is_some()) {
            let (entity, generation, parent) = (pool.entity, pool.generation(), pool.parent());
            let order = self.candidates.len();
            self.candidates.push(Candidate { entity, generation, order, parent });
        }
        self.candidates.sort_unstable_by_key(|it| (it.generation, it.order));
        let slack = slack_among(self.candidates.iter().filter(|it| it.generation > 0).count());

        for nth in 0..self.candidates.len() {
            let Candidate { entity, generation, parent, .. } = self.candidates[nth];
            let parent = parent.and_then(|parent| {
                Some(slots.at(pools.get(parent).ok()?.state.gpu_slot()?)?.handle)
            });
            let Ok(mut pool) = pools.get_mut(entity) else { continue };
            let Some(mut dispatch) = self.plan_pool(slots, &mut pool, parent.is_some()) else {
                continue;
            };
            link_to_parent(slots, dispatch.handle, parent, &pool.inputs(around), generation);
            self.count_step(slots, &pool, &mut dispatch, slack, around);
            self.pools.push(dispatch);
        }

        share_spare(&mut self.bids, spare, |bid, share| {
            let ceiling = &mut self.pools[bid.pool].ceiling;
            if share < bid.wanted || ceiling.is_some() {
                *ceiling = Some((bid.counted + share) as u32);
            }
        });
    }

    /// Adds the step to a pool's progress, and works out what it may need after it.
    fn count_step(
        &mut self,
        slots: &mut SlotAllocator,
        pool: &GpuPoolDataItem,
        dispatch: &mut PoolDispatch,
        slack: u64,
        around: &Surroundings,
    ) {
        let parents = slots.get(dispatch.handle).map(|slot| Parents::of(slot, slots));
        let (Some(parents), Some(slot), Some(gpu)) =
            (parents, slots.get_mut(dispatch.handle), &pool.state.gpu)
        else {
            return;
        };
        let (inputs, settings, share) = (pool.inputs(around), pool.state.settings(), &gpu.share);
        slot.is_emitting = pool.is_emitting();
        slot.has_balls = settings.collision.mutual;
        slot.counted = share.counted as u64;

        if pool.is_active() {
            let population = dispatch.keep_alive.population;
            slot.progress.steps += 1;
            slot.progress.births += u64::from(dispatch.listed) + u64::from(population > 0);
            slot.progress.budgeted = share.births;
            dispatch.allowance = forecast(slot, population, parents, slack, &inputs);
            dispatch.ceiling = share.is_capped.then_some(share.counted as u32);
            if parents.most > 0 {
                let most = slot.max_count.min(settings.capacity) as usize;
                self.bids.push(Bid {
                    pool: self.pools.len(),
                    priority: share.priority,
                    counted: share.counted,
                    wanted: most.saturating_sub(share.counted),
                });
            }
        }

        let rule = settings.collision;
        let each = u32::from(rule.report_deaths) + HIT_STEPS * u32::from(rule.report_hits);
        slot.has_reported |= each > 0;
        if slot.has_reported {
            *self.events.get_or_insert(0) += u64::from(slot.max_count) * u64::from(each);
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
        let (mut keep_alive, mut listed) = (TopUp::default(), 0);
        if pool.is_active() {
            let share = &pool.state.gpu.as_ref()?.share;
            self.batches.extend(&share.batches);
            (keep_alive, listed) = (share.keep_alive, share.listed.min(MAX_COUNT.into()) as u32);
            if share.dropped > 0 {
                self.dropped = self.dropped.saturating_add(share.dropped);
                let live = pool.particles.live();
                pool.particles.add_gpu_counts(0, share.dropped, live);
            }
        }
        let batches = first..self.batches.len();

        let entity = pool.entity;
        let may_spawn = listed > 0 || keep_alive.population > 0 || (has_parent && pool.is_active());
        let gpu = pool.state.gpu.as_mut()?;
        if gpu.slot.is_none() && may_spawn {
            gpu.slot = Some(slots.allocate(entity, Role::Particles)?.index);
        }
        let handle = slots.at(gpu.slot?)?.handle;
        let most_alive = pool.state.emission().most_alive(1.0);
        Some(PoolDispatch {
            entity,
            handle,
            batches,
            listed,
            keep_alive,
            edits,
            allowance: None,
            ceiling: None,
            most_alive,
        })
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
            if let Some(trigger) = trigger.filter(|_| is_active) {
                slot.progress.steps += 1;
                forecast_events(slot, parents, trigger, inputs);
            }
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
