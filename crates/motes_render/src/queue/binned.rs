//! Queues the phases that test depth, and so can be drawn in any order.

use bevy::{
    prelude::*,
    render::render_phase::{BinnedRenderPhaseType, ViewBinnedRenderPhases},
};

use super::{
    phase::Binned,
    queuer::{LookPipelines, View, index_as_entity, unused_main_entity},
};
use crate::frame::{Frame, draws::Draws};

/// Makes all the visible batches of each look one item.
pub(super) fn queue<P: Binned>(
    frame: Res<Frame>,
    views: Query<View>,
    mut phases: ResMut<ViewBinnedRenderPhases<P>>,
    mut pipelines: LookPipelines<P>,
    mut draws: ResMut<Draws>,
    mut last_look_count: Local<usize>,
    mut visible: Local<Vec<usize>>,
) {
    // These phases keep their items, so the last frame's are taken out.
    for phase in phases.values_mut() {
        for look in 0..*last_look_count {
            phase.remove(unused_main_entity(look));
        }
    }
    *last_look_count = frame.looks.len();

    let batches = &frame.batches;
    for view in &views {
        let Some(phase) = phases.get_mut(&view.extracted.retained_view_entity) else { continue };
        let pipelines = pipelines.for_view(&frame, &view);
        visible.clear();
        for (index, batch) in batches.iter().enumerate() {
            if pipelines[batch.look].is_some() && P::includes(batch) && view.sees(batch) {
                visible.push(index);
            }
        }
        // The CPU's and the GPU's batches number their slots apart, so those alone would mix looks.
        visible.sort_unstable_by_key(|&index| (batches[index].look, batches[index].slots.start));

        for group in visible.chunk_by(|&a, &b| batches[a].look == batches[b].look) {
            let look = batches[group[0]].look;
            let Some((set, bin)) = pipelines[look].map(P::keys) else { continue };
            let blend = frame.looks[look].program.variant.blend;
            let draw = draws.add(look, blend, group.iter().map(|&index| &batches[index]));
            let entity = (index_as_entity(draw), unused_main_entity(look));
            phase.add(set, bin, entity, default(), BinnedRenderPhaseType::NonMesh);
        }
    }
}
