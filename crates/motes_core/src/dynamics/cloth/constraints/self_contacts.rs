//! Self-collision. Each particle is a ball as wide as the cloth's spacing, so that none can pass
//! between the others.

use bevy_math::Vec3A;

use super::set::{ClothConstraintSet, ClothContext};
use crate::dynamics::{
    cloth::{changes::Changes, model::ClothModel, particles::ClothParticles},
    solver::{bodies::Bodies, context::Substep},
    spatial_hash::SpatialHash,
};

/// The search for one particle's pairs stops after about this many.
const MAX_CANDIDATES: usize = 256;
/// Particles that are near each other in the cloth may close to this fraction of their distance at
/// rest, so that their contact does not fight their edges.
const REST_DISTANCE_FRACTION: f32 = 0.7;

/// Two particles that may touch in this step.
#[derive(Debug, Clone, Copy)]
struct Pair {
    slots: [u32; 2],
    min_distance: f32,
}

#[derive(Debug, Default)]
pub(super) struct SelfContacts {
    hash: SpatialHash,
    pairs: Vec<Pair>,
}

impl ClothConstraintSet for SelfContacts {
    fn update(&mut self, _: &ClothModel, changes: Changes) {
        if changes.layout {
            self.pairs.clear();
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        self.pairs.clear();
        let ClothContext { model, dt, .. } = *cloth;
        if !model.settings.self_collision {
            return;
        }
        let rest_length = model.settings.rest_length;
        let diameter = model.spacing * rest_length.min(1.0);
        let slots = 0..model.topology.particle_count() as u32;
        // Only motion relative to the whole cloth can bring two particles together.
        let mean_velocity =
            slots.clone().map(|slot| particles.velocity(slot)).sum::<Vec3A>() / slots.len() as f32;
        let spheres = slots.map(|slot| {
            let travel = particles.velocity(slot).distance(mean_velocity) * dt;
            (slot, particles.position(slot), 0.55 * diameter + travel.min(1.5 * diameter))
        });
        self.hash.fill(spheres.clone());
        for (a, center, radius) in spheres {
            self.hash.pairs_of(a, center, radius, MAX_CANDIDATES, |b| {
                let near_limit =
                    REST_DISTANCE_FRACTION * model.layout_distance([a, b]) * rest_length;
                let min_distance = diameter.min(near_limit);
                let approach = particles.velocity(a).distance(particles.velocity(b)) * dt;
                let reach = min_distance + 0.25 * diameter + approach;
                if center.distance(particles.position(b)) < reach {
                    self.pairs.push(Pair { slots: [a, b], min_distance });
                }
            });
        }
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        _: &ClothContext,
        _: Substep,
    ) {
        for &Pair { slots: [a, b], min_distance } in &self.pairs {
            let offset = particles.offset(a, b);
            let distance = offset.length();
            let (wa, wb) = (particles.inverse_mass(a), particles.inverse_mass(b));
            let divisor = distance * (wa + wb);
            if distance < min_distance && divisor > 0.0 {
                let correction = offset * ((min_distance - distance) / divisor);
                particles.correct(a, -correction * wa);
                particles.correct(b, correction * wb);
            }
        }
    }

    fn validate(&self, model: &ClothModel) {
        for &Pair { slots: [a, b], .. } in &self.pairs {
            assert!(a != b && (a.max(b) as usize) < model.topology.particle_count());
        }
    }
}
