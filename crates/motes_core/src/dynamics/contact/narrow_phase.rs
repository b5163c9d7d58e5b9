//! The narrow phase, which finds the contacts of a range of balls with other balls and colliders.
//!
//! Threads share the ranges. The ranges do not depend on the number of threads, so neither does the
//! order of the contacts.

use std::ops::Range;

use bevy_math::{Vec3, Vec3A, Vec4};

use super::{
    cache::ContactCache,
    constraint::{Contact, Impulse},
    neighbours::{NeighbourLists, Neighbours},
};
use crate::{
    collision::{Frame, Hit, Touch, resting_speed},
    dynamics::solver::{
        ball_pool::BallPool,
        bodies::{Ball, Bodies, Body},
        context::SolverContext,
    },
    random::{Channel, Rng, mix},
    simd::bits_of,
};

/// Balls get a contact when they are this many radii apart, beyond what their speed can cover.
const SPECULATIVE_MARGIN: f32 = 0.03;
/// The solver is told of at most this many radii of an overlap, so that a deep one opens gently.
const MAX_OVERLAP: f32 = 0.2;
/// The broad phase allows for a ball to travel at most this many radii in a step.
const MAX_TRAVEL: f32 = 8.0;
/// Marks a found contact's `b` as the key of a collider's piece, and not the index of a ball.
pub(super) const COLLIDER_BIT: u32 = 1 << 31;

/// What the narrow phase reads of a neighbouring ball, packed into half a cache line.
#[derive(Debug, Clone, Copy)]
pub(super) struct PackedBall {
    start_and_radius: Vec4,
    velocity_and_inverse_mass: Vec4,
}

/// The motion of one ball as seen from another.
struct RelativeMotion {
    /// The vector between the centres at the start of the step.
    offset: Vec3A,
    /// How that vector changes during the step.
    travel: Vec3A,
    /// The sum of the radii.
    radii: f32,
}

impl PackedBall {
    pub fn new(ball: &Ball, body: &Body) -> Self {
        Self {
            start_and_radius: ball.start.extend(ball.radius),
            velocity_and_inverse_mass: body.velocity.extend(body.inverse_mass),
        }
    }

    #[inline(always)]
    fn radius(self) -> f32 {
        self.start_and_radius.w
    }

    #[inline(always)]
    fn inverse_mass(self) -> f32 {
        self.velocity_and_inverse_mass.w
    }

    #[inline(always)]
    fn motion_of(self, other: Self, dt: f32) -> RelativeMotion {
        let velocity = other.velocity_and_inverse_mass - self.velocity_and_inverse_mass;
        RelativeMotion {
            offset: Vec3A::from_vec4(other.start_and_radius - self.start_and_radius),
            travel: Vec3A::from_vec4(velocity * dt),
            radii: self.radius() + other.radius(),
        }
    }
}

impl RelativeMotion {
    /// The vector between the centres at the time of impact, which is the first root of
    /// |offset + t × travel| = radii, or at the closest approach if there is none. A plane normal to
    /// it stops the balls only if they really meet, and bounces them in the right direction.
    #[inline(always)]
    fn offset_at_impact(&self) -> Vec3A {
        let Self { offset, travel, radii } = *self;
        // The quadratic is a t² - 2 b t + c = 0.
        let b = -offset.dot(travel);
        let c = offset.length_squared() - radii * radii;
        if b <= 1e-3 * radii * radii || c <= 0.0 {
            return offset;
        }
        let a = travel.length_squared();
        let root = (b * b - a * c).max(0.0).sqrt();
        offset + travel * ((b - root) / a).min(1.0)
    }
}

/// The normal between two balls whose centres coincide.
///
/// Each ball is treated as displaced by a hash of its index, so that a heap of them agrees on who
/// goes where. The displacements are in the x-y plane, so that a 2D effect stays flat.
fn fallback_normal(a: u32, b: u32) -> Vec3A {
    let displacement = |ball: u32| {
        let rng = Rng::new(0, ball);
        Vec3A::new(rng.unit(Channel::Shape, 0), rng.unit(Channel::Shape, 1), 0.0)
    };
    (displacement(b) - displacement(a)).normalize_or(Vec3A::X)
}

