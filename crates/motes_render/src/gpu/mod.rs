//! The render world's part in drawing.
//!
//! Nothing here outlives a frame but buffers and pipelines. `extract` lists the visible emitters
//! and packs their particles, `queue` turns the list into draws for each view, `upload` sends the
//! data, and `draw` issues the calls.

mod draw;
mod extract;
mod frame;
mod pack;
mod phase;
mod pipeline;
pub(crate) mod program;
mod queue;
pub mod resident;
mod table;
mod upload;

use bevy::{
    core_pipeline::{
        core_2d::Transparent2d,
        core_3d::{Opaque3d, Transparent3d},
        prepass::Opaque3dPrepass,
    },
    pbr::Shadow,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        render_phase::{AddRenderCommand, DrawFunctions},
    },
};

use crate::scene::ready::Feedback;

pub(crate) fn register(app: &mut App) {
    program::register(app);
    let feedback = app.world().resource::<Feedback>().clone();
    let render = app.sub_app_mut(RenderApp);
    render
        .insert_resource(feedback)
        .init_resource::<frame::Frame>()
        .init_resource::<queue::Draws>()
        .init_resource::<resident::Resident>()
        .init_gpu_resource::<pipeline::Pipelines>()
        .init_gpu_resource::<upload::Uploads>()
        .add_systems(
            ExtractSchedule,
            extract::extract.in_set(resident::ResidentSystems::ListBatches),
        )
        .add_systems(
            Render,
            (
                queue::begin.in_set(RenderSystems::PrepareViews),
                queue::report.in_set(RenderSystems::Cleanup),
                (upload::upload, upload::list_triangles).in_set(RenderSystems::PrepareResources),
                (upload::bind, resident::list_calls.in_set(resident::ResidentSystems::ListCalls))
                    .in_set(RenderSystems::PrepareBindGroups),
            ),
        );

    // An app may have left out Bevy's 2D or 3D renderer.
    if render.world().contains_resource::<bevy::sprite_render::ViewKeyCache>() {
        render.add_render_command::<Transparent2d, draw::Draw2d>();
        queue::register_2d(render);
    }
    if render.world().contains_resource::<DrawFunctions<Shadow>>() {
        render
            .add_render_command::<Transparent3d, draw::Draw3d>()
            .add_render_command::<Opaque3d, draw::Draw3d>()
            .add_render_command::<Opaque3dPrepass, draw::DrawDepth>()
            .add_render_command::<Shadow, draw::DrawDepth>();
        queue::register_3d(render);
    }
}
