//! The stages after `Spawn`, for the pools that are not fused. Each cuts them into runs, and hands
//! those to a kernel.

use bevy::{ecs::query::QueryData, prelude::*};
use motes_core::{
    ColumnsMut, Particles,
    effect::{Billboard, Facing},
    step::{self, Removal, Tick, Travel},
};

use crate::{
    EffectInstance, EffectModifiers, EffectPart, EmitterState, MotesSettings, Playback, PoolStep,
    clock::StepClock,
    collider::Colliders,
    field::Fields,
    instance::PartLayers,
    jobs::{self, CHUNK},
    kernels::Kernels,
    track::Track,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Pool {
    entity: Entity,
    particles: &'static mut Particles,
    state: &'static EmitterState,
    step: &'static mut PoolStep,
    part: Option<&'static EffectPart>,
}

fn staged<'a>(
    pools: &'a mut Query<Pool>,
) -> impl Iterator<Item = (&'a mut Particles, Kernels<'a>)> {
    let busy = pools.iter_mut().filter(|pool| pool.step.is_staged() && !pool.particles.is_empty());
    busy.map(|pool| {
        let kernels = Kernels {
            source: &pool.state.source,
            step: pool.step.into_inner(),
            player: EffectPart::player(pool.part, pool.entity),
        };
        (pool.particles.into_inner(), kernels)
    })
}

fn for_each_run(
    pools: &mut Query<Pool>,
    settings: &MotesSettings,
    columns: fn(&mut Particles) -> ColumnsMut,
    wanted: fn(Kernels) -> bool,
    kernel: impl Fn(Kernels, &mut ColumnsMut) + Sync,
) {
    let (mut small, mut large) = (0, 0);
    for (particles, _) in staged(pools).filter(|pool| wanted(pool.1)) {
        *if particles.len() <= CHUNK { &mut small } else { &mut large } += particles.len();
    }
    // A small pool is a job as it is, so that the thread that takes it is the one to look up its columns.
    if small > 0 {
        let whole = staged(pools).filter(|pool| wanted(pool.1) && pool.0.len() <= CHUNK);
        jobs::run(settings, small, whole, |(particles, pool)| {
            kernel(pool, &mut columns(particles))
        });
    }
    if large > 0 {
        let cut = staged(pools).filter(|pool| wanted(pool.1) && pool.0.len() > CHUNK);
        let runs = cut.flat_map(|(particles, pool)| {
            columns(particles).chunks(CHUNK).map(move |run| (run, pool))
        });
        jobs::run(settings, large, runs, |(mut run, pool)| kernel(pool, &mut run));
    }
}

pub(crate) fn begin_step(
    mut pools: Query<(Entity, &mut PoolStep, &EmitterState, &Track, Option<&EffectPart>)>,
    mut players: Query<(&mut Playback, (Option<&EffectModifiers>, Option<&EffectInstance>))>,
    (layers, sprites): (PartLayers, Query<&Billboard>),
    (settings, clock): (Res<MotesSettings>, Res<StepClock>),
) {
    for (entity, mut step, state, track, part) in &mut pools {
        let (player, tuning) = players.get(EffectPart::player(part, entity)).ok().unzip();
        let (modifiers, instance) = tuning.unwrap_or_default();
        let modifiers = EffectModifiers::valid(modifiers);
        step.tick = Tick {
            time: player.map_or(0.0, Playback::time),
            dt: player.map_or(0.0, |player| player.step_length(&settings)),
            from: track.from,
            to: track.to,
            travel: modifiers.velocity.map_or(Travel::Measured(1.0 - clock.skipped), Travel::Given),
            space: step.tick.space,
            scale: modifiers.scale,
            simd: settings.simd,
        };
        step.emitting = player.is_some_and(|player| !player.is_stopped());
        let effect = instance.and_then(EffectInstance::effect);
        step.emission = modifiers.emission * effect.map_or(1.0, |effect| effect.emission);
        step.priority = modifiers.priority.unwrap_or(state.settings().priority);
        step.layers = layers.of(entity, part);
        step.flat = sprites.get(entity).is_ok_and(|sprite| sprite.facing == Facing::Surface);
        // Another effect's seek leaves a pool drawn as it was, and its own leaves it at its end.
        if step.is_active() {
            (step.last_dt, step.rewind) = (step.dt(), 0.0);
        }
        if step.is_active() || !clock.seeking {
            step.flowing = step.is_active() && !clock.seeking;
        }
    }
    for (mut player, _) in &mut players {
        let dt = player.step_length(&settings);
        if let Some(run) = &mut player.bypass_change_detection().run {
            run.time += dt;
        }
    }
}

