//! Finds where a game has put systems of its own in `MotesStep`. Pools stop there, to be seen.

use std::any::TypeId;

use bevy::{
    ecs::{schedule::SystemKey, system::ScheduleSystem},
    platform::collections::HashMap,
    prelude::*,
};
use motes_core::step::{Phase, Phases};

use crate::{
    meter::timed,
    schedule::{MotesStep, MotesSystems},
};

/// Where [`MotesStep`] has systems that are not part of a stage.
#[derive(Resource, Default)]
pub(crate) struct Watchers {
    /// The stage of each of Motes' own systems.
    own: HashMap<SystemKey, Phase>,
    /// The phases that come just after such a system. `Spawn` follows one that is outside all stages.
    pub before: Phases,
}

/// Adds a stage's systems to [`MotesStep`].
pub(crate) fn add_stage<M>(
    app: &mut App,
    stage: MotesSystems,
    systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
) {
    let keys = |app: &App| -> Vec<SystemKey> {
        let step = app.get_schedule(MotesStep);
        step.iter().flat_map(|step| step.graph().systems.iter()).map(|(key, ..)| key).collect()
    };
    let known = keys(app);
    let added = keys(app.add_systems(MotesStep, timed(stage, systems)));
    let own = added.into_iter().filter(|key| !known.contains(key));
    let phase = Phase::ALL[stage as usize];
    app.world_mut().resource_mut::<Watchers>().own.extend(own.map(|key| (key, phase)));
}

/// A run condition: whether a game's system comes just before a phase.
pub(crate) fn is_watched_before(phase: Phase) -> impl Fn(Res<Watchers>) -> bool {
    move |watchers| watchers.before.contains(phase)
}

/// Reads the order in which the schedule will run its systems.
pub(super) fn find(world: &mut World) {
    if world.resource::<Schedules>().get(MotesStep).is_some_and(Schedule::is_changed) {
        // Bevy reports a schedule that cannot be built when it runs.
        world.schedule_scope(MotesStep, |world, step| _ = step.initialize(world));
    }
    let systems = world.resource::<Schedules>().get(MotesStep).and_then(|step| step.systems().ok());
    let own = &world.resource::<Watchers>().own;
    let (mut before, mut last_stage, mut is_watched) = (Phases::NONE, None, false);
    for (key, system) in systems.into_iter().flatten() {
        let Some(&stage) = own.get(&key) else {
            is_watched |= system.system_type() != TypeId::of::<ApplyDeferred>();
            continue;
        };
        if std::mem::take(&mut is_watched) {
            before |= Phases::of(&[stage]);
            // Among a stage's systems, it may come before that stage's ops or after them.
            if let Some(next) = stage.next().filter(|_| last_stage == Some(stage)) {
                before |= Phases::of(&[next]);
            }
        }
        last_stage = Some(stage);
    }
    if is_watched {
        before |= Phases::of(&[Phase::Spawn]);
    }
    world.resource_mut::<Watchers>().before = before;
}
