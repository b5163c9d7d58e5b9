//! The part that cloths take in an island's step.

use super::{constraints::set::ClothContext, instance::ClothInstance, model::ClothModel};
use crate::{
    collision::ColliderSet,
    dynamics::solver::{
        bodies::Bodies,
        constraint_set::ConstraintSet,
        context::{SolverContext, Substep},
        forces::SubstepForces,
    },
    modules::UniformForces,
    particles::Particles,
    simd::dispatch,
    step::StepContext,
};

/// A cloth and its pool, as they are given to an island for one step.
pub struct ClothPool<'a> {
    /// The cloth.
    pub cloth: &'a mut ClothInstance,
    /// Its particles, which it must [fit](ClothInstance::fits).
    pub particles: &'a mut Particles,
    /// Its collision layers, as bits.
    pub layers: u32,
    /// The uniform forces on it. The solver reads their drag.
    pub uniform: UniformForces,
    /// Its step.
    pub context: &'a StepContext,
    /// The colliders that it can touch.
    pub colliders: ColliderSet<'a>,
}

/// An island's cloths, as one of its constraint sets.
///
/// In each substep one cloth goes through all of its own sets before the next cloth starts, while
/// its particles are in the cache.
pub(crate) struct Cloths<'a, 'pool>(pub &'a mut [ClothPool<'pool>]);

impl ConstraintSet for Cloths<'_, '_> {
    fn prepare(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        for pool in self.0.iter_mut() {
            pool.prepare(bodies, step.h);
        }
    }

    fn solve_substep(&mut self, bodies: &mut Bodies, _: &SolverContext, substep: Substep) {
        for pool in self.0.iter_mut() {
            pool.solve_substep(bodies, substep);
        }
    }

    fn finish(&mut self, _: &mut Bodies, _: &SolverContext) {
        for pool in self.0.iter_mut() {
            pool.finish();
        }
    }
}

fn context<'a>(
    model: &'a ClothModel,
    layers: u32,
    colliders: ColliderSet<'a>,
    context: &StepContext,
) -> ClothContext<'a> {
    ClothContext { model, layers, colliders, dt: context.dt as f32, simd: context.simd.get() }
}

impl ClothPool<'_> {
    fn prepare(&mut self, bodies: &Bodies, h: f32) {
        debug_assert!(self.cloth.fits(self.particles), "the pool holds the cloth's particles");
        let ClothInstance { model, particles, sets, .. } = &mut *self.cloth;
        let cloth = context(model, self.layers, self.colliders, self.context);
        let forces = SubstepForces::new(&self.uniform, cloth.dt, h);
        particles.gather(self.particles, &model.topology, &model.masses, forces, h);
        for set in sets {
            set.prepare(particles, bodies, &cloth);
        }
    }

    fn solve_substep(&mut self, bodies: &mut Bodies, substep: Substep) {
        let ClothInstance { model, particles, sets, .. } = &mut *self.cloth;
        let cloth = context(model, self.layers, self.colliders, self.context);
        dispatch!(cloth.simd, simd => particles.integrate(simd));
        for set in sets {
            set.solve_substep(particles, bodies, &cloth, substep);
        }
    }

    fn finish(&mut self) {
        let ClothInstance { model, particles, sets, .. } = &mut *self.cloth;
        particles.scatter(self.particles, &model.topology);
        for set in sets {
            set.finish(self.particles, model);
        }
        self.cloth.tear_overstretched(self.particles);
    }
}
