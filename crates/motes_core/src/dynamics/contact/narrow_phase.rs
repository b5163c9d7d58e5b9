//! The narrow phase, which finds the contacts of a range of balls with other balls and colliders.
//!
//! Threads share the ranges. The ranges do not depend on the number of threads, so neither does the
//! order of the contacts.

use std::ops::Range;

use bevy_math::{Vec3, Vec3A, Vec4};

use super::{
    cache::ContactCache,
    colliders::{Surface, Surfaces, collider_radius},
    constraint::Impulse,
    impact::{BULLET_TRAVEL, MAX_OVERLAP, RelativeMotion},
    neighbours::{MAX_NEIGHBOURS, NeighbourLists},
    quota::ContactHistogram,
};
use crate::{
    collision::{Frame, Hit, resting_speed},
    dynamics::solver::{
        ball_pool::BallPool,
        bodies::{Ball, Bodies, Body},
        buffers::refill,
        context::SolverContext,
        counters::SolverCounters,
    },
    effect::Response,
    random::{Channel, Rng},
    simd::bits_of,
};

/// Balls get a contact when they are this many radii apart, beyond what their speed can cover.
const SPECULATIVE_MARGIN: f32 = 0.03;
/// Marks a found contact's `b` as the key of a collider's piece, and not the index of a ball.
pub(super) const COLLIDER_BIT: u32 = 1 << 31;

/// What the narrow phase reads of a neighbouring ball, packed into half a cache line.
#[derive(Debug, Clone, Copy)]
pub(super) struct PackedBall {
    start_and_radius: Vec4,
    velocity_and_inverse_mass: Vec4,
}

impl PackedBall {
    pub fn new(ball: &Ball, body: &Body) -> Self {
        Self {
            start_and_radius: ball.start.extend(ball.radius),
            velocity_and_inverse_mass: body.velocity.extend(body.inverse_mass),
        }
    }

    #[inline(always)]
    pub fn radius(self) -> f32 {
        self.start_and_radius.w
    }

    #[inline(always)]
    pub fn inverse_mass(self) -> f32 {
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

/// The vector between the centres at the time of impact, or at the closest approach if there is
/// none. A plane normal to it stops the balls only if they really meet, and bounces them in the
/// right direction.
#[inline(always)]
fn offset_at_impact(motion: &RelativeMotion) -> Vec3A {
    let RelativeMotion { offset, travel, radii } = *motion;
    if -offset.dot(travel) <= 1e-3 * radii * radii || offset.length_squared() <= radii * radii {
        return offset;
    }
    let (Ok(time) | Err(time)) = motion.time_of_impact();
    offset + travel * time.min(1.0)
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
    pub normal: Vec3,
    pub a: u32,
    pub b: u32,
    pub base_separation: f32,
    /// Its impulse in the last substep of the last step.
    pub impulse: Impulse,
}

/// The output and the working memory of one range of balls.
#[derive(Debug, Default)]
pub(super) struct RangeContacts {
    pub neighbours: NeighbourLists,
    pub histogram: ContactHistogram,
    /// The contacts, in order of their ball `a`.
    pub contacts: Vec<FoundContact>,
    /// For each contact that is marked with [`COLLIDER_BIT`], the collider's velocity there.
    pub surface_velocities: Vec<Vec3>,
    /// The hits to report if their contacts apply an impulse, each with its index in `contacts`.
    pub hits: Vec<(usize, Hit)>,
    /// The greatest relative velocity, in radii of the smaller ball, that a contact between balls
    /// stopped in the last substep.
    pub max_load: f32,
    /// How many contacts between balls overlap by more than a radius.
    pub deep_overlaps: usize,
    pub counters: SolverCounters,
}

/// Fills `reaches` with how far from its starting centre each ball's contacts must reach. Returns
/// how much farther a bounce could send any ball.
pub(super) fn measure_reaches(
    reaches: &mut Vec<f32>,
    bodies: &Bodies,
    step: &SolverContext,
) -> f32 {
    // An elastic bounce can give any ball the speed of the fastest.
    let restitution = step.pools.iter().map(|pool| pool.collision.restitution).fold(0.0, f32::max);
    let longest_travel = bodies.travels.iter().copied().fold(0.0, f32::max).min(f32::MAX);
    let bounce_travel = restitution * restitution * longest_travel;
    let reach = |(ball, &travel): (&Ball, &f32)| {
        let radius = ball.radius;
        let is_bullet = travel > BULLET_TRAVEL * radius;
        let travel = if is_bullet { radius } else { travel + bounce_travel.min(radius) };
        radius * (1.0 + SPECULATIVE_MARGIN) + travel
    };
    refill(reaches, bodies.balls.iter().zip(&bodies.travels).map(reach));
    bounce_travel
}

/// The inputs that all ranges share.
pub(super) struct NarrowPhase<'a> {
    pub bodies: &'a Bodies,
    pub pools: &'a [BallPool<'a>],
    pub cache: ContactCache<'a>,
    /// For each pool, the frames of its colliders at the start and the end of the step.
    pub collider_frames: &'a [Vec<[Frame; 2]>],
    pub packed_balls: &'a [PackedBall],
    /// It comes from [`measure_reaches`].
    pub bounce_travel: f32,
    pub dt: f32,
    pub substeps: f32,
}

