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
use motes_core::effect::{Blend, Facing, Solid, SolidShape};
use motes_models::Primitive;

use crate::{
    appearance::{
        given::GivenItem,
        look::{Description, Look, LookPipeline, MeshLayout, Shaders, Traits, Winding},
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
pub(super) struct MeshLook {
    material: MaterialKey,
    aim: Aim,
    /// Whether each particle turns about a random axis of its own.
    tumbles: bool,
    /// Whether only some of the particles have this mesh.
    is_picked: bool,
    is_two_sided: bool,
    /// Whether its place in its model mirrors it.
    is_mirrored: bool,
    is_band: bool,
}

/// What points a mesh.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Aim {
    Free,
    Velocity,
    Surface,
    Camera,
}

impl Look for MeshLook {
    type Settings = Solid;

    fn finish(app: &mut App) {
        load_shader_library!(app, "mesh.wgsl");
        load_shader_library!(app, "vertex.wgsl");
    }

    fn resolve(
        settings: &Solid,
        given: &GivenItem,
        assets: &mut LookAssets,
    ) -> Vec<(Self, Description)> {
        if let Some(mesh) = &given.mesh {
            return Vec::from_iter(layer(
                settings,
                &mesh.0.clone().into(),
                None,
                Vec2::Y,
                given,
                assets,
            ));
        }
        let (shapes, mut layers) = (settings.all_shapes(), Vec::new());
        for (nth, shape) in shapes.iter().enumerate() {
            let share = (nth as f32 + Vec2::Y) / shapes.len() as f32;
            for primitive in assets.primitives(shape) {
                layers.extend(layer(settings, &primitive, Some(shape), share, given, assets));
            }
        }
        layers
    }
}

/// One mesh, which is drawn for the particles whose random numbers are within `share`. `None` while its
/// material loads.
fn layer(
    settings: &Solid,
    primitive: &Primitive,
    shape: Option<&SolidShape>,
    share: Vec2,
    given: &GivenItem,
    assets: &mut LookAssets,
) -> Option<(MeshLook, Description)> {
    let own = primitive
        .material
        .clone()
        .filter(|_| settings.own_material)
        .and_then(|it| it.try_typed().ok());
    let standard = match given.standard.as_ref().map(|it| &it.0).or(own.as_ref()) {
        Some(handle) => Some(assets.material(handle)?.clone()),
        None => None,
    };
    let is_band = matches!(shape, Some(SolidShape::Ring | SolidShape::Tube));
    let is_model = matches!(shape, Some(SolidShape::Model(_)));
    let canvas = Canvas {
        vertex: include_str!("vertex.wgsl"),
        repeats: [is_model || is_band || shape == Some(&SolidShape::Sphere), is_model],
        mesh: Some((standard.as_ref(), primitive.place)),
    };
    let paint = Paint::new(&settings.paint(), canvas, given, assets);
    let (aim, upright, streak) = match settings.facing {
        Facing::Velocity(seconds) => (Aim::Velocity, Vec3::ZERO, seconds),
        Facing::Surface => (Aim::Surface, Vec3::ZERO, 0.0),
        Facing::Camera => (Aim::Camera, Vec3::ZERO, 0.0),
        Facing::Axis(axis) => (Aim::Camera, axis.normalize(), 0.0),
        _ => (Aim::Free, Vec3::ZERO, 0.0),
    };
    let surface = match &standard {
        Some(it) => vec4(it.perceptual_roughness, it.metallic, it.reflectance, 0.0),
        None => {
            vec4(settings.roughness, settings.metallic, settings.reflectance, settings.emissive)
        }
    };
    let mut style = Style {
        axis: settings.axis.normalize(),
        look: [(upright + Vec3::X * streak).extend(share.x), surface],
        ..paint.style
    };
    style.material[3].z = share.y;

    let aabb = assets.mesh(&primitive.mesh).and_then(Mesh::compute_aabb);
    let reach = aabb.map_or(1.0, |aabb| {
        let half = primitive.place.matrix3.abs() * aabb.half_extents;
        (primitive.place.transform_point3a(aabb.center).abs() + half).length()
    });
    let look = MeshLook {
        material: paint.key,
        aim,
        tumbles: settings.tumble,
        is_picked: share != Vec2::Y,
        is_two_sided: settings.two_sided || standard.is_some_and(|it| it.cull_mode.is_none()),
        is_mirrored: primitive.place.matrix3.determinant() < 0.0,
        is_band,
    };
    Some((
        look,
        Description {
            mesh: Some(primitive.mesh.id()),
            style: Some(style),
            reach,
            streak,
            ..paint.description
        },
    ))
}

impl LookPipeline for MeshLook {
    fn instance_layout(&self) -> InstanceLayout {
        let needs_details =
            self.tumbles || self.is_picked || self.material.has(Features::NEEDS_DETAILS);
        match self.aim {
            Aim::Surface => InstanceLayout::detailed(Direction::SurfaceNormal),
            Aim::Free | Aim::Camera if !needs_details => InstanceLayout::PARTICLES,
            Aim::Free | Aim::Camera | Aim::Velocity => {
                InstanceLayout::detailed(Direction::Velocity)
            }
        }
    }

    fn traits(&self) -> Traits {
        self.material.traits()
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        self.material.shaders(load_embedded_asset!(server, "vertex.wgsl"), server)
    }

    fn shader_defs(&self, pass: Pass) -> Vec<&'static str> {
        let own = [
            ("STREAK", self.aim == Aim::Velocity),
            ("ON_SURFACE", self.aim == Aim::Surface),
            ("FACES_CAMERA", self.aim == Aim::Camera),
            ("TUMBLING", self.tumbles),
            ("PICKED", self.is_picked),
            ("BAND", self.is_band),
        ];
        let mut defs = self.material.shader_defs(pass);
        defs.extend(own.into_iter().filter_map(|(name, is_on)| is_on.then_some(name)));
        defs
    }

    fn specialize(
        &self,
        descriptor: &mut RenderPipelineDescriptor,
        pass: Pass,
        mesh: Option<&MeshLayout>,
    ) -> Result {
        let mesh = mesh.filter(|mesh| mesh.topology == PrimitiveTopology::TriangleList);
        let mesh = mesh.ok_or("a particle mesh must be a triangle list")?;
        let (mut attributes, mut defs) =
            (vec![Mesh::ATTRIBUTE_POSITION.at_shader_location(12)], Vec::new());
        for (location, attribute, names) in [
            (13, Mesh::ATTRIBUTE_NORMAL, &["MESH_NORMALS"][..]),
            (14, Mesh::ATTRIBUTE_UV_0, &["MESH_UVS"]),
            (15, Mesh::ATTRIBUTE_COLOR, &["MESH_COLORS", "SHADED"]),
        ] {
            if mesh.vertices.0.contains(attribute) {
                attributes.push(attribute.at_shader_location(location));
                defs.extend(names);
            }
        }
        descriptor.vertex.buffers.push(mesh.vertices.0.get_layout(&attributes)?);

        // Where the winding differs from one instance to the next, only the shader can tell a back face.
        let has_backs = self.is_two_sided || pass == Pass::Shadow;
        let discards_backs = mesh.winding == Winding::Either && !has_backs;
        defs.extend(discards_backs.then_some("DISCARDS_BACKS"));
        descriptor.vertex.shader_defs.extend(defs.iter().map(|&name| name.into()));
        descriptor.fragment_mut()?.shader_defs.extend(defs.iter().map(|&name| name.into()));
        descriptor.primitive = PrimitiveState {
            cull_mode: if has_backs || discards_backs { None } else { Some(Face::Back) },
            front_face: if pass.inverts_culling() != self.is_mirrored {
                FrontFace::Cw
            } else {
                FrontFace::Ccw
            },
            ..default()
        };
        // A pass that writes only depth needs no fragment shader, unless that discards.
        let discards = discards_backs
            || self.material.has(Features::CUTS)
            || self.material.blend != Blend::Opaque;
        descriptor.fragment.take_if(|fragment| fragment.targets.is_empty() && !discards);
        Ok(())
    }
}
