//! Starts effects, and sends them to the times that they seek.

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use motes_core::effect::Emitter;
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{
    instance::EffectInstance,
    playback::{Playback, WhenFinished},
    playthrough::{Playthrough, memory_of, mortal_life},
};

/// The most seconds that one seek simulates.
const MAX_SEEK: f64 = 600.0;

/// The entities with a [`Playback`] that must not start yet, because they cannot be drawn.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Holds(EntityHashSet);

/// On an effect, and on each of its parts, between the frames of a long prewarm. It is not drawn.
#[derive(Component, Debug)]
pub struct Prewarming;

/// Where runs get their numbers. It starts from a constant, so a program's effects differ from
/// each other and are the same each time that it is run.
pub(crate) struct Seeds(Xoshiro256PlusPlus);

impl Default for Seeds {
    fn default() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(0))
    }
}

pub(crate) fn release_holds(mut holds: ResMut<Holds>) {
    holds.clear();
}

pub(crate) fn begin_runs(
    mut roots: Query<(Entity, &mut Playback, Option<&EffectInstance>, Option<&Emitter>)>,
    holds: Res<Holds>,
    mut seeds: Local<Seeds>,
) {
    for (entity, mut playback, instance, emitter) in &mut roots {
        let is_current = playback.run.is_some_and(|run| run.chosen_seed == playback.seed)
            && !playback.has_foreign_bookmark();
        let is_loading = instance.is_some_and(|instance| instance.loaded.is_none());
        if !is_current && !is_loading && !holds.contains(&entity) {
            playback.run = Some(new_run(&playback, seeds.0.next_u64(), instance, emitter));
            (playback.bookmark, playback.own_bookmark) = (None, None);
        }
        if let (Some(run), Some(goal)) = (playback.run, playback.seek) {
            (playback.run, playback.seek) = (Some(aim(run, goal, &mut seeds)), None);
        }
    }
}

fn new_run(
    playback: &Playback,
    id: u64,
    instance: Option<&EffectInstance>,
    emitter: Option<&Emitter>,
) -> Playthrough {
    let chosen_seed = playback.seed;
    let run = Playthrough { id, seed: chosen_seed.unwrap_or(id), chosen_seed, ..default() };
    let slots = instance.and_then(EffectInstance::slots);
    if let Some(bookmark) = playback.bookmark
        && playback.has_foreign_bookmark()
        && bookmark.chosen_seed == chosen_seed
    {
        let memory = slots.map(|slots| memory_of(&slots.to_effect()));
        return run.replaying(bookmark, memory.or(emitter.map(mortal_life)).unwrap_or(0.0));
    }
    // One that waits for bursts has nothing to warm, and nothing to finish yet.
    let finished = playback.is_stopped() && playback.when_finished == WhenFinished::Stay;
    let goal = slots.filter(|_| !finished).map_or(0.0, |slots| slots.prewarm().into());
    Playthrough { goal, is_prewarming: goal > 0.0, finished, ..run }
}

/// Sends a run to a time. To go back, it starts again.
fn aim(mut run: Playthrough, goal: f64, seeds: &mut Seeds) -> Playthrough {
    if goal < run.time - 1e-6 {
        let Playthrough { seed, chosen_seed, .. } = run;
        run = Playthrough { id: seeds.0.next_u64(), seed, chosen_seed, ..default() };
    }
    if goal > run.time + MAX_SEEK {
        warn_once!("a seek simulates at most {MAX_SEEK} s, so it stops short of {goal} s");
    }
    Playthrough { goal: goal.min(run.time + MAX_SEEK), is_prewarming: false, gap: None, ..run }
}

/// Notes how far each effect has come, for a save or a clone to find.
pub(crate) fn write_bookmarks(mut roots: Query<&mut Playback>) {
    for mut playback in &mut roots {
        let playback = playback.bypass_change_detection();
        if !playback.has_foreign_bookmark() {
            playback.bookmark = playback.run.map(|run| run.bookmark());
            playback.own_bookmark = playback.bookmark;
        }
    }
}
