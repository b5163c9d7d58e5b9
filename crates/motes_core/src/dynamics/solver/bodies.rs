//! An island's one array of bodies, which is copied out of its pools for a step, in world space.

use bevy_math::{Vec3, Vec3A};

use super::{
    ball_pool::BallPool,
    buffers::clear_for,
    context::{SolverContext, Substep},
    forces::SubstepForces,
    history::{History, Remainder},
};

/// The part of a body that constraints change.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Body {
    pub velocity: Vec3A,
    /// How far it has moved since the start of the step. Solving for this in place of the position
    /// keeps precision far from the origin.
    pub delta_position: Vec3A,
    pub inverse_mass: f32,
    /// Whether a contact or a spring acts on it in this substep.
    pub is_constrained: bool,
}

/// The part of a ball that is constant during a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ball {
    /// Its centre at the start of the step.
    pub start: Vec3A,
    /// The velocity that the forces add in each substep.
    pub velocity_gain: Vec3A,
    /// The factor by which drag scales its velocity in each substep.
    pub velocity_decay: f32,
    pub radius: f32,
    /// An index into the island's pools.
    pub pool: u32,
    /// The layers on which it collides with other particles, or 0 if it does not.
    pub layers: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Bodies {
    /// A body for each ball, followed by the kinematic bodies that constraint sets have added.
    pub all: Vec<Body>,
    pub balls: Vec<Ball>,
    /// For each ball, the farthest that its velocity and the forces take it in the step.
    pub travels: Vec<f32>,
    /// The index of each pool's first ball.
    pub pool_starts: Vec<u32>,
    pub history: History,
    /// For each ball, the fraction of the step that comes before its birth. It is empty if they
    /// are all there from the start.
    births: Vec<f32>,
    /// For each ball, its velocity less its mean velocity over this substep, if it flies free.
    lags: Vec<Vec3A>,
    /// For each pool, its [`SubstepForces::lag`].
    lag_fractions: Vec<f32>,
}

impl Bodies {
    /// Copies in every pool's particles, with their velocities from before the `Force` stage. The
    /// history must have begun the step.
    pub fn gather(&mut self, step: &SolverContext) {
        let count = self.history.ids.len();
        clear_for(&mut self.all, count + 1);
        clear_for(&mut self.balls, count);
        clear_for(&mut self.travels, count);
        clear_for(&mut self.lags, count);
        self.pool_starts.clear();
        self.lag_fractions.clear();
        for (pool_index, pool) in (0..).zip(step.pools) {
            self.pool_starts.push(self.balls.len() as u32);
            let columns = pool.particles.columns();
            let pose = pool.context.pool_pose();
            let to_world = pose.to_world();
            let size_scale = pose.size_scale();
            let forces = SubstepForces::new(&pool.uniform, step.dt, step.h);
            self.lag_fractions.push(forces.lag);
            for index in 0..pool.particles.len() {
                let size = columns.size[index] * size_scale;
                let mass = pool.masses.get(index).copied().unwrap_or_else(|| pool.mass.of(size));
                let inverse_mass = 1.0 / mass.max(1e-12);
                let is_dynamic = inverse_mass > 0.0;
                let after = to_world.transform_vector3a(columns.velocity_of(index).into());
                let velocity = match pool.particles.before_forces.get(index) {
                    Some(&before) => to_world.transform_vector3a(before.into()),
                    None => after,
                };
                let gain = if is_dynamic { forces.gain(velocity, after) } else { Vec3A::ZERO };
                let position = columns.position_of(index);
                let remainder = self.history.remainder(self.balls.len(), position);
                let delta_position = to_world.transform_vector3a(remainder.into());
                self.all.push(Body { velocity, delta_position, inverse_mass, ..Body::default() });
                self.balls.push(Ball {
                    start: to_world.transform_point3a(position.into()),
                    velocity_gain: gain,
                    velocity_decay: if is_dynamic { forces.decay } else { 1.0 },
                    radius: 0.5 * size * pool.collision.radius,
                    pool: pool_index,
                    layers: if pool.collision.mutual { pool.filter.layers } else { 0 },
                });
                self.travels.push((velocity.length() + (after - velocity).length()) * step.dt);
            }
        }
        self.gather_births(step.pools);
    }

