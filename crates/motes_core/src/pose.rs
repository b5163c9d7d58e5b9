//! Where something stands in the world.

use bevy_math::{Affine3A, Mat3A, Quat, Vec3};

/// A scale, then a rotation, then a translation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// The position in the world.
    pub translation: Vec3,
    /// The orientation.
    pub rotation: Quat,
    /// The scale along each of its own axes.
    pub scale: Vec3,
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Pose {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The pose a fraction `t` of the way to `other`. Between equal poses it is exact.
    pub fn lerp(&self, other: &Self, t: f32) -> Self {
        Self {
            translation: self.translation + (other.translation - self.translation) * t,
            rotation: match self.rotation == other.rotation {
                true => self.rotation,
                false => self.rotation.lerp(other.rotation, t),
            },
            scale: self.scale + (other.scale - self.scale) * t,
        }
    }

    /// The pose of something that is at `inner` in this pose's frame.
    pub fn then(&self, inner: &Self) -> Self {
        Self {
            translation: self.point(inner.translation),
            rotation: self.rotation * inner.rotation,
            scale: self.scale * inner.scale,
        }
    }

    /// This pose, as seen from `outer`'s frame. An axis that is scaled to nothing there keeps scale
    /// 1.
    pub fn relative_to(&self, outer: &Self) -> Self {
        let solid = outer.scale.abs().cmpgt(Vec3::splat(1e-9));
        Self {
            translation: outer.to_local().transform_point3(self.translation),
            rotation: outer.rotation.conjugate() * self.rotation,
            scale: Vec3::select(solid, self.scale / outer.scale, Vec3::ONE),
        }
    }

    /// Takes a point from this pose's frame to the world.
    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point) + self.translation
    }

    /// Takes an offset or a velocity from this pose's frame to the world.
    #[inline]
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.rotation * (self.scale * vector)
    }

    /// The one factor by which this pose scales a particle's size.
    #[inline]
    pub fn size_scale(&self) -> f32 {
        self.scale.abs().max_element()
    }

    /// The map from this pose's frame to the world.
    pub fn to_world(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The map from the world to this pose's frame. An axis scaled to nothing maps to zero.
    pub fn to_local(&self) -> Affine3A {
        let unscale = self.scale.map(|scale| if scale.abs() > 1e-9 { 1.0 / scale } else { 0.0 });
        let matrix3 = Mat3A::from_diagonal(unscale) * Mat3A::from_quat(self.rotation.conjugate());
        Affine3A { matrix3, translation: -(matrix3 * self.translation.to_vec3a()) }
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}
