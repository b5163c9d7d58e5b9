//! The CPU runner. It takes each chunk of particles through as many phases as it can while the chunk is
//! in a core's cache, and stops a pool only where something looks at it.
//!
//! Each stage calls the runner for the pools that are waiting there. One that nothing looks at
//! takes its whole step in the `Spawn` stage, as a single job if it is small.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{
    ecs::{
        query::QueryData,
        schedule::ScheduleConfigs,
        system::{ScheduleSystem, SystemParam},
    },
    platform::time::Instant,
    prelude::*,
};
use motes_core::{
    collision::Colliders,
    effect::Response,
    particles::{Bounds, ColumnsMut, Particles},
    program::{Behavior, ChunkResult, Execution, ForceFields, Mover, PoolForces},
    step::{Phase, Phases, StepContext},
};
use smallvec::SmallVec;

use crate::{
    effect::RestPose,
    jobs::{self, BIRTH_COST, CHUNK, JobList, SharedBounds},
    meter::{Meter, StageShares},
    pool::{
        Births, EmitterState, Environment, Events, PassiveState, PoolStep, Progress, SubEmitter,
    },
    scene::{SceneColliders, SceneFields},
    seekers::Stepping,
    settings::MotesSettings,
};

/// A pool costs about as much as a simple pass over this many particles, before it has any.
const POOL_COST: usize = 512;
/// A pass through a program costs about as much as this many simple ones.
const PROGRAM_COST: usize = 2;
/// A pool with more particles than this is shared among threads, and not given to one.
const LARGE: usize = 4 * CHUNK;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct RunningPool {
    pub entity: Entity,
    pub particles: &'static mut Particles,
    pub step: &'static PoolStep,
    pub progress: &'static mut Progress,
    pub environment: &'static mut Environment,
    pub events: &'static Events,
    pub emitter: Option<&'static mut EmitterState>,
    pub passive: Option<&'static PassiveState>,
    pub sub_emitter: Option<(&'static SubEmitter, &'static RestPose)>,
}

impl RunningPoolItem<'_, '_> {
    fn is_large(&self) -> bool {
        self.progress.count() > LARGE
    }
}

#[derive(SystemParam)]
pub(crate) struct Runner<'w, 's> {
    pub pools: Query<'w, 's, RunningPool>,
    pub stepping: Stepping<'w>,
    pub settings: Res<'w, MotesSettings>,
    pub meter: ResMut<'w, Meter>,
    fields: Res<'w, SceneFields>,
    colliders: Res<'w, SceneColliders>,
    jobs: Local<'s, JobList<Job<'static>>>,
}

/// The system that takes on the pools which are waiting before a phase.
pub(crate) fn resume(phase: Phase) -> ScheduleConfigs<ScheduleSystem> {
    let run = move |mut runner: Runner, mut shares: Local<StageShares>| {
        runner.run(&mut shares, |pool| pool.progress.is_at(phase));
    };
    // Mostly none is, and this scan is much lighter than the runner's.
    run.run_if(move |pools: Query<&Progress>, stepping: Stepping| {
        stepping.iter(&pools).any(|progress| progress.is_at(phase))
    })
}

impl<'s> Runner<'_, 's> {
    /// The pools that this step has to visit.
    pub fn visit(&mut self) -> impl Iterator<Item = RunningPoolItem<'_, 's>> {
        self.stepping.iter_mut(&mut self.pools)
    }

    /// Takes each pool that `is_due` to its next stop.
    pub fn run(&mut self, shares: &mut StageShares, is_due: impl Fn(&RunningPoolItem) -> bool) {
        if !self.visit().any(|pool| is_due(&pool)) {
            return;
        }
        let Self { pools, stepping, settings, meter, fields, colliders, jobs } = self;
        meter.time_pass(shares, |shares| {
            let pass = Pass { fields, colliders, settings, shares };
            let mut any_large = false;
            let small = stepping.iter_mut(pools).filter(&is_due).filter(|pool| {
                any_large |= pool.is_large();
                !pool.is_large()
            });
            let cost = |job: &Job| POOL_COST + PROGRAM_COST * job.progress.count();
            jobs.run(settings, small.map(Job::new), cost, |job| pass.run(job));
            if any_large {
                for pool in stepping.iter_mut(pools).filter(|pool| is_due(pool) && pool.is_large())
                {
                    pass.run(&mut Job::new(pool));
                }
            }
        });
    }
}

