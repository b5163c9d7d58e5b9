//! The geometry of a ball against one face of a cloth.

use bevy_math::{Vec3, Vec3A};
use parry3d::{query::PointQueryWithLocation, shape::Triangle};

use super::motion::State;
use crate::solver::{Bodies, Body};

/// A ball and a face during a substep, measured from the cloth's origin.
pub(super) struct BallAndFace<'a> {
    state: &'a mut State,
    body: &'a mut Body,
    slots: [u32; 3],
    pub radius: f32,
    /// The ball's centre at the start of the substep.
    pub start: Vec3A,
    pub center: Vec3A,
    /// The face's corners at the start of the substep.
    pub starts: [Vec3A; 3],
    pub corners: [Vec3A; 3],
}

impl<'a> BallAndFace<'a> {
    pub fn new(state: &'a mut State, bodies: &'a mut Bodies, ball: u32, slots: [u32; 3]) -> Self {
        let (ball, body) = (&bodies.balls[ball as usize], &mut bodies.all[ball as usize]);
        let center = ball.start - state.origin + body.moved;
        Self {
            radius: ball.radius,
            start: center - body.velocity * state.h,
            center,
            starts: slots.map(|slot| state.start(slot)),
            corners: slots.map(|slot| state.position(slot)),
            state,
            body,
            slots,
        }
    }

    /// Moves the ball and a point of the face apart by `correction`, each by its inverse mass.
    pub fn part(&mut self, shares: [f32; 3], correction: Vec3A) {
        let Self { state, body, slots, .. } = self;
        let weights =
            [0, 1, 2].map(|corner| shares[corner] * state.inverse_mass[slots[corner] as usize]);
        let weight = body.inverse_mass + Vec3::from(weights).dot(shares.into());
        if weight > 0.0 {
            let push = correction / weight;
            body.moved += push * body.inverse_mass;
            body.velocity += push * (body.inverse_mass / state.h);
            (0..3).for_each(|corner| state.shift(slots[corner], -push * weights[corner]));
        }
    }

    /// If the ball's centre has passed through the face in this substep: the point under it, and
    /// the correction that puts it back.
    pub fn crossing(&self) -> Option<([f32; 3], Vec3A)> {
        let normal = |[a, b, c]: [Vec3A; 3]| (b - a).cross(c - a).normalize_or_zero();
        let before = (self.start - self.starts[0]).dot(normal(self.starts));
        let own_side = normal(self.corners) * before.signum();
        let after = (self.center - self.corners[0]).dot(own_side);
        if after >= 0.0 {
            return None;
        }
        // Where they were when the centre was in the face's plane.
        let t = before.abs() / (before.abs() - after);
        let center = self.start.lerp(self.center, t);
        let corners = [0, 1, 2].map(|corner| self.starts[corner].lerp(self.corners[corner], t));
        let shares = nearest(corners, center);
        let through = center.distance(mixed(corners, shares)) < 0.25 * self.radius;
        let depth = 0.5 * self.radius - (self.center - mixed(self.corners, shares)).dot(own_side);
        through.then_some((shares, own_side * depth))
    }
}

/// The point of a triangle at barycentric coordinates.
pub(super) fn mixed([a, b, c]: [Vec3A; 3], shares: [f32; 3]) -> Vec3A {
    a * shares[0] + b * shares[1] + c * shares[2]
}

/// The barycentric coordinates of a triangle's nearest point.
pub(super) fn nearest([a, b, c]: [Vec3A; 3], point: Vec3A) -> [f32; 3] {
    if b == c {
        let t = ((point - a).dot(b - a) / (b - a).length_squared().max(1e-30)).clamp(0.0, 1.0);
        return [1.0 - t, t, 0.0];
    }
    let triangle = Triangle::new(Vec3::from(a), b.into(), c.into());
    let (_, location) = triangle.project_local_point_and_get_location(point.into(), false);
    location.barycentric_coordinates().unwrap_or([1.0 / 3.0; 3])
}
