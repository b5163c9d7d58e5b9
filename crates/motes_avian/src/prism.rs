//! An avian2d collider as a contact query. It is the same at every z, so it stops particles on any layer of a 2D game.

use std::{f32::consts::TAU, sync::OnceLock};

use avian2d::{
    parry::{
        bounding_volume::Aabb,
        shape::{Cuboid, Shape, SharedShape, TypedShape},
    },
    prelude::Collider,
};
use bevy::math::{Quat, Vec2, Vec3, Vec3A, bounding::Aabb3d};
use motes_core::{
    collision::{ContactQuery, Extent, Part},
    pose::Pose,
};

use crate::parts::{Parts, SEGMENTS};

/// How far it reaches along z, each way.
const DEPTH: f32 = 1e6;

/// Avian has scaled the shape already, so the scale that queries are given is not used.
#[derive(Debug)]
pub(crate) struct Prism {
    shape: SharedShape,
    bounds: Aabb,
    /// They are made when the GPU first needs them.
    parts: OnceLock<Vec<Part>>,
}

impl Prism {
    pub fn of(collider: &Collider) -> Self {
        let shape = collider.shape_scaled().clone();
        let bounds = match shape.as_halfspace() {
            Some(_) => Aabb::from_half_extents(Vec2::ZERO, Vec2::splat(1e12)),
            None => shape.compute_local_aabb(),
        };
        Self { shape, bounds, parts: OnceLock::new() }
    }
}

impl ContactQuery for Prism {
    fn pieces(&self, _: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32)) {
        let region = Aabb::new(min.truncate(), max.truncate());
        if region.mins.cmpgt(self.bounds.maxs).any() || region.maxs.cmplt(self.bounds.mins).any() {
            return;
        }
        if let Some(terrain) = self.shape.as_heightfield() {
            terrain.map_elements_in_local_aabb(&region, &mut |piece, _| each(piece));
        } else if let Some(voxels) = self.shape.as_voxels() {
            let filled =
                voxels.voxels_intersecting_local_aabb(&region).filter(|it| !it.state.is_empty());
            filled.for_each(|voxel| each(voxel.linear_id.flat_id() as u32));
        } else if let Some(composite) = self.shape.as_composite_shape() {
            composite.bvh().intersect_aabb(&region).for_each(each);
        } else {
            each(0);
        }
    }

    fn distance(&self, _: Vec3A, piece: u32, point: Vec3A) -> (f32, Vec3A) {
        let (point, mut found) = (point.truncate(), None);
        if let Some(terrain) = self.shape.as_heightfield() {
            found = terrain.segment_at(piece as usize).map(|it| convex_distance(&it, point));
        } else if let Some(voxels) = self.shape.as_voxels() {
            let center = voxels.voxel_at_flat_id(piece).map(|key| voxels.voxel_center(key));
            found = center.map(|center| {
                convex_distance(&Cuboid::new(voxels.voxel_size() / 2.0), point - center)
            });
        } else if let Some(composite) = self.shape.as_composite_shape() {
            composite.map_part_at(piece, &mut |pose, part, _| {
                let pose = pose.copied().unwrap_or_default();
                let (distance, normal) = convex_distance(part, pose.inverse_transform_point(point));
                found = Some((distance, pose.rotation * normal));
            });
        } else {
            found = Some(convex_distance(&*self.shape.0, point));
        }
        found.map_or((f32::MAX, Vec3A::Y), |(distance, normal)| {
            (distance, normal.extend(0.0).into())
        })
    }

    fn extent(&self, _: Vec3A) -> Extent {
        Extent::Within(self.bounds.mins.abs().max(self.bounds.maxs.abs()).extend(DEPTH).into())
    }

    fn bounds(&self, _: Vec3A) -> Option<Aabb3d> {
        Some(Aabb3d {
            min: self.bounds.mins.extend(-DEPTH).into(),
            max: self.bounds.maxs.extend(DEPTH).into(),
        })
    }

    fn is_prism(&self) -> bool {
        true
    }

    fn parts(&self, _: Vec3A, each: &mut dyn FnMut(&Part)) {
        let make = || Parts::list(|parts| add_parts(parts, &*self.shape.0, Pose::IDENTITY));
        self.parts.get_or_init(make).iter().for_each(each);
    }
}

fn convex_distance(shape: &dyn Shape, point: Vec2) -> (f32, Vec2) {
    let rounded = |(distance, normal): (f32, Vec2), radius: f32| (distance - radius, normal);
    match shape.as_typed_shape() {
        TypedShape::HalfSpace(ground) => (point.dot(ground.normal), ground.normal),
        TypedShape::Ball(ball) => (point.length() - ball.radius, point.normalize_or(Vec2::Y)),
        TypedShape::Capsule(it) => {
            rounded(polygon_distance(&[it.segment.a, it.segment.b], point), it.radius)
        }
        TypedShape::Segment(it) => polygon_distance(&[it.a, it.b], point),
        TypedShape::Triangle(it) => polygon_distance(it.vertices(), point),
        TypedShape::Cuboid(it) => polygon_distance(&rectangle(it), point),
        TypedShape::RoundCuboid(it) => {
            rounded(polygon_distance(&rectangle(&it.inner_shape), point), it.border_radius)
        }
        TypedShape::ConvexPolygon(it) => polygon_distance(it.points(), point),
        _ => polygon_distance(&outline(shape), point),
    }
}