/// A contact that is not yet in the graph.
#[derive(Debug, Clone, Copy)]
pub(super) struct FoundContact {
    pub contact: Contact,
    /// Its impulse in the last step.
    pub impulse: Impulse,
    pub inverse_masses: [f32; 2],
    pub restitution: f32,
}

/// What a contact with a collider has besides a [`FoundContact`].
#[derive(Debug, Clone, Copy)]
pub(super) struct ColliderSurface {
    /// The velocity of the collider at the contact.
    pub velocity: Vec3A,
    /// The hit to report if the contact applies an impulse.
    pub hit: Option<Hit>,
}

/// The output and the working memory of one range of balls.
#[derive(Debug, Default)]
pub(super) struct RangeContacts {
    /// The contacts, in order of their ball `a`.
    pub contacts: Vec<FoundContact>,
    /// One for each contact that is marked with [`COLLIDER_BIT`], in the same order.
    pub surfaces: Vec<ColliderSurface>,
    neighbours: NeighbourLists,
}

/// Fills `reaches` with how far from its starting centre each ball's surface can get in this step.
/// Returns how much farther a bounce could send any ball.
pub(super) fn measure_reaches(
    reaches: &mut Vec<f32>,
    bodies: &Bodies,
    step: &SolverContext,
) -> f32 {
    let SolverContext { dt, h, .. } = *step;
    reaches.clear();
    reaches.extend(bodies.all.iter().zip(&bodies.balls).map(|(body, ball)| {
        (body.velocity.length() + ball.velocity_gain.length() * (dt / h)) * dt
    }));
    // An elastic bounce can give any ball the speed of the fastest.
    let restitution = step.pools.iter().map(|pool| pool.collision.restitution).fold(0.0, f32::max);
    let longest_travel = reaches.iter().copied().fold(0.0, f32::max).min(f32::MAX);
    let bounce_travel = restitution * restitution * longest_travel;
    for (reach, ball) in reaches.iter_mut().zip(&bodies.balls) {
        *reach = ball.radius * (1.0 + SPECULATIVE_MARGIN)
            + reach.min(MAX_TRAVEL * ball.radius)
            + bounce_travel.min(ball.radius);
    }
    bounce_travel
}

/// The inputs that all ranges share.
pub(super) struct NarrowPhase<'a> {
    pub bodies: &'a Bodies,
    pub pools: &'a [BallPool<'a>],
    pub neighbours: &'a Neighbours,
    pub cache: &'a ContactCache,
    /// For each pool, the frames of its colliders at the start and the end of the step.
    pub collider_frames: &'a [Vec<[Frame; 2]>],
    pub packed_balls: &'a [PackedBall],
    /// This and `bounce_travel` come from [`measure_reaches`].
    pub reaches: &'a [f32],
    pub bounce_travel: f32,
    pub dt: f32,
    pub h: f32,
}

