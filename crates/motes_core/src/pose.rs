//! Where something stands in the world.

use bevy_math::{Affine3A, Mat3, Mat3A, Quat, Vec2, Vec3};

/// A scale this small counts as zero.
const FLAT: f32 = 1e-9;

/// An affine map, mirrors and shears included. Poses compose as Bevy's `GlobalTransform`s do.
///
/// The matrix is kept as its QR factors, a rotation times an upper triangle, because a pose is
/// interpolated within a step and a rotation must not shrink on the way. Without shear the factors
/// are those of a `Transform`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// The position in the world.
    pub translation: Vec3,
    /// The orientation.
    pub rotation: Quat,
    /// The scale along each of its own axes: the triangle's diagonal. A mirror makes one negative.
    pub scale: Vec3,
    /// The rest of the triangle: how far its y leans along x, its z along x, and its z along y.
    /// Only a turned child of an unevenly scaled parent has any.
    pub shear: Vec3,
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Pose {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);

    /// A scale, then a rotation, then a translation.
    pub const fn new(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self { translation, rotation, scale, shear: Vec3::ZERO }
    }

    /// The pose a fraction `t` of the way to `other`. Between equal poses it is exact. A flip to the
    /// mirror image has no way between, so it happens at once.
    pub fn lerp(&self, other: &Self, t: f32) -> Self {
        let translation = self.translation + (other.translation - self.translation) * t;
        if self.is_flip_of(other) {
            return Self { translation, ..if t < 0.5 { *self } else { *other } };
        }
        let is_turning = self.rotation != other.rotation;
        Self {
            translation,
            rotation: if is_turning {
                self.rotation.lerp(other.rotation, t)
            } else {
                self.rotation
            },
            scale: self.scale + (other.scale - self.scale) * t,
            shear: self.shear + (other.shear - self.shear) * t,
        }
    }

    /// The same, but along the screw motion between the two (Chasles's theorem), so that what swings
    /// about a pivot stays on its arc.
    pub fn sweep(&self, other: &Self, t: f32) -> Self {
        let turn = other.rotation * self.rotation.conjugate();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let sine = turn.xyz().length();
        if sine < 1e-3 || self.is_flip_of(other) || t >= 1.0 {
            return self.lerp(other, t);
        }
        let (axis, half) = (turn.xyz() / sine, libm::atan2f(sine, turn.w));
        let turned =
            |half: f32| Quat::from_vec4((axis * libm::sinf(half)).extend(libm::cosf(half)));
        let chord = other.translation - self.translation;
        let along = axis * chord.dot(axis);
        let round =
            turned(0.5 * (t - 1.0) * half) * (chord - along) * (libm::sinf(t * half) / sine);
        Self {
            translation: self.translation + along * t + round,
            rotation: turned(t * half) * self.rotation,
            ..self.lerp(other, t)
        }
    }

    /// This pose, turned the shortest way and stretched so that its y = 1 lies at a point.
    pub fn stretched_to(&self, point: Vec3) -> Self {
        let (up, offset) = (self.direction(Vec3::Y), point - self.translation);
        let turn = Quat::from_rotation_arc(up, offset.normalize_or(up));
        let scale = self.scale.with_y(offset.length() * self.signs().y);
        Self::new(self.translation, (turn * self.rotation).normalize(), scale)
    }

    /// Its +y in the world, which is longer than 1 by as much as the pose stretches that way.
    pub fn stretched_up(&self) -> Vec3 {
        let size = self.size_scale();
        self.rotation * Vec3::Y * if size > FLAT { self.scale.y / size } else { 1.0 }
    }

    /// Whether some axis is mirrored in one of the two poses and not in the other.
    pub fn is_flip_of(&self, other: &Self) -> bool {
        (self.scale * other.scale).min_element() < 0.0
    }

    /// The pose of something that is at `inner` in this pose's frame.
    #[inline]
    pub fn then(&self, inner: &Self) -> Self {
        let (translation, scale) = (self.point(inner.translation), self.scale * inner.scale);
        // An even scale commutes with any rotation, and any scale with none.
        let commutes = self.scale == Vec3::splat(self.scale.x) || inner.rotation == Quat::IDENTITY;
        if commutes && self.shear == Vec3::ZERO && inner.shear == Vec3::ZERO {
            return Self::new(translation, self.rotation * inner.rotation, scale);
        }
        let linear = self.triangle() * Mat3::from_quat(inner.rotation) * inner.triangle();
        let factors = Self::factorize(linear, scale);
        Self { translation, rotation: self.rotation * factors.rotation, ..factors }
    }

    /// This pose, as seen from `outer`'s frame. An axis that is scaled to nothing there is taken to
    /// be unscaled.
    pub fn relative_to(&self, outer: &Self) -> Self {
        let translation = outer.to_local().transform_point3(self.translation);
        let rotation = outer.rotation.conjugate() * self.rotation;
        let is_solid = outer.scale.abs().cmpgt(Vec3::splat(FLAT));
        let scale = Vec3::select(is_solid, self.scale / outer.scale, Vec3::ONE);
        let is_even = outer.scale == Vec3::splat(outer.scale.x);
        if (is_even && outer.shear == Vec3::ZERO && self.shear == Vec3::ZERO) || !is_solid.all() {
            return Self::new(translation, rotation, scale);
        }
        let linear = outer.inverse_triangle() * Mat3::from_quat(rotation) * self.triangle();
        Self { translation, ..Self::factorize(linear, scale) }
    }

    /// Takes a point from this pose's frame to the world.
    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point) + self.translation
    }

    /// Takes an offset or a velocity from this pose's frame to the world.
    #[inline]
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        if self.shear == Vec3::ZERO {
            return self.rotation * (self.scale * vector);
        }
        self.rotation * (self.triangle() * vector)
    }

    /// Takes a direction from this pose's frame to the world: turned and mirrored, but not stretched.
    #[inline]
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        self.rotation * (self.signs() * direction)
    }

    /// The map that [`direction`](Self::direction) is.
    pub fn axes(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.signs(), self.rotation, Vec3::ZERO)
    }

    /// -1 for each axis that is mirrored, and 1 for the others.
    #[inline]
    pub fn signs(&self) -> Vec3 {
        Vec3::select(self.scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE)
    }

    /// -1 if it turns a right hand into a left, and otherwise 1.
    pub fn handedness(&self) -> f32 {
        self.signs().element_product()
    }

    /// The one factor by which this pose scales a particle's size: the middle one of its three. So it
    /// ignores the axis that a 2D game leaves at 1 or sets to 0, whichever way an emitter is tilted.
    #[inline]
    pub fn size_scale(&self) -> f32 {
        let Vec3 { x, y, z } = self.scale.abs();
        x.max(y).min(x.min(y).max(z))
    }

    /// The pose of a solid that stands here, or `None` if it has no size. A 2D game's scale of 0
    /// along z gives it the scale of its other axes, and a flat solid keeps a sliver of thickness.
    /// Its y is never mirrored, so its rotation says which way a plane faces.
    pub fn thickened(&self) -> Option<Self> {
        let size = self.size_scale();
        let least = Vec3::new(1e-6 * size, 1e-6 * size, size);
        let scale = Vec3::select(self.scale.abs().cmple(Vec3::splat(FLAT)), least, self.scale);
        let mut solid = Self { scale, ..*self };
        if scale.y < 0.0 {
            // The same map, with a half turn about z in place of two mirrors.
            solid.rotation *= Quat::from_xyzw(0.0, 0.0, 1.0, 0.0);
            (solid.scale, solid.shear) = (scale * Vec3::new(-1.0, -1.0, 1.0), -self.shear);
        }
        (size > FLAT).then_some(solid)
    }

    /// Whether it is scaled to nothing along some axis.
    pub fn is_flat(&self) -> bool {
        self.scale.abs().min_element() <= FLAT
    }

    /// Its position and orientation alone.
    pub fn rigid(&self) -> Self {
        Self::new(self.translation, self.rotation, Vec3::ONE)
    }

    /// The map from this pose's frame to the world.
    pub fn to_world(&self) -> Affine3A {
        let Self { translation, rotation, scale, shear } = *self;
        if shear == Vec3::ZERO {
            return Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        }
        Affine3A::from_mat3_translation(Mat3::from_quat(rotation) * self.triangle(), translation)
    }

    /// The map from the world to this pose's frame. An axis scaled to nothing maps to zero.
    pub fn to_local(&self) -> Affine3A {
        let unturn = Mat3A::from_quat(self.rotation.conjugate());
        let matrix3 = Mat3A::from(self.inverse_triangle()) * unturn;
        Affine3A { matrix3, translation: -(matrix3 * self.translation.to_vec3a()) }
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.rotation.is_finite() && (self.translation + self.scale + self.shear).is_finite()
    }

    fn triangle(&self) -> Mat3 {
        upper_triangle(self.scale, self.shear)
    }

    /// By back substitution.
    fn inverse_triangle(&self) -> Mat3 {
        let d = self.scale.map(|scale| if scale.abs() > FLAT { 1.0 / scale } else { 0.0 });
        if self.shear == Vec3::ZERO {
            return Mat3::from_diagonal(d);
        }
        let [xy, xz, yz] = self.shear.to_array();
        let shear = Vec3::new(-xy * d.x * d.y, (xy * yz * d.y - xz) * d.x * d.z, -yz * d.y * d.z);
        upper_triangle(d, shear)
    }

    /// The QR factors of a matrix, by Gram–Schmidt. The signs of a mirror can be shared among the
    /// axes in several ways, so x and y take those of `signs`, which keeps the factors continuous.
    fn factorize(linear: Mat3, signs: Vec3) -> Self {
        let Mat3 { x_axis, y_axis, z_axis } = linear;
        // An axis that is scaled to nothing takes its direction from the others.
        let x = (x_axis * signs.x.signum()).try_normalize();
        let x = x.or_else(|| y_axis.cross(z_axis).try_normalize()).unwrap_or(Vec3::X);
        // The others are found in a basis of the plane across x, so that rounding cannot tilt them
        // out of it, however nearly parallel the axes are.
        let (u, v) = x.any_orthonormal_pair();
        let across = |axis: Vec3| {
            let direction = Vec2::new(u.dot(axis), v.dot(axis)).try_normalize()?;
            Some(u * direction.x + v * direction.y)
        };
        let y = across(y_axis * signs.y.signum()).or_else(|| across(z_axis.cross(x))).unwrap_or(u);
        let z = x.cross(y);
        let scale = Vec3::new(x.dot(x_axis), y.dot(y_axis), z.dot(z_axis));
        let shear = Vec3::new(x.dot(y_axis), x.dot(z_axis), y.dot(z_axis));
        let is_rounding = shear.abs().max_element() <= 1e-6 * scale.abs().max_element();
        Self {
            translation: Vec3::ZERO,
            rotation: Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize(),
            scale,
            shear: if is_rounding { Vec3::ZERO } else { shear },
        }
    }
}

