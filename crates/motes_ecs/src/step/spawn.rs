//! The `Spawn` stage: shares the budget among the emitters' births, and starts the runner.
//!
//! A sub-emitter may emit from its parent's newborn, so its births are listed here, a generation at a time.

use std::cmp::Reverse;

use bevy::prelude::*;
use motes_core::{effect::Priority, emission, step::Phase};

use super::{
    budget::{Budget, Census, Reported},
    cpu_births::BirthSource,
    gpu_births,
    runner::{Runner, RunningPoolItem},
};
use crate::{
    meter::{Meter, StageShares},
    pool::{Births, BudgetClass, SpareBudget},
    scene::Viewers,
};

/// What the stage keeps from step to step, for its memory.
#[derive(Default)]
pub(crate) struct SpawnList {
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
    runner.run(&mut list.step_shares, |pool| pool.progress.is_at(Phase::Spawn));
}

impl SpawnList {
    /// Counts every pool's particles, and claims room for the births of the emitters that have no parent.
    fn count_and_claim(&mut self, runner: &mut Runner, viewers: &Viewers) -> Budget {
        let visits_all = runner.stepping.visits_all();
        if visits_all {
            self.resting = default();
        }
        let mut stepping = Census::default();
        for mut pool in runner.stepping.iter_mut(&mut runner.pools) {
            let (is_active, alive) = (!pool.progress.left.is_empty(), pool.progress.alive);
            let census = match (is_active, visits_all) {
                (true, _) => &mut stepping,
                (false, true) => &mut self.resting,
                (false, false) => continue,
            };
            match pool.progress.births.class {
                BudgetClass::Passive => census.heavy += alive,
                BudgetClass::Gpu { priority } => {
                    let births = gpu_births::list(&mut pool, census, viewers);
                    let (pool, is_heavy, replacements) = (pool.entity, false, 0);
                    self.claims.push(Claim { pool, priority, is_heavy, births, replacements });
                }
                BudgetClass::Cpu { priority, is_heavy } => {
                    census.count(priority, alive);
                    census.heavy += if is_heavy { alive } else { 0 };
                    match pool.sub_emitter {
                        _ if !is_active => {}
                        Some((child, _)) => self.sub_emitters.push((child.generation, pool.entity)),
                        None => self.claim(pool.entity, &pool.progress.births, &mut runner.meter),
                    }
                }
            }
        }
        Budget::new(&runner.settings, stepping + self.resting)
    }

    /// Lists a sub-emitter's births, and claims room for them.
    fn list_births(
        &mut self,
        mut pool: RunningPoolItem,
        parent: Option<RunningPoolItem>,
        viewers: &Viewers,
        meter: &mut Meter,
    ) {
        let (Some(emitter), step) = (&mut pool.emitter, &pool.step.context) else { return };
        let parent = pool.sub_emitter.zip(parent.as_ref()).map(|((child, rest), parent)| {
            child.context(rest, step, &parent.particles, &parent.step.context)
        });
        let births = &mut pool.progress.births;
        births.list(emitter, &mut pool.particles, step, BirthSource::Parent(parent), viewers);
        self.claim(pool.entity, births, meter);
    }

    fn claim(&mut self, pool: Entity, listed: &Births, meter: &mut Meter) {
        meter.add_dropped(listed.dropped);
        let Births { class, count: births, replacements, .. } = *listed;
        if let BudgetClass::Cpu { priority, is_heavy } = class
            && births > 0
        {
            self.claims.push(Claim { pool, priority, is_heavy, births, replacements });
        }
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
                    pool.progress.births.count = granted;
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
                    self.list_births(pool, Some(parent), viewers, &mut runner.meter);
                } else if let Ok(pool) = runner.pools.get_mut(entity) {
                    // Its parent is disabled or gone, and the events that it has left still play.
                    self.list_births(pool, None, viewers, &mut runner.meter);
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
        runner.run(&mut self.birth_shares, is_due);
    }
}