/// One pool, as a thread takes it.
struct Job<'a> {
    particles: &'a mut Particles,
    step: &'a StepContext,
    progress: &'a mut Progress,
    environment: &'a mut Environment,
    events: &'a Events,
    emitter: Option<&'a mut EmitterState>,
    passive: Option<&'a PassiveState>,
}

impl<'a> Job<'a> {
    fn new(pool: RunningPoolItem<'a, '_>) -> Self {
        Self {
            particles: pool.particles.into_inner(),
            step: &pool.step.context,
            progress: pool.progress.into_inner(),
            environment: pool.environment.into_inner(),
            events: pool.events,
            emitter: pool.emitter.map(Mut::into_inner),
            passive: pool.passive,
        }
    }
}

/// What all the pools of a pass share.
struct Pass<'a> {
    fields: &'a ForceFields,
    colliders: &'a Colliders,
    settings: &'a MotesSettings,
    shares: &'a StageShares,
}

/// What is fixed about a pool during a pass.
#[derive(Clone, Copy)]
struct Subject<'a> {
    behavior: Behavior<'a>,
    step: &'a StepContext,
    mover: Mover,
    events: &'a Events,
}

impl Pass<'_> {
    fn run(&self, job: &mut Job) {
        let start = self.shares.is_measuring().then(Instant::now);
        self.take_to_next_stop(job);
        if let Some((start, seconds)) =
            start.zip(job.progress.pass_seconds.get_mut(usize::from(job.progress.passes) - 1))
        {
            *seconds = start.elapsed().as_secs_f32();
        }
    }

    fn take_to_next_stop(&self, job: &mut Job) {
        let Job { particles, step, progress, environment, events, emitter, passive } = job;
        let phases = progress.left.take_until(progress.stops);
        progress.passes += 1;
        if let Some(emitter) = emitter.as_mut().filter(|_| phases.contains(Phase::Spawn)) {
            let Births { batches, count, .. } = &progress.births;
            self.shares
                .time(Phase::Spawn, || emitter.allocate(batches, *count, step.dt, particles));
        }
        let (behavior, is_on_gpu) = match (&emitter, *passive) {
            (Some(emitter), _) => (emitter.behavior(), emitter.gpu.is_some()),
            (None, Some(passive)) => (passive.behavior(), false),
            (None, None) => return,
        };
        if particles.is_empty() && !is_on_gpu {
            return;
        }

        let pool = Subject { behavior, step, mover: progress.mover, events };
        if phases.contains(Phase::Force) {
            environment.forces = PoolForces::of(&behavior, self.fields, environment.filter, step);
        }
        if is_on_gpu {
            return;
        }
        // Free particles move half a step before the forces.
        let first_move = if pool.mover == Mover::Solver { Phase::Integrate } else { Phase::Force };
        if phases.contains(first_move) {
            self.find_colliders(pool, environment, particles);
        }
        self.run_ops(pool, environment, particles, phases);
        if phases.contains(Phase::Remove) {
            let work = particles.len();
            jobs::run(self.settings, work, particles.removals(CHUNK), |removal| {
                self.shares.time(Phase::Remove, || removal.run(step.simd));
            });
        }
    }

    fn find_colliders(&self, pool: Subject, environment: &mut Environment, particles: &Particles) {
        let Environment { colliders: nearby, filter, radius, last_bounds, .. } = environment;
        if self.colliders.all.is_empty() || pool.behavior.collision.response == Response::Ignore {
            nearby.clear();
        } else if pool.mover == Mover::Solver {
            nearby.find_for_solver(self.colliders, *filter, particles, pool.step);
        } else {
            nearby.predict(self.colliders, *filter, last_bounds, *radius, pool.step);
        }
    }

    fn run_ops(
        &self,
        pool: Subject,
        environment: &mut Environment,
        particles: &mut Particles,
        phases: Phases,
    ) {
        let known_bounds = particles.known_bounds();
        let execution = self.execution(pool, environment);
        execution.begin(particles, phases);
        let (mut bounds, escaped) = self.run_chunks(&execution, particles, phases);
        if phases.contains(Phase::Integrate) {
            environment.last_bounds = bounds;
        }
        if !escaped.is_empty() {
            self.find_colliders(pool, environment, particles);
            let execution = self.execution(pool, environment);
            execution.recover_paths(particles);
            for (nth, mut chunk) in particles.columns_mut().chunks(CHUNK).enumerate() {
                if let Some(left) = escaped.phases_left(nth) {
                    bounds.merge(execution.run(&mut chunk, left).bounds);
                }
            }
        }
        self.execution(pool, environment).finish(particles, phases, known_bounds, bounds);
    }

    /// Returns the bounds of them all, and those that must wait for their colliders.
    fn run_chunks(
        &self,
        execution: &Execution,
        particles: &mut Particles,
        phases: Phases,
    ) -> (Bounds, Escaped) {
        let escaped = Escaped::default();
        let run = |nth: usize, chunk: &mut ColumnsMut| {
            let result = self.run_chunk(execution, chunk, phases);
            if let Some(left) = result.escaped {
                escaped.add(nth, left);
            }
            result.bounds
        };
        if particles.len() <= CHUNK {
            return (run(0, &mut particles.columns_mut()), escaped);
        }
        let births = if phases.contains(Phase::Spawn) { particles.births() } else { 0 };
        let others = if execution.has_ops(phases) { particles.len() } else { 0 };
        let (work, bounds) = (PROGRAM_COST * others + BIRTH_COST * births, SharedBounds::default());
        let chunks = particles.columns_mut().chunks(CHUNK).enumerate();
        jobs::run(self.settings, work, chunks, |(nth, mut chunk)| bounds.add(run(nth, &mut chunk)));
        (bounds.take(), escaped)
    }

    fn run_chunk(
        &self,
        execution: &Execution,
        chunk: &mut ColumnsMut,
        phases: Phases,
    ) -> ChunkResult {
        if !self.shares.is_measuring() {
            return execution.run(chunk, phases);
        }
        let mut whole = ChunkResult::default();
        for phase in phases.iter() {
            let result = self.shares.time(phase, || execution.run(chunk, Phases::of(&[phase])));
            whole.bounds.merge(result.bounds);
            if result.escaped.is_some() {
                return ChunkResult { escaped: Some(phases.starting_at(Phase::Collide)), ..whole };
            }
        }
        whole
    }

    fn execution<'a>(&'a self, pool: Subject<'a>, environment: &'a Environment) -> Execution<'a> {
        Execution {
            behavior: pool.behavior,
            step: pool.step,
            mover: pool.mover,
            filter: environment.filter,
            forces: &environment.forces,
            fields: self.fields,
            colliders: self.colliders,
            nearby: &environment.colliders,
            radius: environment.radius,
            hits: pool.events.wanted_hits(),
        }
    }
}

/// The chunks of a pool that left the region for which its colliders were listed, each with the
/// phases that it has left to take.
#[derive(Default)]
struct Escaped(Mutex<SmallVec<[(usize, Phases); 4]>>);

impl Escaped {
    fn chunks(&self) -> MutexGuard<'_, SmallVec<[(usize, Phases); 4]>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, chunk: usize, left: Phases) {
        self.chunks().push((chunk, left));
    }

    fn is_empty(&self) -> bool {
        self.chunks().is_empty()
    }

    fn phases_left(&self, chunk: usize) -> Option<Phases> {
        self.chunks().iter().find(|(own, _)| *own == chunk).map(|&(_, left)| left)
    }
}
