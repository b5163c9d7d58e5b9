//! Runs a frame, and as many steps as it calls for.

use bevy::{
    ecs::entity_disabling::Disabled, platform::time::Instant, prelude::*, time::TimeUpdateStrategy,
};
use motes_core::effect::Billboard;

use super::watchers;
use crate::{
    clock::StepClock,
    effect::Playback,
    entities::Particle,
    physics::Spring,
    pool::Pool,
    scene::{PoseHistory, Teleported},
    schedule::{MotesFrame, MotesStep},
    settings::MotesSettings,
};

/// Anything that Motes acts on has one of these.
pub(crate) type Concerned = Or<(
    With<PoseHistory>,
    With<Playback>,
    With<Particle>,
    With<Spring>,
    With<Billboard>,
    With<Teleported>,
)>;

/// The frames that go on after the last such entity, to free what it used.
const WINDING_DOWN: u32 = 16;

pub(crate) fn run_frame(
    world: &mut World,
    concerned: &mut QueryState<(), (Concerned, Allow<Disabled>)>,
    mut idle: Local<u32>,
) {
    *idle = if concerned.iter(world).next().is_some() { 0 } else { idle.saturating_add(1) };
    if *idle <= WINDING_DOWN {
        watchers::find(world);
        world.run_schedule(MotesFrame);
    }
}

pub(crate) fn run_steps(world: &mut World, pools: &mut QueryState<(), With<Pool>>) {
    let delta = world.get_resource::<Time<Virtual>>().map(Time::delta).unwrap_or_default();
    let settings = world.resource::<MotesSettings>().clone();
    let steps = world.resource_mut::<StepClock>().begin_frame(delta, &settings);
    if pools.iter(world).next().is_none() {
        return;
    }
    let start = Instant::now();
    for nth in 1..=steps {
        world.resource_mut::<StepClock>().begin_step(nth);
        world.run_schedule(MotesStep);
    }
    // A clock that the app sets by hand, for a recording or a test, is never behind.
    let is_real = matches!(world.get_resource(), Some(TimeUpdateStrategy::Automatic));
    if let Some(cost) = start.elapsed().checked_div(steps as u32) {
        world.resource_mut::<StepClock>().note_cost(if is_real { cost } else { default() });
    }
}
