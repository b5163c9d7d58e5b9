//! Takes pinned and grabbed particles to their targets.

use super::set::{ClothConstraintSet, ClothContext};
use crate::{
    dynamics::{
        cloth::{model::ClothModel, particles::ClothParticles},
        solver::bodies::Bodies,
    },
    particles::Particles,
};

/// A held particle is kinematic, and moves in a straight line to its target during the step.
#[derive(Debug)]
pub(super) struct PinConstraints;

impl ClothConstraintSet for PinConstraints {
    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        for target in &cloth.model.pins.targets {
            let path =
                target.position.to_vec3a() - particles.origin - particles.position(target.slot);
            particles.make_kinematic(target.slot, path / cloth.dt);
        }
    }

    /// Removes the rounding error that the substeps have added.
    fn finish(&mut self, pool: &mut Particles, model: &ClothModel) {
        let mut columns = pool.columns_mut();
        for target in &model.pins.targets {
            columns.set_position(model.topology.pool_index(target.slot), target.position);
        }
    }
}