pub(crate) fn force(mut pools: Query<Pool>, fields: Res<Fields>, settings: Res<MotesSettings>) {
    for mut pool in pools.iter_mut().filter(|pool| pool.step.is_staged()) {
        let player = EffectPart::player(pool.part, pool.entity);
        pool.step.steady =
            Kernels { source: &pool.state.source, step: &pool.step, player }.steady(&fields);
    }
    let accelerate = |pool: Kernels, run: &mut ColumnsMut| pool.accelerate(run, &fields);
    for_each_run(&mut pools, &settings, Particles::columns_mut, |_| true, accelerate);
}

/// Moves the free particles. The solver moves the rest.
pub(crate) fn integrate(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    staged(&mut pools).for_each(|(particles, pool)| pool.fit_columns(particles));
    let limit = |pool: Kernels, run: &mut ColumnsMut| pool.limit_speed(run);
    for_each_run(&mut pools, &settings, Particles::columns_mut, |pool| pool.limits_speed(), limit);
    let advance = |pool: Kernels, run: &mut ColumnsMut| pool.step.measured.add(pool.integrate(run));
    for_each_run(&mut pools, &settings, Particles::columns_mut, |pool| !pool.step.solved, advance);
    for (particles, pool) in staged(&mut pools).filter(|(_, pool)| !pool.step.solved) {
        step::remember_bounds(particles, pool.step.measured.take());
    }
}

pub(crate) fn collide(
    mut pools: Query<Pool>,
    colliders: Res<Colliders>,
    settings: Res<MotesSettings>,
) {
    let sweep = |pool: Kernels, run: &mut ColumnsMut| pool.sweep(run, &colliders);
    for_each_run(&mut pools, &settings, Particles::columns_mut, |pool| pool.sweeps(), sweep);
    let kill = |pool: Kernels, run: &mut ColumnsMut| pool.kill(run);
    for_each_run(&mut pools, &settings, step::columns_in_place, |pool| pool.kills(), kill);
}

pub(crate) fn age(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    let age = |pool: Kernels, run: &mut ColumnsMut| step::age(run, &pool.step.tick);
    for_each_run(&mut pools, &settings, step::columns_in_place, |_| true, age);
    let grow = |pool: Kernels, run: &mut ColumnsMut| pool.grow(run);
    for_each_run(&mut pools, &settings, Particles::columns_mut, |pool| pool.grows(), grow);
    staged(&mut pools).for_each(|(particles, _)| step::end_step(particles));
}

pub(crate) fn find_dead(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    staged(&mut pools).for_each(|(particles, _)| step::ready_marks(particles));
    let mark = |pool: Kernels, run: &mut ColumnsMut| step::mark_dead(run, &pool.step.tick);
    for_each_run(&mut pools, &settings, step::columns_in_place, |_| true, mark);
}

pub(crate) fn remove_dead(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    let work = staged(&mut pools).map(|(particles, _)| particles.len()).sum();
    let removals = staged(&mut pools).flat_map(|(particles, _)| Removal::of(particles, CHUNK));
    jobs::run(&settings, work, removals, |removal| removal.run(settings.simd));
}
