//! The whole step in one pass, for a pool that nothing looks at between the stages.
//!
//! Each run of particles goes through every kernel while it is in a core's cache, and a small pool
//! is one job from its births to its deaths. The result is that of the separate stages, to the bit.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;
use motes_core::{
    ColumnsMut, Particles,
    contact::Crowd,
    effect::{Emitter, ParticleCollider, Response},
    step::{self, Removal, Supply},
};

use crate::{
    EffectPart, EmitterState, ForeignCollider, Grab, Meter, MotesSettings,
    MotesSystems::{Age, Collide, Despawn, Force, Integrate, Spawn},
    PoolStep, SubEmitter, Viewers,
    collider::Colliders,
    field::Fields,
    jobs::{self, BIRTH_COST, CHUNK},
    kernels::Kernels,
    meter::Split,
    particle::sync::Members,
    schedule::StepSystems,
};

/// A pool costs about as much as a simple pass over this many particles, before it has any.
const POOL_COST: usize = 512;
/// A fused pass costs about as much as this many simple ones.
const PASSES: usize = 2;
/// A pool with more particles than this is shared among threads, and not given to one.
const LARGE: usize = 4 * CHUNK;

pub(crate) fn choose(
    mut pools: Query<(
        &mut PoolStep,
        &EmitterState,
        (Has<Emitter>, Has<SubEmitter>, Has<Members>, Has<Grab>),
    )>,
    colliders: Query<(), Or<(With<ParticleCollider>, With<ForeignCollider>)>>,
    (systems, settings): (Res<StepSystems>, Res<MotesSettings>),
) {
    // A budget is shared out between the births of all the pools.
    let allowed = !systems.is_watched() && settings.budget == usize::MAX;
    // In a crowd, a pool's colliders are found from its velocities after the forces.
    let is_crowded = colliders.iter().len() > Crowd::FEW;
    for (mut step, state, (is_emitter, is_child, has_entities, is_held)) in &mut pools {
        let rule = &state.settings().collision;
        let is_needed = is_child || step.owed.children || step.hits_wanted(rule).is_some();
        let is_touched = has_entities || is_held || rule.mutual;
        let searches = is_crowded && rule.response != Response::Ignore;
        let on_cpu = is_emitter && state.remote.is_none();
        step.fused =
            allowed && on_cpu && step.is_active() && !(is_needed || is_touched || searches);
    }
}

type Pools<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static mut Particles,
        &'static mut EmitterState,
        &'static mut PoolStep,
        Option<&'static EffectPart>,
    ),
>;

struct Pool<'a> {
    particles: &'a mut Particles,
    state: &'a mut EmitterState,
    step: &'a mut PoolStep,
    player: Entity,
}

fn fused<'a>(pools: &'a mut Pools) -> impl Iterator<Item = Pool<'a>> {
    pools.iter_mut().filter(|pool| pool.3.fused).map(|(entity, particles, state, step, part)| {
        Pool {
            particles: particles.into_inner(),
            state: state.into_inner(),
            step: step.into_inner(),
            player: EffectPart::player(part, entity),
        }
    })
}

/// What all the pools share in a step.
struct Pass<'a> {
    fields: &'a Fields,
    colliders: &'a Colliders,
    viewers: &'a Viewers,
    settings: &'a MotesSettings,
    split: &'a Split,
    dropped: AtomicU64,
}

pub(crate) fn step(
    mut pools: Pools,
    (fields, colliders, viewers): (Res<Fields>, Res<Colliders>, Res<Viewers>),
    settings: Res<MotesSettings>,
    mut meter: ResMut<Meter>,
    mut split: Local<Split>,
) {
    let dropped = meter.time_fused(&mut split, |split| {
        let (fields, colliders, viewers, settings) = (&*fields, &*colliders, &*viewers, &*settings);
        let pass = Pass { fields, colliders, viewers, settings, split, dropped: default() };
        let (mut work, mut any_large) = (0, false);
        for Pool { step, .. } in fused(&mut pools) {
            step.is_large = step.last_len > LARGE;
            any_large |= step.is_large;
            work += if step.is_large { 0 } else { POOL_COST + PASSES * step.last_len };
        }
        let small = fused(&mut pools).filter(|pool| !pool.step.is_large);
        jobs::run(settings, work, small, |pool| pass.pool(pool));
        if any_large {
            fused(&mut pools).filter(|pool| pool.step.is_large).for_each(|pool| pass.pool(pool));
        }
        pass.dropped.into_inner()
    });
    meter.dropped = meter.dropped.saturating_add(dropped);
}

impl Pass<'_> {
    fn pool(&self, Pool { particles, state, step, player }: Pool) {
        self.split.time(Spawn, || self.plan_births(particles, state, step));
        step.last_len = particles.len();
        if particles.is_empty() {
            return;
        }
        let source = &state.source;
        step.steady = Kernels { source, step, player }.steady(self.fields);
        let pool = Kernels { source, step, player };
        pool.fit_columns(particles);
        step::ready_marks(particles);

        let bounds = if step.last_len <= CHUNK {
            self.run(pool, &mut particles.columns_mut())
        } else {
            let work = PASSES * step.last_len + BIRTH_COST * step::births(particles);
            let runs = particles.columns_mut().chunks(CHUNK);
            let coasts = !self.split.is_measuring() && pool.coasts(self.fields);
            jobs::run(self.settings, work, runs, |mut run| {
                let coasted = coasts.then(|| step::coast(&mut run, &step.steady, &step.tick));
                step.measured.add(coasted.flatten().unwrap_or_else(|| self.run(pool, &mut run)));
            });
            step.measured.take()
        };
        if !pool.sweeps() && !pool.grows() {
            step::remember_bounds(particles, bounds);
        }
        step::end_step(particles);

        jobs::run(self.settings, step.last_len, Removal::of(particles, CHUNK), |removal| {
            self.split.time(Despawn, || removal.run(self.settings.simd));
        });
    }

    fn plan_births(&self, particles: &mut Particles, state: &mut EmitterState, step: &PoolStep) {
        let PoolStep { emitting, emission, .. } = *step;
        let viewers = &self.viewers.0;
        let supply = Supply { emitting, emission, room: usize::MAX, viewers, heritage: None };
        let before = particles.tally().dropped;
        state.source.plan_births(particles, &step.tick, &supply);
        if particles.tally().dropped > before {
            self.dropped.fetch_add(particles.tally().dropped - before, Ordering::Relaxed);
        }
    }

    /// Returns the run's bounds, as `Integrate` left it.
    fn run(&self, pool: Kernels, run: &mut ColumnsMut) -> step::Bounds {
        let (split, tick) = (self.split, &pool.step.tick);
        split.time(Spawn, || pool.source.give_birth(run, tick));
        split.time(Force, || pool.accelerate(run, self.fields));
        let bounds = split.time(Integrate, || {
            pool.limits_speed().then(|| pool.limit_speed(run));
            pool.integrate(run)
        });
        split.time(Collide, || {
            pool.sweeps().then(|| pool.sweep(run, self.colliders));
            pool.kills().then(|| pool.kill(run));
        });
        split.time(Age, || {
            step::age(run, tick);
            pool.grows().then(|| pool.grow(run));
        });
        split.time(Despawn, || step::mark_dead(run, tick));
        bounds
    }
}
