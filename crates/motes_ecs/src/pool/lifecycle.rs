//! Pools follow their effect's playback: they start again with it, and it finishes with them.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use motes_core::{
    effect::{Backend, Cloth, Emitter, Structure},
    particles::Particles,
};

use super::{
    emitter::EmitterState,
    pool_step::PoolStep,
    state::{PassiveState, Pool},
    sub_emitter::SubEmitter,
};
use crate::{
    effect::{BackendStatus, EffectFinished, EffectPart, EffectParts, Playback, WhenFinished},
    scene::PoseHistory,
};

/// A pool that is no part of an effect has a playback of its own.
pub(crate) fn give_playback(
    added: On<Add, Pool>,
    parts: Query<(), (With<EffectPart>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if !parts.contains(added.entity) {
        commands.entity(added.entity).try_insert_if_new(Playback::default());
    }
}

/// Empties the pools whose effect has started again.
pub(crate) fn restart(
    mut pools: Query<
        (
            Entity,
            &mut Pool,
            &mut Particles,
            &mut PoolStep,
            &mut PoseHistory,
            AnyOf<(&mut EmitterState, &mut PassiveState)>,
            Option<&EffectPart>,
        ),
        Or<(With<Emitter>, With<Cloth>, With<Structure>)>,
    >,
    roots: Query<(&Playback, &BackendStatus), Allow<Disabled>>,
    names: Query<&Name>,
) {
    for (entity, mut pool, mut particles, mut step, mut poses, (emitter, passive), part) in
        &mut pools
    {
        let (playback, status) = roots.get(EffectPart::root(part, entity)).ok().unzip();
        let run = playback.and_then(|playback| playback.run);
        if pool.playthrough == run.map(|run| run.id) {
            continue;
        }
        (pool.playthrough, pool.solver_id) = (run.map(|run| run.id), None);
        // One that joins an effect under way plays from its own start.
        pool.lag = run.filter(|run| !run.finished).map_or(0.0, |run| run.time);
        (step.context.time, step.context.dt) = (0.0, 0.0);
        poses.forget_path();
        let (seed, name) =
            (run.map_or(0, |run| run.seed), names.get(entity).map_or("", Name::as_str));
        if let Some(mut emitter) = emitter {
            let is_on_gpu = run.and(status).is_some_and(|status| status.running() == Backend::Gpu);
            emitter.gpu = if is_on_gpu { Some(default()) } else { None };
            emitter.restart(seed, name, &mut particles);
        } else if let Some(mut passive) = passive {
            passive.restart(seed, name, &mut particles);
        }
    }
}

/// Notes which effects have no birth pending and no particle alive, and acts on that.
pub(crate) fn finish(
    mut roots: Query<(Entity, &mut Playback, Option<&EffectParts>)>,
    pools: Query<(&Pool, &Particles, Option<&EmitterState>, Has<SubEmitter>), Allow<Disabled>>,
    mut commands: Commands,
) {
    for (entity, mut playback, parts) in &mut roots {
        let Some(mut run) = playback.run.filter(|run| !run.is_prewarming) else { continue };
        let stopped = playback.is_stopped();
        let parts = parts.into_iter().flat_map(|parts| parts.iter());
        let mut pools = pools.iter_many(parts.chain([entity])).peekable();
        // An effect of force fields alone has no end of its own.
        let finished = (stopped || pools.peek().is_some())
            && pools.all(|(Pool { lag, .. }, pool, state, is_child)| {
                let Some(state) = state else { return stopped && pool.is_empty() };
                pool.is_empty()
                    && (stopped || is_child || state.emission().is_spent(run.time - lag))
                    && !pool.shows_a_flash()
                    && !state.spawner().has_events()
                    && state.gpu_slot().is_none()
            });
        if finished == run.finished {
            continue;
        }
        run.finished = finished;
        playback.run = Some(run);
        if finished {
            commands.trigger(EffectFinished { entity });
            match playback.when_finished {
                WhenFinished::Despawn => commands.entity(entity).try_despawn(),
                WhenFinished::Restart if !stopped => playback.restart(),
                _ => {}
            }
        }
    }
}
