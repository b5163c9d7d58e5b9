//! The figures of the last few hundred frames.

use std::collections::VecDeque;

use bevy::prelude::*;
use motes_core::Particles;
use motes_ecs::Meter;

use crate::Inspector;

#[derive(Default)]
pub(crate) struct History {
    pub frames: VecDeque<Sample>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    pub live: usize,
    /// Since each pool last started.
    pub dropped: u64,
    /// In milliseconds, smoothed, since a frame may take no step or several.
    pub stages: [f64; 6],
}

impl History {
    pub const LENGTH: usize = 240;

    pub fn latest(&self) -> Sample {
        self.frames.back().copied().unwrap_or_default()
    }
}

pub(crate) fn record(
    pools: Query<&Particles>,
    meter: Res<Meter>,
    mut inspector: ResMut<Inspector>,
) {
    let history = &mut inspector.bypass_change_detection().history;
    let last = history.latest().stages;
    history.frames.push_back(Sample {
        live: pools.iter().map(Particles::live).sum(),
        dropped: pools.iter().fold(0, |sum, pool| pool.tally().dropped.saturating_add(sum)),
        stages: std::array::from_fn(|nth| {
            last[nth].lerp(meter.stages[nth].as_secs_f64() * 1e3, 0.15)
        }),
    });
    if history.frames.len() > History::LENGTH {
        history.frames.pop_front();
    }
}
