//! Contacts between a cloth's particles and colliders.

use super::{
    friction::contact_correction,
    set::{ClothConstraintSet, ClothContext},
};
use crate::dynamics::{
    cloth::{changes::Changes, model::ClothModel, particles::ClothParticles},
    solver::{bodies::Bodies, context::Substep},
};

/// A particle that may touch a convex piece of a collider in this step.
#[derive(Debug, Clone, Copy)]
struct Candidate {
    /// The collider's index among those that the cloth meets.
    collider: u32,
    piece: u32,
    slot: u32,
}

#[derive(Debug, Default)]
pub(super) struct ColliderContacts {
    /// In order of collider.
    candidates: Vec<Candidate>,
}

impl ClothConstraintSet for ColliderContacts {
    fn update(&mut self, _: &ClothModel, changes: Changes) {
        if changes.layout {
            self.candidates.clear();
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        self.candidates.clear();
        let ClothContext { model, dt, .. } = *cloth;
        // The edges can pass a pin's speed to any particle within the step.
        let pin_speeds = model.pins.targets.iter().map(|pin| particles.velocity(pin.slot).length());
        let pin_speed = pin_speeds.fold(0.0, f32::max);
        let margin = 0.5 * (model.settings.thickness + model.spacing);
        for (index, collider) in (0..).zip(cloth.colliders.iter()) {
            let frames = [collider.frame(0.0), collider.frame(1.0)];
            let slots = 0..model.topology.particle_count() as u32;
            for slot in slots.filter(|&slot| particles.inverse_mass(slot) > 0.0) {
                let reach = margin + (1.5 * particles.velocity(slot).length() + pin_speed) * dt;
                let position = particles.origin + particles.position(slot);
                collider.near(&frames, position, reach, |touch| {
                    self.candidates.push(Candidate { collider: index, piece: touch.piece, slot });
                });
            }
        }
    }

    /// Keeps each particle in front of the plane that faced it at the start of the substep, so it
    /// cannot cross a collider, however thin that is.
    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        substep: Substep,
    ) {
        let (colliders, friction) = (cloth.colliders, cloth.model.settings.friction);
        let radius = (0.5 * cloth.model.settings.thickness).max(1e-4);
        for candidates in self.candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = colliders.get(candidates[0].collider as usize);
            let [before, after] =
                substep.interval().map(|t| collider.frame(t).measured_from(particles.origin));
            for &Candidate { piece, slot, .. } in candidates {
                let start = particles.previous_position(slot);
                let (distance, normal) = collider.distance(&before, piece, start);
                let motion = particles.position(slot) - start - before.carry(&after, start);
                let depth = -(distance - radius).max(0.0) - motion.dot(normal);
                if depth > 0.0 {
                    particles.correct(slot, contact_correction(normal, depth, motion, friction));
                }
                // A particle that started inside is moved out without gaining any speed from it.
                if distance < radius {
                    let overlap = (radius - distance + depth.min(0.0)).max(0.0);
                    particles.displace(slot, normal * overlap);
                }
            }
        }
    }

    fn validate(&self, model: &ClothModel) {
        assert!(self.candidates.is_sorted_by_key(|candidate| candidate.collider));
        let count = model.topology.particle_count();
        assert!(self.candidates.iter().all(|candidate| (candidate.slot as usize) < count));
    }
}
