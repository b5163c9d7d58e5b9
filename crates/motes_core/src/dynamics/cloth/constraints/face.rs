//! The geometry of a ball against one face of a cloth.

use bevy_math::{Vec3, Vec3A};
use parry3d::{query::PointQueryWithLocation, shape::Triangle};

use crate::dynamics::{
    cloth::particles::ClothParticles,
    solver::bodies::{Bodies, Body},
};

/// A point of a triangle, as the weights of its corners.
pub(super) type Barycentric = [f32; 3];

/// A ball and a face during a substep. Positions are measured from the cloth's origin.
pub(super) struct BallAndFace<'a> {
    particles: &'a mut ClothParticles,
    body: &'a mut Body,
    slots: [u32; 3],
    pub radius: f32,
    pub center: Vec3A,
    pub corners: [Vec3A; 3],
    /// The ball's centre at the start of the substep.
    pub previous_center: Vec3A,
    /// The face's corners at the start of the substep.
    pub previous_corners: [Vec3A; 3],
}

impl<'a> BallAndFace<'a> {
    #[inline]
    pub fn new(
        particles: &'a mut ClothParticles,
        bodies: &'a mut Bodies,
        ball: u32,
        slots: [u32; 3],
    ) -> Self {
        let (ball, body) = (&bodies.balls[ball as usize], &mut bodies.all[ball as usize]);
        let center = ball.start - particles.origin + body.delta_position;
        Self {
            radius: ball.radius,
            center,
            corners: slots.map(|slot| particles.position(slot)),
            previous_center: center - body.velocity * particles.h,
            previous_corners: slots.map(|slot| particles.previous_position(slot)),
            particles,
            body,
            slots,
        }
    }

    /// Moves the ball by `correction` relative to a point of the face.
    ///
    /// The point's inverse mass is Σ bᵢ² wᵢ, for weights b and inverse masses w, and each corner
    /// moves in proportion to bᵢ wᵢ. That conserves momentum.
    pub fn separate(&mut self, point: Barycentric, correction: Vec3A) {
        let Self { particles, body, slots, .. } = self;
        let responses =
            [0, 1, 2].map(|corner| point[corner] * particles.inverse_mass(slots[corner]));
        let inverse_mass = body.inverse_mass + Vec3::from(responses).dot(point.into());
        if inverse_mass > 0.0 {
            let lambda = correction / inverse_mass;
            body.delta_position += lambda * body.inverse_mass;
            body.velocity += lambda * (body.inverse_mass / particles.h);
            for (&slot, response) in slots.iter().zip(responses) {
                particles.correct(slot, -lambda * response);
            }
        }
    }

    /// If the ball's centre has passed through the face in this substep, returns the point where it
    /// did, and the correction that puts it half a radius back on its own side.
    pub fn crossing(&self) -> Option<(Barycentric, Vec3A)> {
        let normal = |[a, b, c]: [Vec3A; 3]| (b - a).cross(c - a).normalize_or_zero();
        let height_before =
            (self.previous_center - self.previous_corners[0]).dot(normal(self.previous_corners));
        let own_side = normal(self.corners) * height_before.signum();
        let height_after = (self.center - self.corners[0]).dot(own_side);
        if height_after >= 0.0 {
            return None;
        }
        // Go back to the moment when the centre was in the face's plane.
        let t = height_before.abs() / (height_before.abs() - height_after);
        let center = self.previous_center.lerp(self.center, t);
        let corners =
            [0, 1, 2].map(|corner| self.previous_corners[corner].lerp(self.corners[corner], t));
        let point = closest_barycentric(corners, center);
        let went_through = center.distance(interpolate(corners, point)) < 0.25 * self.radius;
        let height = (self.center - interpolate(self.corners, point)).dot(own_side);
        went_through.then_some((point, own_side * (0.5 * self.radius - height)))
    }
}

/// The position of a point of a triangle.
#[inline]
pub(super) fn interpolate([a, b, c]: [Vec3A; 3], point: Barycentric) -> Vec3A {
    a * point[0] + b * point[1] + c * point[2]
}

/// The point of a triangle that is closest to `position`. If the last two corners are the same, the
/// triangle is a segment.
pub(super) fn closest_barycentric([a, b, c]: [Vec3A; 3], position: Vec3A) -> Barycentric {
    if b == c {
        let t = ((position - a).dot(b - a) / (b - a).length_squared().max(1e-30)).clamp(0.0, 1.0);
        return [1.0 - t, t, 0.0];
    }
    let triangle = Triangle::new(Vec3::from(a), b.into(), c.into());
    let (_, location) = triangle.project_local_point_and_get_location(position.into(), false);
    location.barycentric_coordinates().unwrap_or([1.0 / 3.0; 3])
}
