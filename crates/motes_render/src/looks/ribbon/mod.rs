//! A strip through an emitter's particles, or one behind each of its parent's.
//!
//! Each point of a strip is an instance, and draws the quad from itself to the next.

mod strips;

use bevy::{
    asset::load_embedded_asset,
    prelude::*,
    render::{Extract, RenderApp},
    shader::load_shader_library,
};
use motes_core::effect::{Blend, Facing, Ribbon};
use motes_ecs::MotesFrame;

use self::strips::Strips;
use crate::{
    appearance::{
        look::{Description, Look, LookPipeline, Shaders},
        resolve::{Appearance, LookSystems},
    },
    extract::extract,
    gpu_draws::{GpuDrawSystems, GpuDraws},
    instance::{Direction, InstanceLayout, InstanceSource},
    library::LookAssets,
    material::sprite::{ParticleTexture, SpriteKey, SpriteMaterial},
    pass::Pass,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RibbonLook {
    material: SpriteKey,
    /// Whether it turns about its length to face the camera. If not, each point says which way is
    /// across.
    faces_camera: bool,
}

impl Look for RibbonLook {
    type Settings = Ribbon;
    type Override = ParticleTexture;

    fn build(app: &mut App) {
        app.register_required_components::<Ribbon, Strips>();
    }

    fn finish(app: &mut App) {
        load_shader_library!(app, "ribbon.wgsl");
        app.add_systems(MotesFrame, strips::generate.in_set(LookSystems::Generate));
        app.sub_app_mut(RenderApp).add_systems(
            ExtractSchedule,
            request_gpu_strips.after(extract).in_set(GpuDrawSystems::ListBatches),
        );
    }

    fn resolve(
        ribbon: &Ribbon,
        given: Option<&ParticleTexture>,
        assets: &mut LookAssets,
    ) -> (Self, Description) {
        let material = SpriteMaterial::new(&ribbon.paint(), given, assets);
        let mut style = material.style;
        style.curves.push_curve(&ribbon.width_along);
        let width_texels = style.curves.len();
        style.curves.push_gradient(&ribbon.color_along, Vec4::ONE);
        // The look's texel says how far before the record each of the two starts.
        style.look.x = style.curves.len() as f32;
        style.look.y = (style.curves.len() - width_texels) as f32;
        style.look.z = matches!(ribbon.facing, Facing::Axis(_)).into();

        let faces_camera = !matches!(ribbon.facing, Facing::Axis(_) | Facing::Surface);
        let reach = 0.5 * ribbon.width_along.peak();
        let description = Description { style: Some(style), reach, ..material.description };
        (Self { material: material.key, faces_camera }, description)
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

    fn blend(&self) -> Blend {
        self.material.blend
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        Shaders {
            vertex: load_embedded_asset!(server, "ribbon.wgsl"),
            fragment: self.material.fragment_shader(server),
        }
    }

    fn shader_defs(&self, pass: Pass) -> Vec<&'static str> {
        let mut defs = self.material.shader_defs(pass);
        defs.push("STRIP");
        if self.faces_camera {
            defs.push("FACES_CAMERA");
        }
        defs
    }
}

/// Asks the GPU back end to join the particles that it holds into strips.
fn request_gpu_strips(
    ribbons: Extract<Query<(&Appearance, &Strips)>>,
    mut gpu_draws: ResMut<GpuDraws>,
) {
    for batch in &mut gpu_draws.batches {
        if let Ok((appearance, strips)) = ribbons.get(batch.entity)
            && let Some(ribbon) = appearance.look.as_ref().and_then(|it| it.settings::<Ribbon>())
        {
            batch.ribbon = Some((strips.lead, ribbon.facing, ribbon.uv));
        }
    }
}
