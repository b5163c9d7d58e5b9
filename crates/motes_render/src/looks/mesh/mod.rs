//! A mesh for each particle.

use bevy::{
    asset::load_embedded_asset,
    camera::primitives::MeshAabb,
    prelude::*,
    render::render_resource::{
        Face, FrontFace, PrimitiveState, PrimitiveTopology, RenderPipelineDescriptor,
    },
    shader::load_shader_library,
};
use motes_core::effect::{Solid, SolidShape};

use crate::{
    appearance::look::{Description, Look, LookPipeline, MeshLayout, Shaders, Winding},
    instance::{Direction, InstanceLayout},
    library::LookAssets,
    material::solid,
    pass::Pass,
};

/// On an emitter with a `Solid`: draws this mesh in place of the solid's shape. It needs
/// positions and normals, and each particle scales it by its size.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
pub struct ParticleMesh(pub Handle<Mesh>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MeshLook {
    /// Whether each particle turns about a random axis of its own.
    tumbles: bool,
}

impl Look for MeshLook {
    type Settings = Solid;
    type Override = ParticleMesh;

    fn finish(app: &mut App) {
        load_shader_library!(app, "mesh.wgsl");
    }

    fn accepts(settings: &Solid, given: Option<&ParticleMesh>) -> bool {
        given.is_some() || settings.shape != SolidShape::Sphere
    }

    fn resolve(
        settings: &Solid,
        given: Option<&ParticleMesh>,
        assets: &mut LookAssets,
    ) -> (Self, Description) {
        let mesh = match given {
            Some(given) => given.0.clone(),
            None => assets.mesh(&settings.shape),
        };
        let aabb = assets.meshes.get(&mesh).and_then(Mesh::compute_aabb);
        let description = Description {
            mesh: Some(mesh),
            is_loading: aabb.is_none(),
            reach: aabb.map_or(1.0, |aabb| (aabb.center.abs() + aabb.half_extents).length()),
            ..solid::describe(settings, Vec4::ZERO)
        };
        (Self { tumbles: settings.tumble }, description)
    }
}

impl LookPipeline for MeshLook {
    fn instance_layout(&self) -> InstanceLayout {
        // Tumbling needs the particle's random number.
        if self.tumbles {
            InstanceLayout::detailed(Direction::Velocity)
        } else {
            InstanceLayout::PARTICLES
        }
    }

    fn can_cast_shadows(&self) -> bool {
        true
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        Shaders::both(load_embedded_asset!(server, "mesh.wgsl"))
    }

    fn shader_defs(&self, _: Pass) -> Vec<&'static str> {
        if self.tumbles { vec!["TUMBLING"] } else { Vec::new() }
    }

    fn specialize(
        &self,
        descriptor: &mut RenderPipelineDescriptor,
        pass: Pass,
        mesh: Option<&MeshLayout>,
    ) -> Result {
        let mesh = mesh.filter(|mesh| mesh.topology == PrimitiveTopology::TriangleList);
        let mesh = mesh.ok_or("a particle mesh must be a triangle list")?;
        descriptor.vertex.buffers.push(mesh.vertices.0.get_layout(&[
            Mesh::ATTRIBUTE_POSITION.at_shader_location(12),
            Mesh::ATTRIBUTE_NORMAL.at_shader_location(13),
        ])?);
        let discards = mesh.winding == Winding::Either;
        descriptor.primitive = PrimitiveState {
            cull_mode: if discards || pass == Pass::Shadow { None } else { Some(Face::Back) },
            front_face: if pass.inverts_culling() { FrontFace::Cw } else { FrontFace::Ccw },
            ..default()
        };
        // A pass that writes only depth needs no fragment shader.
        descriptor.fragment.take_if(|fragment| fragment.targets.is_empty() && !discards);
        Ok(())
    }
}