impl NarrowPhase<'_> {
    pub fn run(&self, range: Range<usize>, output: &mut RangeContacts) {
        output.contacts.clear();
        output.surfaces.clear();
        self.neighbours.refresh(&mut output.neighbours, range.clone(), self.bodies);
        for (offset, index) in range.enumerate() {
            self.collide_with_balls(index, output.neighbours.of(offset), &mut output.contacts);
            self.collide_with_colliders(index, output);
        }
    }

    #[inline(always)]
    fn can_touch(&self, own: PackedBall, other: PackedBall) -> bool {
        let RelativeMotion { offset, travel, radii } = own.motion_of(other, self.dt);
        let reach =
            radii * (1.0 + SPECULATIVE_MARGIN) + travel.length() + self.bounce_travel.min(radii);
        offset.length_squared() < reach * reach
    }

    fn collide_with_balls(&self, index: usize, neighbours: &[u32], found: &mut Vec<FoundContact>) {
        let Self { bodies, pools, packed_balls, .. } = *self;
        let (a, own, ball) = (index as u32, packed_balls[index], &bodies.balls[index]);
        let material = &pools[ball.pool as usize].collision;
        let mut cached = self.cache.cursor(a);
        for chunk in neighbours.chunks(64) {
            // A branch on this test would be mispredicted, so its results go into a mask first.
            let mut touching = 0;
            for (bit, &b) in chunk.iter().enumerate() {
                touching |= u64::from(self.can_touch(own, packed_balls[b as usize])) << bit;
            }
            for b in bits_of(touching).map(|bit| chunk[bit]) {
                let other = packed_balls[b as usize];
                let inverse_mass = own.inverse_mass() + other.inverse_mass();
                // The balls of one pool have the same layers and material, which saves a cache miss.
                let other_ball = if pools.len() == 1 { ball } else { &bodies.balls[b as usize] };
                if ball.layers & other_ball.layers == 0 || inverse_mass == 0.0 {
                    continue;
                }
                let motion = own.motion_of(other, self.dt);
                let normal = motion.offset_at_impact().try_normalize();
                let normal = normal.unwrap_or_else(|| fallback_normal(a, b));
                let min_separation = -MAX_OVERLAP * own.radius().min(other.radius());
                let other_material = &pools[other_ball.pool as usize].collision;
                let contact = Contact {
                    normal: normal.into(),
                    a,
                    b,
                    base_separation: (motion.offset.dot(normal) - motion.radii).max(min_separation),
                    effective_mass: 1.0 / inverse_mass,
                    friction: material.friction.midpoint(other_material.friction),
                };
                found.push(FoundContact {
                    contact,
                    impulse: cached.impulse(&contact),
                    inverse_masses: [own.inverse_mass(), other.inverse_mass()],
                    restitution: material.restitution.midpoint(other_material.restitution),
                });
            }
        }
    }

    fn collide_with_colliders(&self, index: usize, output: &mut RangeContacts) {
        let (ball, body) = (&self.bodies.balls[index], &self.bodies.all[index]);
        if body.inverse_mass <= 0.0 {
            return;
        }
        let pool = &self.pools[ball.pool as usize];
        let frames = &self.collider_frames[ball.pool as usize];
        let reach = self.reaches[index] + 0.25 * ball.radius + body.velocity.length() * self.dt;
        for (collider, frames) in pool.colliders.iter().zip(frames) {
            collider.near(frames, ball.start, reach, |touch| {
                let contact = Contact {
                    normal: Vec3::from(-touch.normal),
                    a: index as u32,
                    b: COLLIDER_BIT | mix(mix(collider.id as u32) ^ touch.piece) >> 2,
                    base_separation: touch.distance - ball.radius,
                    effective_mass: 1.0 / body.inverse_mass,
                    friction: pool.collision.friction,
                };
                output.contacts.push(FoundContact {
                    contact,
                    impulse: self.cache.cursor(contact.a).impulse(&contact),
                    inverse_masses: [body.inverse_mass, 0.0],
                    restitution: pool.collision.restitution,
                });
                let hit = pool.hits.and_then(|_| self.predict_hit(index, collider.id, &touch));
                output.surfaces.push(ColliderSurface { velocity: touch.carried / self.dt, hit });
            });
        }
    }

    /// The hit that a ball makes if it reaches a collider, unless it is slow enough to be resting.
    fn predict_hit(&self, index: usize, collider: u64, touch: &Touch) -> Option<Hit> {
        let (ball, body) = (&self.bodies.balls[index], &self.bodies.all[index]);
        let speed = (touch.carried / self.dt - body.velocity).dot(touch.normal);
        let is_hit = speed > resting_speed(ball.velocity_gain, self.dt / self.h).max(1e-4);
        if !is_hit {
            return None;
        }
        Some(Hit {
            key: self.bodies.ids[index] as u32,
            nth: 0,
            collider,
            position: (ball.start - touch.normal * touch.distance).into(),
            normal: touch.normal.into(),
            speed,
            leaving: (body.velocity + touch.normal * 2.0 * speed).into(),
        })
    }
}
