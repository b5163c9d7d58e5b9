//! The `Spawn` stage: lists every emitter's births, shares the budget among them, and starts the runner.
//!
//! A sub-emitter may emit from its parent's newborn, so births are listed a generation at a time.

use std::cmp::Reverse;

use bevy::prelude::*;
use motes_core::{
    effect::Priority,
    emission::{self, SpawnBatch, SpawnInputs},
    random::mix,
    step::Phase,
};

use super::{
    budget::Budget,
    gpu_births,
    runner::{Runner, RunningPoolItem},
};
use crate::{meter::StageShares, pool::SpareBudget, scene::Viewers};

/// What the stage keeps from step to step, for its memory.
#[derive(Default)]
pub(crate) struct SpawnList {
    batches: Vec<SpawnBatch>,
    /// The pools of one generation that have births.
    claims: Vec<Claim>,
    /// Each sub-emitter that takes this step, after its generation.
    sub_emitters: Vec<(usize, Entity)>,
    steps: u32,
    /// For the passes that only add births, and for the one that goes on from there.
    birth_shares: StageShares,
    step_shares: StageShares,
}

/// A pool's claim on the budget.
struct Claim {
    pool: Entity,
    priority: Priority,
    births: usize,
    /// So many replace particles that die in this step, and need no room.
    replacements: usize,
}

pub(crate) fn spawn(
    mut runner: Runner,
    viewers: Res<Viewers>,
    spare: Option<ResMut<SpareBudget>>,
    mut list: Local<SpawnList>,
) {
    let list = &mut *list;
    list.steps = list.steps.wrapping_add(1);
    list.batches.clear();
    list.sub_emitters.clear();

    let mut budget = Budget::new(runner.settings.budget);
    for mut pool in &mut runner.pools {
        let Some(emitter) = &pool.emitter else { continue };
        if emitter.gpu.is_some() {
            let priority = emitter.priority;
            let births = gpu_births::list(&mut pool, &mut budget, &viewers);
            list.claims.push(Claim { pool: pool.entity, priority, births, replacements: 0 });
            continue;
        }
        budget.count(emitter.priority, pool.progress.alive);
        if !pool.step.is_active() {
            continue;
        }
        match pool.sub_emitter {
            Some((child, _)) => list.sub_emitters.push((child.generation, pool.entity)),
            None => runner.meter.add_dropped(list.list_births(pool, None, &viewers)),
        }
    }
    list.share_budget(&mut runner, &mut budget);
    list.spawn_sub_emitters(&mut runner, &mut budget, &viewers);

    if let Some(mut evictions) = budget.evictions() {
        list.add_births(&mut runner, |pool| pool.emitter.is_some());
        for mut pool in runner.pools.iter_mut().filter(|pool| pool.step.is_active()) {
            let Some(emitter) = &mut pool.emitter else { continue };
            let priority = emitter.priority;
            if let Some(gpu) = &mut emitter.gpu {
                gpu.share.evict(evictions.take_from(priority, gpu.share.counted));
            } else {
                let count = evictions.take_from(priority, pool.particles.len());
                pool.particles.evict(count);
            }
        }
    }
    if let Some(mut spare) = spare {
        spare.0 = [Priority::Low, Priority::Normal, Priority::High].map(|it| budget.room(it));
    }
    runner.run(&list.batches, &mut list.step_shares, |pool| pool.progress.is_at(Phase::Spawn));
}