fn rectangle(shape: &Cuboid) -> [Vec2; 4] {
    [Vec2::ONE, Vec2::new(-1.0, 1.0), Vec2::NEG_ONE, Vec2::new(1.0, -1.0)]
        .map(|it| it * shape.half_extents)
}

/// A convex shape's farthest points in many directions.
fn outline(shape: &dyn Shape) -> [Vec2; SEGMENTS as usize] {
    std::array::from_fn(|nth| {
        let direction = Vec2::from_angle(TAU * nth as f32 / SEGMENTS as f32);
        shape.as_support_map().map_or(Vec2::ZERO, |it| it.local_support_point(direction))
    })
}

fn sides(corners: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    let ends = corners.iter().zip(corners.iter().cycle().skip(1));
    ends.filter(|(a, b)| a != b).map(|(&a, &b)| [a, b])
}

/// For a convex polygon that runs either way, or a segment. Beside a side it takes that side's own normal,
/// which is exact however near the point is, as a projection's is not.
fn polygon_distance(corners: &[Vec2], point: Vec2) -> (f32, Vec2) {
    let (mut nearest, mut turns) = ((f32::MAX, Vec2::Y), [false; 2]);
    for [a, b] in sides(corners) {
        let (along, length) = (b - a).normalize_and_length();
        let (height, place) = (along.perp_dot(point - a), along.dot(point - a));
        turns[usize::from(height < 0.0)] = true;
        let offset = point - if place < 0.0 { a } else { b };
        let own = if (0.0..=length).contains(&place) {
            (height.abs(), along.perp() * height.signum())
        } else {
            (offset.length(), offset.normalize_or(along))
        };
        nearest = if own.0 < nearest.0 { own } else { nearest };
    }
    let is_inside = corners.len() > 2 && turns[0] != turns[1];
    if is_inside { (-nearest.0, -nearest.1) } else { nearest }
}

fn add_parts(parts: &mut Parts, shape: &dyn Shape, pose: Pose) {
    match shape.as_typed_shape() {
        TypedShape::Ball(it) => parts.add_rounded(pose, Vec3::ZERO, it.radius),
        TypedShape::Cuboid(it) => parts.add_rounded(pose, it.half_extents.extend(DEPTH), 0.0),
        TypedShape::RoundCuboid(it) => {
            parts.add_rounded(pose, it.inner_shape.half_extents.extend(DEPTH), it.border_radius)
        }
        TypedShape::Capsule(it) => parts.add_capsule(
            pose,
            [it.segment.a, it.segment.b].map(|it| it.extend(0.0)),
            it.radius,
        ),
        TypedShape::HalfSpace(it) => parts.add_half_space(pose, it.normal.extend(0.0)),
        TypedShape::Compound(it) => {
            for (place, part) in it.shapes() {
                let rotation = Quat::from_rotation_z(place.rotation.angle());
                add_parts(
                    parts,
                    &*part.0,
                    pose.then(&Pose::new(place.translation.extend(0.0), rotation, Vec3::ONE)),
                );
            }
        }
        TypedShape::Segment(it) => add_walls(parts, pose, [[it.a, it.b]]),
        TypedShape::Polyline(it) => add_walls(parts, pose, it.segments().map(|it| [it.a, it.b])),
        TypedShape::HeightField(it) => add_walls(parts, pose, it.segments().map(|it| [it.a, it.b])),
        TypedShape::TriMesh(it) => it.triangles().for_each(|it| add_parts(parts, &it, pose)),
        TypedShape::Triangle(it) => add_walls(parts, pose, sides(it.vertices())),
        TypedShape::ConvexPolygon(it) => add_walls(parts, pose, sides(it.points())),
        TypedShape::Voxels(it) => {
            let (points, ends) = it.to_polyline();
            add_walls(
                parts,
                pose,
                ends.iter().map(|ends| ends.map(|index| points[index as usize])),
            );
        }
        _ => add_walls(parts, pose, sides(&outline(shape))),
    }
}

/// Each segment becomes a triangle that meets the plane z = 0 in it.
fn add_walls(parts: &mut Parts, pose: Pose, segments: impl IntoIterator<Item = [Vec2; 2]>) {
    let wall =
        |[a, b]: [Vec2; 2]| [a.extend(a.distance(b)), a.extend(-a.distance(b)), b.extend(0.0)];
    parts.add_triangles(pose, segments.into_iter().map(wall));
}
