//! Starts effects, and sends them to the times that they seek.

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{
    instance::EffectInstance,
    playback::{Playback, Playthrough, WhenFinished},
};

/// The most seconds that one seek simulates.
const MAX_SEEK: f64 = 600.0;

/// The entities with a [`Playback`] that must not start yet, because they cannot be drawn.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Holds(EntityHashSet);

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
    mut roots: Query<(Entity, &mut Playback, Option<&EffectInstance>)>,
    holds: Res<Holds>,
    mut seeds: Local<Seeds>,
) {
    for (entity, mut playback, instance) in &mut roots {
        let current = playback.run.is_some_and(|run| run.chosen_seed == playback.seed);
        let loading = instance.is_some_and(|instance| instance.loaded.is_none());
        if !current && !loading && !holds.contains(&entity) {
            let (id, chosen_seed) = (seeds.0.next_u64(), playback.seed);
            let seed = chosen_seed.unwrap_or(id);
            // One that waits for bursts has nothing to warm, and nothing to finish yet.
            let finished = playback.is_stopped() && playback.when_finished == WhenFinished::Stay;
            let slots = instance.and_then(EffectInstance::slots).filter(|_| !finished);
            let goal = slots.map_or(0.0, |slots| slots.prewarm().into());
            playback.run = Some(Playthrough { id, seed, chosen_seed, time: 0.0, goal, finished });
        }
        if let (Some(mut run), Some(goal)) = (playback.run, playback.seek) {
            if goal < run.time - 1e-6 {
                run = Playthrough { id: seeds.0.next_u64(), time: 0.0, finished: false, ..run };
            }
            if goal > run.time + MAX_SEEK {
                warn_once!("a seek simulates at most {MAX_SEEK} s, so it stops short of {goal} s");
            }
            run.goal = goal.min(run.time + MAX_SEEK);
            (playback.run, playback.seek) = (Some(run), None);
        }
    }
}
