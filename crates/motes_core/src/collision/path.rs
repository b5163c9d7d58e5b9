//! Follows one free particle through its hits in a step.

use bevy_math::Vec3A;

use super::{
    collider::Collider,
    hit::{Hit, resting_speed},
    nearby::ColliderSet,
};
use crate::effect::{Collision, Response};

/// After this many hits in one step, a particle waits at the last for the next step.
const MAX_HITS: usize = 4;

/// What is left of a particle's step, in the world.
pub(super) struct SweptPath {
    pub start: Vec3A,
    pub end: Vec3A,
    /// At the end.
    pub velocity: Vec3A,
    /// The part of that which motion modules add in each step. It presses on a surface and does not bounce.
    pub added: Vec3A,
    pub acceleration: Vec3A,
    /// The fraction of the step at which it is at `start`.
    pub since: f32,
    pub radius: f32,
    pub dt: f32,
}

struct Impact<'a> {
    collider: &'a Collider,
    /// The fraction of the path that comes before it.
    t: f32,
    /// The particle's centre then, in the collider's frame.
    point: Vec3A,
    /// In the collider's frame.
    normal: Vec3A,
    /// How far the particle is inside then.
    depth: f32,
    skin: f32,
}

/// A gap, a few roundings thick, that keeps even a point on its own side of a triangle.
///
/// Only the rounding across a surface counts, so a particle far out along a floor does not hover.
struct Skin {
    /// The sizes of the particle's coordinates in the world.
    position: Vec3A,
    /// The size of those in the collider's frame, if their rounding can reach its distance.
    local: f32,
}

impl Skin {
    fn for_magnitude(magnitude: f32) -> f32 {
        2e-5 + 1e-6 * magnitude
    }

    fn thickest(&self) -> f32 {
        Self::for_magnitude(self.position.max_element())
    }

    /// `normal` is in the world.
    fn across(&self, normal: Vec3A) -> f32 {
        Self::for_magnitude(self.position.dot(normal.abs()).max(self.local)).min(self.thickest())
    }
}

/// An impact, in the world.
#[derive(Clone, Copy)]
struct Contact {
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

impl SweptPath {
    /// Follows the path through its hits, and returns whether there were any.
    pub fn resolve(
        &mut self,
        rule: &Collision,
        colliders: ColliderSet,
        report: impl Fn(Hit),
    ) -> bool {
        let (origin, began) = (self.start, self.since);
        let (mut hits, mut pressed, mut sliding_on) = (0, false, None);
        while hits < MAX_HITS
            && let Some(impact) = self.first_impact(colliders.iter(), rule.response)
        {
            hits += 1;
            pressed |= impact.depth > impact.skin;
            let contact = self.advance_to(&impact);
            let Contact { normal, speed, carried, surface, .. } = contact;
            let own_speed = speed + self.added.dot(normal).min(0.0);
            let struck = if impact.t > 0.0 { speed } else { own_speed }
                > resting_speed(self.acceleration, self.dt).max(impact.skin / self.dt);
            let arrives = impact.t > 0.0 || rule.response == Response::Bounce;
            if rule.response == Response::Kill || (struck && arrives) {
                let (position, normal) =
                    ((self.start - normal * self.radius).into(), normal.into());
                report(Hit {
                    key: 0,
                    nth: 0,
                    collider: impact.collider.id,
                    position,
                    normal,
                    speed: speed.max(0.0),
                    leaving: (surface + contact.relative.reflect(contact.normal)).into(),
                });
            }

            if rule.response != Response::Bounce {
                (self.end, self.velocity) = (self.start + carried, surface);
                return true;
            } else if struck && own_speed * rule.restitution > self.acceleration.length() * self.dt
            {
                self.bounce(&contact, rule);
                sliding_on = None;
            } else {
                self.slide(&contact, rule, sliding_on.replace((normal, self.velocity)));
            }
            if hits == MAX_HITS {
                self.end = self.start + carried;
                self.velocity = if sliding_on.is_some() { surface } else { self.velocity };
            }
        }

        // What a moving collider presses against a still one stays on its side of the still one.
        if pressed || hits == MAX_HITS {
            (self.start, self.since) = (origin, began);
            let still = colliders.iter().filter(|collider| collider.is_still());
            if let Some(impact) =
                self.first_impact(still, rule.response).filter(|_| colliders.len() > 1)
            {
                let contact = self.advance_to(&impact);
                (self.end, self.velocity) =
                    (self.start, rebound(self.velocity, contact.normal, 0.0, rule.friction));
            }
        }
        hits > 0
    }

