//! The interface between a cloth and one kind of constraint on its particles.

use std::fmt::Debug;

use fearless_simd::Level;

use crate::{
    collision::ColliderSet,
    dynamics::{
        cloth::{changes::Changes, model::ClothModel, particles::ClothParticles},
        solver::{bodies::Bodies, context::Substep},
    },
    particles::Particles,
};

/// What stays constant for one cloth during a step.
pub(crate) struct ClothContext<'a> {
    pub model: &'a ClothModel,
    /// The cloth's collision layers, as bits.
    pub layers: u32,
    pub colliders: ColliderSet<'a>,
    /// Half of the cloth's thickness, at the scale of its effect.
    pub radius: f32,
    /// The length of the step, in seconds.
    pub dt: f32,
    /// The cloth's clock at its start.
    pub time: f64,
    pub simd: Level,
}

impl ClothContext<'_> {
    /// How far from a collider its particles stay. It is never so small that rounding could put one behind a triangle.
    pub fn contact_radius(&self) -> f32 {
        self.radius.max(1e-4)
    }
}

/// All of a cloth's constraints of one kind. `bodies` holds the balls of the cloth's island.
pub(crate) trait ClothConstraintSet: Debug + Send + Sync {
    /// Brings what the set keeps between steps up to date, after the model has changed.
    fn update(&mut self, _model: &ClothModel, _changes: Changes) {}

    /// Builds the constraints, once in each step.
    fn prepare(
        &mut self,
        _particles: &mut ClothParticles,
        _bodies: &Bodies,
        _cloth: &ClothContext,
    ) {
    }

    /// Corrects the predicted positions, once in each substep.
    fn solve_substep(
        &mut self,
        _particles: &mut ClothParticles,
        _bodies: &mut Bodies,
        _cloth: &ClothContext,
        _substep: Substep,
    ) {
    }

    /// Runs once in each step, after the particles have been copied back to the pool.
    fn finish(&mut self, _pool: &mut Particles, _model: &ClothModel) {}

    /// Asserts the set's invariants, without allocating.
    fn validate(&self, _model: &ClothModel) {}
}
