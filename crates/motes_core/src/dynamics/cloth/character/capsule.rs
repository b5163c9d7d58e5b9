//! The hull of two spheres.

use bevy_math::{Affine3A, Vec3A};

use crate::{particles::Bounds, simd::*, skinning::mean_scale};

/// A capsule whose two ends can differ in size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TaperedCapsule {
    /// The centres of its ends.
    pub ends: [Vec3A; 2],
    /// Their radii.
    pub radii: [f32; 2],
}

impl TaperedCapsule {
    /// It stays round under an uneven scale.
    pub fn transformed(&self, map: &Affine3A) -> Self {
        let scale = mean_scale(map);
        Self {
            ends: self.ends.map(|end| map.transform_point3a(end)),
            radii: self.radii.map(|it| it * scale),
        }
    }

    pub(crate) fn lerp(&self, other: &Self, t: f32) -> Self {
        Self {
            ends: [0, 1].map(|end| self.ends[end].lerp(other.ends[end], t)),
            radii: [0, 1].map(|end| self.radii[end] + (other.radii[end] - self.radii[end]) * t),
        }
    }

    /// Whether its box comes within a distance of some bounds.
    pub(crate) fn comes_near(&self, bounds: &Bounds, distance: f32) -> bool {
        let ([a, b], reach) = (self.ends, self.radii[0].max(self.radii[1]) + distance);
        (a.min(b) - reach).cmple(bounds.max.into()).all()
            && (a.max(b) + reach).cmpge(bounds.min.into()).all()
    }

    /// It grown by `margin`, and measured from `origin`.
    pub(crate) fn query(&self, origin: Vec3A, margin: f32) -> CapsuleQuery {
        let ([a, b], [first, last]) = (self.ends, self.radii);
        let length = a.distance(b);
        if length <= 1.001 * (last - first).abs() {
            let (start, radius) = if first > last { (a, first) } else { (b, last) };
            return CapsuleQuery {
                start: start - origin,
                axis: Vec3A::Y,
                radius: radius + margin,
                ..CapsuleQuery::default()
            };
        }
        let sine = (last - first) / length;
        let tangent = sine / (1.0 - sine * sine).sqrt();
        CapsuleQuery {
            start: a - origin,
            axis: (b - a) / length,
            length,
            radius: first + margin,
            sine,
            tangent,
        }
    }
}

/// A tapered capsule, as the spheres along its axis. Its side makes an angle with that axis. The sphere that is nearest
/// a point is beyond the point's foot on the axis, by its distance from the axis times that angle's tangent.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CapsuleQuery {
    start: Vec3A,
    axis: Vec3A,
    length: f32,
    /// That of the sphere at the start.
    radius: f32,
    sine: f32,
    tangent: f32,
}

impl CapsuleQuery {
    /// The distance to a point, negative inside, and the outward direction there.
    pub fn distance(&self, point: Vec3A) -> (f32, Vec3A) {
        let offset = point - self.start;
        let along = offset.dot(self.axis);
        let along =
            (along + (offset - self.axis * along).length() * self.tangent).clamp(0.0, self.length);
        let outward = offset - self.axis * along;
        (outward.length() - self.radius - self.sine * along, outward.normalize_or(Vec3A::Y))
    }

    /// The same for a vector of points, unless it is plain that all are outside.
    #[inline(always)]
    pub fn distances<S: Simd>(
        &self,
        lanes: Lanes<S>,
        points: Vec3s<S>,
    ) -> Option<(Floats<S>, Vec3s<S>)> {
        let (simd, offset) = (lanes.simd, points.plus((-self.start).into()));
        let (axis, zero, length) =
            (Vec3s::splat(simd, self.axis.into()), splat(simd, 0.0), splat(simd, self.length));
        let along = offset.dot(axis);
        let across_squared = max(offset.dot(offset) - along * along, zero);
        let beyond = along - min(max(along, zero), length);
        let widest = 1.01 * (self.radius + (self.sine * self.length).max(0.0));
        if lanes.bits((across_squared + beyond * beyond).simd_lt(widest * widest)) == 0 {
            return None;
        }
        let along = min(max(along + across_squared.sqrt() * self.tangent, zero), length);
        let (outward, distance) = (offset - axis * along).direction_and_length();
        Some((distance - (along * self.sine + self.radius), outward))
    }
}
