//! An island's one array of bodies, which is copied out of its pools for a step, in world space.

use std::f32::consts::TAU;

use bevy_math::Vec3A;

use super::{ball_pool::BallPool, context::SolverContext, forces::SubstepForces};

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
    /// Identifies each ball from step to step: its pool's id above its particle's key. The ids are
    /// in ascending order, except where keys wrap round.
    pub ids: Vec<u64>,
    /// The index of each pool's first ball.
    pub pool_starts: Vec<u32>,
}

impl Bodies {
    /// Copies in every pool's particles, with their velocities from before the `Force` stage.
    pub fn gather(&mut self, step: &SolverContext) {
        self.all.clear();
        self.balls.clear();
        self.ids.clear();
        self.pool_starts.clear();
        for (pool_index, pool) in (0..).zip(step.pools) {
            self.pool_starts.push(self.balls.len() as u32);
            let columns = pool.particles.columns();
            let pose = pool.context.pool_pose();
            let to_world = pose.to_world();
            let size_scale = pose.size_scale();
            let forces = SubstepForces::new(&pool.uniform, step.dt, step.h);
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
                self.all.push(Body { velocity, inverse_mass, ..Body::default() });
                self.balls.push(Ball {
                    start: to_world.transform_point3a(columns.position_of(index).into()),
                    velocity_gain: gain,
                    velocity_decay: if is_dynamic { forces.decay } else { 1.0 },
                    radius: 0.5 * size * pool.collision.radius,
                    pool: pool_index,
                    layers: if pool.collision.mutual { pool.layers } else { 0 },
                });
                self.ids.push(u64::from(pool.id) << 32 | u64::from(columns.key[index]));
            }
        }
    }

    /// Adds a body of infinite mass that keeps the given velocity, and returns its index. It stands
    /// for a spring's anchor, or for the surface of a collider.
    pub fn add_kinematic(&mut self, velocity: Vec3A) -> u32 {
        self.all.push(Body { velocity, ..Body::default() });
        self.all.len() as u32 - 1
    }

    /// Applies one substep of the forces.
    pub fn integrate_velocities(&mut self) {
        for (body, ball) in self.all.iter_mut().zip(&self.balls) {
            body.velocity = body.velocity * ball.velocity_decay + ball.velocity_gain;
        }
    }

    /// Moves every body for `h` seconds.
    ///
    /// A free ball moves at its mean velocity over the substep, which is exact under constant
    /// acceleration. A constrained ball moves at its final velocity, since with the mean a ball at
    /// rest would creep against the forces.
    pub fn integrate_positions(&mut self, h: f32) {
        let (dynamic, kinematic) = self.all.split_at_mut(self.balls.len());
        for (body, ball) in dynamic.iter_mut().zip(&self.balls) {
            let lag = if body.is_constrained { 0.0 } else { 0.5 };
            body.delta_position += (body.velocity - ball.velocity_gain * lag) * h;
            body.is_constrained = false;
        }
        for body in kinematic {
            body.delta_position += body.velocity * h;
        }
    }

    /// Copies the results back to the pools. A ball whose motion has overflowed stops where it was.
    pub fn scatter(&self, pools: &mut [BallPool]) {
        for (pool, &start) in pools.iter_mut().zip(&self.pool_starts) {
            let to_pool = pool.context.pool_pose().to_local().matrix3;
            let mut columns = pool.particles.columns_mut();
            columns.save_previous();
            for (index, body) in self.all[start as usize..][..columns.len()].iter().enumerate() {
                let delta = to_pool * body.delta_position;
                let velocity = to_pool * body.velocity;
                if delta.is_finite() && velocity.is_finite() {
                    columns.set_position(index, columns.position_of(index) + delta.to_vec3());
                    columns.set_velocity(index, velocity.into());
                } else {
                    columns.set_velocity(index, Vec3A::ZERO.into());
                }
            }
            for (rotation, spin) in columns.rotation.iter_mut().zip(&*columns.spin) {
                *rotation = (*rotation + spin * pool.context.dt as f32) % TAU;
            }
        }
    }

    pub fn validate(&self) {
        assert_eq!(self.ids.len(), self.balls.len(), "each ball has an id");
        assert!(self.balls.len() <= self.all.len(), "each ball has a body");
        assert!(self.pool_starts.is_sorted(), "the pools are in order");
        assert!(self.pool_starts.last().is_none_or(|&start| start as usize <= self.balls.len()));
        for body in &self.all[self.balls.len()..] {
            assert_eq!(body.inverse_mass, 0.0, "only balls are dynamic");
        }
    }
}
