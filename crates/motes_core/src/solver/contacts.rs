//! Finds a step's contacts, of balls with each other and with obstacles. `impulses` solves them.

use bevy_math::Vec3A;

use super::{
    BallPool, Bodies, Body,
    bounces::Springy,
    impulses::Place,
    memory::{Ledger, Memory},
    neighbours::Neighbours,
};
use crate::{
    contact::{Frame, Hit, Touch, resting_speed},
    effect::{Collision, Response},
    random::{Channel, Dice, mix},
};

/// Balls this many radii apart, beyond what their speed covers, count as in contact.
const MARGIN: f32 = 0.03;
/// However hard it is pressed, a ball ends a step at most this many radii inside an obstacle.
const DEEPEST: f32 = 0.1;
/// Balls feel at most this many radii of an overlap, so a deep one opens without a blast.
const FELT: f32 = 0.2;
/// Marks an entry of the ledger as an obstacle's piece.
const WALL: u32 = 1 << 31;

/// A plane between two bodies that they must not cross. It is fixed for the step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contact {
    /// From `a` to `b`.
    pub normal: Vec3A,
    pub a: u32,
    pub b: u32,
    /// Between their surfaces, at the start of the step.
    pub gap: f32,
    /// The reduced mass.
    pub mass: f32,
    pub friction: f32,
}

impl Contact {
    pub fn gap_now(&self, bodies: &[Body]) -> f32 {
        self.gap + (bodies[self.b as usize].moved - bodies[self.a as usize].moved).dot(self.normal)
    }
}

#[derive(Debug, Default)]
pub(super) struct Contacts {
    pub found: Found,
    neighbours: Neighbours,
    reaches: Vec<f32>,
    /// Where each of a pool's obstacles is at the start and the end of the step.
    frames: Vec<[Frame; 2]>,
}

#[derive(Debug, Default)]
pub(super) struct Found {
    pub ledger: Ledger,
    pub springy: Vec<Springy>,
    memory: Memory,
    walls: Vec<Contact>,
    /// Hits to report, each with its pool, if their contact turns out to push.
    expected: Vec<(Place, u32, Hit)>,
}

/// What finding one ball's contacts goes by.
struct Search<'a> {
    index: usize,
    pools: &'a [BallPool<'a>],
    rule: &'a Collision,
    /// A hit slower than this is resting contact.
    slowest: f32,
    /// How much farther a bounce can make any ball go.
    handed: f32,
    dt: f32,
}

impl Contacts {
    pub fn find(&mut self, bodies: &mut Bodies, pools: &[BallPool], dt: f32, h: f32) {
        let Self { found, neighbours, reaches, frames } = self;
        let same_balls = found.memory.turn_over(&mut found.ledger, &bodies.ids);
        found.ledger.impulses.clear(bodies.add_driven(Vec3A::ZERO));
        found.springy.clear();
        found.walls.clear();
        found.expected.clear();
        let handed = measure_reaches(reaches, bodies, pools, (dt, h));
        neighbours.update(bodies, reaches, same_balls);

        for (nth, pool) in pools.iter().enumerate() {
            let rule = &pool.settings.collision;
            let walls = pool.obstacles.iter().filter(|_| rule.response == Response::Bounce);
            frames.clear();
            frames.extend(walls.map(|obstacle| [obstacle.frame(0.0), obstacle.frame(1.0)]));
            for index in (bodies.firsts[nth] as usize..).take(pool.particles.len()) {
                let slowest = resting_speed(bodies.balls[index].gained, dt / h);
                let search = Search { index, pools, rule, slowest, handed, dt };
                found.ledger.starts.push(found.ledger.entries.len() as u32);
                found.balls(&search, neighbours.of(index), bodies);
                found.walls(&search, frames, reaches[index], bodies);
            }
        }
        found.ledger.starts.push(found.ledger.entries.len() as u32);
    }

    pub fn finish(&self, bodies: &mut Bodies, pools: &[BallPool]) {
        let Found { walls, expected, ledger, .. } = &self.found;
        for contact in walls {
            let beyond =
                contact.gap_now(&bodies.all) + DEEPEST * bodies.balls[contact.a as usize].radius;
            bodies.all[contact.a as usize].moved += contact.normal * beyond.min(0.0);
        }
        for &(_, pool, hit) in expected.iter().filter(|it| ledger.impulses.has_touched(it.0)) {
            pools[pool as usize].hits.into_iter().for_each(|hits| hits.push(hit));
        }
    }
}

/// Lists how far from its start each ball's surface can get, and returns [`Search::handed`].
fn measure_reaches(
    reaches: &mut Vec<f32>,
    bodies: &Bodies,
    pools: &[BallPool],
    (dt, h): (f32, f32),
) -> f32 {
    let both = bodies.all.iter().zip(&bodies.balls);
    reaches.clear();
    reaches.extend(
        both.map(|(body, ball)| (body.velocity.length() + ball.gained.length() * (dt / h)) * dt),
    );
    // A bounce can hand any ball the speed of the fastest.
    let liveliest =
        pools.iter().map(|pool| pool.settings.collision.restitution).fold(0.0, f32::max);
    let handed = liveliest * liveliest * reaches.iter().copied().fold(0.0, f32::max).min(f32::MAX);
    for (reach, ball) in reaches.iter_mut().zip(&bodies.balls) {
        *reach =
            ball.radius * (1.0 + MARGIN) + reach.min(8.0 * ball.radius) + handed.min(ball.radius);
    }
    handed
}

