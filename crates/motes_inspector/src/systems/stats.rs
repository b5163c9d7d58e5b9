//! Records each frame's figures for the plots.

use bevy::prelude::*;
use motes_core::particles::Particles;
use motes_ecs::Meter;

use crate::state::{FrameStats, Inspector};

/// The weight of the newest frame in the exponential moving average of the stage times.
const SMOOTHING: f64 = 0.15;

pub(crate) fn record_stats(
    pools: Query<&Particles>,
    meter: Res<Meter>,
    mut inspector: ResMut<Inspector>,
) {
    let history = &mut inspector.bypass_change_detection().stats;
    let previous = history.latest().stages;
    history.push(FrameStats {
        live: pools.iter().map(Particles::live).sum(),
        dropped: pools.iter().fold(0, |sum, pool| pool.tally().dropped.saturating_add(sum)),
        stages: std::array::from_fn(|stage| {
            previous[stage].lerp(meter.stages[stage].as_secs_f64() * 1e3, SMOOTHING)
        }),
    });
}
