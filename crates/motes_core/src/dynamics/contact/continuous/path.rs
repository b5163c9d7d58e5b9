//! A ball's motion in one substep.

use bevy_math::Vec3A;

/// What a ball's path is swept against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sweep {
    /// Nothing, since its contacts hold it. A bullet can still hit it.
    Nothing,
    Colliders,
    /// Colliders and other balls.
    Bullet,
    /// Only colliders, since it has used up its share of the work on balls. No bullet hits it.
    Spent,
    /// Nothing, since it has met a collider that it sticks to or dies on. No bullet hits it.
    Ended,
}

/// A straight path. Its points are measured from the ball's start, and its times are fractions of
/// the substep.
#[derive(Debug, Clone, Copy)]
pub(super) struct Path {
    /// Where it is at time 1.
    pub end: Vec3A,
    /// How far it would go in a whole substep.
    pub travel: Vec3A,
    /// The time of its last impact or of its birth, before which it was not on this line.
    pub since: f32,
    /// It changes whenever the path does, which marks what was found for the old one as stale.
    pub revision: u32,
    /// How many balls it has hit in this step.
    pub ball_impacts: u16,
    /// How many colliders it has hit in this substep, since the last ball.
    pub collider_impacts: u8,
    pub sweep: Sweep,
}

impl Path {
    pub fn at_rest(point: Vec3A) -> Self {
        Self {
            end: point,
            travel: Vec3A::ZERO,
            since: 0.0,
            revision: 0,
            ball_impacts: 0,
            collider_impacts: 0,
            sweep: Sweep::Nothing,
        }
    }

    #[inline(always)]
    pub fn at(&self, time: f32) -> Vec3A {
        self.end - self.travel * (1.0 - time)
    }

    /// Makes it go from a point at a time to an end.
    #[inline(always)]
    pub fn set(&mut self, time: f32, point: Vec3A, end: Vec3A) {
        self.travel = if time < 1.0 { (end - point) / (1.0 - time) } else { Vec3A::ZERO };
        self.end = end;
        self.since = time;
        self.revision = self.revision.wrapping_add(1);
    }

    #[inline(always)]
    pub fn can_be_hit(&self) -> bool {
        !matches!(self.sweep, Sweep::Spent | Sweep::Ended)
    }
}