fn upper_triangle(diagonal: Vec3, above: Vec3) -> Mat3 {
    Mat3::from_cols(
        Vec3::new(diagonal.x, 0.0, 0.0),
        Vec3::new(above.x, diagonal.y, 0.0),
        Vec3::new(above.y, above.z, diagonal.z),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Channel, Rng};

    /// Unevenly scaled, and often mirrored or flat.
    fn random_pose(seed: u32) -> Pose {
        let rng = Rng::new(1, seed);
        let scales = [1.0, 1.0, -1.0, 0.25, 3.0, -2.0, 0.5, 0.0];
        let scale = [0, 1, 2].map(|draw| scales[(rng.unit(Channel::Size, draw) * 7.3) as usize]);
        let axis = if seed.is_multiple_of(3) { Vec3::Z } else { rng.on_sphere(Channel::Rotation) };
        let rotation = Quat::from_axis_angle(axis, 6.0 * rng.unit(Channel::Spin, 0));
        Pose::new(rng.on_sphere(Channel::Shape), rotation, scale.into())
    }

    #[test]
    fn poses_compose_and_invert_as_their_matrices_do() {
        for seed in 0..3000 {
            let [a, b, c] = [0, 1, 2].map(|nth| random_pose(seed * 5 + nth));
            let product = a.to_world() * b.to_world() * c.to_world();
            for pose in [a.then(&b).then(&c), a.then(&b.then(&c))] {
                assert!(pose.to_world().abs_diff_eq(product, 1e-3), "{seed}: {pose:?}");
                assert!(pose.point(Vec3::ONE).distance(product.transform_point3(Vec3::ONE)) < 1e-3);
            }
            if [a, b, c].iter().all(|pose| !pose.is_flat()) {
                let outer = a.then(&b);
                assert!(outer.to_local().abs_diff_eq(outer.to_world().inverse(), 1e-3), "{seed}");
                let inner = outer.then(&c).relative_to(&outer);
                assert!(inner.to_world().abs_diff_eq(c.to_world(), 1e-3), "{seed}");
            }
        }
    }
}
