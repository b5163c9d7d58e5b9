//! The solver's view of a pool of balls.

use std::f32::consts::TAU;

use crate::{
    collision::{ColliderSet, Filter, Hits},
    effect::{Collision, Mass},
    modules::UniformForces,
    particles::{Attribute, Particles},
    step::StepContext,
};

/// A pool whose particles the solver moves as balls, which do not rotate.
pub struct BallPool<'a> {
    /// Identifies the pool from step to step.
    pub id: u32,
    /// The particles to move.
    pub particles: &'a mut Particles,
    /// How the particles collide.
    pub collision: Collision,
    /// The rule that gives a particle's mass from its size, where `masses` has none.
    pub mass: Mass,
    /// Each particle's own mass. It may be empty.
    pub masses: &'a [f32],
    /// The pool's collision layers, and its effect.
    pub filter: Filter,
    /// The uniform forces on the pool. The solver reads their drag.
    pub uniform: UniformForces,
    /// The pool's step, which gives the frame of its positions.
    pub context: &'a StepContext,
    /// The colliders that the particles can hit.
    pub colliders: ColliderSet<'a>,
    /// Where to report hits on colliders, if anything reads them.
    pub hits: Option<&'a Hits>,
}

impl BallPool<'_> {
    /// Turns each ball's sprite by its spin, which no contact changes.
    pub(crate) fn spin(&mut self) {
        if !self.particles.stored().contains(Attribute::Rotation) {
            return;
        }
        let columns = self.particles.columns_mut();
        for index in 0..columns.rotation.len() {
            let turn = columns.spin[index] * self.context.dt as f32 * columns.share_of(index);
            columns.rotation[index] = (columns.rotation[index] + turn) % TAU;
        }
    }
}