    fn gather_births(&mut self, pools: &[BallPool]) {
        self.births.clear();
        let is_late = |pool: &BallPool| pool.particles.newborn.iter().any(|born| born.share < 1.0);
        if pools.iter().any(is_late) {
            clear_for(&mut self.births, self.balls.len());
            for BallPool { particles, .. } in pools {
                self.births.resize(self.births.len() + particles.len() - particles.births(), 0.0);
                self.births.extend(particles.newborn.iter().map(|born| 1.0 - born.share));
            }
        }
    }

    /// The fraction of the step that comes before a ball's birth. It waits until then.
    #[inline(always)]
    pub fn birth(&self, ball: usize) -> f32 {
        self.births.get(ball).copied().unwrap_or(0.0)
    }

    /// Adds a body of infinite mass that keeps the given velocity, and returns its index. It stands
    /// for a spring's anchor, or for the surface of a collider.
    pub fn add_kinematic(&mut self, velocity: Vec3A) -> u32 {
        self.all.push(Body { velocity, ..Body::default() });
        self.all.len() as u32 - 1
    }

    /// Applies one substep of the forces. A newborn gets its share of that.
    pub fn integrate_velocities(&mut self, substep: Substep) {
        let Self { all, balls, births, lags, lag_fractions, .. } = self;
        lags.clear();
        lags.extend(all.iter_mut().zip(&*balls).enumerate().map(|(index, (body, ball))| {
            let lag = lag_fractions[ball.pool as usize];
            let change = body.velocity * (ball.velocity_decay - 1.0) + ball.velocity_gain;
            let waiting = births.get(index).map_or(0.0, |&birth| substep.before(birth));
            if waiting == 0.0 {
                body.velocity = body.velocity * ball.velocity_decay + ball.velocity_gain;
                return change * lag;
            }
            let share = 1.0 - waiting;
            body.velocity += change * share;
            body.velocity * waiting + change * (lag * share * share)
        }));
    }

    /// How far a ball is about to move, in a substep of `h` seconds.
    ///
    /// A free ball moves at its mean velocity over the substep, which is exact under constant
    /// acceleration and drag. A constrained ball moves at its final velocity, since with the mean a
    /// ball at rest would creep against the forces.
    #[inline(always)]
    pub fn displacement(&self, ball: usize, h: f32) -> Vec3A {
        let body = &self.all[ball];
        let is_free = if body.is_constrained { 0.0 } else { 1.0 };
        (body.velocity - self.lags[ball] * is_free) * h
    }

    /// Moves every body for `h` seconds.
    pub fn integrate_positions(&mut self, h: f32) {
        for ball in 0..self.balls.len() {
            let displacement = self.displacement(ball, h);
            let body = &mut self.all[ball];
            body.delta_position += displacement;
            body.is_constrained = false;
        }
        for body in &mut self.all[self.balls.len()..] {
            body.delta_position += body.velocity * h;
        }
    }

    /// Copies the results back to the pools. A ball whose motion has overflowed stops where it was.
    pub fn scatter(&mut self, pools: &mut [BallPool]) {
        clear_for(&mut self.history.remainders, self.balls.len());
        for (pool, &start) in pools.iter_mut().zip(&self.pool_starts) {
            let to_pool = pool.context.pool_pose().to_local().matrix3;
            let mut columns = pool.particles.columns_mut();
            columns.save_previous();
            for (index, body) in self.all[start as usize..][..columns.len()].iter().enumerate() {
                let delta = to_pool * body.delta_position;
                let velocity = to_pool * body.velocity;
                let (delta, velocity) = if delta.is_finite() && velocity.is_finite() {
                    (delta.into(), velocity.into())
                } else {
                    (Vec3::ZERO, Vec3::ZERO)
                };
                let start = columns.position_of(index);
                let position = start + delta;
                columns.set_position(index, position);
                columns.set_velocity(index, velocity);
                self.history
                    .remainders
                    .push(Remainder { position, lost: delta - (position - start) });
            }
        }
    }

    pub fn validate(&self) {
        assert_eq!(self.history.ids.len(), self.balls.len(), "each ball has an id");
        assert!(self.balls.len() <= self.all.len(), "each ball has a body");
        assert!(self.pool_starts.is_sorted(), "the pools are in order");
        assert!(self.pool_starts.last().is_none_or(|&start| start as usize <= self.balls.len()));
        for body in &self.all[self.balls.len()..] {
            assert_eq!(body.inverse_mass, 0.0, "only balls are dynamic");
        }
    }
}
