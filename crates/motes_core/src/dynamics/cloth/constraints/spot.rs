//! The point of a cloth's edge or face that is nearest a convex solid.

use bevy_math::Vec3A;

use super::face::{Barycentric, closest_barycentric, interpolate};
use crate::dynamics::cloth::particles::ClothParticles;

/// The distance from a convex solid to a point, and the outward direction there.
pub(super) trait Distance: Fn(Vec3A) -> (f32, Vec3A) {}

impl<F: Fn(Vec3A) -> (f32, Vec3A)> Distance for F {}

/// A point between some particles, and how it stands to a solid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spot {
    slots: [u32; 3],
    weights: Barycentric,
    pub distance: f32,
    pub normal: Vec3A,
}

/// Whether a surface with this radius of curvature can come half of `margin` through an edge whose ends rest on it. It
/// rises above them by length² / (8 radius).
pub(super) fn can_poke_through(length_squared: f32, radius: f32, margin: f32) -> bool {
    length_squared > 4.0 * margin * (radius.max(0.0) + margin)
}

/// Whether a segment comes within `tolerance` of a solid. The distance is convex along it, so Newton's method
/// never steps past the first such point.
pub(super) fn meets([a, b]: [Vec3A; 2], tolerance: f32, query: impl Distance) -> bool {
    let mut t = 0.0;
    for _ in 0..6 {
        let (distance, normal) = query(a.lerp(b, t));
        let approach = normal.dot(a - b);
        if distance < tolerance {
            return true;
        }
        if distance > approach * (1.0 - t) {
            break;
        }
        t += distance / approach;
    }
    false
}

impl Spot {
    /// `None` if the nearest point is an end. The distance is convex along the edge, so its slope changes sign once.
    pub fn on_edge(
        [first, last]: [u32; 2],
        [a, b]: [Vec3A; 2],
        query: impl Distance,
    ) -> Option<Self> {
        let slope_at = |t: f32| query(a.lerp(b, t)).1.dot(b - a);
        let falling = Some(slope_at(0.0)).filter(|&slope| slope < 0.0)?;
        let rising = Some(slope_at(1.0)).filter(|&slope| slope > 0.0)?;
        let mut ends = [(0f32, falling), (1.0, rising)];
        for _ in 0..4 {
            let t = ends[0].0.midpoint(ends[1].0);
            let slope = slope_at(t);
            ends[usize::from(slope > 0.0)] = (t, slope);
        }
        let [(low, falling), (high, rising)] = ends;
        let t = low + (high - low) * falling / (falling - rising);
        let (distance, normal) = query(a.lerp(b, t));
        let normal = normal.reject_from(b - a).try_normalize()?;
        Some(Self { slots: [first, last, last], weights: [1.0 - t, t, 0.0], distance, normal })
    }

    /// It goes from the face to the solid and back a few times, which soon finds a tip. `None` for a solid that
    /// stands through the face, since a push along the face would only pass it to the next.
    pub fn on_face(slots: [u32; 3], corners: [Vec3A; 3], query: impl Distance) -> Option<Self> {
        let mut weights = [1.0 / 3.0; 3];
        for _ in 0..3 {
            let point = interpolate(corners, weights);
            let (distance, normal) = query(point);
            weights = closest_barycentric(corners, point - normal * distance.abs());
        }
        let (distance, normal) = query(interpolate(corners, weights));
        let [a, b, c] = corners;
        let is_along = (b - a).cross(c - a).normalize_or_zero().dot(normal).abs() < 0.5;
        // A triangle has no inside, and is at a distance of 0.
        let is_clear = distance > 1e-3 * a.distance(b);
        (is_clear || !is_along).then_some(Self { slots, weights, distance, normal })
    }

    /// A value at the point, from its values at the particles.
    pub fn interpolate(&self, of: impl Fn(u32) -> Vec3A) -> Vec3A {
        interpolate(self.slots.map(of), self.weights)
    }

    /// For each particle, how far it goes when the point is moved by 1. Beside a pin it is not levered far.
    pub fn shares(&self, particles: &ClothParticles) -> [(u32, f32); 3] {
        let inverse_masses = self.slots.map(|slot| particles.inverse_mass(slot));
        let pulls = [0, 1, 2].map(|nth| self.weights[nth] * inverse_masses[nth]);
        let response = (0..3).map(|nth| pulls[nth] * self.weights[nth]).sum::<f32>();
        let least = 0.5 * pulls.into_iter().fold(1e-30, f32::max);
        [0, 1, 2].map(|nth| (self.slots[nth], pulls[nth] / response.max(least)))
    }
}

/// Where a gap's contact left its point in the last substep.
///
/// The contacts that are solved after it move that point again, since they share its particles. Unless
/// the next substep takes that drift back, the cloth trembles and creeps down any slope.
#[derive(Debug, Clone, Copy)]
pub(super) struct ContactAnchor {
    pub spot: Spot,
    pub delta: Vec3A,
}

impl ContactAnchor {
    /// Measures it from where the particles are, as the next step will.
    pub fn end_step(&mut self, particles: &ClothParticles) {
        self.delta -= self.spot.interpolate(|slot| particles.delta(slot));
    }
}
