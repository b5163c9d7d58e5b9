//! A flat sprite for each particle.

use bevy::{asset::load_embedded_asset, prelude::*, shader::load_shader_library};
use motes_core::effect::{Billboard, Facing};

use crate::{
    appearance::{
        given::GivenItem,
        look::{Description, Look, LookPipeline, Shaders, Traits},
    },
    instance::{Direction, InstanceLayout},
    library::LookAssets,
    material::{
        key::{Features, MaterialKey},
        paint::{Canvas, Paint},
    },
    pass::Pass,
    table::Style,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BillboardLook {
    material: MaterialKey,
    orientation: Orientation,
    flips: bool,
    snaps: bool,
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

    fn finish(app: &mut App) {
        load_shader_library!(app, "billboard.wgsl");
        load_shader_library!(app, "vertex.wgsl");
    }

    fn resolve(
        billboard: &Billboard,
        given: &GivenItem,
        assets: &mut LookAssets,
    ) -> Vec<(Self, Description)> {
        let canvas =
            Canvas { vertex: include_str!("vertex.wgsl"), repeats: [false; 2], mesh: None };
        let material = Paint::new(billboard, canvas, given, assets);
        let (orientation, axis, streak) = match billboard.facing {
            Facing::Axis(axis) => (Orientation::Camera, axis.normalize(), 0.0),
            Facing::Velocity(seconds) => (Orientation::Streak, Vec3::ZERO, seconds),
            Facing::Surface => (Orientation::OnSurface, Vec3::ZERO, 0.0),
            Facing::Free => (Orientation::Free, Vec3::ZERO, 0.0),
            _ => (Orientation::Camera, Vec3::ZERO, 0.0),
        };
        let (pivot, aspect) = (billboard.pivot, billboard.aspect * material.aspect);
        let look = [
            vec4(pivot.x, pivot.y, aspect, streak),
            billboard.flip.extend(billboard.snap).extend(0.0),
        ];
        let description = Description {
            style: Some(Style { axis, look, ..material.style }),
            // The distance from the pivot to the farthest corner.
            reach: ((pivot.abs() + 0.5) * Vec2::new(aspect, 1.0)).length() * material.largest_frame,
            streak,
            ..material.description
        };
        let (flips, snaps) = (billboard.flip != Vec2::ZERO, billboard.snap > 0.0);
        vec![(Self { material: material.key, orientation, flips, snaps }, description)]
    }
}

impl LookPipeline for BillboardLook {
    fn instance_layout(&self) -> InstanceLayout {
        let layout = match self.orientation {
            Orientation::Camera if !self.flips && !self.material.has(Features::NEEDS_DETAILS) => {
                InstanceLayout::PARTICLES
            }
            Orientation::Camera | Orientation::Streak | Orientation::Free => {
                InstanceLayout::detailed(Direction::Velocity)
            }
            Orientation::OnSurface => InstanceLayout::detailed(Direction::SurfaceNormal),
        };
        InstanceLayout { can_pull: true, ..layout }
    }

    fn traits(&self) -> Traits {
        self.material.traits()
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        self.material.shaders(load_embedded_asset!(server, "vertex.wgsl"), server)
    }

    fn shader_defs(&self, pass: Pass) -> Vec<&'static str> {
        let mut defs = self.material.shader_defs(pass);
        match self.orientation {
            Orientation::Camera => {}
            Orientation::Streak => defs.push("STREAK"),
            Orientation::OnSurface => defs.push("ON_SURFACE"),
            Orientation::Free => defs.push("FREE"),
        }
        defs.extend(self.flips.then_some("FLIPS"));
        defs.extend(self.snaps.then_some("SNAPS"));
        defs
    }
}
