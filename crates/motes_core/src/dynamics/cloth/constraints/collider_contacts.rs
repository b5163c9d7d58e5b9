//! Contacts between a cloth's particles and colliders.

use bevy_math::{Vec3A, bounding::BoundingVolume};

use super::{
    friction::contact_correction,
    set::{ClothConstraintSet, ClothContext},
};
use crate::{
    collision::{Collider, Extent, Frame},
    dynamics::{
        cloth::{changes::Changes, model::ClothModel, particles::ClothParticles},
        solver::{bodies::Bodies, context::Substep},
        spatial_hash::SpatialHash,
    },
};

/// Up to this many colliders, each is tested against every particle.
const FEW_COLLIDERS: usize = 8;
/// A particle that is near more of a collider's pieces than this searches for them in each substep.
const MAX_PIECES: usize = 16;

/// A particle that may touch a collider in this step.
#[derive(Debug, Clone, Copy)]
struct Candidate {
    /// The collider's index among those that the cloth meets.
    collider: u32,
    /// The convex piece, or `None` for any that is on the particle's way.
    piece: Option<u32>,
    slot: u32,
}

#[derive(Debug, Default)]
pub(super) struct ColliderContacts {
    /// In order of collider.
    candidates: Vec<Candidate>,
    /// For each slot, how far from its start it may touch something in this step.
    reaches: Vec<f32>,
    /// The particles, if there are many colliders.
    hash: SpatialHash,
}

impl ClothConstraintSet for ColliderContacts {
    fn update(&mut self, _: &ClothModel, changes: Changes) {
        if changes.layout {
            self.candidates.clear();
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        self.candidates.clear();
        if cloth.colliders.len() == 0 {
            return;
        }
        self.measure_reaches(particles, cloth);
        let Self { candidates, reaches, hash } = self;
        let slots = (0..reaches.len() as u32).filter(|&slot| particles.inverse_mass(slot) > 0.0);
        let are_many = cloth.colliders.len() > FEW_COLLIDERS;
        if are_many {
            hash.fill(
                slots.clone().map(|slot| (slot, particles.position(slot), reaches[slot as usize])),
            );
        }
        for (index, collider) in (0..).zip(cloth.colliders.iter()) {
            let frames = [collider.frame(0.0), collider.frame(1.0)];
            let test = |slot: u32| {
                let (first, position) =
                    (candidates.len(), particles.origin + particles.position(slot));
                collider.near(&frames, position, reaches[slot as usize], |touch| {
                    candidates.push(Candidate { collider: index, piece: Some(touch.piece), slot });
                });
                if candidates.len() - first > MAX_PIECES {
                    candidates.truncate(first);
                    candidates.push(Candidate { collider: index, piece: None, slot });
                }
            };
            match collider.swept_box().filter(|_| are_many) {
                Some(aabb) => {
                    let center = aabb.center() - particles.origin;
                    hash.overlapping(center, aabb.half_size().length(), test);
                }
                None => slots.clone().for_each(test),
            }
        }
        particles.is_in_free_flight &= candidates.is_empty();
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        substep: Substep,
    ) {
        for candidates in self.candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = cloth.colliders.get(candidates[0].collider as usize);
            let [before, after] =
                substep.interval().map(|t| collider.frame(t).measured_from(particles.origin));
            let radius = cloth.radius.max(1e-4);
            let room = match collider.shape.extent(collider.scale()) {
                Extent::Outside(half) if half.min_element() < radius => Some(half),
                _ => None,
            };
            let friction = cloth.model.settings.friction;
            let contact = Contact { collider, before, after, radius, room, friction };
            for &Candidate { piece, slot, .. } in candidates {
                match piece {
                    Some(piece) => contact.solve(particles, piece, slot),
                    None => contact.solve_along_path(particles, slot),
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

impl ColliderContacts {
    fn measure_reaches(&mut self, particles: &ClothParticles, cloth: &ClothContext) {
        let ClothContext { model, dt, radius, .. } = *cloth;
        // The edges can pass a pin's speed to any particle within the step.
        let pin_speeds = model.pins.targets.iter().map(|pin| particles.velocity(pin.slot).length());
        let pin_speed = pin_speeds.fold(0.0, f32::max);
        let margin = radius + 0.5 * model.spacing;
        self.reaches.clear();
        self.reaches.extend(
            (0..model.topology.particle_count() as u32)
                .map(|slot| margin + (1.5 * particles.velocity(slot).length() + pin_speed) * dt),
        );
    }
}

/// A collider during one substep, as a cloth meets it.
struct Contact<'a> {
    collider: &'a Collider,
    before: Frame,
    after: Frame,
    radius: f32,
    /// The half sizes of a container that is thinner than the cloth, as a 2D effect's may be.
    room: Option<Vec3A>,
    friction: f32,
}

impl Contact<'_> {
    /// Keeps a particle in front of the plane that faced it at the start of the substep, so it
    /// cannot cross a collider, however thin that is.
    #[inline]
    fn solve(&self, particles: &mut ClothParticles, piece: u32, slot: u32) {
        let start = particles.previous_position(slot);
        let (distance, normal) = self.collider.distance(&self.before, piece, start);
        // Between walls that are too close for it, a particle keeps to the middle.
        let radius = self.room.map_or(self.radius, |half| {
            let across = |axis: usize| self.before.direction(Vec3A::AXES[axis]).dot(normal).abs();
            self.radius.min(half[Vec3A::new(across(0), across(1), across(2)).max_position()])
        });
        let motion = particles.position(slot) - start - self.before.carry(&self.after, start);
        let depth = -(distance - radius).max(0.0) - motion.dot(normal);
        if depth > 0.0 {
            particles.correct(slot, contact_correction(normal, depth, motion, self.friction));
        }
        // A particle that started inside is moved out without gaining any speed from it.
        if distance < radius {
            let overlap = (radius - distance + depth.min(0.0)).max(0.0);
            particles.displace(slot, normal * overlap);
        }
    }

    /// Solves a particle against each piece near its path. One piece can turn it toward another,
    /// so it looks as far to the side as it moves.
    fn solve_along_path(&self, particles: &mut ClothParticles, slot: u32) {
        let from = self.before.local(particles.previous_position(slot));
        let reach = 2.0 * self.radius + from.distance(self.after.local(particles.position(slot)));
        self.collider.shape.pieces(
            self.collider.scale(),
            from - reach,
            from + reach,
            &mut |piece| {
                self.solve(particles, piece, slot);
            },
        );
    }
}
