//! What the simulation did in a frame, and how long each stage took.

use std::time::Duration;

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
