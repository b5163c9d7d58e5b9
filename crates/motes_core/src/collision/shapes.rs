//! The built-in collider shapes, as contact queries.

use std::sync::Arc;

use bevy_math::{Vec3, Vec3A};

use super::{
    query::{ContactQuery, Extent, Primitive},
    triangles::Triangles,
};
use crate::{effect::ColliderShape, simd::*};

/// Readies a valid shape for queries. `None` for a model, whose triangles are still to be loaded.
pub fn prepare(shape: &ColliderShape) -> Option<Arc<dyn ContactQuery>> {
    Some(match shape {
        ColliderShape::Plane => Arc::new(Plane),
        ColliderShape::Sphere(radius) => Arc::new(Rounded { half: Vec3A::ZERO, radius: *radius }),
        ColliderShape::Box(size) => Arc::new(Rounded { half: size.to_vec3a() / 2.0, radius: 0.0 }),
        ColliderShape::Capsule(capsule) => {
            Arc::new(Rounded { half: Vec3A::Y * capsule.length / 2.0, radius: capsule.radius })
        }
        ColliderShape::Container(size) => Arc::new(Container(size.to_vec3a() / 2.0)),
        ColliderShape::Mesh(mesh) => Arc::new(Triangles::new(mesh.corners())),
        ColliderShape::Model(_) => return None,
    })
}

impl Primitive {
    /// Whether it is one convex piece, and so has [`distances`](Self::distances).
    pub(crate) fn is_convex(self) -> bool {
        !matches!(self, Self::Container(_))
    }

    /// [`ContactQuery::distance`] for a point in each lane. The direction is zero for a point that is
    /// inside a rounded shape's box, which must be asked for by itself.
    #[inline(always)]
    pub(crate) fn distances<S: Simd>(self, simd: S, points: Vec3s<S>) -> (Floats<S>, Vec3s<S>) {
        let Self::Rounded(half, radius) = self else {
            return (points.y, Vec3s::splat(simd, Vec3::Y));
        };
        let (low, high) = (Vec3s::splat(simd, (-half).into()), Vec3s::splat(simd, half.into()));
        let (outward, length) = (points - points.greatest(low).least(high)).direction_and_length();
        (length - radius, outward)
    }
}

#[derive(Debug)]
struct Plane;

impl ContactQuery for Plane {
    fn pieces(&self, _: Vec3A, min: Vec3A, _: Vec3A, each: &mut dyn FnMut(u32)) {
        if min.y <= 0.0 {
            each(0);
        }
    }

    fn distance(&self, _: Vec3A, _: u32, point: Vec3A) -> (f32, Vec3A) {
        (point.y, Vec3A::Y)
    }

    fn extent(&self, _: Vec3A) -> Extent {
        Extent::Below
    }

    fn primitive(&self, _: Vec3A) -> Option<Primitive> {
        Some(Primitive::Plane)
    }
}

/// Everything within `radius` of a box. That is a sphere if the box is a point, and a capsule if
/// it is a line.
#[derive(Debug)]
struct Rounded {
    half: Vec3A,
    radius: f32,
}

impl Rounded {
    /// What is round stays round: its radius takes the greater of the scales across it in x and y.
    /// A 2D game leaves z unscaled.
    fn scaled(&self, scale: Vec3A) -> (Vec3A, f32) {
        let across = Vec3A::select(self.half.cmpeq(Vec3A::ZERO), scale.abs(), Vec3A::ZERO);
        (self.half * scale.abs(), self.radius * across.x.max(across.y))
    }
}

impl ContactQuery for Rounded {
    fn pieces(&self, scale: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32)) {
        let (half, radius) = self.scaled(scale);
        if min.cmple(half + radius).all() && max.cmpge(-half - radius).all() {
            each(0);
        }
    }

    fn distance(&self, scale: Vec3A, _: u32, point: Vec3A) -> (f32, Vec3A) {
        let (half, radius) = self.scaled(scale);
        let outside = point - point.clamp(-half, half);
        let length = outside.length();
        if length > 1e-12 {
            return (length - radius, outside / length);
        }
        let mut depth = point.abs() - half;
        // A point of a 2D effect must leave by a side, however thin the box is.
        if point.z == 0.0 {
            depth.z = f32::MIN;
        }
        let axis = depth.max_position();
        (depth[axis] - radius, Vec3A::AXES[axis] * 1f32.copysign(point[axis]))
    }

    fn extent(&self, scale: Vec3A) -> Extent {
        let (half, radius) = self.scaled(scale);
        Extent::Within(half + radius)
    }

    fn primitive(&self, scale: Vec3A) -> Option<Primitive> {
        let (half, radius) = self.scaled(scale);
        Some(Primitive::Rounded(half, radius))
    }
}

/// Six walls, at these half sizes.
#[derive(Debug)]
struct Container(Vec3A);

impl ContactQuery for Container {
    fn pieces(&self, scale: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32)) {
        let half = self.0 * scale.abs();
        let walls = min.cmple(-half).bitmask() | max.cmpge(half).bitmask() << 3;
        (0..6).filter(|wall| walls >> wall & 1 == 1).for_each(each);
    }

    fn distance(&self, scale: Vec3A, wall: u32, point: Vec3A) -> (f32, Vec3A) {
        let axis = wall as usize % 3;
        let inward = Vec3A::AXES[axis] * if wall < 3 { 1.0 } else { -1.0 };
        (self.0[axis] * scale[axis].abs() + point.dot(inward), inward)
    }

    fn extent(&self, scale: Vec3A) -> Extent {
        Extent::Outside(self.0 * scale.abs())
    }

    fn primitive(&self, scale: Vec3A) -> Option<Primitive> {
        Some(Primitive::Container(self.0 * scale.abs()))
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::vec3;

    use super::*;

    #[test]
    fn one_point_and_a_vector_of_them_have_the_true_distance() {
        let rounded = |half, radius| Arc::new(Rounded { half, radius }) as Arc<dyn ContactQuery>;
        // Each point is (3, 4, 0) from the shape's box, but for the plane's.
        let outward = vec3(0.6, 0.8, 0.0);
        for (shape, point, distance, normal) in [
            (rounded(Vec3A::ZERO, 2.0), vec3(3.0, 4.0, 0.0), 3.0, outward),
            (rounded(Vec3A::Y, 6.0), vec3(3.0, 5.0, 0.0), -1.0, outward),
            (rounded(Vec3A::ONE, 0.0), vec3(-4.0, -5.0, 0.5), 5.0, -outward),
            (Arc::new(Plane), vec3(3.0, -4.0, 1.0), -4.0, Vec3::Y),
        ] {
            let (one, primitive) =
                (shape.distance(Vec3A::ONE, 0, point.into()), shape.primitive(Vec3A::ONE).unwrap());
            let many = dispatch!(SimdLevel::Widest.get(), simd => {
                let (distances, normals) = primitive.distances(simd, Vec3s::splat(simd, point));
                (distances[0], normals.lane(0).into())
            });
            for found in [one, many] {
                assert!((found.0 - distance).abs() < 1e-6, "{shape:?}: {found:?}");
                assert!(found.1.abs_diff_eq(normal.into(), 1e-6), "{shape:?}: {found:?}");
            }
        }
    }
}
