//! The part that cloths take in an island's step.

use super::{
    changes::Changes,
    constraints::set::ClothContext,
    instance::{ClothInstance, SETTLING_STEPS},
    model::ClothModel,
    subdivision::Motion,
};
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
            pool.prepare(bodies, step);
        }
    }

    fn solve_substep(&mut self, bodies: &mut Bodies, _: &SolverContext, substep: Substep) {
        for pool in self.0.iter_mut() {
            let parts = pool.cloth.parts;
            for part in 0..parts {
                let (index, count) = (substep.index * parts + part, substep.count * parts);
                pool.solve_substep(bodies, Substep { index, count });
            }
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
    let radius = 0.5 * model.settings.thickness * context.scale;
    ClothContext {
        model,
        layers,
        colliders,
        radius,
        dt: context.dt as f32,
        time: context.time,
        simd: context.simd.get(),
    }
}

impl ClothPool<'_> {
    /// A cloth that can meet balls keeps to the island's substeps, which the balls take. So does one that a
    /// character wears, whose limits keep it from being thrown about.
    fn choose_parts(&mut self, bodies: &Bodies, step: &SolverContext) -> u32 {
        let ClothInstance { model, subdivision, settling_steps, .. } = &mut *self.cloth;
        let meets_balls = model.settings.mutual && !bodies.balls.is_empty();
        if meets_balls || model.skin.is_some() {
            return 1;
        }
        let (pool, colliders) = (&*self.particles, self.colliders);
        let gravity = self.uniform.acceleration.length();
        let motion = Motion { model, pool, colliders, gravity, dt: step.dt };
        if *settling_steps > 0 {
            motion.parts_for(f32::INFINITY, step.substeps)
        } else if model.settings.is_inextensible() {
            subdivision.parts(&motion, step.substeps)
        } else {
            motion.parts_for_weight(step.substeps)
        }
    }

    /// A cloth that finds itself inside a collider has no inertia while it is drawn out. A character's has its limits.
    fn settle_if_caught(&mut self) {
        let ClothInstance { model, initial_overlap, settling_steps, .. } = &mut *self.cloth;
        let cloth = context(model, self.layers, self.colliders, self.context);
        if model.skin.is_none()
            && initial_overlap.is_found(self.particles, &cloth, self.context.simd)
        {
            *settling_steps = SETTLING_STEPS;
        }
    }

    fn prepare(&mut self, bodies: &Bodies, step: &SolverContext) {
        debug_assert!(self.cloth.fits(self.particles), "the pool holds the cloth's particles");
        if self.cloth.effect_scale != self.context.scale {
            self.cloth.effect_scale = self.context.scale;
            self.cloth.refresh(self.particles, Changes { size: true, ..Changes::default() });
        }
        self.settle_if_caught();
        self.cloth.parts = self.choose_parts(bodies, step);
        let h = step.h / self.cloth.parts as f32;
        let ClothInstance { model, particles, sets, settling_steps, .. } = &mut *self.cloth;
        let cloth = context(model, self.layers, self.colliders, self.context);
        let mut forces = SubstepForces::new(&self.uniform, cloth.dt, h);
        if *settling_steps > 0 {
            *settling_steps -= 1;
            forces = forces.without_inertia();
        }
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
        let ClothInstance { model, particles, sets, initial_overlap, .. } = &mut *self.cloth;
        if particles.is_in_free_flight {
            particles.correct_free_flight(
                self.particles,
                &model.topology,
                &model.masses,
                self.uniform.drag,
            );
        }
        particles.scatter(self.particles, &model.topology);
        for set in sets {
            set.finish(self.particles, model);
        }
        if model.skin.is_none() {
            let cloth = context(model, self.layers, self.colliders, self.context);
            initial_overlap.remember(self.particles, &cloth);
        }
        if self.cloth.model.scale.is_steady(self.context.time) {
            self.cloth.tear_overstretched(self.particles);
        }
    }
}
