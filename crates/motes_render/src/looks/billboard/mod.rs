//! A flat sprite for each particle.

use bevy::{asset::load_embedded_asset, prelude::*, shader::load_shader_library};
use motes_core::effect::{Billboard, Blend, Facing};

use crate::{
    appearance::look::{Description, Look, LookPipeline, Shaders},
    instance::{Direction, InstanceLayout},
    library::LookAssets,
    material::sprite::{ParticleTexture, SpriteKey, SpriteMaterial},
    pass::Pass,
    table::Style,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BillboardLook {
    material: SpriteKey,
    orientation: Orientation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Orientation {
    /// Parallel to the screen, or upright along the style's axis if that is not zero.
    Camera,
    /// Stretched along the particle's velocity.
    Streak,
    /// Flat on the surface that the particle was born on.
    OnSurface,
    /// As the particle is turned.
    Free,
}

impl Look for BillboardLook {
    type Settings = Billboard;
    type Override = ParticleTexture;

    fn finish(app: &mut App) {
        load_shader_library!(app, "billboard.wgsl");
    }

    fn resolve(
        billboard: &Billboard,
        given: Option<&ParticleTexture>,
        assets: &mut LookAssets,
    ) -> (Self, Description) {
        let material = SpriteMaterial::new(billboard, given, assets);
        let (orientation, axis, streak) = match billboard.facing {
            Facing::Axis(axis) => (Orientation::Camera, axis.normalize(), 0.0),
            Facing::Velocity(seconds) => (Orientation::Streak, Vec3::ZERO, seconds),
            Facing::Surface => (Orientation::OnSurface, Vec3::ZERO, 0.0),
            Facing::Free => (Orientation::Free, Vec3::ZERO, 0.0),
            _ => (Orientation::Camera, Vec3::ZERO, 0.0),
        };
        let (pivot, aspect) = (billboard.pivot, billboard.aspect * material.aspect);
        let look = Vec4::new(pivot.x, pivot.y, aspect, streak);
        let description = Description {
            style: Some(Style { axis, look, ..material.style }),
            // The distance from the pivot to the farthest corner.
            reach: ((pivot.abs() + 0.5) * Vec2::new(aspect, 1.0)).length(),
            streak,
            ..material.description
        };
        (Self { material: material.key, orientation }, description)
    }
}

impl LookPipeline for BillboardLook {
    fn instance_layout(&self) -> InstanceLayout {
        let layout = match self.orientation {
            Orientation::Camera if !self.material.needs_details() => InstanceLayout::PARTICLES,
            Orientation::Camera | Orientation::Streak | Orientation::Free => {
                InstanceLayout::detailed(Direction::Velocity)
            }
            Orientation::OnSurface => InstanceLayout::detailed(Direction::SurfaceNormal),
        };
        InstanceLayout { can_pull: true, ..layout }
    }

    fn blend(&self) -> Blend {
        self.material.blend
    }

    fn reads_attributes(&self) -> bool {
        self.material.has_shader()
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        Shaders {
            vertex: load_embedded_asset!(server, "billboard.wgsl"),
            fragment: self.material.fragment_shader(server),
        }
    }

    fn shader_defs(&self, pass: Pass) -> Vec<&'static str> {
        let mut defs = self.material.shader_defs(pass);
        match self.orientation {
            Orientation::Camera => {}
            Orientation::Streak => defs.push("STREAK"),
            Orientation::OnSurface => defs.push("ON_SURFACE"),
            Orientation::Free => defs.push("FREE"),
        }
        defs
    }
}
