//! The constraint set of an island's sweeps.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    sync::{Mutex, PoisonError},
};

use bevy_math::Vec3A;

use super::{
    collider_sweep::ColliderSweep,
    path::{Path, Sweep},
    response::Responder,
    search::{Event, Obstacle, Search},
    tree::{PathTree, WHOLE_TREE},
};
use crate::{
    collision::{Collider, Extent},
    dynamics::{
        contact::{
            colliders::{SWEPT_TRAVEL, Surfaces, collider_radius},
            impact::BULLET_TRAVEL,
        },
        solver::{
            bodies::{Ball, Bodies, Body},
            buffers::refill,
            constraint_set::ConstraintSet,
            context::{SolverContext, Substep},
            counters::SolverCounters,
        },
    },
    effect::Response,
};

/// After this many colliders in a row, a ball waits at the last for the next substep.
const MAX_COLLIDER_IMPACTS: u8 = 16;
/// In a step, an island's bullets hit this many balls, and two more for each ball that it has.
const BASE_IMPACTS: usize = 2048;
/// However many bullets there are, each may hit this many balls in a step.
const MIN_IMPACTS: usize = 8;
/// The first searches of a substep share this many tests of boxes and balls. The searches that follow
/// impacts have as many in a step, and `TESTS_PER_BALL` more for each ball of the island.
const SHARED_TESTS: usize = 1 << 19;
const TESTS_PER_BALL: usize = 256;
/// However many or few bullets there are, one search may have a number of tests in this range.
const MAX_TESTS: [usize; 2] = [384, 4096];
/// The number of the tree's leaves in one job of the first search.
const LEAVES_PER_JOB: usize = 128;
/// A search costs about as much as a simple pass over this many particles.
const SEARCH_COST: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Continuous {
    /// One for each ball, or none until some ball must be swept.
    paths: Vec<Path>,
    tree: PathTree,
    /// Whether the tree has been built in this step.
    has_tree: bool,
    /// The impacts to come in this substep, with the first on top.
    events: Mutex<Events>,
    /// How many balls were bullets at the start of this substep.
    bullets: usize,
    /// How many more impacts between balls this step may have, and tests to find them.
    impacts_left: usize,
    tests_left: usize,
    pub counters: SolverCounters,
}

#[derive(Debug, Default)]
struct Events {
    queue: BinaryHeap<Reverse<Event>>,
    counters: SolverCounters,
}

impl ConstraintSet for Continuous {
    fn prepare(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        self.has_tree = false;
        self.impacts_left = BASE_IMPACTS + 2 * bodies.balls.len();
        self.counters = SolverCounters::default();
        self.tests_left = SHARED_TESTS + TESTS_PER_BALL * bodies.balls.len();
        self.paths.clear();
        for (pool, &start) in step.pools.iter().zip(&bodies.pool_starts) {
            let collider_travel = pool.colliders.iter().map(greatest_travel).fold(0.0, f32::max);
            for index in (start as usize..).take(pool.particles.len()) {
                let (ball, travel) = (&bodies.balls[index], bodies.travels[index]);
                if ball.layers != 0 && travel > BULLET_TRAVEL * ball.radius {
                    self.paths(bodies)[index].sweep = Sweep::Bullet;
                } else if travel.max(collider_travel) > SWEPT_TRAVEL * ball.radius
                    || bodies.birth(index) > 0.0
                {
                    self.paths(bodies)[index].sweep = Sweep::Colliders;
                }
            }
        }
        for (index, path) in self.paths.iter_mut().enumerate() {
            if bodies.birth(index) > 0.0 {
                leave_colliders(index, bodies, step);
                path.end = bodies.all[index].delta_position;
            }
        }
    }

    fn solve_continuous(&mut self, bodies: &mut Bodies, step: &SolverContext, substep: Substep) {
        if self.paths.is_empty() {
            let has_left_its_contacts = |(index, ball): (usize, &Ball)| {
                let end = bodies.all[index].delta_position + bodies.displacement(index, step.h);
                has_gone(end, SWEPT_TRAVEL, ball)
            };
            if !bodies.balls.iter().enumerate().any(has_left_its_contacts) {
                return;
            }
            self.paths(bodies);
        }
        let swept = self.lay_paths(bodies, step, substep);
        if self.bullets > 0 && self.has_tree {
            self.tree.advance(&bodies.balls, &self.paths);
        } else if self.bullets > 0 {
            self.tree.rebuild(&bodies.balls, &self.paths);
            self.has_tree = true;
        }
        self.find_first_events(bodies, step, substep, swept);
        while let Some(Reverse(event)) = self.queue().pop() {
            self.handle(event, bodies, step, substep);
        }
    }

