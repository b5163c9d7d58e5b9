//! Queues the phases that blend, and so are drawn from back to front.

use bevy::{
    prelude::*,
    render::render_phase::{DrawFunctions, ViewSortedRenderPhases},
};

use super::{
    phase::Sorted,
    queuer::{LookPipelines, View, index_as_entity, unused_main_entity},
};
use crate::{
    frame::{Frame, draws::Draws},
    scene_color::LatePhases,
};

/// Makes each batch an item, so that Bevy sorts it among the scene's other blended things.
pub(super) fn queue<P: Sorted>(
    frame: Res<Frame>,
    views: Query<View>,
    mut phases: ResMut<ViewSortedRenderPhases<P>>,
    mut late: ResMut<LatePhases<P>>,
    mut pipelines: LookPipelines<P>,
) {
    late.clear();
    for view in &views {
        let Some(phase) = phases.get_mut(&view.extracted.retained_view_entity) else { continue };
        let pipelines = pipelines.for_view(&frame, &view);
        for (index, batch) in frame.batches.iter().enumerate() {
            if let Some(pipeline) = pipelines[batch.look]
                && P::includes(batch)
                && view.sees(batch)
            {
                let entity = (index_as_entity(index), unused_main_entity(index));
                let item = P::item(batch, entity, pipeline);
                if frame.looks[batch.look].program.variant.reads_scene {
                    late.entry(view.extracted.retained_view_entity)
                        .or_default()
                        .add_transient(item);
                } else {
                    phase.add_transient(item);
                }
            }
        }
        if let Some(late) = late.get_mut(&view.extracted.retained_view_entity) {
            late.recalculate_sort_keys(view.extracted);
            late.sort();
        }
    }
}

/// After sorting, makes each run of neighbours with one look a single draw. The run's first item
/// takes the draw's index in place of its batch's, and the others are emptied.
pub(super) fn merge<P: Sorted>(
    frame: Res<Frame>,
    functions: Res<DrawFunctions<P>>,
    mut phases: ResMut<ViewSortedRenderPhases<P>>,
    mut late: ResMut<LatePhases<P>>,
    mut draws: ResMut<Draws>,
) {
    if frame.batches.is_empty() {
        return;
    }
    let ours = functions.read().get_id::<P::Command>();
    let batch_of = |item: &P| {
        let index = item.entity().index_u32() as usize;
        frame.batches.get(index).filter(|_| Some(item.draw_function()) == ours)
    };
    for phase in phases.values_mut().chain(late.values_mut()) {
        let mut first = 0;
        while first < phase.items.len() {
            let Some(look) = batch_of(&phase.items[first]).map(|batch| batch.look) else {
                first += 1;
                continue;
            };
            let run = phase.items[first..].values().map_while(batch_of);
            let run = run.take_while(|batch| batch.look == look);
            let end = first + run.clone().count();
            let draw = draws.add(look, frame.looks[look].program.variant.blend, run);
            *phase.items[first].entity_mut() = index_as_entity(draw);
            for item in phase.items[first + 1..end].values_mut() {
                *item.batch_range_mut() = 0..0;
            }
            first = end;
        }
    }
}
