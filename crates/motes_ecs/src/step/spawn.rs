//! The `Spawn` stage: lists every emitter's births, shares the budget among them, and starts the runner.
//!
//! A sub-emitter may emit from its parent's newborn, so births are listed a generation at a time.

use std::cmp::Reverse;

use bevy::prelude::*;
use motes_core::{
    effect::Priority,
    emission::{self, SpawnBatch, SpawnInputs},
    step::Phase,
};

use super::{
    budget::{Budget, Census, Reported},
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
    /// The particles of the pools that do not take the step. A seek counts them only once.
    resting: Census,
    reported: Reported,
    /// For the passes that only add births, and for the one that goes on from there.
    birth_shares: StageShares,
    step_shares: StageShares,
}

/// A pool's claim on the budget.
struct Claim {
    pool: Entity,
    priority: Priority,
    is_heavy: bool,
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

    let mut budget = list.count_and_claim(&mut runner, &viewers);
    list.share_budget(&mut runner, &mut budget);
    list.spawn_sub_emitters(&mut runner, &mut budget, &viewers);

    if let Some(mut evictions) = budget.evictions() {
        list.add_births(&mut runner, |pool| pool.emitter.is_some());
        for mut pool in runner.visit().filter(|pool| pool.step.is_active()) {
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
    /// Counts every pool's particles, and lists the births of the emitters that have no parent.
    fn count_and_claim(&mut self, runner: &mut Runner, viewers: &Viewers) -> Budget {
        let visits_all = runner.stepping.visits_all();
        if visits_all {
            self.resting = default();
        }
        let mut stepping = Census::default();
        for mut pool in runner.stepping.iter_mut(&mut runner.pools) {
            let (is_active, alive) = (pool.step.is_active(), pool.progress.alive);
            let census = match (is_active, visits_all) {
                (true, _) => &mut stepping,
                (false, true) => &mut self.resting,
                (false, false) => continue,
            };
            let Some(emitter) = &pool.emitter else {
                census.heavy += alive;
                continue;
            };
            let priority = emitter.priority;
            if emitter.gpu.is_some() {
                let births = gpu_births::list(&mut pool, census, viewers);
                let (is_heavy, replacements) = (false, 0);
                self.claims.push(Claim {
                    pool: pool.entity,
                    priority,
                    is_heavy,
                    births,
                    replacements,
                });
                continue;
            }
            census.count(priority, alive);
            census.heavy += if emitter.is_heavy() { alive } else { 0 };
            match pool.sub_emitter {
                _ if !is_active => {}
                Some((child, _)) => self.sub_emitters.push((child.generation, pool.entity)),
                None => runner.meter.add_dropped(self.list_births(pool, None, viewers)),
            }
        }
        Budget::new(&runner.settings, stepping + self.resting)
    }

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
        let room = (emitter.settings().max_particles() as usize + population.dying)
            .saturating_sub(population.alive);
        let births = wanted.min(room as u64) as usize;
        (pool.progress.batches, pool.progress.births) = (first..self.batches.len(), births);
        if births > 0 {
            let (priority, replacements) = (emitter.priority, population.dying);
            let is_heavy = emitter.is_heavy();
            self.claims.push(Claim { pool: pool.entity, priority, is_heavy, births, replacements });
        }
        (wanted - births as u64).saturating_add(pool.particles.tally().dropped - dropped_before)
    }

    /// Orders the claims by priority. The first among equals moves on by the golden ratio in each
    /// step, which spreads their turns evenly however many they are.
    fn take_turns(&mut self) {
        self.claims.sort_unstable_by_key(|claim| (Reverse(claim.priority), claim.pool));
        let turn = u64::from(self.steps.wrapping_mul(0x9e37_79b9));
        for equals in self.claims.chunk_by_mut(|a, b| a.priority == b.priority) {
            equals.rotate_left(((turn * equals.len() as u64) >> 32) as usize);
        }
    }

    /// Cuts the listed claims down to what the budget has room for.
    fn share_budget(&mut self, runner: &mut Runner, budget: &mut Budget) {
        let heavy = self.claims.iter().filter(|claim| claim.is_heavy);
        if self.claims.iter().map(|claim| claim.births).sum::<usize>() > budget.room(Priority::Low)
            || heavy.map(|claim| claim.births).sum::<usize>() > budget.heavy_room()
        {
            self.take_turns();
        }
        for Claim { pool, priority, is_heavy, births, replacements } in self.claims.drain(..) {
            let mut granted = births.min(budget.room(priority).saturating_add(replacements));
            if granted < births {
                self.reported.budget(&runner.settings);
            }
            if is_heavy {
                let room = budget.heavy_room().saturating_add(replacements);
                if room < granted {
                    self.reported.heavy_budget(&runner.settings);
                    granted = room;
                }
                budget.spend_heavy(granted);
            }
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
                } else if let Ok(pool) = runner.pools.get_mut(entity) {
                    // Its parent is disabled or gone, and the events that it has left still play.
                    runner.meter.add_dropped(self.list_births(pool, None, viewers));
                }
            }
            self.share_budget(runner, budget);
        }
        for mut pool in runner.visit() {
            if pool.events.required.distance && pool.step.is_active() {
                emission::add_distances(&mut pool.particles, &pool.step.context);
            }
        }
    }

    /// Takes some pools through their `Spawn` phase, and no further.
    fn add_births(&mut self, runner: &mut Runner, is_chosen: impl Fn(&RunningPoolItem) -> bool) {
        for mut pool in runner.visit().filter(&is_chosen) {
            pool.progress.stop_before(&[Phase::Force]);
        }
        let is_due = |pool: &RunningPoolItem| pool.progress.is_at(Phase::Spawn) && is_chosen(pool);
        runner.run(&self.batches, &mut self.birth_shares, is_due);
    }
}
