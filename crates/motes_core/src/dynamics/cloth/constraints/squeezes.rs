//! Decides which collider gives way, where two leave a cloth no room between them.
//!
//! Each would push it into the other in every substep, which tunnels and gives it speed without limit.
//! So a crate that stands on a rug does not touch what is under it, and that lies on the floor.

use std::collections::HashSet;

use bevy_math::Vec3A;

use super::{
    candidate::{Candidate, Pair},
    embedded::Embedded,
    set::ClothContext,
    wedges::{PARALLEL, WEDGE, Wall, Wedge},
};
use crate::dynamics::cloth::particles::ClothParticles;

/// The part of its radius by which the cloth may lack room.
const TOLERANCE: f32 = 0.25;
/// In a wedge, an overlap counts only beyond this many radii. A push of a whole radius could cross a thin floor.
const DEEP: f32 = 0.75;

/// A piece of a collider near a point.
#[derive(Debug, Clone, Copy)]
struct Surface {
    collider: u32,
    is_still: bool,
    is_endless: bool,
    /// Whether the cloth's weight presses on it.
    is_support: bool,
    /// Whether it has been still since the last step, and gave way nowhere in that.
    is_firm: bool,
    normal: Vec3A,
    /// At the start and the end of the step, if the point stays where it is. They are in the cloth's radii.
    separations: [f32; 2],
}

impl Surface {
    fn overlaps(&self) -> bool {
        self.separations.iter().any(|&separation| separation < -TOLERANCE)
    }

    /// Whether it closes on the other, or would push the point out into that.
    fn squeezes_against(&self, other: &Self) -> bool {
        let ([start, end], [other_start, other_end]) = (self.separations, other.separations);
        let cosine = self.normal.dot(other.normal);
        let room = end + other_end;
        if cosine < PARALLEL {
            return room < -TOLERANCE;
        }
        // Only the cloth's own speed has driven it so far into this groove, and it will work its way out.
        if self.is_firm && other.is_firm {
            return false;
        }
        let closes = cosine < WEDGE && end.max(room) < -DEEP;
        closes || start < -DEEP && other_start.max(0.0) - start * cosine < -TOLERANCE
    }

    /// Of two that squeeze a point, the lesser gives way.
    fn rank(&self) -> impl PartialOrd {
        (self.is_still, self.is_endless, self.is_support, self.separations[1], self.collider)
    }
}

#[derive(Debug, Default)]
pub(super) struct Squeezes {
    /// A collider and a slot that it gives way to in this step. They are sorted.
    pub let_in: Vec<Pair>,
    embedded: Embedded,
    /// The particles that are jammed between two colliders at the start of the step, where neither gives way.
    pub wedges: Vec<Wedge>,
    /// A slot and a collider near it, for the slots that are near several. They are in order of slot.
    shared: Vec<Pair>,
    /// For each slot, the last collider that it was found near.
    last_colliders: Vec<Option<u32>>,
    /// Those at one point, and their colliders.
    surfaces: Vec<Surface>,
    colliders: Vec<u32>,
    /// The ids of the colliders that stood still and gave way nowhere, in the last step and so far in this one.
    was_firm: HashSet<u64>,
    firm: HashSet<u64>,
}

impl Squeezes {
    pub fn clear(&mut self) {
        self.let_in.clear();
        self.embedded.clear();
        self.wedges.clear();
    }

    /// Finds what is let in for a step, and takes it out of `candidates`. Those are in order of collider.
    pub fn update(
        &mut self,
        candidates: &mut Vec<Candidate>,
        reaches: &[f32],
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        self.find_shared(candidates, reaches.len());
        self.begin_firm(candidates, cloth);
        self.let_in.clear();
        self.wedges.clear();
        let mut next = 0;
        while let Some(&Pair { slot, .. }) = self.shared.get(next) {
            next += self.shared[next..].partition_point(|it| it.slot == slot);
            let point = particles.position(slot);
            self.gather_surfaces(&[slot], point, reaches[slot as usize], particles, cloth);
            let count = self.let_in.len();
            self.let_in.extend(giving_way(&self.surfaces).map(|collider| Pair { collider, slot }));
            if self.let_in.len() == count {
                self.wedges.extend(wedge_of(slot, &self.surfaces, cloth.contact_radius()));
            }
        }
        self.let_in.sort_unstable();
        // A character's skin takes its cloth into colliders all the time, and out again.
        if cloth.model.skin.is_none() {
            self.embedded.update(candidates, &mut self.let_in, particles, cloth);
        }
        if !self.let_in.is_empty() {
            self.let_in.sort_unstable();
            self.let_in.dedup();
            for pairs in self.let_in.chunk_by(|a, b| a.collider == b.collider) {
                self.firm.remove(&cloth.colliders.get(pairs[0].collider as usize).id);
            }
            candidates.retain(|it| !self.lets_in(it.collider, it.slot));
        }
    }

