//! Turns the frame's batches into draws for each view, as few as the order of blending allows.

mod binned;
mod phase;
mod queuer;
mod report;
mod sorted;

use bevy::{
    app::SubApp,
    core_pipeline::{
        core_2d::Transparent2d,
        core_3d::{Opaque3d, Transparent3d},
        prepass::Opaque3dPrepass,
    },
    pbr::Shadow,
    prelude::*,
    render::{
        Render, RenderStartup, RenderSystems,
        render_phase::{AddRenderCommand, DrawFunctions},
    },
};

use self::{
    phase::{Binned, Sorted},
    queuer::WaitingLooks,
};
use crate::draw::{Draw2d, Draw3d, DrawDepth};

pub(crate) fn register(render: &mut SubApp) {
    render.add_systems(RenderStartup, report::start_over);
    render.init_resource::<WaitingLooks>().add_systems(
        Render,
        (
            queuer::begin_frame.in_set(RenderSystems::PrepareViews),
            report::report.in_set(RenderSystems::Cleanup),
        ),
    );
    // An app may have left out Bevy's 2D or 3D renderer.
    if render.world().contains_resource::<bevy::sprite_render::ViewKeyCache>() {
        render.add_render_command::<Transparent2d, Draw2d>();
        add_sorted::<Transparent2d>(render, RenderSystems::Queue);
    }
    if render.world().contains_resource::<DrawFunctions<Shadow>>() {
        render
            .add_render_command::<Transparent3d, Draw3d>()
            .add_render_command::<Opaque3d, Draw3d>()
            .add_render_command::<Opaque3dPrepass, DrawDepth>()
            .add_render_command::<Shadow, DrawDepth>();
        add_sorted::<Transparent3d>(render, RenderSystems::QueueMeshes);
        add_binned::<Opaque3d>(render);
        add_binned::<Opaque3dPrepass>(render);
        add_binned::<Shadow>(render);
    }
}

fn add_sorted<P: Sorted>(render: &mut SubApp, set: RenderSystems) {
    render.add_systems(
        Render,
        (
            sorted::queue::<P>.in_set(set),
            sorted::merge::<P>.in_set(RenderSystems::PrepareResources),
        ),
    );
}

fn add_binned<P: Binned>(render: &mut SubApp) {
    render.add_systems(Render, binned::queue::<P>.in_set(RenderSystems::QueueMeshes));
}
