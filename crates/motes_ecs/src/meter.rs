//! What the simulation did in a frame, and how long each stage took.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use bevy::{platform::time::Instant, prelude::*};
use motes_core::step::Phase;

use crate::schedule::MotesSystems;

/// The sums of this frame's steps.
#[derive(Resource, Debug, Default)]
pub struct Meter {
    /// Births that a full pool or a full budget dropped.
    pub dropped: u64,
    /// For each stage, in their order. Systems of a game's own are not counted.
    pub stages: [Duration; 6],
    started: Option<Instant>,
}

/// How the time of one of the runner's passes divides among the stages that it goes through. Timing
/// each kernel slows a small pool, so that is done only now and then.
#[derive(Default)]
pub(crate) struct StageShares {
    nanoseconds: [AtomicU64; 6],
    /// The passes until it is measured again.
    fresh_for: u32,
}

impl StageShares {
    pub fn is_measuring(&self) -> bool {
        self.fresh_for == 0
    }

    #[inline(always)]
    pub fn time<R>(&self, phase: Phase, kernel: impl FnOnce() -> R) -> R {
        if !self.is_measuring() {
            return kernel();
        }
        let start = Instant::now();
        let result = kernel();
        let stage = phase.min(Phase::Despawn) as usize;
        self.nanoseconds[stage].fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        result
    }
}

impl Meter {
    pub(crate) fn add_dropped(&mut self, births: u64) {
        self.dropped = self.dropped.saturating_add(births);
    }

    /// Shares the time that `pass` takes among the stages, and takes it from the running one.
    pub(crate) fn time_pass(&mut self, shares: &mut StageShares, pass: impl FnOnce(&StageShares)) {
        if shares.is_measuring() {
            *shares = default();
        }
        let start = Instant::now();
        pass(shares);
        let elapsed = start.elapsed();
        let parts = shares.nanoseconds.each_mut().map(|part| *part.get_mut() as f64);
        let whole: f64 = parts.iter().sum();
        if whole > 0.0 {
            shares.fresh_for = shares.fresh_for.checked_sub(1).unwrap_or(30);
            self.started = self.started.map(|started| started + elapsed);
            for (stage, part) in self.stages.iter_mut().zip(parts) {
                *stage += elapsed.mul_f64(part / whole);
            }
        }
    }
}

pub(crate) fn reset(mut meter: ResMut<Meter>) {
    *meter = default();
}

/// A stage's systems, chained, timed and in their set.
pub(crate) fn timed<M>(
    stage: MotesSystems,
    systems: impl IntoScheduleConfigs<bevy::ecs::system::ScheduleSystem, M>,
) -> bevy::ecs::schedule::ScheduleConfigs<bevy::ecs::system::ScheduleSystem> {
    let start = |mut meter: ResMut<Meter>| meter.started = Some(Instant::now());
    let stop = move |mut meter: ResMut<Meter>| {
        let elapsed = meter.started.take().map_or(Duration::ZERO, |start| start.elapsed());
        meter.stages[stage as usize] += elapsed;
    };
    (start, systems.chain(), stop).chain().in_set(stage)
}
