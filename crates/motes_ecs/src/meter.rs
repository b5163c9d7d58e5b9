//! What the simulation did in a frame, and how long each stage took.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use bevy::{platform::time::Instant, prelude::*};

use crate::MotesSystems;

/// The sums of this frame's steps.
#[derive(Resource, Debug, Default)]
pub struct Meter {
    /// Births that a full pool or a full budget dropped.
    pub dropped: u64,
    /// For each stage, in their order. Systems of a game's own are not counted.
    pub stages: [Duration; 6],
    started: Option<Instant>,
}

/// How the fused pass divides among the stages. Timing each kernel slows a small pool, so that is
/// done only now and then.
#[derive(Default)]
pub(crate) struct Split {
    nanoseconds: [AtomicU64; 6],
    /// The steps until it is measured again.
    fresh_for: u32,
}

impl Split {
    pub fn is_measuring(&self) -> bool {
        self.fresh_for == 0
    }

    #[inline(always)]
    pub fn time<R>(&self, stage: MotesSystems, kernel: impl FnOnce() -> R) -> R {
        let start = self.is_measuring().then(Instant::now);
        let result = kernel();
        if let Some(start) = start {
            let elapsed = start.elapsed().as_nanos() as u64;
            self.nanoseconds[stage as usize].fetch_add(elapsed, Ordering::Relaxed);
        }
        result
    }
}

impl Meter {
    /// Shares the time that `pass` takes among the stages, and takes it from the running one.
    pub(crate) fn time_fused<R>(&mut self, split: &mut Split, pass: impl FnOnce(&Split) -> R) -> R {
        if split.is_measuring() {
            *split = default();
        }
        let start = Instant::now();
        let result = pass(split);
        let elapsed = start.elapsed();
        let parts = split.nanoseconds.each_mut().map(|part| *part.get_mut() as f64);
        let whole: f64 = parts.iter().sum();
        if whole > 0.0 {
            split.fresh_for = split.fresh_for.checked_sub(1).unwrap_or(30);
            self.started = self.started.map(|started| started + elapsed);
            for (stage, part) in self.stages.iter_mut().zip(parts) {
                *stage += elapsed.mul_f64(part / whole);
            }
        }
        result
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
