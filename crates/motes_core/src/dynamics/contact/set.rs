//! The constraint set of an island's contacts.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use bevy_math::{Vec3, Vec3A};

use super::{
    cache::{ContactCache, ContactTable},
    colliders::{collider_radius, has_few_colliders},
    constraint::{Contact, Impulse},
    demand::Loads,
    graph::ContactId,
    impact::{MAX_OVERLAP, Material},
    narrow_phase::{
        COLLIDER_BIT, FoundContact, NarrowPhase, PackedBall, RangeContacts, measure_reaches,
    },
    neighbours::{MAX_NEIGHBOURS, Neighbours},
    packet::Softness,
    quota::{ContactHistogram, contact_budget},
    restitution::{ElasticContact, apply_restitution},
};
use crate::{
    collision::{Frame, Hit, resting_speed},
    dynamics::solver::{
        bodies::Bodies,
        buffers::{clear_for, refill},
        constraint_set::ConstraintSet,
        context::SolverContext,
        counters::SolverCounters,
        substep_count::SubstepDemand,
    },
};

/// However hard it is pressed, a ball ends a step at most this many radii inside a collider.
const MAX_PENETRATION: f32 = 0.1;
/// The number of balls in one job of the narrow phase.
const BALLS_PER_JOB: usize = 256;
/// A pass over one ball's neighbours costs about as much as a simple pass over this many particles.
const NARROW_PHASE_COST: usize = 64;

/// A hit that is reported at the end of the step if its contact has applied an impulse.
#[derive(Debug, Clone, Copy)]
struct PendingHit {
    contact: ContactId,
    pool: u32,
    hit: Hit,
}

/// The output of each job. Only that job locks it.
#[derive(Debug, Default)]
struct Ranges(Vec<Mutex<RangeContacts>>);

