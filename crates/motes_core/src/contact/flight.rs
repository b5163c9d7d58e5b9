//! Follows one free particle through its hits in a step.

use bevy_math::Vec3A;

use super::{Hit, Obstacle, Obstacles, resting_speed};
use crate::effect::{Collision, Response};

/// After this many hits in one step, a particle waits at the last for the next step.
const MAX_HITS: usize = 4;

/// What is left of a particle's step, in the world.
pub(super) struct Flight {
    pub start: Vec3A,
    pub end: Vec3A,
    /// At the end.
    pub velocity: Vec3A,
    pub acceleration: Vec3A,
    /// The fraction of the step at which it is at `start`.
    pub since: f32,
    pub radius: f32,
    pub dt: f32,
}

struct Impact<'a> {
    obstacle: &'a Obstacle,
    /// The fraction of the flight that comes before it.
    t: f32,
    /// The particle's centre then, in the obstacle's frame.
    point: Vec3A,
    /// In the obstacle's frame.
    normal: Vec3A,
    /// How far the particle is inside then.
    depth: f32,
}

/// An impact, in the world.
#[derive(Clone, Copy)]
struct Meeting {
    normal: Vec3A,
    /// The particle's velocity against the surface's.
    relative: Vec3A,
    /// How fast the two close.
    speed: f32,
    /// The surface's velocity.
    surface: Vec3A,
    /// How far the surface moves in the rest of the step.
    carried: Vec3A,
    /// The seconds that are left of the step.
    left: f32,
}

impl Flight {
    /// Follows the flight through its hits, and returns whether there were any.
    pub fn resolve(
        &mut self,
        rule: &Collision,
        obstacles: Obstacles,
        report: impl Fn(Hit),
    ) -> bool {
        // A skin, a few roundings thick, keeps even a point on its own side of a triangle.
        let skin = 2e-5 + 1e-6 * self.start.abs().max_element();
        let (origin, began) = (self.start, self.since);
        let (mut hits, mut pressed, mut sliding_on) = (0, false, None);
        while hits < MAX_HITS
            && let Some(impact) = self.first_impact(obstacles.iter(), skin, rule.response)
        {
            hits += 1;
            pressed |= impact.depth > skin;
            let meeting = self.fly_to(&impact);
            let Meeting { normal, speed, carried, surface, .. } = meeting;
            let struck = speed > resting_speed(self.acceleration, self.dt).max(skin / self.dt);
            let arrives = impact.t > 0.0 || rule.response == Response::Bounce;
            if rule.response == Response::Kill || (struck && arrives) {
                let (position, normal) =
                    ((self.start - normal * self.radius).into(), normal.into());
                report(Hit {
                    key: 0,
                    nth: 0,
                    obstacle: impact.obstacle.id,
                    position,
                    normal,
                    speed: speed.max(0.0),
                    leaving: (surface + meeting.relative.reflect(meeting.normal)).into(),
                });
            }

            if rule.response != Response::Bounce {
                (self.end, self.velocity) = (self.start + carried, surface);
                return true;
            } else if struck && speed * rule.restitution > self.acceleration.length() * self.dt {
                self.bounce(&meeting, rule);
                sliding_on = None;
            } else {
                self.slide(&meeting, rule, sliding_on.replace((normal, self.velocity)));
            }
            if hits == MAX_HITS {
                self.end = self.start + carried;
                self.velocity = if sliding_on.is_some() { surface } else { self.velocity };
            }
        }

        // What a moving obstacle presses against a still one stays on its side of the still one.
        if pressed || hits == MAX_HITS {
            (self.start, self.since) = (origin, began);
            let still = obstacles.iter().filter(|obstacle| obstacle.from == obstacle.to);
            if let Some(impact) =
                self.first_impact(still, skin, rule.response).filter(|_| obstacles.met.len() > 1)
            {
                let meeting = self.fly_to(&impact);
                (self.end, self.velocity) =
                    (self.start, rebound(self.velocity, meeting.normal, 0.0, rule.friction));
            }
        }
        hits > 0
    }

