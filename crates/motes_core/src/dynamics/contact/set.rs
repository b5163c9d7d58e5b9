//! The constraint set of an island's contacts.

use std::sync::{Mutex, PoisonError};

use bevy_math::Vec3A;

use super::{
    cache::{ContactCache, ContactTable},
    constraint::Contact,
    graph::ContactId,
    narrow_phase::{
        COLLIDER_BIT, FoundContact, NarrowPhase, PackedBall, RangeContacts, measure_reaches,
    },
    neighbours::Neighbours,
    restitution::{ElasticContact, apply_restitution},
};
use crate::{
    collision::{Frame, Hit, resting_speed},
    dynamics::solver::{bodies::Bodies, constraint_set::ConstraintSet, context::SolverContext},
    effect::Response,
};

/// However hard it is pressed, a ball ends a step at most this many radii inside a collider.
const MAX_PENETRATION: f32 = 0.1;
/// The number of balls in one job of the narrow phase.
const BALLS_PER_JOB: usize = 256;
/// The narrow phase of one ball costs about as much as a simple pass over this many particles.
const NARROW_PHASE_COST: usize = 64;

/// A hit that is reported at the end of the step if its contact has applied an impulse.
#[derive(Debug, Clone, Copy)]
struct PendingHit {
    contact: ContactId,
    pool: u32,
    hit: Hit,
}

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    /// Every contact of this step.
    table: ContactTable,
    /// The contacts that can bounce.
    elastic: Vec<ElasticContact>,
    /// The contacts with colliders.
    with_colliders: Vec<Contact>,
    pending_hits: Vec<PendingHit>,
    cache: ContactCache,
    neighbours: Neighbours,
    // These are the buffers that `NarrowPhase` borrows.
    reaches: Vec<f32>,
    packed_balls: Vec<PackedBall>,
    collider_frames: Vec<Vec<[Frame; 2]>>,
    /// The output of each job. Only that job locks it.
    ranges: Vec<Mutex<RangeContacts>>,
}

impl ConstraintSet for Contacts {
    fn prepare(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        let same_balls = self.cache.begin_step(&mut self.table, &bodies.ids);
        let bounce_travel = measure_reaches(&mut self.reaches, bodies, step);
        self.neighbours.update(bodies, &self.reaches, same_balls);
        self.locate_colliders(step);
        self.find_contacts(bodies, bounce_travel, step);
        self.build_graph(bodies, step);
    }

    fn warm_start(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        apply_restitution(&self.elastic, &mut self.table.graph, bodies, step.h);
        self.table.graph.warm_start(&mut bodies.all, step);
    }

    fn solve_velocities(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        self.table.graph.solve(&mut bodies.all, step);
    }

    fn relax(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        self.table.graph.relax(&mut bodies.all, step);
    }

    fn finish(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        self.limit_penetration(bodies);
        self.report_hits(step);
    }
}

impl Contacts {
    /// Lists the frames of each pool's colliders. A pool that does not bounce off them gets none.
    fn locate_colliders(&mut self, step: &SolverContext) {
        self.collider_frames.resize_with(step.pools.len(), Vec::new);
        for (frames, pool) in self.collider_frames.iter_mut().zip(step.pools) {
            frames.clear();
            if pool.collision.response == Response::Bounce {
                frames.extend(pool.colliders.iter().map(|it| [it.frame(0.0), it.frame(1.0)]));
            }
        }
    }

    /// Runs the narrow phase, in parallel.
    fn find_contacts(&mut self, bodies: &Bodies, bounce_travel: f32, step: &SolverContext) {
        let balls = bodies.balls.iter().zip(&bodies.all);
        self.packed_balls.clear();
        self.packed_balls.extend(balls.map(|(ball, body)| PackedBall::new(ball, body)));
        let count = bodies.balls.len();
        self.ranges.resize_with(count.div_ceil(BALLS_PER_JOB), Mutex::default);
        let narrow_phase = NarrowPhase {
            bodies,
            pools: step.pools,
            neighbours: &self.neighbours,
            cache: &self.cache,
            collider_frames: &self.collider_frames,
            packed_balls: &self.packed_balls,
            reaches: &self.reaches,
            bounce_travel,
            dt: step.dt,
            h: step.h,
        };
        (step.parallel_for)(count * NARROW_PHASE_COST, self.ranges.len(), &|job| {
            let mut output = self.ranges[job].lock().unwrap_or_else(PoisonError::into_inner);
            let start = job * BALLS_PER_JOB;
            narrow_phase.run(start..count.min(start + BALLS_PER_JOB), &mut output);
        });
    }

    /// Adds the contacts that were found to the graph, in order. Each contact with a collider gets a
    /// kinematic body of its own, which moves with the collider's surface.
    fn build_graph(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        let substeps = step.dt / step.h;
        self.table.graph.clear(bodies.add_kinematic(Vec3A::ZERO));
        self.elastic.clear();
        self.with_colliders.clear();
        self.pending_hits.clear();
        for range in &mut self.ranges {
            let range = range.get_mut().unwrap_or_else(PoisonError::into_inner);
            let mut surfaces = range.surfaces.iter();
            for found in &range.contacts {
                let FoundContact { mut contact, impulse, inverse_masses, restitution } = *found;
                let (ball, other) = (contact.a as usize, contact.b);
                let surface = if other & COLLIDER_BIT == 0 { None } else { surfaces.next() };
                if let Some(surface) = surface {
                    contact.b = bodies.add_kinematic(surface.velocity);
                    self.with_colliders.push(contact);
                } else if !self.table.graph.has_room_for(&contact) {
                    continue;
                }
                let id = self.table.graph.add(&contact, impulse, inverse_masses);
                self.table.record(contact.a, other, id);
                if restitution > 0.0 {
                    let threshold = resting_speed(bodies.balls[ball].velocity_gain, substeps);
                    self.elastic.push(ElasticContact { contact, id, restitution, threshold });
                }
                if let Some(hit) = surface.and_then(|surface| surface.hit) {
                    let pool = bodies.balls[ball].pool;
                    self.pending_hits.push(PendingHit { contact: id, pool, hit });
                }
            }
        }
        self.table.close(bodies.balls.len());
    }

    /// Moves each ball that is too deep in a collider back out, without changing its velocity.
    fn limit_penetration(&self, bodies: &mut Bodies) {
        for contact in &self.with_colliders {
            let ball = contact.a as usize;
            let allowed = MAX_PENETRATION * bodies.balls[ball].radius;
            let excess = (contact.separation(&bodies.all) + allowed).min(0.0);
            bodies.all[ball].delta_position += contact.normal.to_vec3a() * excess;
        }
    }

    fn report_hits(&self, step: &SolverContext) {
        for pending in &self.pending_hits {
            if self.table.graph.has_touched(pending.contact)
                && let Some(hits) = step.pools[pending.pool as usize].hits
            {
                hits.push(pending.hit);
            }
        }
    }

    pub fn validate(&self, bodies: &Bodies) {
        self.table.validate(bodies.balls.len());
        self.table.graph.validate(bodies.all.len());
        for contact in &self.with_colliders {
            assert!((contact.a as usize) < bodies.balls.len(), "a collider touches a ball");
            assert!((contact.b as usize) >= bodies.balls.len(), "a collider is kinematic");
        }
    }
}