impl SpawnList {
    /// Lists one pool's births, and returns how many of them its capacity drops.
    fn list_births(
        &mut self,
        mut pool: RunningPoolItem,
        parent: Option<RunningPoolItem>,
        viewers: &Viewers,
    ) -> u64 {
        let (Some(emitter), step) = (&mut pool.emitter, &pool.step.context) else { return 0 };
        let population = emitter.population(&pool.particles, step);
        let inputs = SpawnInputs {
            emitting: emitter.is_emitting && pool.sub_emitter.is_none(),
            emission: emitter.emission_factor,
            viewers: &viewers.0,
            parent: pool.sub_emitter.zip(parent.as_ref()).map(|((child, rest), parent)| {
                child.context(rest, step, &parent.particles, &parent.step.context)
            }),
            population: Some(population),
        };
        let (first, dropped_before) = (self.batches.len(), pool.particles.tally().dropped);
        emitter.list_births(step, &inputs, &mut pool.particles, &mut self.batches);

        let counts = self.batches[first..].iter().map(|batch| batch.times.count);
        let wanted = counts.fold(0, u64::saturating_add);
        let room = (emitter.settings().capacity as usize + population.dying)
            .saturating_sub(population.alive);
        let births = wanted.min(room as u64) as usize;
        (pool.progress.batches, pool.progress.births) = (first..self.batches.len(), births);
        if births > 0 {
            let (priority, replacements) = (emitter.priority, population.dying);
            self.claims.push(Claim { pool: pool.entity, priority, births, replacements });
        }
        (wanted - births as u64).saturating_add(pool.particles.tally().dropped - dropped_before)
    }

    /// Cuts the listed claims down to what the budget has room for.
    fn share_budget(&mut self, runner: &mut Runner, budget: &mut Budget) {
        if self.claims.iter().map(|claim| claim.births).sum::<usize>() > budget.room(Priority::Low)
        {
            // The lot differs from step to step, so that equals take turns.
            let lot = |claim: &Claim| mix(claim.pool.index_u32() ^ mix(self.steps));
            self.claims
                .sort_unstable_by_key(|claim| (Reverse(claim.priority), lot(claim), claim.pool));
        }
        for Claim { pool, priority, births, replacements } in self.claims.drain(..) {
            let granted = births.min(budget.room(priority).saturating_add(replacements));
            budget.spend(priority, granted);
            if granted < births
                && let Ok(mut pool) = runner.pools.get_mut(pool)
            {
                if let Some(gpu) = pool.emitter.as_mut().and_then(|it| it.gpu.as_mut()) {
                    gpu.share.cut_claim(granted);
                } else {
                    pool.progress.births = granted;
                    runner.meter.add_dropped((births - granted) as u64);
                }
            }
        }
    }

    fn spawn_sub_emitters(&mut self, runner: &mut Runner, budget: &mut Budget, viewers: &Viewers) {
        let generation_of =
            |pool: &RunningPoolItem| pool.sub_emitter.map_or(0, |(child, _)| child.generation);
        let Some(deepest) = self.sub_emitters.iter().map(|&(generation, _)| generation).max()
        else {
            return;
        };
        for generation in 1..=deepest {
            self.add_births(runner, |pool| {
                pool.events.required.births && generation_of(pool) < generation
            });
            for nth in 0..self.sub_emitters.len() {
                let (own_generation, entity) = self.sub_emitters[nth];
                if own_generation != generation {
                    continue;
                }
                let parent =
                    runner.pools.get(entity).ok().and_then(|pool| pool.sub_emitter?.0.parent);
                if let Some(parent) = parent
                    && let Ok([pool, parent]) = runner.pools.get_many_mut([entity, parent])
                {
                    runner.meter.add_dropped(self.list_births(pool, Some(parent), viewers));
                }
            }
            self.share_budget(runner, budget);
        }
        for mut pool in &mut runner.pools {
            if pool.events.required.distance && pool.step.is_active() {
                emission::add_distances(&mut pool.particles, &pool.step.context);
            }
        }
    }

    /// Takes some pools through their `Spawn` phase, and no further.
    fn add_births(&mut self, runner: &mut Runner, is_chosen: impl Fn(&RunningPoolItem) -> bool) {
        for mut pool in runner.pools.iter_mut().filter(&is_chosen) {
            pool.progress.stop_before(&[Phase::Force]);
        }
        let is_due = |pool: &RunningPoolItem| pool.progress.is_at(Phase::Spawn) && is_chosen(pool);
        runner.run(&self.batches, &mut self.birth_shares, is_due);
    }
}
