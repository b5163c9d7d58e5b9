//! Finds the colliders that a cloth's particles, edges and faces may touch in a step.

use std::ops::Range;

use bevy_math::{FloatOrd, bounding::BoundingVolume};

use super::{
    candidate::{Candidate, Pair},
    collider_response::{Contact, SlotRun},
    gaps::Gaps,
    set::{ClothConstraintSet, ClothContext},
    squeezes::Squeezes,
    wedges::Wall,
};
use crate::{
    collision::{Collider, Primitive},
    dynamics::{
        cloth::{
            changes::Changes, model::ClothModel, particles::ClothParticles,
            topology::batches::WIDTH,
        },
        solver::{bodies::Bodies, context::Substep},
        spatial_hash::SpatialHash,
    },
    simd::*,
};

/// Up to this many colliders, each is tested against every particle.
const FEW_COLLIDERS: usize = 8;
/// A particle that is near more of a collider's pieces than this searches for them in each substep.
const MAX_PIECES: usize = 16;

/// One collider's parts of the lists.
#[derive(Debug)]
struct Group {
    collider: u32,
    candidates: Range<usize>,
    gaps: Range<usize>,
    runs: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct ColliderContacts {
    /// In the order that they are solved. A substep never ends inside the last, so still and large colliders, such as
    /// floors, come late.
    groups: Vec<Group>,
    squeezes: Squeezes,
    /// In order of collider.
    candidates: Vec<Candidate>,
    gaps: Gaps,
    /// In order of collider. They stand for the candidates of convex primitives, which are solved by SIMD.
    runs: Vec<SlotRun>,
    /// For each slot, the length of its longest edge.
    longest_edges: Vec<f32>,
    /// For each slot, how far from its start it may touch something in this step.
    reaches: Vec<f32>,
    /// The particles, if there are many colliders.
    hash: SpatialHash,
    /// The pieces that one particle has touched in a substep.
    walls: Vec<Wall>,
}

impl ClothConstraintSet for ColliderContacts {
    fn update(&mut self, _: &ClothModel, changes: Changes) {
        if changes.layout {
            self.candidates.clear();
            self.runs.clear();
            self.squeezes.clear();
        }
        if changes.layout || changes.topology || changes.tears {
            self.gaps.clear();
        }
        if changes.rest_lengths {
            self.longest_edges.clear();
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        self.candidates.clear();
        self.runs.clear();
        self.groups.clear();
        if cloth.colliders.len() == 0 {
            self.squeezes.clear();
            return self.gaps.clear();
        }
        self.measure_reaches(particles, cloth);
        let Self { candidates, reaches, hash, .. } = self;
        let slots = (0..reaches.len() as u32).filter(|&slot| particles.inverse_mass(slot) > 0.0);
        let are_many = cloth.colliders.len() > FEW_COLLIDERS;
        if are_many {
            hash.fill(
                slots.clone().map(|slot| (slot, particles.position(slot), reaches[slot as usize])),
            );
        }
        for (index, collider) in (0..).zip(cloth.colliders.iter()) {
            let frames = [collider.frame(0.0), collider.frame(1.0)];
            if let Some(primitive) = convex_primitive(collider)
                && !are_many
                && collider.from.rotation == collider.to.rotation
            {
                let add = |slot, clearance| {
                    candidates.push(Candidate { collider: index, piece: Some(0), slot, clearance });
                };
                dispatch!(cloth.simd, simd => find_near(simd, particles, reaches, collider, primitive, add));
                continue;
            }
            let test = |slot: u32| {
                let (first, position) =
                    (candidates.len(), particles.origin + particles.position(slot));
                collider.near(&frames, position, reaches[slot as usize], |touch| {
                    let (piece, clearance) = (Some(touch.piece), touch.distance);
                    candidates.push(Candidate { collider: index, piece, slot, clearance });
                });
                if candidates.len() - first > MAX_PIECES {
                    candidates.truncate(first);
                    candidates.push(Candidate {
                        collider: index,
                        piece: None,
                        slot,
                        clearance: 0.0,
                    });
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
        self.squeezes.update(&mut self.candidates, &self.reaches, particles, cloth);
        self.gaps.update(
            &self.candidates,
            &self.longest_edges,
            &mut self.squeezes,
            particles,
            cloth,
        );
        self.list_runs(cloth);
        self.list_groups(cloth);
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        substep: Substep,
    ) {
        for wedge in &self.squeezes.wedges {
            wedge.solve(particles, particles.delta(wedge.slot));
        }
        for group in &self.groups {
            let collider = cloth.colliders.get(group.collider as usize);
            let contact = Contact::new(collider, particles.origin, cloth, substep);
            for gap in &mut self.gaps.list[group.gaps.clone()] {
                contact.solve_gap(particles, gap);
            }
            if let Some(primitive) = convex_primitive(collider) {
                let runs = &self.runs[group.runs.clone()];
                dispatch!(cloth.simd, simd => contact.solve_runs(simd, particles, primitive, runs));
                continue;
            }
            for near in self.candidates[group.candidates.clone()].chunk_by(|a, b| a.slot == b.slot)
            {
                contact.solve_candidates(particles, near, &mut self.walls);
            }
        }
        if substep.index + 1 == substep.count {
            let anchors = self.gaps.list.iter_mut().filter_map(|it| it.anchor.as_mut());
            anchors.for_each(|anchor| anchor.end_step(particles));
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
        if self.longest_edges.is_empty() {
            self.longest_edges.resize(model.topology.particle_count(), 0.0);
            for edge in model.topology.stretch_edges() {
                for slot in edge.slots.map(|slot| slot as usize) {
                    self.longest_edges[slot] =
                        self.longest_edges[slot].max(model.layout_distance(edge.slots));
                }
            }
        }
        self.reaches.resize(self.longest_edges.len(), 0.0);
        dispatch!(cloth.simd, simd => for_lanes!(simd, self.reaches.len(), |lanes| {
            let velocity = particles.load_velocities(lanes);
            let travel = (velocity.dot(velocity).sqrt() * 1.5 + pin_speed) * dt;
            // The middle of a square is 0.71 of its side from the corners.
            let reach = lanes.load(&self.longest_edges) * 0.75 + radius + travel;
            lanes.store(&mut self.reaches, reach);
        }));
    }

    fn list_runs(&mut self, cloth: &ClothContext) {
        for candidates in self.candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = candidates[0].collider;
            if convex_primitive(cloth.colliders.get(collider as usize)).is_none() {
                continue;
            }
            for Candidate { slot, .. } in candidates {
                let run = SlotRun { collider, first_slot: slot - slot % WIDTH as u32, squeezed: 0 };
                if self.runs.last() != Some(&run) {
                    self.runs.push(run);
                }
            }
        }
        self.runs.sort_unstable();
        self.runs.dedup();
        for &Pair { collider, slot } in &self.squeezes.let_in {
            let lane = slot % WIDTH as u32;
            let key = |run: &SlotRun| (run.collider, run.first_slot);
            if let Ok(nth) = self.runs.binary_search_by_key(&(collider, slot - lane), key) {
                self.runs[nth].squeezed |= 1 << lane;
            }
        }
    }

    fn list_groups(&mut self, cloth: &ClothContext) {
        for candidates in self.candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = candidates[0].collider;
            self.groups.push(Group {
                collider,
                candidates: range_of(&self.candidates, collider, |it| it.collider),
                gaps: range_of(&self.gaps.list, collider, |it| it.gap.collider),
                runs: range_of(&self.runs, collider, |it| it.collider),
            });
        }
        self.groups.sort_unstable_by_key(|group| {
            let collider = cloth.colliders.get(group.collider as usize);
            let size = collider.swept_box().map_or(f32::INFINITY, |it| it.half_size().length());
            (collider.is_still(), FloatOrd(size), group.collider)
        });
    }
}

fn convex_primitive(collider: &Collider) -> Option<Primitive> {
    collider.shape.primitive(collider.scale()).filter(|it| it.is_convex())
}

/// Calls `each` with the free slots that may reach a convex primitive which does not turn, and their distances.
#[inline(always)]
fn find_near<S: Simd>(
    simd: S,
    particles: &ClothParticles,
    reaches: &[f32],
    collider: &Collider,
    primitive: Primitive,
    mut each: impl FnMut(u32, f32),
) {
    let to_local = collider.frame_from(particles.origin, 0.0).to_world().inverse();
    let slide = collider.path().length();
    for_lanes!(simd, reaches.len(), |lanes| {
        let local = particles.load_positions(lanes).transformed(&to_local);
        let (distances, _) = primitive.distances(simd, local);
        let is_near = distances.simd_lt(lanes.load(reaches) + slide);
        let is_free = lanes.load(&particles.inverse_masses).simd_gt(0.0);
        for lane in bits_of(lanes.bits(is_near & is_free)) {
            each((lanes.start + lane) as u32, distances.as_slice()[lane]);
        }
    });
}

/// Where the items with a key are, in a list that is sorted by it.
fn range_of<T>(list: &[T], key: u32, key_of: impl Fn(&T) -> u32) -> Range<usize> {
    list.partition_point(|it| key_of(it) < key)..list.partition_point(|it| key_of(it) <= key)
}