impl Ranges {
    /// Calls `each` with every range of `count` balls, in parallel.
    fn run(
        &mut self,
        count: usize,
        step: &SolverContext,
        each: impl Fn(Range<usize>, &mut RangeContacts) + Sync,
    ) {
        self.0.resize_with(count.div_ceil(BALLS_PER_JOB), Mutex::default);
        (step.parallel_for)(count * NARROW_PHASE_COST, self.0.len(), &|job| {
            let mut output = self.0[job].lock().unwrap_or_else(PoisonError::into_inner);
            let start = job * BALLS_PER_JOB;
            each(start..count.min(start + BALLS_PER_JOB), &mut output);
        });
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut RangeContacts> {
        self.0.iter_mut().map(|range| range.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    /// Every contact of this step. Until `prepare`, it has those of the last.
    table: ContactTable,
    /// The length of the substep that the table's impulses are for.
    h: f32,
    /// The substeps that the island's members ask for.
    least_substeps: u32,
    /// Whether a heavy ball runs into a light one that cannot give way. Soft contacts alone would throw
    /// it back, so even those without restitution are then treated as hits.
    has_heavy_impact: bool,
    /// The contacts that can bounce.
    elastic: Vec<ElasticContact>,
    /// The contacts with colliders.
    with_colliders: Vec<ContactId>,
    pending_hits: Vec<PendingHit>,
    neighbours: Neighbours,
    loads: Loads,
    ranges: Ranges,
    pub counters: SolverCounters,
    // These are the buffers that `NarrowPhase` borrows.
    reaches: Vec<f32>,
    packed_balls: Vec<PackedBall>,
    collider_frames: Vec<Vec<[Frame; 2]>>,
}

impl ConstraintSet for Contacts {
    /// Adds the contacts that [`collide`](Self::collide) found to the graph, in order.
    fn prepare(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        let count = self.ranges.iter_mut().map(|range| range.contacts.len()).sum();
        let still_body = bodies.add_kinematic(Vec3A::ZERO);
        self.table.graph.clear(still_body, count);
        self.table.clear_index(bodies.balls.len(), count);
        let is_elastic =
            self.has_heavy_impact || step.pools.iter().any(|pool| pool.collision.restitution > 0.0);
        clear_for(&mut self.elastic, if is_elastic { count } else { 0 });
        self.with_colliders.clear();
        self.pending_hits.clear();
        // A shorter substep keeps the force. In a longer one, that would add energy to the softer contact.
        let impulse_scale = if self.h > 0.0 { (step.h / self.h).min(1.0) } else { 0.0 };
        self.h = step.h;

        let mut ranges = std::mem::take(&mut self.ranges);
        for range in ranges.iter_mut() {
            let mut velocities = range.surface_velocities.iter();
            let mut hits = range.hits.iter().peekable();
            for (nth, found) in range.contacts.iter().enumerate() {
                if found.b & COLLIDER_BIT == 0 {
                    self.add(found, found.b, impulse_scale, bodies, step);
                    continue;
                }
                // A moving collider has a kinematic body for each contact, with its velocity there.
                let body = match velocities.next() {
                    Some(&velocity) if velocity != Vec3::ZERO => {
                        bodies.add_kinematic(velocity.into())
                    }
                    _ => still_body,
                };
                let id = self.add(found, body, impulse_scale, bodies, step);
                self.with_colliders.extend(id);
                if let Some((&(_, hit), contact)) = hits.next_if(|(of, _)| *of == nth).zip(id) {
                    let pool = bodies.balls[found.a as usize].pool;
                    self.pending_hits.push(PendingHit { contact, pool, hit });
                }
            }
        }
        self.ranges = ranges;
        self.table.close(bodies.balls.len());
        self.counters.contacts = count;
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
    /// Finds the step's contacts, and returns the substeps that they need, if those are more than
    /// `least`. `has_cloth` tells whether the balls may rest on a cloth.
    pub fn collide(
        &mut self,
        bodies: &Bodies,
        step: &SolverContext,
        least: u32,
        has_cloth: bool,
    ) -> SubstepDemand {
        self.least_substeps = least;
        let bounce_travel = measure_reaches(&mut self.reaches, bodies, step);
        self.find_neighbours(bodies, step);
        self.locate_colliders(step);
        self.find_contacts(bodies, bounce_travel, step);

        self.counters = SolverCounters::default();
        self.loads.begin(bodies, has_cloth);
        for range in self.ranges.iter_mut() {
            self.counters.add(&std::mem::take(&mut range.counters));
            self.loads.add_loads(range, self.h);
        }
        for range in self.ranges.iter_mut() {
            self.loads.add_mass_ratios(range, bodies, step);
        }
        let demand = self.loads.demand(bodies, step, least);
        self.has_heavy_impact = demand.impact > least as f32;
        demand
    }

    fn find_neighbours(&mut self, bodies: &Bodies, step: &SolverContext) {
        self.neighbours.update(bodies, &self.reaches);
        if self.neighbours.lists_are_stale {
            self.ranges.run(bodies.balls.len(), step, |range, output| {
                output.counters.ball_tests =
                    self.neighbours.rebuild(&mut output.neighbours, range, bodies);
            });
        }
    }

    /// Lists the frames of each pool's colliders, if they are few.
    fn locate_colliders(&mut self, step: &SolverContext) {
        self.collider_frames.resize_with(step.pools.len(), Vec::new);
        for (frames, pool) in self.collider_frames.iter_mut().zip(step.pools) {
            frames.clear();
            if has_few_colliders(pool) {
                frames.extend(pool.colliders.iter().map(|it| [it.frame(0.0), it.frame(1.0)]));
            }
        }
    }

    /// Runs the narrow phase.
    fn find_contacts(&mut self, bodies: &Bodies, bounce_travel: f32, step: &SolverContext) {
        let balls = bodies.balls.iter().zip(&bodies.all);
        refill(&mut self.packed_balls, balls.map(|(ball, body)| PackedBall::new(ball, body)));
        let narrow_phase = NarrowPhase {
            bodies,
            pools: step.pools,
            cache: ContactCache {
                previous: &self.table,
                old_indices: &bodies.history.previous_indices,
            },
            collider_frames: &self.collider_frames,
            packed_balls: &self.packed_balls,
            bounce_travel,
            dt: step.dt,
            substeps: step.substeps as f32,
        };
        let (count, ranges) = (bodies.balls.len(), &mut self.ranges);
        let pairs: usize = ranges.iter_mut().map(|range| range.neighbours.pair_count()).sum();
        let mut quota = MAX_NEIGHBOURS;
        if pairs > contact_budget(count) {
            ranges.run(count, step, |range, output| narrow_phase.count(range, output));
            let mut histogram = ContactHistogram::default();
            ranges.iter_mut().for_each(|range| histogram.add(&range.histogram));
            quota = histogram.quota(contact_budget(count));
        }
        ranges.run(count, step, |range, output| narrow_phase.run(range, quota, output));
    }

    /// Adds the contact of a ball with body `b`, if the graph has room for it.
    #[inline(always)]
    fn add(
        &mut self,
        found: &FoundContact,
        b: u32,
        impulse_scale: f32,
        bodies: &Bodies,
        step: &SolverContext,
    ) -> Option<ContactId> {
        let FoundContact { normal, a, mut base_separation, impulse, .. } = *found;
        let ball = &bodies.balls[a as usize];
        let own = &step.pools[ball.pool as usize].collision;
        let material = match bodies.balls.get(b as usize) {
            Some(other) if step.pools.len() > 1 => {
                Material::between(own, &step.pools[other.pool as usize].collision)
            }
            _ => Material::of(own),
        };
        let inverse_masses = [a, b]
            .map(|body| self.packed_balls.get(body as usize).map_or(0.0, |it| it.inverse_mass()));
        let effective_mass = 1.0 / (inverse_masses[0] + inverse_masses[1]);
        let Material { restitution, friction } = material;
        let impulse = Impulse {
            normal: impulse.normal * impulse_scale,
            tangent: impulse.tangent * impulse_scale,
        };
        // The speed at which an overlap is opened grows with the substeps, and a jammed ball keeps some
        // of it. So with extra substeps, the solver is told of little more than the load explains.
        if step.substeps > self.least_substeps
            && let Some(other) = self.packed_balls.get(b as usize)
        {
            let loaded = impulse.normal * step.h / (effective_mass * Softness::STIFFNESS);
            let share = self.least_substeps as f32 / step.substeps as f32;
            let unloaded = share * MAX_OVERLAP * ball.radius.min(other.radius());
            base_separation = base_separation.max(-loaded - unloaded);
        }
        let contact = Contact { normal, a, b, base_separation, effective_mass, friction };
        let id = self.table.graph.add(&contact, impulse, inverse_masses)?;
        self.table.record(a, found.b, id);
        if restitution > 0.0 || self.has_heavy_impact {
            let threshold = resting_speed(ball.velocity_gain, step.substeps as f32);
            self.elastic.push(ElasticContact {
                normal,
                bodies: [a, b],
                id,
                restitution,
                threshold,
            });
        }
        Some(id)
    }

    /// Moves each ball that is too deep in a collider back out, without changing its velocity.
    fn limit_penetration(&self, bodies: &mut Bodies) {
        for &id in &self.with_colliders {
            let contact = self.table.graph.contact(id);
            let ball = contact.a as usize;
            let allowed = MAX_PENETRATION * collider_radius(&bodies.balls[ball]);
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
        for contact in self.with_colliders.iter().map(|&id| self.table.graph.contact(id)) {
            assert!((contact.a as usize) < bodies.balls.len(), "a collider touches a ball");
            assert!((contact.b as usize) >= bodies.balls.len(), "a collider is kinematic");
        }
    }
}
