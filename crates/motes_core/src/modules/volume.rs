//! How strongly a force field with a shape acts at each place.

use bevy_math::{Affine3A, Vec3};

use crate::{pose::Pose, simd::*};

crate::records! {
    /// Everything within `radius` of a box, in a force field's frame.
    struct FieldVolume {
        /// From the world.
        to_local: Affine3A,
        /// The box's half sizes.
        half: Vec3,
        /// How far it reaches beyond the box.
        radius: f32,
        /// The depth at which the force has its full strength.
        falloff: f32,
    }
}

impl FieldVolume {
    pub(crate) fn new(pose: &Pose, half: Vec3, radius: f32, falloff: f32) -> Self {
        let falloff = falloff.max(1e-9);
        match pose.thickened() {
            Some(pose) => Self { to_local: pose.to_local(), half, radius, falloff },
            // What is scaled to nothing holds nothing.
            None => Self { to_local: Affine3A::ZERO, half, radius: -1e9, falloff },
        }
    }

    /// The half sizes of the box that holds it, in its own frame.
    pub fn reach(&self) -> Vec3 {
        self.half + self.radius.max(0.0)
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
