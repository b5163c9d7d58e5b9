//! Decides which collider gives way, where two leave a cloth no room between them.
//!
//! Each would push it into the other in every substep, which tunnels and gives it speed without limit.
//! So a crate that stands on a rug does not touch what is under it, and that lies on the floor.

use std::collections::HashSet;

use bevy_math::Vec3A;

use super::{candidate::Candidate, set::ClothContext};
use crate::{collision::Primitive, dynamics::cloth::particles::ClothParticles};

/// The part of its radius by which the cloth may lack room.
const TOLERANCE: f32 = 0.25;
/// Two surfaces are parallel if the dot product of their normals is below this. The cloth has no way out.
const PARALLEL: f32 = -0.995;
/// Below this they make a wedge, in which the cloth is caught. One that closes a wider wedge pushes it along.
const WEDGE: f32 = -0.7;
/// In a wedge, an overlap counts only beyond this many radii. A push of a whole radius could cross a thin floor.
const DEEP: f32 = 0.75;

/// A piece of a collider near a point.
#[derive(Debug, Clone, Copy)]
struct Claim {
    collider: u32,
    is_still: bool,
    is_endless: bool,
    /// Whether it has been still since the last step, and gave way nowhere in that.
    is_firm: bool,
    normal: Vec3A,
    /// At the start and the end of the step, if the point stays where it is. They are in the cloth's radii.
    separations: [f32; 2],
}

impl Claim {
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
        (self.is_still, self.is_endless, self.separations[1], self.collider)
    }
}

#[derive(Debug, Default)]
pub(super) struct Squeezes {
    /// A collider and a slot that it gives way to in this step. They are sorted.
    pub list: Vec<[u32; 2]>,
    /// A slot and a collider near it, for the slots that are near several. They are sorted.
    shared: Vec<[u32; 2]>,
    /// For each slot, the last collider that it was found near.
    last_colliders: Vec<Option<u32>>,
    /// Those at one point, and their colliders.
    claims: Vec<Claim>,
    colliders: Vec<u32>,
    /// The ids of the colliders that stood still and gave way nowhere, in the last step and so far in this one.
    firm: [HashSet<u64>; 2],
}

impl Squeezes {
    /// Lists them for a step, and takes them out of `candidates`. Those are in order of collider.
    pub fn update(
        &mut self,
        candidates: &mut Vec<Candidate>,
        reaches: &[f32],
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        self.find_shared(candidates, reaches.len());
        self.begin_firm(candidates, cloth);
        self.list.clear();
        let mut next = 0;
        while let Some(&[slot, _]) = self.shared.get(next) {
            next += self.shared[next..].partition_point(|it| it[0] == slot);
            let point = particles.position(slot);
            self.gather_claims(&[slot], point, reaches[slot as usize], particles, cloth);
            self.list.extend(giving_way(&self.claims).map(|collider| [collider, slot]));
        }
        if !self.list.is_empty() {
            self.list.sort_unstable();
            self.list.dedup();
            for pairs in self.list.chunk_by(|a, b| a[0] == b[0]) {
                self.firm[1].remove(&cloth.colliders.get(pairs[0][0] as usize).id);
            }
            candidates.retain(|it| self.list.binary_search(&[it.collider, it.slot]).is_err());
        }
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
        if slots.iter().any(|&slot| self.list.binary_search(&[collider, slot]).is_ok()) {
            return true;
        }
        self.gather_claims(slots, point, cloth.model.spacing + cloth.radius, particles, cloth);
        let gives_way = giving_way(&self.claims).any(|it| it == collider);
        if gives_way {
            self.firm[1].remove(&cloth.colliders.get(collider as usize).id);
        }
        gives_way
    }

    fn begin_firm(&mut self, candidates: &[Candidate], cloth: &ClothContext) {
        self.firm.swap(0, 1);
        self.firm[1].clear();
        for candidates in candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = cloth.colliders.get(candidates[0].collider as usize);
            if collider.from == collider.to {
                self.firm[1].insert(collider.id);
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
                self.shared.extend([[slot, last], [slot, collider]]);
            }
        }
        self.shared.sort_unstable();
        self.shared.dedup();
    }

    /// Finds the claims on a point, of the colliders that share some slots.
    fn gather_claims(
        &mut self,
        slots: &[u32],
        point: Vec3A,
        reach: f32,
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        self.colliders.clear();
        for &slot in slots {
            let from_slot = &self.shared[self.shared.partition_point(|it| it[0] < slot)..];
            self.colliders.extend(from_slot.iter().take_while(|it| it[0] == slot).map(|it| it[1]));
        }
        self.colliders.sort_unstable();
        self.colliders.dedup();
        self.claims.clear();
        for &index in &self.colliders {
            let collider = cloth.colliders.get(index as usize);
            let is_still = collider.from == collider.to;
            let is_firm = is_still && self.firm[0].contains(&collider.id);
            let primitive = collider.shape.primitive(collider.scale());
            let is_endless = matches!(primitive, Some(Primitive::Plane | Primitive::Container(_)));
            let frames = [0.0, 1.0].map(|t| collider.frame_from(particles.origin, t));
            collider.near(&frames, point, reach, |touch| {
                let distances = [touch.distance, touch.distance - touch.carried.dot(touch.normal)];
                let separations = distances.map(|it| it / cloth.contact_radius() - 1.0);
                let normal = touch.normal;
                self.claims.push(Claim {
                    collider: index,
                    is_still,
                    is_endless,
                    is_firm,
                    normal,
                    separations,
                });
            });
        }
    }
}

/// The weaker collider of each pair that leaves no room.
fn giving_way(claims: &[Claim]) -> impl Iterator<Item = u32> {
    claims.iter().filter(|claim| claim.overlaps()).flat_map(|a| {
        let others = claims.iter().filter(|b| a.collider != b.collider && a.squeezes_against(b));
        others.map(|b| if a.rank() < b.rank() { a.collider } else { b.collider })
    })
}
