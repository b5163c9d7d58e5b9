//! Finds the first thing that a ball's path meets.

use bevy_math::Vec3A;

use super::{
    collider_sweep::{ColliderImpact, ColliderSweep},
    path::{Path, Sweep},
    tree::{MovingBox, PathTree},
};
use crate::{
    dynamics::{
        contact::impact::{MAX_OVERLAP, RelativeMotion},
        solver::{ball_pool::BallPool, bodies::Bodies, context::Substep, counters::SolverCounters},
    },
    effect::Response,
};

/// Balls that would close by fewer radii than this in the rest of a substep are left to their contact.
/// Otherwise a ball that is pressed between two others would be hit without end.
const MIN_CLOSING: f32 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    Collider,
    /// A ball, and the revision of its path.
    Ball(u32, u32),
    /// The balls round it are too many to search.
    Crowd,
}

/// An impact that is to come, unless a path changes first. Events are ordered by time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Event {
    /// The bits of a time, which is not negative, so that they are in the same order.
    time: u32,
    pub ball: u32,
    /// That of the ball's path.
    pub revision: u32,
    pub obstacle: Obstacle,
}

impl Event {
    pub fn time(&self) -> f32 {
        f32::from_bits(self.time)
    }
}

/// What a search reads.
pub(super) struct Search<'a> {
    pub bodies: &'a Bodies,
    pub pools: &'a [BallPool<'a>],
    pub paths: &'a [Path],
    pub tree: &'a PathTree,
    pub substep: Substep,
    /// The most boxes and balls that one search tests.
    pub max_tests: usize,
}

impl Search<'_> {
    /// The first impact of a ball from the time `now` on. Other balls are sought below `roots`.
    pub fn first_event(
        &self,
        index: usize,
        now: f32,
        roots: &[u32],
        counters: &mut SolverCounters,
    ) -> Option<Event> {
        let path = &self.paths[index];
        let now = now.max(path.since);
        if matches!(path.sweep, Sweep::Nothing | Sweep::Ended) || now >= 1.0 {
            return None;
        }
        let mut first = (self.first_collider(index, &mut counters.collider_tests))
            .map(|(time, _)| (time, Obstacle::Collider));
        if path.sweep == Sweep::Bullet {
            let mut until = first.map_or(1.0, |(time, _)| time);
            let moving = MovingBox::of(&self.bodies.balls[index], path);
            let tests = self.tree.search(&moving, roots, [now, until], self.max_tests, |other| {
                if let Some(time) = self.time_of_impact(index, other, now).filter(|&it| it < until)
                {
                    until = time;
                    first = Some((time, Obstacle::Ball(other as u32, self.paths[other].revision)));
                }
                until
            });
            counters.ball_tests += tests;
            if tests >= self.max_tests && !matches!(first, Some((_, Obstacle::Ball(..)))) {
                first = Some((now, Obstacle::Crowd));
            }
        }
        let (time, obstacle) = first?;
        Some(Event {
            time: time.abs().to_bits(),
            ball: index as u32,
            revision: path.revision,
            obstacle,
        })
    }

    /// The time and the place at which a ball's path first meets a collider.
    pub fn first_collider(&self, index: usize, tests: &mut usize) -> Option<(f32, ColliderImpact)> {
        let (ball, path) = (&self.bodies.balls[index], &self.paths[index]);
        let pool = &self.pools[ball.pool as usize];
        // What sticks or dies is swept after the solver. Here it need only stop being a bullet.
        let is_swept = match pool.collision.response {
            Response::Bounce => self.bodies.all[index].inverse_mass > 0.0,
            Response::Stick | Response::Kill => path.sweep == Sweep::Bullet,
            Response::Ignore => false,
        };
        if !is_swept {
            return None;
        }
        let [start, end] = self.substep.interval();
        let times = [start + (end - start) * path.since, end];
        let sweep = ColliderSweep { ball, pool, points: [path.at(path.since), path.end], times };
        let impact = sweep.first_impact(tests)?;
        Some((path.since + (1.0 - path.since) * impact.fraction, impact))
    }

    /// The motion of ball `b` as seen from ball `a`, from a time on.
    #[inline(always)]
    pub fn relative_motion(&self, a: usize, b: usize, time: f32) -> RelativeMotion {
        let (balls, paths) = (&self.bodies.balls, self.paths);
        let moved: Vec3A = paths[b].at(time) - paths[a].at(time);
        RelativeMotion {
            offset: balls[b].start - balls[a].start + moved,
            travel: paths[b].travel - paths[a].travel,
            radii: balls[a].radius + balls[b].radius,
        }
    }

    #[inline(always)]
    fn time_of_impact(&self, a: usize, b: usize, now: f32) -> Option<f32> {
        let since = now.max(self.paths[b].since);
        let motion = self.relative_motion(a, b, since);
        if motion.offset.dot(motion.travel) >= 0.0 {
            return None;
        }
        let delay = motion.time_of_impact().ok()?.max(0.0);
        let (balls, bodies) = (&self.bodies.balls, &self.bodies.all);
        let radius = balls[a].radius.min(balls[b].radius);
        let (normal, distance) = (motion.offset + motion.travel * delay).normalize_and_length();
        let is_hit = -motion.travel.dot(normal) * (1.0 - since - delay) > MIN_CLOSING * radius
            // Balls that were born overlapping are parted gently, by their contact.
            && (delay > 0.0 || distance > motion.radii - MAX_OVERLAP * radius)
            && balls[a].layers & balls[b].layers != 0
            && bodies[a].inverse_mass + bodies[b].inverse_mass > 0.0
            && self.paths[b].can_be_hit();
        is_hit.then_some(since + delay)
    }
}
