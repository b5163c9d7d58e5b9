//! The stages after `Spawn`. Each hands the active pools, cut into runs, to a kernel of `motes_core`.

use bevy::{ecs::query::QueryData, prelude::*};
use motes_core::{
    ColumnsMut, Particles, contact,
    effect::{Billboard, Facing, Response},
    step::{self, Removal, Scan, Steady, Tick, Travel},
};

use crate::{
    EffectInstance, EffectModifiers, EffectPart, EmitterState, MotesSettings, Playback, PoolStep,
    clock::StepClock,
    collider::Colliders,
    field::Fields,
    instance::PartLayers,
    jobs::{self, CHUNK},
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

/// What a kernel may know about the pool that its run of particles is from.
#[derive(Clone, Copy)]
struct Context<'a> {
    state: &'a EmitterState,
    step: &'a PoolStep,
    player: Entity,
}

fn active<'a>(
    pools: &'a mut Query<Pool>,
) -> impl Iterator<Item = (&'a mut Particles, Context<'a>)> {
    let busy = pools.iter_mut().filter(|pool| pool.step.is_active() && !pool.particles.is_empty());
    busy.map(|pool| {
        let context = Context {
            state: pool.state,
            step: pool.step.into_inner(),
            player: EffectPart::player(pool.part, pool.entity),
        };
        (pool.particles.into_inner(), context)
    })
}

fn live(pools: &Query<Pool>) -> usize {
    pools.iter().filter(|pool| pool.step.is_active()).map(|pool| pool.particles.len()).sum()
}

fn for_each_run(
    pools: &mut Query<Pool>,
    settings: &MotesSettings,
    columns: fn(&mut Particles) -> ColumnsMut,
    wanted: fn(&EmitterState, &PoolStep) -> bool,
    kernel: impl Fn(ColumnsMut, Context) + Sync,
) {
    let (mut small, mut large) = (0, 0);
    for pool in pools.iter().filter(|pool| pool.step.is_active() && wanted(pool.state, pool.step)) {
        let len = pool.particles.len();
        *if len <= CHUNK { &mut small } else { &mut large } += len;
    }
    // A small pool is a job as it is, so that the thread that takes it is the one to look up its columns.
    let is_job = |(particles, pool): &(&mut Particles, Context), is_small: bool| {
        wanted(pool.state, pool.step) && (particles.len() <= CHUNK) == is_small
    };
    if small > 0 {
        let whole = active(pools).filter(|pool| is_job(pool, true));
        jobs::run(settings, small, whole, |(particles, pool)| kernel(columns(particles), pool));
    }
    if large > 0 {
        let cut = active(pools).filter(|pool| is_job(pool, false));
        let runs = cut.flat_map(|(particles, pool)| {
            columns(particles).chunks(CHUNK).map(move |run| (run, pool))
        });
        jobs::run(settings, large, runs, |(run, pool)| kernel(run, pool));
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
    for mut pool in pools.iter_mut().filter(|pool| pool.step.is_active()) {
        let tick = pool.step.tick;
        let from_fields = fields.on(&pool.step, EffectPart::player(pool.part, pool.entity));
        pool.step.steady = Steady::of(pool.state.source.forces(&tick).chain(from_fields), &tick);
    }
    for_each_run(
        &mut pools,
        &settings,
        Particles::columns_mut,
        |_, _| true,
        |mut run, pool| {
            let (source, tick) = (&pool.state.source, &pool.step.tick);
            pool.step.steady.apply(&mut run, tick);
            for force in source.forces(tick).chain(fields.on(pool.step, pool.player)) {
                force.apply(&mut run, &pool.step.steady, tick);
            }
            source.steer(&mut run, tick);
        },
    );
}

/// Moves the free particles. The solver moves the rest.
pub(crate) fn integrate(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    let mut any_limited = false;
    for (particles, pool) in active(&mut pools) {
        step::keep_previous(particles, pool.step.solved || !pool.step.colliders.is_empty());
        any_limited |= pool.state.settings().max_speed.is_finite();
    }
    if any_limited {
        let limited = |state: &EmitterState, _: &PoolStep| state.settings().max_speed.is_finite();
        for_each_run(&mut pools, &settings, Particles::columns_mut, limited, |mut run, pool| {
            step::limit_speed(&mut run, pool.state.settings().max_speed, &pool.step.tick);
        });
    }
    for_each_run(
        &mut pools,
        &settings,
        Particles::columns_mut,
        |_, step| !step.solved,
        |run, pool| {
            pool.step.measured.add(step::integrate(run, &pool.step.steady, &pool.step.tick));
        },
    );
    for (particles, pool) in active(&mut pools).filter(|(_, pool)| !pool.step.solved) {
        step::remember_bounds(particles, pool.step.measured.take());
    }
}

pub(crate) fn collide(
    mut pools: Query<Pool>,
    colliders: Res<Colliders>,
    settings: Res<MotesSettings>,
) {
    // The solver has bounced its own particles, but leaves sticking and dying to the sweep.
    let swept = |state: &EmitterState, step: &PoolStep| {
        let bounced = step.solved && state.settings().collision.response == Response::Bounce;
        !step.colliders.is_empty() && !bounced
    };
    for_each_run(
        &mut pools,
        &settings,
        Particles::columns_mut,
        swept,
        |run, Context { state, step, .. }| {
            let rule = &step.collision(state.settings());
            contact::collide(
                run,
                rule,
                colliders.met_by(step),
                (&step.steady, &step.tick),
                step.hits_wanted(rule),
            );
        },
    );
    let bounded = |state: &EmitterState, _: &PoolStep| !state.settings().kill.is_empty();
    for_each_run(&mut pools, &settings, step::columns_in_place, bounded, |mut run, pool| {
        step::kill(&mut run, &pool.state.settings().kill, &pool.step.tick);
    });
}

pub(crate) fn age(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    for_each_run(
        &mut pools,
        &settings,
        step::columns_in_place,
        |_, _| true,
        |mut run, pool| step::age(&mut run, &pool.step.tick),
    );
    let growing = |state: &EmitterState, _: &PoolStep| state.settings().growth != 1.0;
    for_each_run(&mut pools, &settings, Particles::columns_mut, growing, |mut run, pool| {
        step::grow(&mut run, pool.state.settings(), &pool.step.tick);
    });
    active(&mut pools).for_each(|(particles, _)| step::end_step(particles));
}

pub(crate) fn find_dead(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    let work = live(&pools);
    let scans = active(&mut pools).flat_map(|(particles, _)| Scan::of(particles, 4 * CHUNK));
    jobs::run(&settings, work, scans, |scan| scan.run(settings.simd));
}

pub(crate) fn remove_dead(mut pools: Query<Pool>, settings: Res<MotesSettings>) {
    let work = live(&pools);
    let removals = active(&mut pools).flat_map(|(particles, _)| Removal::of(particles, CHUNK));
    jobs::run(&settings, work, removals, |removal| removal.run(settings.simd));
}