impl Found {
    fn balls(&mut self, search: &Search, neighbours: &[u32], bodies: &Bodies) {
        let Search { index, pools, rule, handed, dt, .. } = *search;
        let (a, ball, body) = (index as u32, &bodies.balls[index], &bodies.all[index]);
        for &b in neighbours {
            let (other, other_body) = (&bodies.balls[b as usize], &bodies.all[b as usize]);
            let (offset, radii) = (other.start - ball.start, ball.radius + other.radius);
            let path = (other_body.velocity - body.velocity) * dt;
            let reach = radii * (1.0 + MARGIN) + path.length() + handed.min(radii);
            let inverse_mass = body.inverse_mass + other_body.inverse_mass;
            if offset.length_squared() >= reach * reach
                || ball.layers & other.layers == 0
                || inverse_mass == 0.0
            {
                continue;
            }
            // Balls at one point part as if each stood a little aside, so that a crowd of them
            // agrees on who goes where. That is in the x-y plane, and a 2D effect stays flat.
            let aside = |ball: u32| {
                let dice = Dice::new(0, ball);
                Vec3A::new(dice.unit(Channel::Shape, 0), dice.unit(Channel::Shape, 1), 0.0)
            };
            let normal = (meeting(offset, path, radii).try_normalize())
                .unwrap_or_else(|| (aside(b) - aside(a)).normalize_or(Vec3A::X));
            let gap = (offset.dot(normal) - radii).max(-FELT * ball.radius.min(other.radius));
            let other_rule = &pools[other.pool as usize].settings.collision;
            let friction = rule.friction.midpoint(other_rule.friction);
            let contact = Contact { normal, a, b, gap, mass: 1.0 / inverse_mass, friction };
            let restitution = rule.restitution.midpoint(other_rule.restitution);
            let inverse_masses = [body.inverse_mass, other_body.inverse_mass];
            self.add((contact, b), inverse_masses, restitution, search.slowest);
        }
    }

    fn walls(&mut self, search: &Search, frames: &[[Frame; 2]], reach: f32, bodies: &mut Bodies) {
        let Search { index, pools, rule, slowest, dt, .. } = *search;
        let (ball, body) = (bodies.balls[index], bodies.all[index]);
        let pool = &pools[ball.pool as usize];
        let reach = reach + 0.25 * ball.radius + body.velocity.length() * dt;
        for (obstacle, frames) in
            pool.obstacles.iter().zip(frames).filter(|_| body.inverse_mass > 0.0)
        {
            obstacle.near(
                frames,
                ball.start,
                reach,
                |Touch { piece, distance, normal, carried }| {
                    let contact = Contact {
                        normal: -normal,
                        a: index as u32,
                        b: bodies.add_driven(carried / dt),
                        gap: distance - ball.radius,
                        mass: 1.0 / body.inverse_mass,
                        friction: rule.friction,
                    };
                    let other = WALL | mix(mix(obstacle.id as u32) ^ piece) >> 2;
                    let place = self.add(
                        (contact, other),
                        [body.inverse_mass, 0.0],
                        rule.restitution,
                        slowest,
                    );
                    self.walls.push(contact);
                    let speed = (carried / dt - body.velocity).dot(normal);
                    if pool.hits.is_some() && speed > slowest.max(1e-4) {
                        let hit = Hit {
                            key: bodies.ids[index] as u32,
                            nth: 0,
                            obstacle: obstacle.id,
                            position: (ball.start - normal * distance).into(),
                            normal: normal.into(),
                            speed,
                            leaving: (body.velocity + normal * 2.0 * speed).into(),
                        };
                        self.expected.push((place, ball.pool, hit));
                    }
                },
            );
        }
    }

    /// `other` finds the contact again in the next step.
    #[inline(always)]
    fn add(
        &mut self,
        (contact, other): (Contact, u32),
        inverse_masses: [f32; 2],
        restitution: f32,
        slowest: f32,
    ) -> Place {
        let place =
            self.ledger.impulses.add(&contact, self.memory.recall(&contact, other), inverse_masses);
        self.ledger.entries.push((other, place));
        if restitution > 0.0 {
            self.springy.push(Springy { contact, place, restitution, slowest });
        }
        place
    }
}

/// The offset between two balls when they touch in this step, or else when they are nearest. A
/// plane there stops them only if they really meet, and bounces them the right way.
fn meeting(offset: Vec3A, path: Vec3A, radii: f32) -> Vec3A {
    let (closing, apart) = (-offset.dot(path), offset.length_squared() - radii * radii);
    if closing <= 1e-3 * radii * radii || apart <= 0.0 {
        return offset;
    }
    let squared = path.length_squared();
    let early = (closing * closing - squared * apart).max(0.0).sqrt();
    offset + path * ((closing - early) / squared).min(1.0)
}
