//! The meshes of the built-in solids.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use motes_core::{effect::SolidShape, random::mix};

/// The mesh that a solid of this shape is drawn with, at size 1. `None` for a model.
pub fn solid_mesh(shape: &SolidShape) -> Option<Mesh> {
    Some(match shape {
        SolidShape::Model(_) => return None,
        // Bevy's has its poles on z.
        SolidShape::Sphere => {
            Sphere::default().mesh().uv(32, 16).rotated_by(Quat::from_rotation_x(-TAU / 4.0))
        }
        SolidShape::Tetrahedron => Tetrahedron::default().into(),
        SolidShape::Cylinder => Cylinder::default().mesh().resolution(20).build(),
        SolidShape::Cone => Cone::default().mesh().resolution(20).build(),
        SolidShape::Rock => rock()?,
        SolidShape::Quad => Rectangle::default().into(),
        SolidShape::Ring => band(vec2(0.5, 0.0), vec2(0.25, 0.0), Vec2::NEG_Y),
        SolidShape::Tube => band(vec2(0.5, 0.5), vec2(0.5, -0.5), Vec2::X),
        _ => Cuboid::default().into(),
    })
}

/// A line from `top` to `bottom`, swept round the y axis. Each is a radius and a height, and so is the normal.
fn band(top: Vec2, bottom: Vec2, normal: Vec2) -> Mesh {
    const ROUND: u32 = 48;
    const ACROSS: u32 = 4;
    // A flat ring faces up, which reverses its triangles.
    let is_reversed = normal.y < 0.0;
    let uvs: Vec<Vec2> = (0..(ROUND + 1) * (ACROSS + 1))
        .map(|nth| {
            uvec2(nth / (ACROSS + 1), nth % (ACROSS + 1)).as_vec2() / uvec2(ROUND, ACROSS).as_vec2()
        })
        .collect();
    let swept =
        |point: Vec2, uv: &Vec2| Quat::from_rotation_y(TAU * uv.x) * vec3(0.0, point.y, point.x);
    let positions: Vec<Vec3> = uvs.iter().map(|uv| swept(top.lerp(bottom, uv.y), uv)).collect();
    let normals: Vec<Vec3> = uvs.iter().map(|uv| swept(normal.abs(), uv)).collect();
    let corners = (0..ROUND * (ACROSS + 1)).filter(|nth| nth % (ACROSS + 1) < ACROSS);
    let mut indices: Vec<u32> = corners
        .flat_map(|at| [0, 1, ACROSS + 1, ACROSS + 1, 1, ACROSS + 2].map(|offset| at + offset))
        .collect();
    if is_reversed {
        indices.reverse();
    }
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(indices))
}

/// A coarse ball, cut by some random planes.
fn rock() -> Option<Mesh> {
    let random = |nth: u32| mix(nth + 77) as f32 / u32::MAX as f32;
    let ball = Sphere::default().mesh().ico(1).ok()?;
    let cut = |mut point: Vec3| {
        for plane in 0..14 {
            let normal =
                (Vec3::from([0, 1, 2].map(|axis| random(4 * plane + axis))) - 0.5).normalize();
            point -= normal * (point.dot(normal) - 0.3 - 0.14 * random(4 * plane + 3)).max(0.0);
        }
        point
    };
    let points = ball.attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3()?;
    let positions: Vec<Vec3> = points.iter().map(|&point| cut(point.into())).collect();
    let uvs: Vec<Vec2> = positions.iter().map(|it| it.xy() + 0.4 * it.z + 0.5).collect();
    let lump = ball
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
    Some(lump.with_duplicated_vertices().with_computed_flat_normals())
}
