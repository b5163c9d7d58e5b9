//! Turns frame time into fixed steps, and follows the game's own fixed ticks.

use std::time::Duration;

use bevy::{
    ecs::{
        change_detection::Tick,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};

use crate::settings::MotesSettings;

/// A step, in the clock's units of nanoseconds × steps a second. Counting in these integers, no
/// frame rate gains or loses a step to rounding.
const STEP: u64 = 1_000_000_000;

/// The most real time that a frame spends on catching up. A step that takes longer than it covers would
/// otherwise make each frame longer than the last.
const CATCHING_UP: Duration = Duration::from_micros(33_333);

#[derive(Resource, Default)]
pub(crate) struct StepClock {
    /// The real time that a step took, in each of the last two frames that had any.
    step_costs: [Duration; 2],
    /// Time that no step has covered yet.
    accumulated: u64,
    /// What had accumulated before this frame, and what this frame's steps and the rest cover.
    carried: u64,
    covered: u64,
    /// How far through the frame the running step ends, from 0 to 1.
    pub through_frame: f32,
    /// The running step, as a fraction of the time from its start to the end of the frame.
    pub share_of_rest: f32,
    /// The part of the frame's time that its steps leave out, because they are capped.
    pub skipped: f32,
    /// Whether the running step is one of a seek, for which the rest of the world stands still.
    pub seeking: bool,
}

impl StepClock {
    /// How far the frame has run past the last step, as a fraction of a step.
    pub fn overstep(&self) -> f32 {
        self.accumulated as f32 / STEP as f32
    }

    /// How many steps this frame takes.
    pub fn steps_in_frame(&self) -> u64 {
        (self.covered + self.carried - self.accumulated) / STEP
    }

    /// Takes a frame's time, and returns how many steps it calls for.
    pub fn begin_frame(&mut self, delta: Duration, settings: &MotesSettings) -> u64 {
        let elapsed = delta.as_nanos().min(1 << 48) as u64 * u64::from(settings.steps_a_second());
        let total = self.accumulated + elapsed;
        let cost = self.step_costs[0].min(self.step_costs[1]);
        let affordable = CATCHING_UP.div_duration_f32(cost) as u32;
        let steps = (total / STEP).min(settings.max_steps_per_frame.min(affordable).max(1).into());
        self.carried = std::mem::replace(&mut self.accumulated, total % STEP);
        self.covered = steps * STEP + self.accumulated - self.carried;
        self.skipped = (elapsed - self.covered) as f32 / elapsed.max(1) as f32;
        steps
    }

    /// Notes the real time that each of this frame's steps took.
    pub fn note_cost(&mut self, cost: Duration) {
        self.step_costs = [self.step_costs[1], cost];
    }

    /// Starts one of the frame's steps, counted from 1.
    pub fn begin_step(&mut self, nth: u64) {
        self.through_frame = ((nth * STEP - self.carried) as f64 / self.covered as f64) as f32;
        self.share_of_rest = STEP as f32 / (self.covered + self.carried - (nth - 1) * STEP) as f32;
    }
}

/// When the game's `FixedMain` schedule last ran, in Bevy's change ticks.
#[derive(Resource, Default)]
pub(crate) struct FixedTicks {
    started: Tick,
    ended: Tick,
    /// How many times it has run.
    count: u64,
}

impl FixedTicks {
    pub fn register(app: &mut App) {
        let start = |mut own: ResMut<Self>, ticks: SystemChangeTick| own.started = ticks.this_run();
        let end = |mut own: ResMut<Self>, ticks: SystemChangeTick| {
            own.ended = ticks.this_run();
            own.count += 1;
        };
        app.init_resource::<Self>().add_systems(FixedFirst, start).add_systems(FixedLast, end);
    }
}

/// How a frame falls among the game's fixed ticks.
#[derive(Clone, Copy)]
pub(crate) struct FixedFrame {
    /// How many it ran.
    pub ticks: u64,
    /// How far it is past the last, as a fraction of one.
    pub overstep: f32,
}

#[derive(SystemParam)]
pub(crate) struct FixedClock<'w, 's> {
    ticks: Res<'w, FixedTicks>,
    time: Option<Res<'w, Time<Fixed>>>,
    counted: Local<'s, u64>,
}

impl FixedClock<'_, '_> {
    /// Call it once in a frame.
    pub fn begin_frame(&mut self) -> FixedFrame {
        let count = self.ticks.count;
        let ticks = count - std::mem::replace(&mut *self.counted, count);
        let overstep = self.time.as_ref().map_or(1.0, |time| time.overstep_fraction().min(1.0));
        FixedFrame { ticks, overstep }
    }

    /// Whether a change was made in the last fixed tick.
    pub fn made(&self, change: Tick) -> bool {
        let ticks = &self.ticks;
        let since_start = |tick: Tick| tick.get().wrapping_sub(ticks.started.get());
        (1..since_start(ticks.ended)).contains(&since_start(change))
    }
}
