//! Turns frame time into fixed steps.

use bevy::prelude::*;

use crate::{EmitterState, MotesSettings, MotesStep, Playback, playback::Pace};

/// A step, in the clock's units of nanoseconds × steps a second. Counting in these integers, no
/// frame rate gains or loses a step to rounding.
const STEP: u64 = 1_000_000_000;

#[derive(Resource, Default)]
pub(crate) struct StepClock {
    /// Time that no step has covered yet.
    owed: u64,
    /// How far through the frame the running step ends, from 0 to 1.
    pub through_frame: f32,
    /// The part of the frame's time that its steps leave out, because they are capped.
    pub skipped: f32,
    /// Whether the running step is one of a seek, for which the rest of the world stands still.
    pub seeking: bool,
}

impl StepClock {
    /// How far the frame has run past the last step, as a fraction of a step.
    pub fn overstep(&self) -> f32 {
        self.owed as f32 / STEP as f32
    }
}

/// Runs extra steps for the effects that are prewarming or seeking, until each has arrived.
pub(crate) fn seek(world: &mut World, players: &mut QueryState<&mut Playback>) {
    let step = 1.0 / f64::from(world.resource::<MotesSettings>().steps_a_second());
    while players.iter(world).any(|player| player.is_behind(step)) {
        for mut player in players.iter_mut(world) {
            let pace = if player.is_behind(step) { Pace::Seeking } else { Pace::Waiting };
            player.bypass_change_detection().pace = pace;
        }
        world.resource_mut::<StepClock>().seeking = true;
        world.run_schedule(MotesStep);
    }
    if std::mem::take(&mut world.resource_mut::<StepClock>().seeking) {
        players.iter_mut(world).for_each(|mut it| it.bypass_change_detection().pace = Pace::Normal);
    }
}

pub(crate) fn run_steps(world: &mut World, pools: &mut QueryState<(), With<EmitterState>>) {
    let delta = world.get_resource::<Time<Virtual>>().map(Time::delta).unwrap_or_default();
    let settings = world.resource::<MotesSettings>();
    let elapsed = delta.as_nanos().min(1 << 48) as u64 * u64::from(settings.steps_a_second());
    let most = u64::from(settings.max_steps_per_frame.max(1));

    let mut clock = world.resource_mut::<StepClock>();
    let total = clock.owed + elapsed;
    let steps = (total / STEP).min(most);
    let carried = std::mem::replace(&mut clock.owed, total % STEP);
    let covered = steps * STEP + clock.owed - carried;
    clock.skipped = (elapsed - covered) as f32 / elapsed.max(1) as f32;

    if pools.iter(world).next().is_none() {
        return;
    }
    for step in 1..=steps {
        world.resource_mut::<StepClock>().through_frame =
            ((step * STEP - carried) as f64 / covered as f64) as f32;
        world.run_schedule(MotesStep);
    }
}