    /// Springs and cloth correct a ball's position after its sweep. The next substep's path starts
    /// from before that, so only the last correction is left to test.
    fn finish(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        for ((ball, body), path) in bodies.balls.iter().zip(&mut bodies.all).zip(&self.paths) {
            let pool = &step.pools[ball.pool as usize];
            if path.sweep != Sweep::Nothing
                && path.end != body.delta_position
                && pool.collision.response == Response::Bounce
            {
                let points = [path.end, body.delta_position];
                let sweep = ColliderSweep { ball, pool, points, times: [1.0; 2] };
                if let Some(impact) = sweep.first_impact(&mut self.counters.collider_tests) {
                    body.delta_position = impact.point;
                }
            }
        }
    }
}

impl Continuous {
    /// The paths, which are made if this is the first need of them in the step. A ball that has
    /// left its contacts goes from its start, which is known to be on the right side of every collider.
    fn paths(&mut self, bodies: &Bodies) -> &mut [Path] {
        if self.paths.is_empty() {
            let start = |(ball, body): (&Ball, &Body)| {
                let is_near = !has_gone(body.delta_position, SWEPT_TRAVEL, ball);
                Path::at_rest(if is_near { body.delta_position } else { Vec3A::ZERO })
            };
            refill(&mut self.paths, bodies.balls.iter().zip(&bodies.all).map(start));
        }
        &mut self.paths
    }

    /// Gives each ball its path for a substep, and returns how many must be swept.
    fn lay_paths(&mut self, bodies: &Bodies, step: &SolverContext, substep: Substep) -> usize {
        let (mut swept, mut bullets) = (0, 0);
        for (index, (path, ball)) in self.paths.iter_mut().zip(&bodies.balls).enumerate() {
            let end = bodies.all[index].delta_position + bodies.displacement(index, step.h);
            path.set(substep.before(bodies.birth(index)), path.end, end);
            path.collider_impacts = 0;
            if path.sweep == Sweep::Nothing && has_gone(end, SWEPT_TRAVEL, ball) {
                path.sweep = Sweep::Colliders;
            }
            if path.sweep == Sweep::Colliders
                && ball.layers != 0
                && has_gone(end, BULLET_TRAVEL, ball)
            {
                path.sweep = Sweep::Bullet;
            }
            swept += usize::from(path.sweep != Sweep::Nothing);
            bullets += usize::from(path.sweep == Sweep::Bullet);
        }
        self.bullets = bullets;
        swept
    }

