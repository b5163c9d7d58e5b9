//! An exact sphere for each particle, drawn as an impostor: one quad whose pixels intersect it.

use bevy::{
    asset::load_embedded_asset, prelude::*, render::render_resource::RenderPipelineDescriptor,
    shader::load_shader_library,
};
use motes_core::effect::{Blend, Facing, Solid, SolidShape, SpriteShape};

use crate::{
    appearance::{
        given::GivenItem,
        look::{Description, Look, LookPipeline, MeshLayout, Shaders, Traits},
    },
    instance::InstanceLayout,
    library::LookAssets,
    pass::Pass,
    table::Style,
};

/// The opacity at the middle of the shadow that a sphere has below it in 2D.
const SHADOW_OPACITY: f32 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SphereLook;

impl Look for SphereLook {
    type Settings = Solid;

    fn finish(app: &mut App) {
        load_shader_library!(app, "sphere.wgsl");
    }

    /// Any other sphere is drawn as a mesh.
    fn accepts(settings: &Solid, given: &GivenItem) -> bool {
        settings.all_shapes() == [SolidShape::Sphere]
            && (settings.blend, settings.lit, settings.facing)
                == (Blend::Opaque, true, Facing::Free)
            && settings.texture == SpriteShape::Square
            && settings.shader.source().is_none()
            && settings.shading == default()
            && given.changes() == [None; 5]
    }

    fn resolve(settings: &Solid, _: &GivenItem, _: &mut LookAssets) -> Vec<(Self, Description)> {
        // The shadow reaches farther than the sphere.
        let (shadow, reach) = if settings.shadows { (SHADOW_OPACITY, 1.0) } else { (0.0, 0.5) };
        let surface =
            vec4(settings.roughness, settings.metallic, settings.reflectance, settings.emissive);
        let style = Style {
            brightness: settings.brightness,
            look: [Vec4::X * shadow, surface],
            ..default()
        };
        vec![(
            Self,
            Description { style: Some(style), reach, casts_shadows: settings.shadows, ..default() },
        )]
    }
}

impl LookPipeline for SphereLook {
    fn instance_layout(&self) -> InstanceLayout {
        InstanceLayout::PARTICLES
    }

    fn traits(&self) -> Traits {
        Traits { can_cast_shadows: true, ..Traits::OPAQUE }
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        Shaders::both(load_embedded_asset!(server, "sphere.wgsl"))
    }

    fn specialize(
        &self,
        descriptor: &mut RenderPipelineDescriptor,
        pass: Pass,
        _: Option<&MeshLayout>,
    ) -> Result {
        // The outline is no triangle's edge, so MSAA smooths it only through alpha to coverage.
        let multisample = &mut descriptor.multisample;
        multisample.alpha_to_coverage_enabled = pass.is_main_3d() && multisample.count > 1;
        Ok(())
    }
}