impl NarrowPhase<'_> {
    /// Counts the contacts that each ball would have with no quota.
    pub fn count(&self, range: Range<usize>, output: &mut RangeContacts) {
        output.histogram = ContactHistogram::default();
        for (offset, index) in range.enumerate() {
            let touching = self.touching(index, output.neighbours.of(offset));
            output.histogram.0[touching.count_ones() as usize] += 1;
        }
    }

    /// Finds the contacts, of which each ball keeps its nearest `quota`.
    pub fn run(&self, range: Range<usize>, quota: usize, output: &mut RangeContacts) {
        output.contacts.clear();
        output.surface_velocities.clear();
        output.hits.clear();
        let (mut surfaces, mut worst) = (Surfaces::default(), (0.0, 0));
        for (offset, index) in range.enumerate() {
            self.find_surfaces(index, &mut surfaces);
            let neighbours = output.neighbours.of(offset);
            let quota = quota.saturating_sub(surfaces.nearest.len()).max(2);
            let touching = self.nearest(index, neighbours, self.touching(index, neighbours), quota);
            let others = bits_of(touching).map(|bit| neighbours[bit]);
            self.collide_with_balls(index, others, &mut output.contacts, &mut worst);
            for surface in &surfaces.nearest {
                self.collide_with_surface(index, surface, output);
            }
        }
        (output.max_load, output.deep_overlaps) = worst;
        output.counters.collider_tests = surfaces.tests;
        output.counters.ball_tests += output.neighbours.pair_count();
    }

    /// A bit for each neighbour that needs a contact with a ball. A branch on that test would be
    /// mispredicted.
    #[inline(always)]
    fn touching(&self, index: usize, neighbours: &[u32]) -> u64 {
        let own = self.packed_balls[index];
        let mut touching = 0;
        for (bit, &b) in neighbours.iter().enumerate() {
            let RelativeMotion { offset, travel, radii } =
                own.motion_of(self.packed_balls[b as usize], self.dt);
            let travel = travel.length();
            // If two close faster than this, one is a bullet, and its sweep finds the hit.
            let is_swept = travel > BULLET_TRAVEL * radii;
            let margin = radii * SPECULATIVE_MARGIN + travel + self.bounce_travel.min(radii);
            let reach = radii + if is_swept { 0.0 } else { margin };
            touching |= u64::from(offset.length_squared() < reach * reach) << bit;
        }
        touching
    }

    /// Keeps the bits of the `quota` neighbours that are nearest to a ball.
    #[inline(always)]
    fn nearest(&self, index: usize, neighbours: &[u32], touching: u64, quota: usize) -> u64 {
        let count = touching.count_ones() as usize;
        if count <= quota {
            return touching;
        }
        let mut ranked = [(0.0, 0); MAX_NEIGHBOURS];
        for (rank, bit) in ranked.iter_mut().zip(bits_of(touching)) {
            let other = self.packed_balls[neighbours[bit] as usize];
            let motion = self.packed_balls[index].motion_of(other, self.dt);
            *rank = (motion.offset.length() - motion.radii, bit);
        }
        ranked[..count].select_nth_unstable_by(quota, |a, b| a.0.total_cmp(&b.0));
        ranked[..quota].iter().fold(0, |kept, &(_, bit)| kept | 1 << bit)
    }

    /// The last argument gathers [`RangeContacts::max_load`] and [`RangeContacts::deep_overlaps`].
    #[inline(always)]
    fn collide_with_balls(
        &self,
        index: usize,
        others: impl Iterator<Item = u32>,
        found: &mut Vec<FoundContact>,
        (max_load, deep_overlaps): &mut (f32, usize),
    ) {
        let Self { bodies, pools, packed_balls, .. } = *self;
        let (a, own, ball) = (index as u32, packed_balls[index], &bodies.balls[index]);
        let mut cached = self.cache.cursor(a);
        for b in others {
            let other = packed_balls[b as usize];
            let inverse_mass = own.inverse_mass() + other.inverse_mass();
            // The balls of one pool have the same layers, which saves a cache miss.
            let other_ball = if pools.len() == 1 { ball } else { &bodies.balls[b as usize] };
            if ball.layers & other_ball.layers == 0 || inverse_mass == 0.0 {
                continue;
            }
            let motion = own.motion_of(other, self.dt);
            // A ball that is born later in the step waits at a place that the other may have left.
            if (bodies.birth(index) > 0.0 || bodies.birth(b as usize) > 0.0)
                && motion.offset.length() <= motion.radii * (1.0 + SPECULATIVE_MARGIN)
            {
                continue;
            }
            let normal = offset_at_impact(&motion).try_normalize();
            let normal = normal.unwrap_or_else(|| fallback_normal(a, b));
            let radius = own.radius().min(other.radius());
            let separation = motion.offset.dot(normal) - motion.radii;
            let impulse = cached.impulse(b, normal.into());
            if impulse.normal * inverse_mass > *max_load * radius && radius > 0.0 {
                *max_load = impulse.normal * inverse_mass / radius;
            }
            *deep_overlaps += usize::from(separation < -radius);
            let base_separation = separation.max(-MAX_OVERLAP * radius);
            found.push(FoundContact { normal: normal.into(), a, b, base_separation, impulse });
        }
    }

    #[inline(always)]
    fn find_surfaces(&self, index: usize, surfaces: &mut Surfaces) {
        let ball = &self.bodies.balls[index];
        let pool = &self.pools[ball.pool as usize];
        // A ball that is born later in the step is swept from its birth instead.
        if self.packed_balls[index].inverse_mass() > 0.0
            && pool.collision.response == Response::Bounce
            && self.bodies.birth(index) == 0.0
        {
            let velocity = self.bodies.all[index].velocity;
            surfaces.find(ball, velocity, pool, &self.collider_frames[ball.pool as usize]);
        } else {
            surfaces.nearest.clear();
        }
    }

    fn collide_with_surface(&self, index: usize, surface: &Surface, output: &mut RangeContacts) {
        let (ball, body) = (&self.bodies.balls[index], &self.bodies.all[index]);
        let (a, b, normal) =
            (index as u32, COLLIDER_BIT | surface.key, Vec3::from(-surface.normal));
        let velocity = surface.carried / self.dt;
        let speed = (velocity - body.velocity).dot(surface.normal);
        if self.pools[ball.pool as usize].hits.is_some()
            && speed > resting_speed(ball.velocity_gain, self.substeps).max(1e-4)
        {
            let hit = Hit {
                key: self.bodies.history.ids[index] as u32,
                nth: 0,
                collider: surface.collider,
                position: (ball.start - surface.normal * surface.distance).into(),
                normal: surface.normal.into(),
                speed,
                leaving: (body.velocity + surface.normal * 2.0 * speed).into(),
            };
            output.hits.push((output.contacts.len(), hit));
        }
        let base_separation = surface.distance - collider_radius(ball);
        let impulse = self.cache.cursor(a).impulse(b, normal);
        output.contacts.push(FoundContact { normal, a, b, base_separation, impulse });
        output.surface_velocities.push(velocity.into());
    }
}