    fn search<'a>(
        &'a self,
        bodies: &'a Bodies,
        step: &'a SolverContext,
        substep: Substep,
    ) -> Search<'a> {
        let max_tests = (SHARED_TESTS / self.bullets.max(1)).clamp(MAX_TESTS[0], MAX_TESTS[1]);
        Search {
            bodies,
            pools: step.pools,
            paths: &self.paths,
            tree: &self.tree,
            substep,
            max_tests,
        }
    }

    fn queue(&mut self) -> &mut BinaryHeap<Reverse<Event>> {
        &mut self.events.get_mut().unwrap_or_else(PoisonError::into_inner).queue
    }

    /// Queues each ball's first impact. No two events are equal, so the order in which threads add
    /// them makes no difference.
    fn find_first_events(
        &mut self,
        bodies: &Bodies,
        step: &SolverContext,
        substep: Substep,
        swept: usize,
    ) {
        let (search, count) = (self.search(bodies, step, substep), self.paths.len());
        let lock = || self.events.lock().unwrap_or_else(PoisonError::into_inner);
        // The balls of the tree are taken a leaf at a time, and any others in order.
        let leaves = if self.bullets > 0 { self.tree.leaf_count() } else { 0 };
        let jobs = leaves.div_ceil(LEAVES_PER_JOB).max(count.div_ceil(8 * LEAVES_PER_JOB));
        (step.parallel_for)(swept * SEARCH_COST, jobs, &|job| {
            let mut counters = SolverCounters::default();
            let mut find = |ball: usize, roots: &[u32]| {
                if let Some(event) = search.first_event(ball, 0.0, roots, &mut counters) {
                    lock().queue.push(Reverse(event));
                }
            };
            for leaf in (job * LEAVES_PER_JOB..leaves).take(LEAVES_PER_JOB) {
                let is_bullet = |&ball: &usize| self.paths[ball].sweep == Sweep::Bullet;
                let roots = match self.tree.balls_of(leaf).filter(is_bullet).count() {
                    0 | 1 => WHOLE_TREE.into(),
                    _ => self.tree.roots_near(leaf),
                };
                for ball in self.tree.balls_of(leaf) {
                    find(ball, &roots);
                }
            }
            for ball in job * count / jobs..(job + 1) * count / jobs {
                if leaves == 0 || !self.tree.contains(ball) {
                    find(ball, WHOLE_TREE);
                }
            }
            lock().counters.add(&counters);
        });
        let counters = std::mem::take(&mut lock().counters);
        self.counters.add(&counters);
    }

    /// Applies an event if it still holds, and queues what follows it.
    fn handle(
        &mut self,
        event: Event,
        bodies: &mut Bodies,
        step: &SolverContext,
        substep: Substep,
    ) {
        let (ball, time) = (event.ball as usize, event.time());
        if self.paths[ball].revision != event.revision {
            return;
        }
        let mut changed = [Some(ball), None];
        match event.obstacle {
            Obstacle::Collider => self.hit_collider(ball, bodies, step, substep),
            Obstacle::Ball(..) if self.impacts_left == 0 || self.tests_left == 0 => {
                self.paths[ball].sweep = Sweep::Spent
            }
            Obstacle::Ball(other, revision) => {
                let other = other as usize;
                if self.paths[other].revision == revision && self.paths[other].can_be_hit() {
                    let motion =
                        self.search(bodies, step, substep).relative_motion(ball, other, time);
                    let normal = motion.offset.normalize_or(Vec3A::X);
                    Responder { bodies, paths: &mut self.paths, step, time }
                        .hit_ball(ball, other, normal);
                    self.count_impact(other);
                    self.impacts_left -= 1;
                    changed[1] = Some(other);
                }
                // A search for a ball that has turned aside counts too, which bounds the searches.
                self.count_impact(ball);
            }
            Obstacle::Crowd => self.paths[ball].sweep = Sweep::Spent,
        }
        for ball in changed.into_iter().flatten() {
            if self.bullets > 0 && self.paths[ball].can_be_hit() {
                self.tree.update(ball, &bodies.balls, &self.paths);
            }
        }
        for ball in changed.into_iter().flatten() {
            let mut counters = SolverCounters::default();
            let next = self.search(bodies, step, substep).first_event(
                ball,
                time,
                WHOLE_TREE,
                &mut counters,
            );
            self.counters.add(&counters);
            self.tests_left = self.tests_left.saturating_sub(counters.ball_tests);
            self.queue().extend(next.map(Reverse));
        }
    }

    fn hit_collider(
        &mut self,
        ball: usize,
        bodies: &mut Bodies,
        step: &SolverContext,
        substep: Substep,
    ) {
        if step.pools[bodies.balls[ball].pool as usize].collision.response != Response::Bounce {
            self.paths[ball].sweep = Sweep::Ended;
            return;
        }
        let mut tests = 0;
        let first = self.search(bodies, step, substep).first_collider(ball, &mut tests);
        self.counters.collider_tests += tests;
        let Some((time, impact)) = first else { return };
        self.paths[ball].collider_impacts += 1;
        let may_go_on = self.paths[ball].collider_impacts < MAX_COLLIDER_IMPACTS;
        Responder { bodies, paths: &mut self.paths, step, time }
            .hit_collider(ball, &impact, may_go_on);
        if !may_go_on {
            self.paths[ball].since = 1.0;
        }
    }

    /// A ball that a bullet has hit is a bullet too, until it has had its share of the impacts.
    fn count_impact(&mut self, ball: usize) {
        let path = &mut self.paths[ball];
        path.ball_impacts += 1;
        path.collider_impacts = 0;
        let max_impacts = (BASE_IMPACTS / self.bullets.max(1)).max(MIN_IMPACTS);
        let is_spent = usize::from(path.ball_impacts) >= max_impacts;
        path.sweep = if is_spent { Sweep::Spent } else { Sweep::Bullet };
    }
}

/// Whether a point is more than so many of a ball's radii from its start.
#[inline(always)]
fn has_gone(point: Vec3A, radii: f32, ball: &Ball) -> bool {
    let distance = radii * ball.radius;
    point.length_squared() > distance * distance
}

/// The farthest that any point of a collider moves in the step.
fn greatest_travel(collider: &Collider) -> f32 {
    let Collider { from, to, .. } = collider;
    let slide = from.translation.distance(to.translation);
    if from.rotation == to.rotation {
        return slide;
    }
    match collider.shape.extent(collider.scale()) {
        Extent::Within(half) | Extent::Outside(half) => {
            let turn =
                (from.rotation - to.rotation).length().min((from.rotation + to.rotation).length());
            slide + 2.0 * turn * half.length()
        }
        Extent::Below => f32::INFINITY,
    }
}

/// Puts a ball that is born inside a collider on its surface.
fn leave_colliders(index: usize, bodies: &mut Bodies, step: &SolverContext) {
    let (ball, body) = (&bodies.balls[index], &mut bodies.all[index]);
    let pool = &step.pools[ball.pool as usize];
    if body.inverse_mass == 0.0 || pool.collision.response != Response::Bounce {
        return;
    }
    let mut surfaces = Surfaces::default();
    surfaces.find(ball, body.velocity, pool, &[]);
    for surface in &surfaces.nearest {
        let separation =
            surface.distance + body.delta_position.dot(surface.normal) - collider_radius(ball);
        body.delta_position -= surface.normal * separation.min(0.0);
    }
}
