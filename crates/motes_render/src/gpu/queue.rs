//! Turns the frame's emitters into draws for each view, as few as the order of blending allows.

use std::ops::Range;

use bevy::{
    app::SubApp,
    camera::{primitives::Frustum, visibility::RenderLayers},
    core_pipeline::{
        core_2d::Transparent2d,
        core_3d::{Opaque3d, Transparent3d},
        prepass::Opaque3dPrepass,
    },
    ecs::system::SystemParam,
    pbr::Shadow,
    prelude::*,
    render::{
        Render, RenderSystems,
        render_phase::*,
        render_resource::{CachedPipeline, CachedPipelineState, PipelineCache},
        sync_world::MainEntity,
        view::{ExtractedView, RetainedViewEntity},
    },
};
use motes_core::effect::Blend;

use super::{
    frame::{Batch, Frame},
    phase::{Binned, Phase, Program, Sorted, ViewKeys},
    pipeline::{Specializer, Status},
};
use crate::scene::ready::Feedback;

pub(super) fn register_2d(render: &mut SubApp) {
    render.add_systems(
        Render,
        (
            queue_sorted::<Transparent2d>.in_set(RenderSystems::Queue),
            merge_sorted::<Transparent2d>.in_set(RenderSystems::PrepareResources),
        ),
    );
}

pub(super) fn register_3d(render: &mut SubApp) {
    let binned =
        (queue_binned::<Opaque3d>, queue_binned::<Opaque3dPrepass>, queue_binned::<Shadow>);
    render.add_systems(
        Render,
        (
            (queue_sorted::<Transparent3d>, binned).in_set(RenderSystems::QueueMeshes),
            merge_sorted::<Transparent3d>.in_set(RenderSystems::PrepareResources),
        ),
    );
}

/// The frame's draws. A phase item carries the index of its draw.
#[derive(Resource, Default)]
pub(super) struct Draws {
    /// For each draw, its look and its part of `ranges`.
    list: Vec<(usize, Range<usize>)>,
    /// Ranges of slots, one for each call.
    ranges: Vec<Range<u32>>,
    /// For each look, whether some view is still waiting for it.
    waiting: Vec<bool>,
}

impl Draws {
    /// Adds a draw of some batches of one look, and returns its index.
    fn add<'a>(
        &mut self,
        frame: &Frame,
        look: usize,
        batches: impl Iterator<Item = &'a Batch>,
    ) -> usize {
        let first = self.ranges.len();
        self.ranges.extend(batches.map(|batch| batch.slots.clone()));
        if matches!(frame.looks[look].program.blend, Blend::Add | Blend::Multiply) {
            self.ranges[first..].sort_unstable_by_key(|range| range.start);
        }
        let mut end = first;
        for index in first..self.ranges.len() {
            let next = self.ranges[index].clone();
            match self.ranges[first..end].last_mut().filter(|last| last.end == next.start) {
                Some(last) => last.end = next.end,
                None => (self.ranges[end], end) = (next, end + 1),
            }
        }
        self.ranges.truncate(end);
        self.list.push((look, first..end));
        self.list.len() - 1
    }

    /// The look and the calls of each draw.
    pub fn all(&self) -> impl Iterator<Item = (usize, &[Range<u32>])> {
        self.list.iter().map(|(look, ranges)| (*look, &self.ranges[ranges.clone()]))
    }

    /// The look and the calls of a phase item, and how many of the frame's calls come before those.
    pub fn of(&self, item: &impl PhaseItem) -> Option<(usize, &[Range<u32>], usize)> {
        let (look, ranges) = self.list.get(item.entity().index_u32() as usize)?;
        Some((*look, &self.ranges[ranges.clone()], ranges.start))
    }
}

/// Phases know their items by two entities. Ours are not real: the first carries an index, and the
/// second is unique, from the far end of the range where no entity will ever be.
fn item_id(index: usize, unique: usize) -> (Entity, MainEntity) {
    let entity = |raw: u32| Entity::from_raw_u32(raw).unwrap_or(Entity::PLACEHOLDER);
    (entity(index as u32), entity(u32::MAX - 2 - unique as u32).into())
}

#[derive(SystemParam)]
struct Queuer<'w, 's, P: Phase> {
    frame: Res<'w, Frame>,
    draws: ResMut<'w, Draws>,
    keys: ViewKeys<'w>,
    specializer: Specializer<'w>,
    functions: Res<'w, DrawFunctions<P>>,
    programs: Local<'s, Vec<Option<Program>>>,
}

impl<P: Phase> Queuer<'_, '_, P> {
    /// Works out how a view draws each look in this phase.
    fn specialize(&mut self, view: &RetainedViewEntity) {
        let (pass, function) =
            (P::pass(view, &self.keys), self.functions.read().get_id::<P::Command>());
        self.programs.clear();
        for (look, waiting) in self.frame.looks.iter().zip(&mut self.draws.waiting) {
            let status =
                pass.filter(|_| P::draws(look)).map(|pass| self.specializer.status(look, pass));
            let pipeline = match status {
                Some(Status::Ready(pipeline)) => Some(pipeline),
                Some(Status::Waiting(pipeline)) => {
                    *waiting = true;
                    pipeline
                }
                Some(Status::Broken) | None => None,
            };
            let program = |(pipeline, draw_function)| Program { pipeline, draw_function };
            self.programs.push(pipeline.zip(function).map(program));
        }
    }
}

