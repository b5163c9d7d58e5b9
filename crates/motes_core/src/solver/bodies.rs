//! The solver's balls, copied out of their pools for a step.

use bevy_math::{Affine3A, Vec3A};

use super::Spread;
use crate::{
    Particles,
    contact::{Hits, Obstacles},
    effect::Emitter,
    step::{Steady, Tick},
};

/// A pool whose particles the solver moves as balls.
pub struct BallPool<'a> {
    /// Identifies the pool from step to step.
    pub id: u32,
    /// Its particles.
    pub particles: &'a mut Particles,
    /// Its settings.
    pub settings: &'a Emitter,
    /// Each particle's mass, or none to use the settings' rule.
    pub masses: &'a [f32],
    /// Its layers, as bits.
    pub layers: u32,
    /// Its steady forces.
    pub steady: Steady,
    /// Its step.
    pub tick: &'a Tick,
    /// What it bounces off.
    pub obstacles: Obstacles<'a>,
    /// Where its hits go, if anyone wants them.
    pub hits: Option<&'a Hits>,
}

/// What the constraints change.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Body {
    pub velocity: Vec3A,
    /// Since the start of the step. Working with this keeps precision far from the origin.
    pub moved: Vec3A,
    pub inverse_mass: f32,
    /// Whether a contact or a spring holds it up in this substep.
    pub held: bool,
}

/// The rest of a ball.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ball {
    pub start: Vec3A,
    /// What the forces add to its velocity in a substep.
    pub gained: Vec3A,
    pub kept: f32,
    pub radius: f32,
    /// An index into the group's pools.
    pub pool: u32,
    /// The layers on which it meets other particles. None if it does not.
    pub layers: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Bodies {
    /// One for each ball, and then one for each wall contact and anchor, which nothing moves.
    pub all: Vec<Body>,
    pub balls: Vec<Ball>,
    /// For each ball, its pool's id and its key. They rise.
    pub ids: Vec<u64>,
    /// Where each pool's balls start.
    pub firsts: Vec<u32>,
}

impl Bodies {
    pub fn gather(&mut self, pools: &[BallPool], dt: f32, h: f32) {
        self.all.clear();
        self.balls.clear();
        self.ids.clear();
        self.firsts.clear();
        for (nth, pool) in (0..).zip(pools) {
            self.firsts.push(self.balls.len() as u32);
            let (columns, frame) = (pool.particles.columns(), pool.tick.pool_pose());
            let (to_world, spread) = (frame.to_world(), Spread::new(&pool.steady, dt, h));
            let rule = &pool.settings.collision;
            for index in 0..pool.particles.len() {
                let size = columns.size[index] * frame.size_scale();
                let mass =
                    pool.masses.get(index).copied().unwrap_or_else(|| pool.settings.mass.of(size));
                let inverse_mass = 1.0 / mass.max(1e-12);
                let after = to_world.transform_vector3a(columns.velocity_of(index).into());
                let before = pool.particles.before_forces.get(index);
                let velocity =
                    before.map_or(after, |&before| to_world.transform_vector3a(before.into()));
                let free = inverse_mass > 0.0;
                self.all.push(Body { velocity, inverse_mass, ..Body::default() });
                self.balls.push(Ball {
                    start: to_world.transform_point3a(columns.position_of(index).into()),
                    gained: if free { spread.gained(velocity, after) } else { Vec3A::ZERO },
                    kept: if free { spread.kept } else { 1.0 },
                    radius: 0.5 * size * rule.radius,
                    pool: nth,
                    layers: if rule.mutual { pool.layers } else { 0 },
                });
                self.ids.push(u64::from(pool.id) << 32 | u64::from(columns.key[index]));
            }
        }
    }

    /// Adds a body that keeps its velocity whatever pushes it, and returns its index.
    pub fn add_driven(&mut self, velocity: Vec3A) -> u32 {
        self.all.push(Body { velocity, ..Body::default() });
        self.all.len() as u32 - 1
    }

    pub fn accelerate(&mut self) {
        for (body, ball) in self.all.iter_mut().zip(&self.balls) {
            body.velocity = body.velocity * ball.kept + ball.gained;
        }
    }

    pub fn advance(&mut self, h: f32) {
        let (balls, driven) = self.all.split_at_mut(self.balls.len());
        for (body, ball) in balls.iter_mut().zip(&self.balls) {
            // In free flight the mean velocity of the substep is exact. What is held up would
            // creep against the forces with it.
            let mean = body.velocity - ball.gained * if body.held { 0.0 } else { 0.5 };
            body.moved += mean * h;
            body.held = false;
        }
        driven.iter_mut().for_each(|body| body.moved += body.velocity * h);
    }

    pub fn scatter(&self, pools: &mut [BallPool]) {
        for (pool, &first) in pools.iter_mut().zip(&self.firsts) {
            let to_pool: Affine3A = pool.tick.pool_pose().to_local();
            let mut columns = pool.particles.columns_mut();
            columns.note_previous();
            for (index, body) in self.all[first as usize..][..columns.len()].iter().enumerate() {
                let (moved, velocity) =
                    (to_pool.matrix3 * body.moved, to_pool.matrix3 * body.velocity);
                let sound = moved.is_finite() && velocity.is_finite();
                if sound {
                    columns.set_position(index, columns.position_of(index) + moved.to_vec3());
                }
                columns.set_velocity(index, if sound { velocity } else { Vec3A::ZERO }.into());
            }
            for (rotation, spin) in columns.rotation.iter_mut().zip(&*columns.spin) {
                *rotation = (*rotation + spin * pool.tick.dt as f32) % std::f32::consts::TAU;
            }
        }
    }
}
