//! An avian3d collider as a contact query.

use std::{f32::consts::TAU, sync::OnceLock};

use avian3d::{
    parry::{
        bounding_volume::Aabb,
        shape::{ConvexPolyhedron, Cuboid, Shape, SharedShape, TypedShape},
        transformation::try_convex_hull,
    },
    prelude::Collider,
};
use bevy::math::{Quat, Vec3, Vec3A, bounding::Aabb3d};
use motes_core::{
    collision::{ContactQuery, Extent, Part, triangle_distance},
    pose::Pose,
};

use crate::parts::{Parts, SEGMENTS};

/// Avian has scaled the shape already, so the scale that queries are given is not used.
#[derive(Debug)]
pub(crate) struct Solid {
    shape: SharedShape,
    bounds: Aabb,
    /// They are made when the GPU first needs them.
    parts: OnceLock<Vec<Part>>,
}

impl Solid {
    pub fn of(collider: &Collider) -> Self {
        let shape = collider.shape_scaled().clone();
        let bounds = match shape.as_halfspace() {
            Some(_) => Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(1e12)),
            None => shape.compute_local_aabb(),
        };
        Self { shape, bounds, parts: OnceLock::new() }
    }
}

impl ContactQuery for Solid {
    fn pieces(&self, _: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32)) {
        let region = Aabb::new(min.into(), max.into());
        if region.mins.cmpgt(self.bounds.maxs).any() || region.maxs.cmplt(self.bounds.mins).any() {
            return;
        }
        match (self.shape.as_typed_shape(), self.shape.as_composite_shape()) {
            (TypedShape::HeightField(terrain), _) => {
                terrain.map_elements_in_local_aabb(&region, &mut |piece, _| each(piece));
            }
            (TypedShape::Voxels(voxels), _) => voxels
                .voxels_intersecting_local_aabb(&region)
                .filter(|voxel| !voxel.state.is_empty())
                .for_each(|voxel| each(voxel.linear_id.flat_id() as u32)),
            (_, Some(composite)) => composite.bvh().intersect_aabb(&region).for_each(each),
            _ => each(0),
        }
    }

    fn distance(&self, _: Vec3A, piece: u32, point: Vec3A) -> (f32, Vec3A) {
        let (point, mut found) = (Vec3::from(point), None);
        match (self.shape.as_typed_shape(), self.shape.as_composite_shape()) {
            (TypedShape::HeightField(terrain), _) => {
                found = terrain
                    .triangle_at_id(piece)
                    .map(|face| triangle_distance([face.a, face.b, face.c], point));
            }
            (TypedShape::Voxels(voxels), _) => {
                let cube = Cuboid::new(voxels.voxel_size() / 2.0);
                let center = voxels.voxel_at_flat_id(piece).map(|key| voxels.voxel_center(key));
                found = center.map(|center| convex_distance(&cube, point - center));
            }
            (_, Some(composite)) => composite.map_part_at(piece, &mut |pose, part, _| {
                let pose = pose.copied().unwrap_or_default();
                let (distance, normal) = convex_distance(part, pose.inverse_transform_point(point));
                found = Some((distance, pose.rotation * normal));
            }),
            _ => found = Some(convex_distance(&*self.shape.0, point)),
        }
        found.unwrap_or((f32::MAX, Vec3A::Y))
    }

    fn extent(&self, _: Vec3A) -> Extent {
        Extent::Within(self.bounds.mins.abs().max(self.bounds.maxs.abs()).into())
    }

    fn bounds(&self, _: Vec3A) -> Option<Aabb3d> {
        Some(Aabb3d { min: self.bounds.mins.into(), max: self.bounds.maxs.into() })
    }

    fn parts(&self, _: Vec3A, each: &mut dyn FnMut(&Part)) {
        let make = || Parts::list(|parts| add_parts(parts, &*self.shape.0, Pose::IDENTITY));
        self.parts.get_or_init(make).iter().for_each(each);
    }
}

