//! Turns frame time into fixed steps.

use std::time::Duration;

use bevy::prelude::*;

use crate::settings::MotesSettings;

/// A step, in the clock's units of nanoseconds × steps a second. Counting in these integers, no
/// frame rate gains or loses a step to rounding.
const STEP: u64 = 1_000_000_000;

#[derive(Resource, Default)]
pub(crate) struct StepClock {
    /// Time that no step has covered yet.
    accumulated: u64,
    /// What had accumulated before this frame, and what this frame's steps and the rest cover.
    carried: u64,
    covered: u64,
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
        self.accumulated as f32 / STEP as f32
    }

    /// Takes a frame's time, and returns how many steps it calls for.
    pub fn begin_frame(&mut self, delta: Duration, settings: &MotesSettings) -> u64 {
        let elapsed = delta.as_nanos().min(1 << 48) as u64 * u64::from(settings.steps_a_second());
        let total = self.accumulated + elapsed;
        let steps = (total / STEP).min(settings.max_steps_per_frame.max(1).into());
        self.carried = std::mem::replace(&mut self.accumulated, total % STEP);
        self.covered = steps * STEP + self.accumulated - self.carried;
        self.skipped = (elapsed - self.covered) as f32 / elapsed.max(1) as f32;
        steps
    }

    /// Starts one of the frame's steps, counted from 1.
    pub fn begin_step(&mut self, nth: u64) {
        self.through_frame = ((nth * STEP - self.carried) as f64 / self.covered as f64) as f32;
    }
}
