//! The parts of a cloth that stay inside a solid, such as a rug's under a sunken crate or in a pillar.
//!
//! Each particle would leave by its nearest side, and their springs would be left stretched across the solid.
//! So a whole patch is let in, or none of it. The cloth is then held as if it had a hole there.

use bevy_math::{FloatOrd, Vec3A};

use super::{
    candidate::{Candidate, Pair},
    set::ClothContext,
};
use crate::dynamics::cloth::particles::ClothParticles;

/// A particle that is nearer a solid than this many of the cloth's radii belongs to its neighbour's patch.
const OVERLAP: f32 = 0.75;
/// A solid goes right through a patch if the sum of the ways out is below this part of the sum of their lengths.
const AGREEMENT: f32 = 0.4;
/// Two directions are opposite if the cosine between them is below this.
const OPPOSITE: f32 = -0.5;

/// A particle that overlaps a collider.
#[derive(Debug, Clone, Copy)]
struct Overlap {
    slot: u32,
    distance: f32,
    normal: Vec3A,
    is_in_a_patch: bool,
}

#[derive(Debug, Default)]
pub(super) struct Embedded {
    /// The id of a collider, and a slot that is embedded in it. They are sorted.
    list: Vec<(u64, u32)>,
    /// The same, while it is made for the next step.
    next: Vec<(u64, u32)>,
    /// Those of one collider, in order of slot, and some that edges join.
    overlaps: Vec<Overlap>,
    patch: Vec<Overlap>,
}

impl Embedded {
    pub fn clear(&mut self) {
        self.list.clear();
    }

    pub fn contains(&self, collider_id: u64, slot: u32) -> bool {
        self.list.binary_search(&(collider_id, slot)).is_ok()
    }

    /// Finds the patches for a step, and appends them to `let_in`. That has the squeezed particles, and is sorted.
    pub fn update(
        &mut self,
        candidates: &[Candidate],
        let_in: &mut Vec<Pair>,
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        let squeezed = ..let_in.len();
        self.next.clear();
        for candidates in candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = candidates[0].collider;
            let id = cloth.colliders.get(collider as usize).id;
            self.find_overlaps(candidates, particles, cloth);
            for first in 0..self.overlaps.len() {
                self.gather_patch(first, cloth);
                let is_let_in = |&Overlap { slot, distance, .. }: &Overlap| {
                    let pair = Pair { collider, slot };
                    self.contains(id, slot)
                        || distance < 0.0 && let_in[squeezed].binary_search(&pair).is_ok()
                };
                if self.patch.iter().any(is_let_in) || self.is_pierced(particles, cloth) {
                    self.next.extend(self.patch.iter().map(|it| (id, it.slot)));
                    let_in.extend(self.patch.iter().map(|it| Pair { collider, slot: it.slot }));
                }
            }
        }
        self.next.sort_unstable();
        std::mem::swap(&mut self.list, &mut self.next);
    }

    /// An embedded particle counts until it is quite clear, so that nothing then pushes it.
    fn find_overlaps(
        &mut self,
        candidates: &[Candidate],
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        self.overlaps.clear();
        let collider = cloth.colliders.get(candidates[0].collider as usize);
        if collider.is_endless() {
            return;
        }
        let (frame, radius) = (collider.frame_from(particles.origin, 0.0), cloth.contact_radius());
        for &Candidate { piece, slot, clearance, .. } in candidates {
            let overlaps = clearance < OVERLAP * radius
                || clearance < radius && self.contains(collider.id, slot);
            if let Some(piece) = piece.filter(|_| overlaps) {
                let (distance, normal) = collider.distance(&frame, piece, particles.position(slot));
                self.overlaps.push(Overlap { slot, distance, normal, is_in_a_patch: false });
            }
        }
        self.overlaps.sort_unstable_by_key(|it| (it.slot, FloatOrd(it.distance)));
        self.overlaps.dedup_by_key(|it| it.slot);
    }

    /// Gathers the overlaps that edges join to one of them. There are none if that was in an earlier patch.
    fn gather_patch(&mut self, first: usize, cloth: &ClothContext) {
        self.patch.clear();
        self.add_to_patch(first);
        let mut next = 0;
        while let Some(&Overlap { slot, .. }) = self.patch.get(next) {
            next += 1;
            for neighbor in cloth.model.neighbors(slot) {
                if let Some(nth) = self.find(neighbor) {
                    self.add_to_patch(nth);
                }
            }
        }
    }

    fn find(&self, slot: u32) -> Option<usize> {
        self.overlaps.binary_search_by_key(&slot, |it| it.slot).ok()
    }

    fn add_to_patch(&mut self, nth: usize) {
        let overlap = &mut self.overlaps[nth];
        if !overlap.is_in_a_patch {
            overlap.is_in_a_patch = true;
            self.patch.push(*overlap);
        }
    }

    /// Whether the patch has no one side to leave its solid by, or would pull the cloth behind it in.
    fn is_pierced(&self, particles: &ClothParticles, cloth: &ClothContext) -> bool {
        let mut inside = self.patch.iter().filter(|it| it.distance < 0.0);
        let exits = inside.clone().map(|it| it.normal * -it.distance);
        let (exit, length) = exits.clone().sum::<Vec3A>().normalize_and_length();
        length < AGREEMENT * exits.map(Vec3A::length).sum::<f32>()
            || inside.any(|own| {
                cloth.model.neighbors(own.slot).any(|slot| match self.find(slot) {
                    Some(nth) => own.normal.dot(self.overlaps[nth].normal) < OPPOSITE,
                    None => {
                        particles.offset(own.slot, slot).normalize_or_zero().dot(exit) < OPPOSITE
                    }
                })
            })
    }
}
