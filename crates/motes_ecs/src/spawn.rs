//! The `Spawn` stage. Parents give birth before their sub-emitters, which may emit from the newborn.

use std::cmp::Reverse;

use bevy::{ecs::query::QueryData, prelude::*};
use motes_core::{
    Particles,
    effect::{Emitter, Priority},
    step::{self, Supply},
};

use crate::{
    EmitterState, MotesSettings, PoolStep,
    budget::Budget,
    family::SubEmitter,
    instance::Place,
    jobs::{self, BIRTH_COST, CHUNK},
    meter::Meter,
};

/// Where the active cameras are. The renderer fills it.
#[derive(Resource, Default)]
pub struct Viewers(pub Vec<Vec3>);

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Nursery {
    entity: Entity,
    particles: &'static mut Particles,
    state: &'static mut EmitterState,
    step: &'static PoolStep,
    child: Option<(&'static SubEmitter, &'static Place)>,
}

type Nurseries<'w, 's> = Query<'w, 's, Nursery, With<Emitter>>;

/// A pool's place in the queue to give birth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn {
    generation: usize,
    priority: Reverse<Priority>,
    /// Differs from step to step, so that equals share a full budget.
    lot: u32,
    pool: Entity,
}

pub(crate) fn spawn(
    mut pools: Nurseries,
    (settings, viewers): (Res<MotesSettings>, Res<Viewers>),
    mut meter: ResMut<Meter>,
    (mut queue, mut steps): (Local<Vec<Turn>>, Local<u32>),
) {
    *steps = steps.wrapping_add(1);
    let mut budget = Budget::new(settings.budget);
    queue.clear();
    for pool in pools.iter().filter(|pool| !pool.step.fused) {
        budget.count(pool.step.priority, pool.particles.len());
        queue.extend((pool.step.is_active() && pool.state.remote.is_none()).then(|| Turn {
            generation: pool.child.map_or(0, |(child, _)| child.generation),
            priority: Reverse(pool.step.priority),
            lot: motes_core::mix(pool.entity.index_u32() ^ motes_core::mix(*steps)),
            pool: pool.entity,
        }));
    }
    match settings.budget {
        usize::MAX => queue.sort_unstable_by_key(|turn| turn.generation),
        _ => queue.sort_unstable(),
    }

    for generation in queue.chunk_by(|a, b| a.generation == b.generation) {
        let mut births = 0;
        for turn in generation {
            let (born, dropped) =
                plan(&mut pools, turn.pool, budget.room(turn.priority.0), &viewers);
            budget.spend(turn.priority.0, born);
            births += born;
            meter.dropped = meter.dropped.saturating_add(dropped);
        }
        give_birth(&mut pools, generation[0].generation, births, &settings);
    }

    let mut evictions = budget.evictions();
    for mut pool in pools.iter_mut().filter(|pool| pool.step.is_staged()) {
        if pool.step.owed.distance {
            step::advance_odometers(&mut pool.particles, &pool.step.tick);
        }
        if let Some(evictions) = &mut evictions {
            evictions.take_from(pool.step.priority, &mut pool.particles);
        }
    }
}

/// Returns how many are born, and how many dropped.
fn plan(pools: &mut Nurseries, entity: Entity, room: usize, viewers: &Viewers) -> (usize, u64) {
    let plan = |mut pool: NurseryItem, parent: Option<NurseryItem>| {
        let PoolStep { tick, emitting, emission, .. } = pool.step;
        let heritage = pool.child.zip(parent.as_ref()).map(|((child, place), parent)| {
            child.heritage((place, tick), (&parent.particles, &parent.step.tick))
        });
        let emitting = *emitting && pool.child.is_none();
        let supply = Supply { emitting, emission: *emission, room, viewers: &viewers.0, heritage };
        let (live, dropped) = (pool.particles.len(), pool.particles.tally().dropped);
        pool.state.source.plan_births(&mut pool.particles, tick, &supply);
        (pool.particles.len() - live, pool.particles.tally().dropped - dropped)
    };
    let Ok(pool) = pools.get_mut(entity) else { return (0, 0) };
    match pool.child.and_then(|(child, _)| child.parent) {
        None => plan(pool, None),
        Some(parent) => (pools.get_many_mut([entity, parent]))
            .map_or((0, 0), |[pool, parent]| plan(pool, Some(parent))),
    }
}

fn give_birth(pools: &mut Nurseries, generation: usize, births: usize, settings: &MotesSettings) {
    let due = pools.iter_mut().filter(|pool| {
        pool.step.is_staged()
            && step::births(&pool.particles) > 0
            && pool.child.map_or(0, |(child, _)| child.generation) == generation
    });
    let runs = due.flat_map(|pool| {
        let (source, tick) = (&pool.state.into_inner().source, &pool.step.tick);
        let newborn = step::newborn(pool.particles.into_inner());
        newborn.chunks(CHUNK / 8).map(move |run| (run, source, tick))
    });
    jobs::run(settings, births * BIRTH_COST, runs, |(mut run, source, tick)| {
        source.give_birth(&mut run, tick);
    });
}
