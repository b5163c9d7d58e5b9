//! Turns the frame's batches into draws for each view, as few as the order of blending allows.

mod binned;
mod phase;
mod queuer;
mod report;
mod sorted;

use bevy::{
    app::SubApp,
    core_pipeline::{
        Core2d, Core2dSystems, Core3d, Core3dSystems,
        core_2d::{Transparent2d, main_transparent_pass_2d},
        core_3d::{Opaque3d, Transparent3d, main_transparent_pass_3d},
        oit::resolve::node::oit_resolve,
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
use crate::{
    draw::{Draw2d, Draw3d, DrawDepth},
    scene_color::{self, LatePhases, SceneColors, draw_late},
};

pub(crate) fn register(render: &mut SubApp) {
    render.add_systems(RenderStartup, report::start_over);
    render.init_resource::<WaitingLooks>().init_resource::<SceneColors>().add_systems(
        Render,
        (
            (queuer::begin_frame, scene_color::forget_copies).in_set(RenderSystems::PrepareViews),
            report::report.in_set(RenderSystems::Cleanup),
        ),
    );
    // An app may have left out Bevy's 2D or 3D renderer.
    if render.world().contains_resource::<bevy::sprite_render::ViewKeyCache>() {
        render.add_render_command::<Transparent2d, Draw2d>();
        add_sorted::<Transparent2d>(render, RenderSystems::Queue);
        let late = draw_late::<Transparent2d>.after(main_transparent_pass_2d);
        render.add_systems(Core2d, late.in_set(Core2dSystems::MainPass));
    }
    if render.world().contains_resource::<DrawFunctions<Shadow>>() {
        render
            .add_render_command::<Transparent3d, Draw3d>()
            .add_render_command::<Opaque3d, Draw3d>()
            .add_render_command::<Opaque3dPrepass, DrawDepth>()
            .add_render_command::<Shadow, DrawDepth>();
        add_sorted::<Transparent3d>(render, RenderSystems::QueueMeshes);
        let late = draw_late::<Transparent3d>.after(main_transparent_pass_3d).after(oit_resolve);
        render.add_systems(Core3d, late.in_set(Core3dSystems::MainPass));
        add_binned::<Opaque3d>(render);
        add_binned::<Opaque3dPrepass>(render);
        add_binned::<Shadow>(render);
    }
}

fn add_sorted<P: Sorted>(render: &mut SubApp, set: RenderSystems) {
    render.init_resource::<LatePhases<P>>().add_systems(
        Render,
        (
            sorted::queue::<P>.in_set(set),
            (sorted::merge::<P>, scene_color::prepare_copies::<P>)
                .in_set(RenderSystems::PrepareResources),
        ),
    );
}

fn add_binned<P: Binned>(render: &mut SubApp) {
    render.add_systems(Render, binned::queue::<P>.in_set(RenderSystems::QueueMeshes));
}
