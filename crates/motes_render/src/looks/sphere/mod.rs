//! An exact sphere for each particle, drawn as an impostor: one quad whose pixels intersect it.

use bevy::{
    asset::load_embedded_asset, prelude::*, render::render_resource::RenderPipelineDescriptor,
    shader::load_shader_library,
};
use motes_core::effect::{Solid, SolidShape};

use crate::{
    appearance::look::{Description, Look, LookPipeline, MeshLayout, NoOverride, Shaders},
    instance::InstanceLayout,
    library::LookAssets,
    material::solid,
    pass::Pass,
};

/// The opacity at the middle of the shadow that a sphere has below it in 2D.
const SHADOW_OPACITY: f32 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SphereLook;

impl Look for SphereLook {
    type Settings = Solid;
    type Override = NoOverride;

    fn finish(app: &mut App) {
        load_shader_library!(app, "sphere.wgsl");
    }

    fn accepts(settings: &Solid, _: Option<&NoOverride>) -> bool {
        settings.shape == SolidShape::Sphere
    }

    fn resolve(
        settings: &Solid,
        _: Option<&NoOverride>,
        _: &mut LookAssets,
    ) -> (Self, Description) {
        // The shadow reaches farther than the sphere.
        let (shadow, reach) = if settings.shadows { (SHADOW_OPACITY, 1.0) } else { (0.0, 0.5) };
        (Self, Description { reach, ..solid::describe(settings, Vec4::X * shadow) })
    }
}

impl LookPipeline for SphereLook {
    fn instance_layout(&self) -> InstanceLayout {
        InstanceLayout::PARTICLES
    }

    fn can_cast_shadows(&self) -> bool {
        true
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