type Views<'w, 's> =
    Query<'w, 's, (&'static ExtractedView, &'static Frustum, Option<&'static RenderLayers>)>;

pub(super) fn begin(frame: Res<Frame>, mut draws: ResMut<Draws>) {
    draws.list.clear();
    draws.ranges.clear();
    draws.waiting.clear();
    draws.waiting.resize(frame.looks.len(), false);
}

/// Each emitter is an item, so that it is sorted among the scene's other blended things.
fn queue_sorted<P: Sorted>(
    views: Views,
    mut phases: ResMut<ViewSortedRenderPhases<P>>,
    mut queuer: Queuer<P>,
) {
    for (view, frustum, layers) in &views {
        let Some(phase) = phases.get_mut(&view.retained_view_entity) else { continue };
        queuer.specialize(&view.retained_view_entity);
        for (index, batch) in queuer.frame.batches.iter().enumerate() {
            if let Some(program) = queuer.programs[batch.look]
                && batch.shows(view.retained_view_entity.main_entity.id(), frustum, layers)
            {
                phase.add_transient(P::item(batch, item_id(index, index), program));
            }
        }
    }
}

/// After sorting, neighbours with one look become one draw. Its first item takes the draw's index
/// in place of its batch's, and the others are emptied.
fn merge_sorted<P: Sorted>(
    mut phases: ResMut<ViewSortedRenderPhases<P>>,
    (frame, functions): (Res<Frame>, Res<DrawFunctions<P>>),
    mut draws: ResMut<Draws>,
) {
    let ours = functions.read().get_id::<P::Command>();
    let batch_of = |item: &P| {
        let index = item.entity().index_u32() as usize;
        frame.batches.get(index).filter(|_| Some(item.draw_function()) == ours)
    };
    for phase in phases.values_mut().filter(|_| !frame.batches.is_empty()) {
        let mut first = 0;
        while first < phase.items.len() {
            let Some(look) = batch_of(&phase.items[first]).map(|batch| batch.look) else {
                first += 1;
                continue;
            };
            let run = phase.items[first..].values().map_while(batch_of);
            let run = run.take_while(|batch| batch.look == look);
            let end = first + run.clone().count();
            *phase.items[first].entity_mut() = item_id(draws.add(&frame, look, run), 0).0;
            for item in phase.items[first + 1..end].values_mut() {
                *item.batch_range_mut() = 0..0;
            }
            first = end;
        }
    }
}

/// Order does not show in these phases, so each look is one item.
fn queue_binned<P: Binned>(
    views: Views,
    mut phases: ResMut<ViewBinnedRenderPhases<P>>,
    mut queuer: Queuer<P>,
    (mut last_count, mut visible): (Local<usize>, Local<Vec<usize>>),
) {
    // These phases keep their items, so the last frame's are taken out.
    for phase in phases.values_mut() {
        (0..*last_count).for_each(|look| phase.remove(item_id(0, look).1));
    }
    *last_count = queuer.frame.looks.len();

    for (view, frustum, layers) in &views {
        let Some(phase) = phases.get_mut(&view.retained_view_entity) else { continue };
        queuer.specialize(&view.retained_view_entity);
        let Queuer { frame, draws, programs, .. } = &mut queuer;
        let batches = &frame.batches;
        visible.clear();
        visible.extend((0..batches.len()).filter(|&index| {
            let batch = &batches[index];
            programs[batch.look].is_some()
                && P::includes(batch)
                && batch.shows(view.retained_view_entity.main_entity.id(), frustum, layers)
        }));
        visible.sort_unstable_by_key(|&index| batches[index].slots.start);
        for group in visible.chunk_by(|&a, &b| batches[a].look == batches[b].look) {
            let look = batches[group[0]].look;
            let Some((set, bin)) = programs[look].map(P::keys) else { continue };
            let draw = draws.add(frame, look, group.iter().map(|&index| &batches[index]));
            phase.add(set, bin, item_id(draw, look), default(), BinnedRenderPhaseType::NonMesh);
        }
    }
}

/// Tells the main world which looks are ready, and what the frame cost.
pub(super) fn report(
    (frame, draws): (Res<Frame>, Res<Draws>),
    (feedback, cache): (Res<Feedback>, Res<PipelineCache>),
    mut warm: Local<bool>,
) {
    // In a cold app, nothing shows until Bevy's own pipelines have compiled too.
    // (Some of Bevy's wait for ever, on a device that cannot run them.)
    let compiling =
        |pipeline: &CachedPipeline| matches!(pipeline.state, CachedPipelineState::Creating(_));
    *warm = *warm || (draws.waiting.contains(&false) && !cache.pipelines().any(compiling));
    let mut report = feedback.lock();
    report.stats.draw_calls = draws.ranges.len();
    report.stats.uploaded = frame.particles();
    if report.ready.len() > 4096 {
        report.ready.clear();
    }
    let ready = frame.looks.iter().zip(&draws.waiting).filter(|(_, waiting)| *warm && !**waiting);
    report.ready.extend(ready.map(|(look, _)| *look));
}
