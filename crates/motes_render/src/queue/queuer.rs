//! What queueing any phase needs: its views, each look's pipeline, and names for its items.

use bevy::{
    camera::{primitives::Frustum, visibility::RenderLayers},
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
    render::{render_phase::DrawFunctions, sync_world::MainEntity, view::ExtractedView},
};
use motes_core::effect::Blend;

use super::phase::{ItemPipeline, Phase, ViewKeys};
use crate::{
    frame::{Frame, batch::Batch, draws::Draws},
    pass::Pass,
    pipeline::{Specializer, Status},
};

/// For each of the frame's looks, whether some view is still waiting for its pipeline or its assets.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct WaitingLooks(Vec<bool>);

pub(super) fn begin_frame(
    frame: Res<Frame>,
    mut draws: ResMut<Draws>,
    mut waiting: ResMut<WaitingLooks>,
) {
    draws.clear();
    waiting.clear();
    waiting.resize(frame.looks.len(), false);
}

/// A camera, or one shadow map of a light.
#[derive(QueryData)]
pub(super) struct View {
    pub extracted: &'static ExtractedView,
    frustum: &'static Frustum,
    layers: Option<&'static RenderLayers>,
}

impl ViewItem<'_, '_> {
    pub fn sees(&self, batch: &Batch) -> bool {
        let entity = self.extracted.retained_view_entity.main_entity.id();
        batch.is_visible(entity, self.frustum, self.layers)
    }
}

/// Finds the pipelines of the frame's looks in the phase `P`.
#[derive(SystemParam)]
pub(super) struct LookPipelines<'w, 's, P: Phase> {
    keys: ViewKeys<'w>,
    specializer: Specializer<'w>,
    functions: Res<'w, DrawFunctions<P>>,
    waiting: ResMut<'w, WaitingLooks>,
    found: Local<'s, Vec<Option<ItemPipeline>>>,
}

impl<P: Phase> LookPipelines<'_, '_, P> {
    /// How a view draws each of the frame's looks, or `None` for one that it does not draw here.
    pub fn for_view(&mut self, frame: &Frame, view: &ViewItem) -> &[Option<ItemPipeline>] {
        debug_assert_eq!(self.waiting.len(), frame.looks.len());
        self.found.clear();
        self.found.resize(frame.looks.len(), None);
        let pass = P::pass(&view.extracted.retained_view_entity, &self.keys);
        let function = self.functions.read().get_id::<P::Command>();
        let (Some(pass), Some(draw_function)) = (pass, function) else { return &self.found };

        for (index, look) in frame.looks.iter().enumerate() {
            if !P::draws(look.program.variant) {
                continue;
            }
            let pipeline = match self.specializer.status(look, pass) {
                Status::Ready(pipeline) => Some(pipeline),
                Status::Waiting(pipeline) => {
                    self.waiting[index] = true;
                    pipeline
                }
                Status::Broken => None,
            };
            let depth_bias = depth_bias(pass, look.program.variant.blend);
            self.found[index] =
                pipeline.map(|pipeline| ItemPipeline { pipeline, draw_function, depth_bias });
        }
        &self.found
    }
}

/// With order-independent transparency, particles are drawn after the scene's meshes, so that those
/// have first claim on the lists of fragments. Added light is last, and looks at what is listed.
fn depth_bias(pass: Pass, blend: Blend) -> f32 {
    const PAST_THE_SCENE: f32 = 1e6;
    match blend {
        _ if !pass.sorts_fragments(blend) => 0.0,
        Blend::Add => 2.0 * PAST_THE_SCENE,
        _ => PAST_THE_SCENE,
    }
}

/// A phase knows an item by two entities, and a particle item has no real ones. Its render entity
/// carries an index: that of its batch until it has a draw, and then that of the draw.
pub(super) fn index_as_entity(index: usize) -> Entity {
    Entity::from_raw_u32(index as u32).unwrap_or(Entity::PLACEHOLDER)
}

/// An item's main entity must be unique in its phase. This is the `nth` from the far end of the
/// range of entities, which no real one reaches.
pub(super) fn unused_main_entity(nth: usize) -> MainEntity {
    index_as_entity(u32::MAX as usize - 2 - nth).into()
}
