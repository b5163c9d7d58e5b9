//! The geometry of a ball against one face of a cloth.

use bevy_math::{Vec3, Vec3A};
use parry3d::{query::PointQueryWithLocation, shape::Triangle};

use crate::dynamics::{
    cloth::{model::ClothModel, particles::ClothParticles},
    solver::bodies::{Bodies, Body},
};

/// A ball's centre that meets a face's plane within this many radii of the face goes through it.
const CROSSING_TOLERANCE: f32 = 0.1;
/// The moment of that is found to within this fraction of a substep.
const ROOT_PRECISION: f32 = 1.0 / 16384.0;

/// A point of a triangle, as the weights of its corners.
pub(super) type Barycentric = [f32; 3];

/// A ball's centre now, measured from the cloth's origin.
#[inline]
pub(super) fn center_of(particles: &ClothParticles, bodies: &Bodies, ball: u32) -> Vec3A {
    bodies.balls[ball as usize].start - particles.origin + bodies.all[ball as usize].delta_position
}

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
        previous_center: Vec3A,
        slots: [u32; 3],
    ) -> Self {
        let center = center_of(particles, bodies, ball);
        let (ball, body) = (&bodies.balls[ball as usize], &mut bodies.all[ball as usize]);
        Self {
            radius: ball.radius,
            center,
            corners: slots.map(|slot| particles.position(slot)),
            previous_center,
            previous_corners: slots.map(|slot| particles.previous_position(slot)),
            particles,
            body,
            slots,
        }
    }

    /// Moves the ball by `correction` relative to a point of the face.
    ///
    /// The point's inverse mass is Σ bᵢ² wᵢ, for weights b and inverse masses w, and each corner
    /// moves in proportion to bᵢ wᵢ. That conserves momentum. What a taut tether does not let the
    /// face give way, the ball does, however heavy it is.
    pub fn separate(&mut self, point: Barycentric, correction: Vec3A, model: &ClothModel) {
        let Self { particles, body, slots, .. } = self;
        let responses =
            [0, 1, 2].map(|corner| point[corner] * particles.inverse_mass(slots[corner]));
        let inverse_mass = body.inverse_mass + Vec3::from(responses).dot(point.into());
        if inverse_mass > 0.0 {
            let lambda = correction / inverse_mass;
            let mut held_back = Vec3A::ZERO;
            for corner in 0..3 {
                particles.correct(slots[corner], -lambda * responses[corner]);
                held_back +=
                    model.tethers.restrain(particles, &model.pins, slots[corner]) * point[corner];
            }
            particles.is_in_free_flight = false;
            if body.inverse_mass > 0.0 {
                let share = held_back.dot(correction) / correction.length_squared().max(1e-30);
                let moved = lambda * body.inverse_mass + correction * share.clamp(0.0, 1.0);
                body.delta_position += moved;
                body.velocity += moved / particles.h;
            }
        }
    }

    /// The farthest that a corner has moved against the ball in this substep, squared.
    #[inline]
    pub fn greatest_motion_squared(&self) -> f32 {
        let own = self.center - self.previous_center;
        let motion = |corner: usize| self.corners[corner] - self.previous_corners[corner];
        (0..3).map(|corner| motion(corner).distance_squared(own)).fold(0.0, f32::max)
    }

    /// If the ball's centre has passed through the face in this substep, returns the point where it
    /// did, and the correction that puts it half a radius back on its own side.
    ///
    /// The centre is in the face's plane when the triple product of the corners, as seen from it, is
    /// zero. That is a cubic in time (Provot, "Collision and self-collision handling").
    pub fn crossing(&self) -> Option<(Barycentric, Vec3A)> {
        let before = self.previous_corners.map(|corner| corner - self.previous_center);
        let after = self.corners.map(|corner| corner - self.center);
        let ([a0, b0, c0], [a1, b1, c1]) = (before, after);
        let (start, mixed, end) = (b0.cross(c0), b0.cross(c1) + b1.cross(c0), b1.cross(c1));
        let cubic = [
            a0.dot(start),
            (a1.dot(start) + a0.dot(mixed)) / 3.0,
            (a1.dot(mixed) + a0.dot(end)) / 3.0,
            a1.dot(end),
        ];
        find_at_root(cubic, [0.0, 1.0], &|time, was_negative| {
            let corners @ [a, b, c] = [0, 1, 2].map(|nth| before[nth].lerp(after[nth], time));
            let point = closest_barycentric(corners, Vec3A::ZERO);
            if interpolate(corners, point).length() > CROSSING_TOLERANCE * self.radius {
                return None;
            }
            let normal = (b - a).cross(c - a).normalize_or_zero();
            let own_side = if was_negative { normal } else { -normal };
            let depth = interpolate(after, point).dot(own_side);
            Some((point, own_side * (0.5 * self.radius + depth).max(0.0)))
        })
    }

    /// Puts the ball and the face back where they started the substep, and so stops them.
    pub fn rewind(&mut self) {
        if self.body.inverse_mass > 0.0 {
            self.body.delta_position += self.previous_center - self.center;
            self.body.velocity = Vec3A::ZERO;
        }
        for slot in self.slots {
            if self.particles.inverse_mass(slot) > 0.0 {
                self.particles.correct(slot, -self.particles.motion(slot));
            }
        }
    }
}

/// Tries `at_root` at each change of sign of a cubic, in order, with the time and with whether the
/// cubic was negative before. The cubic is given by its Bézier points over an interval, and is
/// within their range there, so only the halves where they differ in sign are searched.
fn find_at_root<T>(
    cubic @ [p0, p1, p2, p3]: [f32; 4],
    [from, to]: [f32; 2],
    at_root: &impl Fn(f32, bool) -> Option<T>,
) -> Option<T> {
    let (was_negative, middle) = (p0 < 0.0, 0.5 * (from + to));
    if cubic.iter().all(|&point| (point < 0.0) == was_negative) {
        return None;
    }
    if to - from <= ROOT_PRECISION {
        return at_root(middle, was_negative);
    }
    // De Casteljau's algorithm.
    let (q0, q1, q2) = (0.5 * (p0 + p1), 0.5 * (p1 + p2), 0.5 * (p2 + p3));
    let (r0, r1) = (0.5 * (q0 + q1), 0.5 * (q1 + q2));
    let value = 0.5 * (r0 + r1);
    find_at_root([p0, q0, r0, value], [from, middle], at_root)
        .or_else(|| find_at_root([value, r1, q2, p3], [middle, to], at_root))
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
