//! Gathers the parts that the GPU tests in place of a collider.

use bevy::math::{Quat, Vec3, Vec3A};
use motes_core::{
    collision::{ContactQuery, Part, PartShape, Primitive, Triangles},
    pose::Pose,
};

/// A round shape that is no ball or capsule is cut into so many facets about its axis.
pub(crate) const SEGMENTS: u32 = 48;

#[derive(Default)]
pub(crate) struct Parts {
    primitives: Vec<Part>,
    triangles: Vec<[Vec3; 3]>,
}

impl Parts {
    pub fn list(add: impl FnOnce(&mut Self)) -> Vec<Part> {
        let mut all = Self::default();
        add(&mut all);
        let Self { mut primitives, triangles } = all;
        if !triangles.is_empty() {
            Triangles::new(triangles).parts(Vec3A::ONE, &mut |part| primitives.push(part.clone()));
        }
        primitives
    }

    pub fn add_rounded(&mut self, pose: Pose, half: Vec3, radius: f32) {
        self.primitives.push(Part {
            pose,
            shape: PartShape::Primitive(Primitive::Rounded(half.into(), radius)),
        });
    }

    pub fn add_capsule(&mut self, pose: Pose, [a, b]: [Vec3; 2], radius: f32) {
        let own = Pose::new(a.midpoint(b), upright(b - a), Vec3::ONE);
        self.add_rounded(pose.then(&own), Vec3::Y * a.distance(b) / 2.0, radius);
    }

    pub fn add_half_space(&mut self, pose: Pose, normal: Vec3) {
        let pose = pose.then(&Pose::new(Vec3::ZERO, upright(normal), Vec3::ONE));
        self.primitives.push(Part { pose, shape: PartShape::Primitive(Primitive::Plane) });
    }

    pub fn add_triangles(&mut self, pose: Pose, all: impl IntoIterator<Item = [Vec3; 3]>) {
        self.triangles.extend(all.into_iter().map(|corners| corners.map(|it| pose.point(it))));
    }
}

/// The rotation that takes +y to a direction. One in the plane z = 0 keeps that plane.
fn upright(direction: Vec3) -> Quat {
    if direction.z == 0.0 {
        return Quat::from_rotation_z((-direction.x).atan2(direction.y));
    }
    Quat::from_rotation_arc(Vec3::Y, direction.normalize())
}
