//! A strip through an emitter's particles, or one behind each of its parent's.
//!
//! Each point of a strip is an instance, and draws the quad from itself to the next.

mod layout;
mod strips;

use bevy::{
    asset::load_embedded_asset,
    prelude::*,
    render::{Extract, RenderApp},
    shader::load_shader_library,
};
use motes_core::effect::{Facing, Ribbon, RibbonUv};
use motes_ecs::MotesFrame;

use self::strips::Strips;
use crate::{
    appearance::{
        given::GivenItem,
        look::{Description, Look, LookPipeline, Shaders, Traits},
        resolve::LookSystems,
    },
    extract::extract,
    gpu_draws::{GpuDrawSystems, GpuDraws},
    instance::{Direction, InstanceLayout, InstanceSource},
    library::LookAssets,
    material::{
        key::MaterialKey,
        paint::{Canvas, Paint},
    },
    pass::Pass,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RibbonLook {
    material: MaterialKey,
    /// Whether it turns about its length to face the camera. If not, each point says which way is
    /// across.
    faces_camera: bool,
}

impl Look for RibbonLook {
    type Settings = Ribbon;

    fn build(app: &mut App) {
        app.register_required_components::<Ribbon, Strips>();
    }

    fn finish(app: &mut App) {
        load_shader_library!(app, "ribbon.wgsl");
        load_shader_library!(app, "vertex.wgsl");
        app.add_systems(MotesFrame, strips::generate.in_set(LookSystems::Generate));
        app.sub_app_mut(RenderApp).add_systems(
            ExtractSchedule,
            request_gpu_strips.after(extract).in_set(GpuDrawSystems::ListBatches),
        );
    }

    fn resolve(
        ribbon: &Ribbon,
        given: &GivenItem,
        assets: &mut LookAssets,
    ) -> Vec<(Self, Description)> {
        let repeats = [matches!(ribbon.uv, RibbonUv::Tile(_)), false];
        let canvas = Canvas { vertex: include_str!("vertex.wgsl"), repeats, mesh: None };
        let material = Paint::new(&ribbon.paint(), canvas, given, assets);
        let mut style = material.style;
        style.curves.push_curve(&ribbon.width_along);
        let width_texels = style.curves.len();
        style.curves.push_gradient(&ribbon.color_along, Vec4::ONE);
        let (faces_camera, under_mirror) = match ribbon.facing {
            Facing::Axis(_) => (false, 1.0),
            Facing::Free => (false, 2.0),
            facing => (facing != Facing::Surface, 0.0),
        };
        // The first two say how far before the record each curve starts.
        let before = style.curves.len();
        style.look[0] =
            vec4(before as f32, (before - width_texels) as f32, under_mirror, ribbon.pivot);
        let reach = (0.5 + ribbon.pivot.abs()) * ribbon.width_along.peak();
        let description = Description { style: Some(style), reach, ..material.description };
        vec![(Self { material: material.key, faces_camera }, description)]
    }
}

impl LookPipeline for RibbonLook {
    /// A [`strips::Point`] has the attributes of a detailed particle.
    fn instance_layout(&self) -> InstanceLayout {
        InstanceLayout {
            source: InstanceSource::Generated,
            lookahead: 1,
            ..InstanceLayout::detailed(Direction::Velocity)
        }
    }

    fn traits(&self) -> Traits {
        self.material.traits()
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        self.material.shaders(load_embedded_asset!(server, "vertex.wgsl"), server)
    }

    fn shader_defs(&self, pass: Pass) -> Vec<&'static str> {
        let mut defs = self.material.shader_defs(pass);
        defs.extend(["STRIP", "SHADED", "BAND"]);
        if self.faces_camera {
            defs.push("FACES_CAMERA");
        }
        defs
    }
}

/// Asks the GPU back end to join the particles that it holds into strips.
fn request_gpu_strips(ribbons: Extract<Query<&Strips>>, mut gpu_draws: ResMut<GpuDraws>) {
    for batch in &mut gpu_draws.batches {
        batch.ribbon =
            ribbons.get(batch.entity).ok().and_then(|strips| Some((strips.lead, strips.style?)));
    }
}
