//! How strongly a force field with a shape acts at each place.

use bevy_math::{Affine3A, Vec3};

use crate::{
    Pose,
    effect::{FieldShape, ForceField},
    simd::*,
};

/// Everything within `radius` of a box, in a force field's frame.
#[derive(Debug, Clone, Copy)]
pub struct Zone {
    /// From the world.
    pub to_local: Affine3A,
    /// The box's half sizes.
    pub half: Vec3,
    /// How far it reaches beyond the box.
    pub radius: f32,
    /// The depth at which the force has its full strength.
    pub falloff: f32,
}

impl Zone {
    /// `None` for a field that acts everywhere.
    pub fn of(field: &ForceField, pose: &Pose) -> Option<Self> {
        let (half, radius) = match field.shape {
            FieldShape::Everywhere => return None,
            FieldShape::Sphere(radius) => (Vec3::ZERO, radius),
            FieldShape::Box(size) => (size / 2.0, 0.0),
            FieldShape::Capsule(capsule) => (Vec3::Y * capsule.length / 2.0, capsule.radius),
        };
        // What is scaled to nothing holds nothing, though every point maps to its middle.
        let radius = if pose.scale.abs().min_element() > 1e-9 { radius } else { -1e9 };
        Some(Self { to_local: pose.to_local(), half, radius, falloff: field.falloff.max(1e-9) })
    }

    /// 0 outside, and rising smoothly to 1 at `falloff` inside.
    #[inline(always)]
    pub(super) fn weight<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Floats<S> {
        let (at, zero) = (position.transformed(&self.to_local), splat(simd, 0.0));
        let Vec3s { x, y, z } =
            Vec3s::<S> { x: at.x.abs(), y: at.y.abs(), z: at.z.abs() }.plus(-self.half);
        let outside = Vec3s::<S> { x: max(x, zero), y: max(y, zero), z: max(z, zero) };
        let distance = outside.dot(outside).sqrt() + min(max(max(x, y), z), zero) - self.radius;
        let t = min(max(distance * (-1.0 / self.falloff), zero), splat(simd, 1.0));
        t * t * (t * -2.0 + 3.0)
    }
}
