//! Contacts between colliders and a cloth's particles, edges and faces.

use bevy_math::{Vec3A, bounding::BoundingVolume};

use super::{
    friction::contact_correction,
    set::{ClothConstraintSet, ClothContext},
    spot::{Spot, can_poke_through},
};
use crate::{
    collision::{Collider, Extent, Frame, Primitive},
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

/// An edge or a face that a convex piece of a collider may poke through in this step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    collider: u32,
    piece: u32,
    between: Between,
}

/// The slots round a gap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Between {
    Edge([u32; 2]),
    Face([u32; 3]),
}

#[derive(Debug, Default)]
pub(super) struct ColliderContacts {
    /// In order of collider.
    candidates: Vec<Candidate>,
    /// Likewise.
    gaps: Vec<Gap>,
    /// For each slot, the length of its longest edge.
    longest_edges: Vec<f32>,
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
        if changes.rest_lengths {
            self.longest_edges.clear();
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        self.candidates.clear();
        self.gaps.clear();
        if cloth.colliders.len() == 0 {
            return;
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
        self.list_gaps(particles, cloth);
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        substep: Substep,
    ) {
        let mut gaps = self.gaps.iter().peekable();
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
            while let Some(gap) = gaps.next_if(|gap| gap.collider == candidates[0].collider) {
                contact.solve_gap(particles, gap);
            }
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
        if self.longest_edges.is_empty() {
            self.longest_edges.resize(model.topology.particle_count(), 0.0);
            for edge in model.topology.stretch_edges() {
                for slot in edge.slots.map(|slot| slot as usize) {
                    self.longest_edges[slot] =
                        self.longest_edges[slot].max(model.layout_distance(edge.slots));
                }
            }
        }
        // The middle of a square is 0.71 of its side from the corners.
        let reach = |(slot, longest): (u32, &f32)| {
            radius + 0.75 * longest + (1.5 * particles.velocity(slot).length() + pin_speed) * dt
        };
        self.reaches.clear();
        self.reaches.extend((0..).zip(&self.longest_edges).map(reach));
    }

    /// Lists the edges and the faces round each candidate, where its piece is sharp or thin beside the cloth's spacing.
    fn list_gaps(&mut self, particles: &ClothParticles, cloth: &ClothContext) {
        let (model, topology) = (cloth.model, &*cloth.model.topology);
        for candidates in self.candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = cloth.colliders.get(candidates[0].collider as usize);
            let least_radius = match collider.shape.primitive(collider.scale()) {
                Some(Primitive::Plane | Primitive::Container(_)) => continue,
                Some(Primitive::Rounded(_, radius)) => radius,
                None => 0.0,
            };
            let frame = collider.frame(0.0).measured_from(particles.origin);
            for &Candidate { collider: index, piece, slot } in candidates {
                let longest = self.longest_edges[slot as usize];
                let Some(piece) = piece.filter(|_| {
                    can_poke_through(2.0 * longest * longest, least_radius, cloth.radius)
                }) else {
                    continue;
                };
                let (own, (distance, normal)) = (
                    particles.position(slot),
                    collider.distance(&frame, piece, particles.position(slot)),
                );
                // The normal turns by the length across it, over the distance from the centre of curvature.
                let is_sharp = |other: u32| {
                    let (way, (_, far_normal)) = (
                        particles.position(other) - own,
                        collider.distance(&frame, piece, particles.position(other)),
                    );
                    let across =
                        way.reject_from_normalized(normal.midpoint(far_normal)).length_squared();
                    let radius =
                        across / (far_normal - normal).dot(way).max(1e-20) - 2.0 * distance;
                    normal.dot(way) < 0.0
                        && can_poke_through(way.length_squared(), radius, cloth.radius)
                };
                // Nothing can clear a gap whose corner is inside the piece, or is pinned against it.
                let is_clear = |&slot: &u32| {
                    let least =
                        if particles.inverse_mass(slot) > 0.0 { 0.0 } else { 2.0 * cloth.radius };
                    collider.distance(&frame, piece, particles.position(slot)).0 > least
                };
                let mut add = |between| self.gaps.push(Gap { collider: index, piece, between });
                for &edge in topology
                    .adjacency()
                    .edges
                    .of(slot)
                    .iter()
                    .filter(|&&edge| !model.tears.is_torn(edge as usize))
                {
                    let slots @ [a, b] = topology.edges[edge as usize].slots;
                    if is_sharp(if a == slot { b } else { a }) && slots.iter().all(is_clear) {
                        add(Between::Edge(slots));
                    }
                }
                for &face in
                    topology.adjacency().faces.of(slot).iter().filter(|_| model.tears.is_whole())
                {
                    let slots = topology.face_slots(topology.faces[face as usize]);
                    if slots.into_iter().all(|other| other == slot || is_sharp(other))
                        && slots.iter().all(is_clear)
                    {
                        add(Between::Face(slots));
                    }
                }
            }
        }
        self.gaps.sort_unstable();
        self.gaps.dedup();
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
        self.separate(
            particles,
            [(slot, 1.0)],
            [start, particles.position(slot)],
            distance - radius,
            normal,
        );
    }

    /// Likewise for the point of an edge or a face that was nearest the piece.
    fn solve_gap(&self, particles: &mut ClothParticles, gap: &Gap) {
        let query = |point| self.collider.distance(&self.before, gap.piece, point);
        let start_of = |slot| particles.previous_position(slot);
        let spot = match gap.between {
            Between::Edge(slots) => Spot::on_edge(slots, slots.map(start_of), query),
            Between::Face(slots) => Some(Spot::on_face(slots, slots.map(start_of), query)),
        };
        let Some(spot) = spot else { return };
        let path = [spot.position(start_of), spot.position(|slot| particles.position(slot))];
        self.separate(
            particles,
            spot.shares(particles),
            path,
            spot.distance - self.radius,
            spot.normal,
        );
    }

    /// Stops a point that goes from `start` to `end`, and was at a `separation` from the piece. Each of some slots takes its share.
    #[inline]
    fn separate<const N: usize>(
        &self,
        particles: &mut ClothParticles,
        shares: [(u32, f32); N],
        [start, end]: [Vec3A; 2],
        separation: f32,
        normal: Vec3A,
    ) {
        let motion = end - start - self.before.carry(&self.after, start);
        let depth = -separation.max(0.0) - motion.dot(normal);
        if depth > 0.0 {
            let correction = contact_correction(normal, depth, motion, self.friction);
            shares
                .into_iter()
                .for_each(|(slot, share)| particles.correct(slot, correction * share));
        }
        // What started inside is moved out without gaining any speed from it.
        if separation < 0.0 {
            let overlap = (depth.min(0.0) - separation).max(0.0);
            shares
                .into_iter()
                .for_each(|(slot, share)| particles.displace(slot, normal * (overlap * share)));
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
