//! Tells the main world which looks are ready, and what the frame cost.

use bevy::{
    prelude::*,
    render::render_resource::{CachedPipeline, CachedPipelineState, PipelineCache},
};

use super::queuer::WaitingLooks;
use crate::{
    frame::{Frame, draws::Draws},
    scene::ready::Feedback,
};

/// The set of ready looks starts again at this size, so that a changing texture cannot fill memory.
const MAX_READY_LOOKS: usize = 4096;

/// A new device, after one was lost, has compiled nothing.
pub(super) fn start_over(feedback: Res<Feedback>) {
    *feedback.lock() = default();
}

pub(super) fn report(
    frame: Res<Frame>,
    draws: Res<Draws>,
    waiting: Res<WaitingLooks>,
    feedback: Res<Feedback>,
    cache: Res<PipelineCache>,
) {
    // In a new app, nothing shows until Bevy's own pipelines have compiled too. Those that are only
    // queued do not count, since some stay so on a device that cannot run them.
    let is_compiling =
        |pipeline: &CachedPipeline| matches!(pipeline.state, CachedPipelineState::Creating(_));
    let mut report = feedback.lock();
    if !report.is_warm {
        report.is_warm = waiting.contains(&false) && !cache.pipelines().any(is_compiling);
    }
    report.stats.draw_calls = draws.call_count();
    report.stats.uploaded = frame.uploaded();
    if report.ready.len() > MAX_READY_LOOKS {
        report.ready.clear();
    }
    for (look, is_waiting) in frame.looks.iter().zip(waiting.iter()) {
        if report.is_warm && !is_waiting {
            report.ready.insert(look.clone());
        }
    }
}
