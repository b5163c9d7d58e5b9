//! Finds the contacts of a range of balls, with other balls and with obstacles. Threads share the
//! ranges, which are the same however many there are.

use std::ops::Range;

use bevy_math::{Vec3, Vec3A, Vec4};

use super::{
    BallPool, Bodies, Body,
    bodies::Ball,
    contacts::Contact,
    impulses::Impulse,
    memory::Memory,
    neighbours::{Lists, Neighbours},
};
use crate::{
    contact::{Frame, Hit, Touch, resting_speed},
    random::{Channel, Dice, mix},
    simd::bits_of,
};

/// Balls this many radii apart, beyond what their speed covers, count as in contact.
const MARGIN: f32 = 0.03;
/// Balls feel at most this many radii of an overlap, so a deep one opens without a blast.
const FELT: f32 = 0.2;
/// Marks the second end of a contact as the hash of an obstacle's piece.
pub(super) const WALL: u32 = 1 << 31;

/// What every range goes by.
pub(super) struct Search<'a> {
    pub bodies: &'a Bodies,
    pub pools: &'a [BallPool<'a>],
    pub neighbours: &'a Neighbours,
    pub memory: &'a Memory,
    /// Where each pool's obstacles are at the start and the end of the step.
    pub frames: &'a [Vec<[Frame; 2]>],
    pub reaches: &'a [f32],
    pub probes: &'a [Probe],
    /// How much farther a bounce can make any ball go.
    pub handed: f32,
    pub dt: f32,
    pub h: f32,
}

/// What the search reads of a neighbour, in half a cache line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    start_and_radius: Vec4,
    velocity_and_inverse_mass: Vec4,
}

impl Probe {
    pub fn new((ball, body): (&Ball, &Body)) -> Self {
        Self {
            start_and_radius: ball.start.extend(ball.radius),
            velocity_and_inverse_mass: body.velocity.extend(body.inverse_mass),
        }
    }

    /// The offset to another, how that changes in a time `dt`, and the sum of their radii.
    #[inline(always)]
    fn toward(self, other: Self, dt: f32) -> (Vec3A, Vec3A, f32) {
        let offset = other.start_and_radius - self.start_and_radius;
        let path = (other.velocity_and_inverse_mass - self.velocity_and_inverse_mass) * dt;
        (
            Vec3A::from_vec4(offset),
            Vec3A::from_vec4(path),
            self.start_and_radius.w + other.start_and_radius.w,
        )
    }
}

/// A contact, with the impulses that it had in the last step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Find {
    pub contact: Contact,
    pub impulse: Impulse,
    pub inverse_masses: [f32; 2],
    pub restitution: f32,
}

/// The rest of a contact with an obstacle.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wall {
    pub velocity: Vec3A,
    /// To report, if the contact turns out to push.
    pub hit: Option<Hit>,
}

/// The contacts of one range, in order of their first ball.
#[derive(Debug, Default)]
pub(super) struct Finds {
    pub all: Vec<Find>,
    /// One for each of those that is marked with [`WALL`].
    pub walls: Vec<Wall>,
    lists: Lists,
}

/// Lists how far from its start each ball's surface can get, and returns [`Search::handed`].
pub(super) fn measure_reaches(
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

impl Search<'_> {
    pub fn run(&self, range: Range<usize>, finds: &mut Finds) {
        finds.all.clear();
        finds.walls.clear();
        self.neighbours.refresh(&mut finds.lists, range.clone(), self.bodies);
        for (nth, index) in range.enumerate() {
            self.balls(index, finds.lists.of(nth), &mut finds.all);
            self.walls(index, finds);
        }
    }

    #[inline(always)]
    fn is_in_reach(&self, own: Probe, other: Probe) -> bool {
        let (offset, path, radii) = own.toward(other, self.dt);
        let reach = radii * (1.0 + MARGIN) + path.length() + self.handed.min(radii);
        offset.length_squared() < reach * reach
    }

    fn balls(&self, index: usize, neighbours: &[u32], found: &mut Vec<Find>) {
        let Self { bodies, pools, probes, .. } = *self;
        let (a, own, ball) = (index as u32, probes[index], &bodies.balls[index]);
        let rule = &pools[ball.pool as usize].settings.collision;
        let mut memory = self.memory.of(a);
        // No branch could guess which are in reach, so they are first marked.
        let in_reach = neighbours.chunks(64).flat_map(|some| {
            let bit = |(nth, &b): (usize, &u32)| {
                u64::from(self.is_in_reach(own, probes[b as usize])) << nth
            };
            bits_of(some.iter().enumerate().map(bit).sum()).map(|nth| some[nth])
        });
        for b in in_reach {
            let other = probes[b as usize];
            let (radius, other_radius) = (own.start_and_radius.w, other.start_and_radius.w);
            let inverse_masses = [own, other].map(|it| it.velocity_and_inverse_mass.w);
            let (offset, path, radii) = own.toward(other, self.dt);
            let inverse_mass = inverse_masses[0] + inverse_masses[1];
            let other = if pools.len() == 1 { ball } else { &bodies.balls[b as usize] };
            if ball.layers & other.layers == 0 || inverse_mass == 0.0 {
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
            let gap = (offset.dot(normal) - radii).max(-FELT * radius.min(other_radius));
            let other_rule = &pools[other.pool as usize].settings.collision;
            let friction = rule.friction.midpoint(other_rule.friction);
            let contact =
                Contact { normal: normal.into(), a, b, gap, mass: 1.0 / inverse_mass, friction };
            let restitution = rule.restitution.midpoint(other_rule.restitution);
            found.push(Find {
                contact,
                impulse: memory.recall(&contact),
                inverse_masses,
                restitution,
            });
        }
    }

    fn walls(&self, index: usize, finds: &mut Finds) {
        let Self { bodies, dt, h, .. } = *self;
        let (ball, body) = (&bodies.balls[index], &bodies.all[index]);
        let (pool, frames) = (&self.pools[ball.pool as usize], &self.frames[ball.pool as usize]);
        let rule = &pool.settings.collision;
        let reach = self.reaches[index] + 0.25 * ball.radius + body.velocity.length() * dt;
        for (obstacle, frames) in
            pool.obstacles.iter().zip(frames).filter(|_| body.inverse_mass > 0.0)
        {
            obstacle.near(
                frames,
                ball.start,
                reach,
                |Touch { piece, distance, normal, carried }| {
                    let contact = Contact {
                        normal: Vec3::from(-normal),
                        a: index as u32,
                        b: WALL | mix(mix(obstacle.id as u32) ^ piece) >> 2,
                        gap: distance - ball.radius,
                        mass: 1.0 / body.inverse_mass,
                        friction: rule.friction,
                    };
                    let (impulse, inverse_masses) =
                        (self.memory.of(contact.a).recall(&contact), [body.inverse_mass, 0.0]);
                    finds.all.push(Find {
                        contact,
                        impulse,
                        inverse_masses,
                        restitution: rule.restitution,
                    });
                    let speed = (carried / dt - body.velocity).dot(normal);
                    let is_hit =
                        pool.hits.is_some() && speed > resting_speed(ball.gained, dt / h).max(1e-4);
                    let hit = is_hit.then(|| Hit {
                        key: bodies.ids[index] as u32,
                        nth: 0,
                        obstacle: obstacle.id,
                        position: (ball.start - normal * distance).into(),
                        normal: normal.into(),
                        speed,
                        leaving: (body.velocity + normal * 2.0 * speed).into(),
                    });
                    finds.walls.push(Wall { velocity: carried / dt, hit });
                },
            );
        }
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