    fn lets_in(&self, collider: u32, slot: u32) -> bool {
        self.let_in.binary_search(&Pair { collider, slot }).is_ok()
    }

    /// Whether a collider lets any particle in.
    pub fn is_entered(&self, collider: u32) -> bool {
        self.let_in.binary_search_by_key(&collider, |it| it.collider).is_ok()
    }

    /// Whether a collider gives way at any of some slots, or at a point between them.
    pub fn gives_way(
        &mut self,
        collider: u32,
        slots: &[u32],
        point: Vec3A,
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) -> bool {
        if slots.iter().any(|&slot| self.lets_in(collider, slot)) {
            return true;
        }
        self.gather_surfaces(slots, point, cloth.model.spacing + cloth.radius, particles, cloth);
        let gives_way = giving_way(&self.surfaces).any(|it| it == collider);
        if gives_way {
            self.firm.remove(&cloth.colliders.get(collider as usize).id);
        }
        gives_way
    }

    fn begin_firm(&mut self, candidates: &[Candidate], cloth: &ClothContext) {
        std::mem::swap(&mut self.was_firm, &mut self.firm);
        self.firm.clear();
        for candidates in candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = cloth.colliders.get(candidates[0].collider as usize);
            if collider.is_still() {
                self.firm.insert(collider.id);
            }
        }
    }

    fn find_shared(&mut self, candidates: &[Candidate], slot_count: usize) {
        self.shared.clear();
        if candidates.first().map(|it| it.collider) == candidates.last().map(|it| it.collider) {
            return;
        }
        self.last_colliders.clear();
        self.last_colliders.resize(slot_count, None);
        for &Candidate { collider, slot, .. } in candidates {
            let last = self.last_colliders[slot as usize].replace(collider);
            if let Some(last) = last.filter(|&last| last != collider) {
                self.shared.extend([last, collider].map(|collider| Pair { collider, slot }));
            }
        }
        self.shared.sort_unstable_by_key(|it| (it.slot, it.collider));
        self.shared.dedup();
    }

    /// Finds the surfaces near a point, of the colliders that share some slots.
    fn gather_surfaces(
        &mut self,
        slots: &[u32],
        point: Vec3A,
        reach: f32,
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        self.colliders.clear();
        for &slot in slots {
            let from_slot = &self.shared[self.shared.partition_point(|it| it.slot < slot)..];
            self.colliders
                .extend(from_slot.iter().take_while(|it| it.slot == slot).map(|it| it.collider));
        }
        self.colliders.sort_unstable();
        self.colliders.dedup();
        self.surfaces.clear();
        for &index in &self.colliders {
            let collider = cloth.colliders.get(index as usize);
            if slots.iter().any(|&slot| self.embedded.contains(collider.id, slot)) {
                continue;
            }
            let (is_still, is_endless) = (collider.is_still(), collider.is_endless());
            let is_firm = is_still && self.was_firm.contains(&collider.id);
            let frames = [0.0, 1.0].map(|t| collider.frame_from(particles.origin, t));
            collider.near(&frames, point, reach, |touch| {
                let distances = [touch.distance, touch.distance - touch.carried.dot(touch.normal)];
                let separations = distances.map(|it| it / cloth.contact_radius() - 1.0);
                let normal = touch.normal;
                self.surfaces.push(Surface {
                    collider: index,
                    is_still,
                    is_endless,
                    is_support: normal.dot(particles.fall(slots[0])) < 0.0,
                    is_firm,
                    normal,
                    separations,
                });
            });
        }
    }
}

/// The weaker collider of each pair that leaves no room.
fn giving_way(surfaces: &[Surface]) -> impl Iterator<Item = u32> {
    surfaces.iter().filter(|surface| surface.overlaps()).flat_map(|a| {
        let others = surfaces.iter().filter(|b| a.collider != b.collider && a.squeezes_against(b));
        others.map(|b| if a.rank() < b.rank() { a.collider } else { b.collider })
    })
}

/// Two still surfaces that touch a particle from nearly opposite sides.
fn wedge_of(slot: u32, surfaces: &[Surface], radius: f32) -> Option<Wedge> {
    let touching = surfaces.iter().filter(|it| it.is_still && it.separations[0] < TOLERANCE);
    let walls =
        touching.map(|it| Wall { normal: it.normal, separation: it.separations[0] * radius });
    walls.clone().find_map(|a| walls.clone().find_map(|b| Wedge::new(slot, [a, b])))
}
