//! Runs the extra steps of the effects that are seeking or prewarming.
//!
//! A seek arrives within the frame. A prewarm takes a frame's share of work, and goes on in the
//! next. Work is counted and not timed, so a game does the same on every machine.

use bevy::prelude::*;

use super::cost::{PoolCost, STEP_COST, WORK_PER_FRAME};
use crate::{
    clock::StepClock,
    effect::{EffectPart, EffectParts, Pace, Playback, Prewarming},
    schedule::MotesStep,
    seekers::Seekers,
    settings::MotesSettings,
};

/// However large it is, a prewarm takes this many steps in a frame.
const LEAST_STEPS: u32 = 4;

/// An effect that is behind its goal.
pub(crate) struct Seeker {
    root: Entity,
    /// What it has taken in this frame.
    steps: u32,
    work: usize,
}

pub(crate) fn seek(
    world: &mut World,
    roots: &mut QueryState<(Entity, &mut Playback)>,
    costs: &mut QueryState<PoolCost>,
    mut seekers: Local<Vec<Seeker>>,
) {
    let settings = world.resource::<MotesSettings>().clone();
    let step = 1.0 / f64::from(settings.steps_a_second());
    let behind = roots.iter(world).filter(|(_, playback)| playback.is_behind(step));
    seekers.extend(behind.map(|(root, _)| Seeker { root, steps: 0, work: 0 }));
    if seekers.is_empty() {
        return;
    }
    let share = WORK_PER_FRAME / seekers.len();
    set_every_pace(world, roots, Pace::Waiting);
    world.resource_mut::<StepClock>().seeking = true;

    let mut last_count = 0;
    loop {
        seekers.retain(|seeker| seeker.sets_out(world, step, share));
        if seekers.is_empty() {
            break;
        }
        let are_the_same = std::mem::replace(&mut last_count, seekers.len()) == seekers.len();
        world.resource_scope(|world, mut listed: Mut<Seekers>| {
            listed.are_alone = are_the_same;
            if !are_the_same {
                listed.entities.clear();
                listed.entities.extend(seekers.iter().flat_map(|it| it.entities(world)));
            }
        });
        world.run_schedule(MotesStep);
        for seeker in &mut seekers {
            let pools =
                costs.iter_many(world, seeker.entities(world)).map(|it| it.of_step(&settings));
            seeker.work += STEP_COST + pools.sum::<usize>();
            seeker.steps += 1;
        }
    }

    world.resource_mut::<Seekers>().are_alone = false;
    world.resource_mut::<StepClock>().seeking = false;
    set_every_pace(world, roots, Pace::Normal);
}

fn set_every_pace(world: &mut World, roots: &mut QueryState<(Entity, &mut Playback)>, pace: Pace) {
    for (_, mut playback) in roots.iter_mut(world) {
        playback.bypass_change_detection().pace = pace;
    }
}

impl Seeker {
    /// Decides whether it takes another step in this frame, and readies it if so.
    fn sets_out(&self, world: &mut World, step: f64, share: usize) -> bool {
        let Some(mut playback) = world.get_mut::<Playback>(self.root) else { return false };
        let playback = playback.bypass_change_detection();
        let may_go_on = !playback.is_prewarming() || self.steps < LEAST_STEPS || self.work < share;
        let sets_out = may_go_on && playback.is_behind(step);
        playback.pace = if sets_out { Pace::Seeking } else { Pace::Waiting };
        if let Some(run) = &mut playback.run {
            run.skip_gap();
        }
        sets_out
    }

    fn entities<'w>(&self, world: &'w World) -> impl Iterator<Item = Entity> + use<'w> {
        let parts = world.get::<EffectParts>(self.root);
        parts.into_iter().flat_map(|parts| parts.iter()).chain([self.root])
    }
}

/// Ends the prewarms that have arrived, and marks the parts of the others.
pub(crate) fn mark_prewarming(
    mut roots: Query<(Entity, &mut Playback, Option<&EffectParts>)>,
    marked: Query<(Entity, Option<&EffectPart>), With<Prewarming>>,
    settings: Res<MotesSettings>,
    mut commands: Commands,
) {
    let step = 1.0 / f64::from(settings.steps_a_second());
    for (root, mut playback, parts) in &mut roots {
        if !playback.is_prewarming() {
            continue;
        }
        if playback.is_behind(step) {
            let parts = parts.into_iter().flat_map(|parts| parts.iter());
            for entity in parts.chain([root]).filter(|&entity| !marked.contains(entity)) {
                commands.entity(entity).try_insert(Prewarming);
            }
        } else if let Some(run) = &mut playback.run {
            run.is_prewarming = false;
        }
    }
    for (entity, part) in &marked {
        let root = roots.get(EffectPart::root(part, entity));
        if !root.is_ok_and(|(_, playback, _)| playback.is_prewarming()) {
            commands.entity(entity).try_remove::<Prewarming>();
        }
    }
}