    fn advance_to(&mut self, impact: &Impact) -> Contact {
        let collider = impact.collider;
        self.since += (1.0 - self.since) * impact.t;
        let (frame, left) = (collider.frame(self.since), (1.0 - self.since) * self.dt);
        let normal = frame.direction(impact.normal);
        // A path that is straight in a turning frame is not so in the world.
        let point = if collider.from.rotation == collider.to.rotation {
            self.start + (self.end - self.start) * impact.t
        } else {
            frame.world(impact.point)
        };
        self.start = point + normal * impact.depth;
        let surface = collider.frame(0.0).carry(&collider.frame(1.0), self.start) / self.dt;
        // The velocity at the moment of impact, not at the end of the step, or an elastic bounce
        // would gain energy.
        let relative = self.velocity - self.acceleration * left - surface;
        let carried = frame.carry(&collider.frame(1.0), self.start);
        Contact { normal, relative, speed: -relative.dot(normal), surface, carried, left }
    }

    fn bounce(&mut self, at: &Contact, rule: &Collision) {
        let leaving = at.surface + rebound(at.relative, at.normal, rule.restitution, rule.friction);
        self.velocity = leaving + self.acceleration * at.left;
        self.end = self.start + (leaving + self.velocity) * (0.5 * at.left);
    }

    /// `other` is the normal of a surface that it was sliding on already, and its velocity before
    /// that one turned it.
    fn slide(&mut self, at: &Contact, rule: &Collision, other: Option<(Vec3A, Vec3A)>) {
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
        colliders: impl Iterator<Item = &'a Collider>,
        response: Response,
    ) -> Option<Impact<'a>> {
        let impacts = colliders.filter_map(|collider| self.impact(collider, response));
        impacts.min_by(|a, b| a.t.total_cmp(&b.t))
    }

    /// The first impact with a collider. The path is taken in the collider's frame, so that its
    /// motion counts too.
    fn impact<'a>(&self, collider: &'a Collider, response: Response) -> Option<Impact<'a>> {
        let frame = collider.frame(self.since);
        let from = frame.local(self.start);
        let to = collider.frame(1.0).local(self.end);
        let (path, scale) = (to - from, collider.scale());
        let is_exact = frame.is_level() && collider.shape.primitive(scale).is_some();
        let local = if is_exact { 0.0 } else { from.abs().max_element() };
        let skins = Skin { position: self.start.abs(), local };
        let reach = self.radius + 2.0 * skins.thickest();
        let mut first: Option<Impact> = None;
        collider.shape.pieces_along(scale, [from, to], reach, &mut |piece| {
            // Newton's method. The distance to a convex piece is convex along the path, so it never
            // steps past the surface.
            let mut t = 0.0;
            for tries in (0..16).rev() {
                let query = |point: Vec3A| collider.shape.distance(scale, piece, point);
                let Some((distance, normal)) = nearest_surface(query, from + path * t, path) else {
                    return;
                };
                let skin = skins.across(frame.direction(normal));
                let (separation, closing) = (distance - (self.radius + skin), -path.dot(normal));
                let enters =
                    separation - closing * (1.0 - t) < -0.25 * skin || separation < -0.5 * skin;
                let stuck = response == Response::Stick && separation < skin;
                // Sparks that are born against a wall may fly away from it.
                let escapes = response == Response::Kill && distance > 0.0 && closing < 0.0;
                if (!enters && !stuck) || escapes {
                    return;
                }
                if separation < 0.25 * skin || stuck || tries == 0 {
                    if first.as_ref().is_none_or(|first| (t, separation) < (first.t, -first.depth))
                    {
                        first = Some(Impact {
                            collider,
                            t,
                            point: from + path * t,
                            normal,
                            depth: -separation.min(skin),
                            skin,
                        });
                    }
                    return;
                }
                t += separation / closing;
                if first.as_ref().is_some_and(|first| t > first.t) {
                    return;
                }
            }
        });
        first
    }
}

/// The distance and the direction from a piece to a point of a path, in the collider's frame.
///
/// A path with no z belongs to a 2D effect, and is never pushed along z. It leaves a solid by a
/// side, and does not touch the front and back of something that is thinner than its particle.
pub(crate) fn nearest_surface(
    query: impl Fn(Vec3A) -> (f32, Vec3A),
    mut point: Vec3A,
    path: Vec3A,
) -> Option<(f32, Vec3A)> {
    let faces_z = |normal: Vec3A| path.z == 0.0 && normal.z.abs() > 0.999;
    let (mut distance, mut normal) = query(point);
    if faces_z(normal) && distance < 0.0 {
        point.z = 0.0;
        (distance, normal) = query(point);
    }
    let is_front_or_back = faces_z(normal) && point.z == 0.0;
    (!is_front_or_back).then_some((distance, normal))
}

/// A relative velocity after a hit, with Coulomb friction.
fn rebound(velocity: Vec3A, normal: Vec3A, restitution: f32, friction: f32) -> Vec3A {
    let along = velocity.dot(normal);
    let impulse = (-along).max(0.0) * (1.0 + restitution);
    let sliding = velocity - normal * along;
    let kept = 1.0 - (friction * impulse / sliding.length().max(1e-12)).min(1.0);
    sliding * kept + normal * (along + impulse)
}