    fn fly_to(&mut self, impact: &Impact) -> Meeting {
        let obstacle = impact.obstacle;
        self.since += (1.0 - self.since) * impact.t;
        let (frame, left) = (obstacle.frame(self.since), (1.0 - self.since) * self.dt);
        let normal = frame.direction(impact.normal);
        // A path that is straight in a turning frame is not so in the world.
        self.start = match obstacle.from.rotation == obstacle.to.rotation {
            true => self.start + (self.end - self.start) * impact.t,
            false => frame.world(impact.point),
        } + normal * impact.depth;
        let surface = obstacle.frame(0.0).carry(&obstacle.frame(1.0), self.start) / self.dt;
        // The velocity at the moment of impact, not at the end of the step, or an elastic bounce
        // would gain energy.
        let relative = self.velocity - self.acceleration * left - surface;
        let carried = frame.carry(&obstacle.frame(1.0), self.start);
        Meeting { normal, relative, speed: -relative.dot(normal), surface, carried, left }
    }

    fn bounce(&mut self, at: &Meeting, rule: &Collision) {
        let leaving = at.surface + rebound(at.relative, at.normal, rule.restitution, rule.friction);
        self.velocity = leaving + self.acceleration * at.left;
        self.end = self.start + (leaving + self.velocity) * (0.5 * at.left);
    }

    /// `other` is the normal of a surface that it was sliding on already, and its velocity before
    /// that one turned it.
    fn slide(&mut self, at: &Meeting, rule: &Collision, other: Option<(Vec3A, Vec3A)>) {
        let mut sliding = rebound(self.velocity - at.surface, at.normal, 0.0, rule.friction);
        let is_wedged = |(other, before): &(Vec3A, Vec3A)| {
            rebound(before - at.surface, at.normal, 0.0, 0.0).dot(*other).min(sliding.dot(*other))
                < 0.0
        };
        if let Some((other, _)) = other.filter(is_wedged) {
            // Between two surfaces, only their crease is free.
            sliding = other
                .cross(at.normal)
                .try_normalize()
                .map_or(sliding, |crease| sliding.project_onto_normalized(crease));
        }
        (self.end, self.velocity) =
            (self.start + at.carried + sliding * at.left, at.surface + sliding);
    }

    fn first_impact<'a>(
        &self,
        obstacles: impl Iterator<Item = &'a Obstacle>,
        skin: f32,
        response: Response,
    ) -> Option<Impact<'a>> {
        let impacts = obstacles.filter_map(|obstacle| self.impact(obstacle, skin, response));
        impacts.min_by(|a, b| a.t.total_cmp(&b.t))
    }

    /// The first meeting with an obstacle. The path is taken in the obstacle's frame, so that its
    /// motion counts too.
    fn impact<'a>(
        &self,
        obstacle: &'a Obstacle,
        skin: f32,
        response: Response,
    ) -> Option<Impact<'a>> {
        let from = obstacle.frame(self.since).local(self.start);
        let to = obstacle.frame(1.0).local(self.end);
        let (path, radius, scale) = (to - from, self.radius + skin, obstacle.scale());
        let (min, max) = (from.min(to) - radius - skin, from.max(to) + radius + skin);
        let mut first: Option<Impact> = None;
        obstacle.shape.pieces(scale, min, max, &mut |piece| {
            // Newton's method. The distance to a convex piece is convex along the path, so it never
            // steps past the surface.
            let mut t = 0.0;
            for tries in (0..16).rev() {
                let (distance, normal) = obstacle.shape.distance(scale, piece, from + path * t);
                let (gap, closing) = (distance - radius, -path.dot(normal));
                let enters = gap - closing * (1.0 - t) < -0.25 * skin || gap < -0.5 * skin;
                let stuck = response == Response::Stick && gap < skin;
                // Sparks that are born against a wall may fly away from it.
                let escapes = response == Response::Kill && distance > 0.0 && closing < 0.0;
                if (!enters && !stuck) || escapes {
                    return;
                }
                if gap < 0.25 * skin || stuck || tries == 0 {
                    if first.as_ref().is_none_or(|first| (t, gap) < (first.t, -first.depth)) {
                        first = Some(Impact {
                            obstacle,
                            t,
                            point: from + path * t,
                            normal,
                            depth: -gap.min(skin),
                        });
                    }
                    return;
                }
                t += gap / closing;
            }
        });
        first
    }
}

/// A relative velocity after a hit, with Coulomb friction.
fn rebound(velocity: Vec3A, normal: Vec3A, restitution: f32, friction: f32) -> Vec3A {
    let along = velocity.dot(normal);
    let push = (-along).max(0.0) * (1.0 + restitution);
    let sliding = velocity - normal * along;
    let kept = 1.0 - (friction * push / sliding.length().max(1e-12)).min(1.0);
    sliding * kept + normal * (along + push)
}
