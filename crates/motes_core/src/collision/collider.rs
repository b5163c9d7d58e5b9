//! A collider as it moves through a step.

use std::sync::Arc;

use bevy_math::{
    Affine3A, Mat3A, Quat, Vec3A,
    bounding::{Aabb3d, BoundingVolume},
};

use super::query::{ContactQuery, Extent, Primitive};
use crate::pose::Pose;

/// A collider during one step.
#[derive(Debug, Clone)]
pub struct Collider {
    /// Identifies it from step to step, and in a hit.
    pub id: u64,
    /// Its shape.
    pub shape: Arc<dyn ContactQuery>,
    /// Its pose at the start of the step.
    pub from: Pose,
    /// Its pose at the end of the step.
    pub to: Pose,
}

impl PartialEq for Collider {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.from, self.to) == (other.id, other.from, other.to)
            && Arc::ptr_eq(&self.shape, &other.shape)
    }
}

/// A collider's place at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    origin: Vec3A,
    rotation: Quat,
}

impl Frame {
    pub fn local(&self, point: Vec3A) -> Vec3A {
        self.local_direction(point - self.origin)
    }

    pub fn local_direction(&self, direction: Vec3A) -> Vec3A {
        self.rotation.conjugate() * direction
    }

    pub fn world(&self, local: Vec3A) -> Vec3A {
        self.origin + self.direction(local)
    }

    pub fn direction(&self, local: Vec3A) -> Vec3A {
        self.rotation * local
    }

    /// The map from it to the world.
    pub fn to_world(self) -> Affine3A {
        Affine3A { matrix3: Mat3A::from_quat(self.rotation), translation: self.origin }
    }

    /// Whether it is turned only about y, so that heights pass through it exactly.
    pub fn is_level(&self) -> bool {
        self.rotation.x == 0.0 && self.rotation.z == 0.0
    }

    /// How far a point that is fixed to the collider moves between this frame and `later`.
    pub fn carry(&self, later: &Self, point: Vec3A) -> Vec3A {
        later.origin - self.origin + self.swing(later, point)
    }

    /// The part of that which is due to its turning.
    pub fn swing(&self, later: &Self, point: Vec3A) -> Vec3A {
        if later.rotation == self.rotation {
            return Vec3A::ZERO;
        }
        later.rotation * self.local(point) - (point - self.origin)
    }
}

impl Collider {
    /// Its place a fraction `t` through the step.
    pub(crate) fn frame(&self, t: f32) -> Frame {
        let pose = self.from.lerp(&self.to, t);
        Frame { origin: pose.translation.into(), rotation: pose.rotation }
    }

    /// The same, for points that are measured from `origin`. It keeps its precision far from the world's.
    pub(crate) fn frame_from(&self, origin: Vec3A, t: f32) -> Frame {
        Frame {
            origin: self.from.translation.to_vec3a() - origin + self.path() * t,
            ..self.frame(t)
        }
    }

    /// Whether it has the same pose all through the step.
    pub fn is_still(&self) -> bool {
        self.from == self.to
    }

    /// Whether it is a plane or a container, which have no far side.
    pub(crate) fn is_endless(&self) -> bool {
        matches!(
            self.shape.primitive(self.scale()),
            Some(Primitive::Plane | Primitive::Container(_))
        )
    }

    /// How far it goes in the step.
    pub(crate) fn path(&self) -> Vec3A {
        (self.to.translation - self.from.translation).into()
    }

    /// The box that it stays within during the step, if it has one.
    pub fn swept_box(&self) -> Option<Aabb3d> {
        let (own, from, to) = (self.shape.bounds(self.scale())?, self.from, self.to);
        let farthest = own.min.abs().max(own.max.abs());
        let arm = if self.shape.is_prism() { farthest.with_z(0.0) } else { farthest };
        // No point of it moves farther, in turning, than this chord.
        let turning = 2.0 * arm.length() * (from.rotation - to.rotation).length().min(1.0);
        let half = Mat3A::from_quat(to.rotation).abs() * own.half_size() + turning;
        let center = to.rotation * own.center();
        let (from, to) = (center + from.translation.to_vec3a(), center + to.translation.to_vec3a());
        let swept = Aabb3d { min: from.min(to) - half, max: from.max(to) + half };
        (half.max_element() < 1e8).then_some(swept)
    }

    pub(crate) fn scale(&self) -> Vec3A {
        self.to.scale.into()
    }

    /// The distance from a piece to a point in the world, and the outward direction there.
    pub(crate) fn distance(&self, frame: &Frame, piece: u32, point: Vec3A) -> (f32, Vec3A) {
        let (distance, normal) = self.shape.distance(self.scale(), piece, frame.local(point));
        (distance, frame.direction(normal))
    }

    /// Calls `each` with the pieces that come within `reach` of a still point during the step.
    pub(crate) fn near(
        &self,
        ends: &[Frame; 2],
        point: Vec3A,
        reach: f32,
        mut each: impl FnMut(Touch),
    ) {
        let local = ends[0].local(point);
        let carried = ends[0].carry(&ends[1], point);
        let reach = reach + carried.length();
        if matches!(self.shape.extent(self.scale()), Extent::Within(half) if local.abs().cmpgt(half + reach).any())
        {
            return;
        }
        self.shape.pieces(self.scale(), local - reach, local + reach, &mut |piece| {
            let (distance, normal) = self.shape.distance(self.scale(), piece, local);
            if distance < reach {
                each(Touch { piece, distance, normal: ends[0].direction(normal), carried });
            }
        });
    }
}

/// A piece of a collider near a point, at the start of the step.
pub(crate) struct Touch {
    pub piece: u32,
    pub distance: f32,
    pub normal: Vec3A,
    /// How far the collider moves there in the step.
    pub carried: Vec3A,
}