fn add_parts(parts: &mut Parts, shape: &dyn Shape, pose: Pose) {
    match shape.as_typed_shape() {
        TypedShape::Ball(it) => parts.add_rounded(pose, Vec3::ZERO, it.radius),
        TypedShape::Cuboid(it) => parts.add_rounded(pose, it.half_extents, 0.0),
        TypedShape::RoundCuboid(it) => {
            parts.add_rounded(pose, it.inner_shape.half_extents, it.border_radius)
        }
        TypedShape::Capsule(it) => parts.add_capsule(pose, [it.segment.a, it.segment.b], it.radius),
        TypedShape::Segment(it) => parts.add_capsule(pose, [it.a, it.b], 0.0),
        TypedShape::Polyline(it) => it.segments().for_each(|it| add_parts(parts, &it, pose)),
        TypedShape::HalfSpace(it) => parts.add_half_space(pose, it.normal),
        TypedShape::Compound(it) => {
            for (place, part) in it.shapes() {
                add_parts(
                    parts,
                    &*part.0,
                    pose.then(&Pose::new(place.translation, place.rotation, Vec3::ONE)),
                );
            }
        }
        TypedShape::Triangle(it) => parts.add_triangles(pose, [[it.a, it.b, it.c]]),
        TypedShape::TriMesh(it) => {
            parts.add_triangles(pose, it.triangles().map(|it| [it.a, it.b, it.c]))
        }
        TypedShape::HeightField(it) => {
            parts.add_triangles(pose, it.triangles().map(|it| [it.a, it.b, it.c]))
        }
        TypedShape::Voxels(it) => parts.add_triangles(pose, corners(it.to_trimesh())),
        TypedShape::ConvexPolyhedron(it) => parts.add_triangles(pose, corners(it.to_trimesh())),
        _ => parts.add_triangles(pose, corners(facets(shape).unwrap_or_default())),
    }
}

fn corners((points, faces): (Vec<Vec3>, Vec<[u32; 3]>)) -> impl Iterator<Item = [Vec3; 3]> {
    faces.into_iter().map(move |face| face.map(|index| points[index as usize]))
}

/// The hull of a convex shape's farthest points in many directions.
fn facets(shape: &dyn Shape) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let (support, step) = (shape.as_support_map()?, TAU / SEGMENTS as f32);
    let direction = |nth: u32| {
        let tilt = Quat::from_rotation_z(step * ((nth / SEGMENTS) as f32 + 0.5));
        Quat::from_rotation_y(step * (nth % SEGMENTS) as f32) * tilt * Vec3::Y
    };
    let mut points: Vec<_> = (0..SEGMENTS * SEGMENTS / 2)
        .map(|nth| support.local_support_point(direction(nth)))
        .collect();
    points.sort_by_key(|point| (*point * 1e4).as_ivec3().to_array());
    points.dedup_by(|a, b| a.abs_diff_eq(*b, 1e-5));
    try_convex_hull(&points).ok()
}

fn convex_distance(shape: &dyn Shape, point: Vec3) -> (f32, Vec3A) {
    let rounded = |(distance, normal): (f32, Vec3A), radius: f32| (distance - radius, normal);
    match shape.as_typed_shape() {
        TypedShape::Triangle(face) => triangle_distance([face.a, face.b, face.c], point),
        TypedShape::HalfSpace(ground) => (point.dot(ground.normal), ground.normal.into()),
        TypedShape::Ball(ball) => {
            (point.length() - ball.radius, point.normalize_or(Vec3::Y).into())
        }
        TypedShape::Capsule(it) => rounded(projected_distance(&it.segment, point), it.radius),
        TypedShape::ConvexPolyhedron(hull) => hull_distance(hull, point),
        TypedShape::RoundCuboid(it) => {
            rounded(projected_distance(&it.inner_shape, point), it.border_radius)
        }
        _ => projected_distance(shape, point),
    }
}

/// The farthest that a point is outside any face's plane. Unlike a projection it is exact however
/// near the face the point is. Beyond an edge it is too short, as if the edge were not rounded off.
fn hull_distance(hull: &ConvexPolyhedron, point: Vec3) -> (f32, Vec3A) {
    let planes = hull.faces().iter().map(|face| {
        let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
        ((point - hull.points()[corner as usize]).dot(face.normal), face.normal.into())
    });
    planes.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f32::MAX, Vec3A::Y))
}

fn projected_distance(shape: &dyn Shape, point: Vec3) -> (f32, Vec3A) {
    /// Nearer the surface than this, rounding shows in the direction from it.
    const CLEAR: f32 = 1e-2;
    let measure = |point: Vec3| {
        let nearest = shape.project_local_point(point, false);
        let (offset, sign) = (point - nearest.point, if nearest.is_inside { -1.0 } else { 1.0 });
        (offset.length() * sign, (offset * sign).normalize_or(point.normalize_or(Vec3::Y)))
    };
    let (distance, rough) = measure(point);
    let normal =
        if distance.abs() < CLEAR { measure(point + rough * 2.0 * CLEAR).1 } else { rough };
    (distance, normal.into())
}
