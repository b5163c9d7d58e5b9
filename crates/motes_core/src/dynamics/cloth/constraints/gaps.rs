//! The edges and faces of a cloth that a sharp or thin collider may poke through.

use std::sync::Arc;

use bevy_math::Vec3A;

use super::{
    candidate::Candidate,
    set::ClothContext,
    spot::{ContactAnchor, Distance, Spot, can_poke_through, meets},
    squeezes::Squeezes,
};
use crate::{
    collision::{ContactQuery, Frame, Primitive},
    dynamics::cloth::particles::ClothParticles,
};

/// A gap stays listed while it is within this many of the cloth's radii of its piece. One that came and
/// went from step to step would keep the cloth twitching.
const KEPT_WITHIN: f32 = 1.5;
/// An edge that comes within this many of them touches the piece.
const TOUCHING: f32 = 0.01;

/// An edge or a face that a convex piece of a collider may poke through in this step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Gap {
    pub collider: u32,
    pub piece: u32,
    between: Between,
}

/// The slots round a gap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Between {
    Edge([u32; 2]),
    Face([u32; 3]),
}

impl Gap {
    /// Its point that is nearest the piece, if that is between its corners.
    pub fn spot(&self, position_of: impl Fn(u32) -> Vec3A, query: impl Distance) -> Option<Spot> {
        match self.between {
            Between::Edge(slots) => Spot::on_edge(slots, slots.map(position_of), query),
            Between::Face(slots) => Spot::on_face(slots, slots.map(position_of), query),
        }
    }

    pub fn slots(&self) -> &[u32] {
        match &self.between {
            Between::Edge(slots) => slots,
            Between::Face(slots) => slots,
        }
    }

    /// Whether its piece stands through it, so that no push would clear it of the collider. A thin wall or a pole
    /// would then push the cloth along for ever.
    fn is_cut(
        &self,
        spot: Option<Spot>,
        particles: &ClothParticles,
        cloth: &ClothContext,
        frame: &Frame,
    ) -> bool {
        let collider = cloth.colliders.get(self.collider as usize);
        let Between::Edge(slots) = self.between else {
            // The edges round a face can hold a convex pole. One of triangles would push them both ways.
            return spot.is_none() && collider.shape.primitive(collider.scale()).is_none();
        };
        let tolerance = TOUCHING * cloth.radius;
        let meets = |piece, ends| meets(ends, tolerance, |at| collider.distance(frame, piece, at));
        let ends = slots.map(|slot| particles.position(slot));
        if !meets(self.piece, ends) {
            return false;
        }
        let push = spot.map_or(Vec3A::ZERO, |it| it.normal * (cloth.radius - it.distance).max(0.0));
        let (pushed, mut is_cut) = (ends.map(|end| end + push), false);
        let path = pushed.map(|end| frame.local(end));
        collider.shape.pieces_along(collider.scale(), path, tolerance, &mut |piece| {
            is_cut |= meets(piece, pushed);
        });
        is_cut
    }

    /// The least distance of a corner from the piece. `None` if one is inside it, or is pinned against it, so that
    /// nothing can clear the gap.
    fn nearest_corner(
        &self,
        particles: &ClothParticles,
        cloth: &ClothContext,
        frame: &Frame,
    ) -> Option<f32> {
        let collider = cloth.colliders.get(self.collider as usize);
        self.slots().iter().try_fold(f32::MAX, |nearest, &slot| {
            let least = if particles.inverse_mass(slot) > 0.0 { 0.0 } else { 2.0 * cloth.radius };
            let (distance, _) = collider.distance(frame, self.piece, particles.position(slot));
            (distance > least).then_some(nearest.min(distance))
        })
    }
}

/// A gap that is listed for a step.
#[derive(Debug)]
pub(super) struct GapContact {
    pub gap: Gap,
    /// How far it is from its piece at the start of the step.
    pub clearance: f32,
    pub anchor: Option<ContactAnchor>,
    pub recovery: Recovery,
}

/// What is done about a gap that already overlaps its piece.
#[derive(Debug, Clone, Copy)]
pub(super) enum Recovery {
    PushOut,
    /// It only goes no deeper. A push clear of a post that stands through the cloth would drag all of that aside.
    Hold,
}

/// Why a gap is looked at. Where both hold, the first counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    IsSharp,
    WasListed,
}

#[derive(Debug, Default)]
pub(super) struct Gaps {
    /// In order of collider. Each of those has candidates.
    pub list: Vec<GapContact>,
    /// The shape of each collider in the list, when that was made.
    shapes: Vec<Arc<dyn ContactQuery>>,
    /// What the list is chosen from.
    found: Vec<(Gap, Reason)>,
    /// The slots of the gaps that one collider cuts. No gap at one of them is listed.
    cut_slots: Vec<u32>,
    /// The last step's anchors, in order of gap.
    kept_anchors: Vec<(Gap, ContactAnchor)>,
}

impl Gaps {
    pub fn clear(&mut self) {
        self.list.clear();
        self.shapes.clear();
    }

    /// Lists them for a step. `candidates` are in order of collider, and `longest_edges` by slot.
    pub fn update(
        &mut self,
        candidates: &[Candidate],
        longest_edges: &[f32],
        squeezes: &mut Squeezes,
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        self.found.clear();
        self.find_listed(candidates, cloth);
        self.find_sharp(candidates, longest_edges, particles, cloth);
        self.found.sort_unstable();
        self.found.dedup_by_key(|(gap, _)| *gap);
        self.kept_anchors.clear();
        self.kept_anchors.extend(self.list.iter().filter_map(|it| Some((it.gap, it.anchor?))));
        self.list_found(squeezes, particles, cloth);
        for contact in &mut self.list {
            let nth = self.kept_anchors.binary_search_by_key(&contact.gap, |&(gap, _)| gap);
            contact.anchor = nth.ok().map(|nth| self.kept_anchors[nth].1);
        }
    }

    /// Finds the last step's gaps, where the same shape still has candidates.
    fn find_listed(&mut self, candidates: &[Candidate], cloth: &ClothContext) {
        for (gaps, shape) in
            self.list.chunk_by(|a, b| a.gap.collider == b.gap.collider).zip(&self.shapes)
        {
            let index = gaps[0].gap.collider;
            if candidates.binary_search_by_key(&index, |it| it.collider).is_ok()
                && Arc::ptr_eq(shape, &cloth.colliders.get(index as usize).shape)
            {
                self.found.extend(gaps.iter().map(|it| (it.gap, Reason::WasListed)));
            }
        }
    }

    /// A cloth that was laid out through a solid cannot be lifted off it, and its gaps would only catch on
    /// the corners, so none is listed. No corner that pokes between two particles reaches so deep.
    fn list_found(
        &mut self,
        squeezes: &mut Squeezes,
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        self.clear();
        for found in self.found.chunk_by(|a, b| a.0.collider == b.0.collider) {
            let collider = cloth.colliders.get(found[0].0.collider as usize);
            let frame = collider.frame_from(particles.origin, 0.0);
            let (first, mut least_distance) = (self.list.len(), f32::MAX);
            self.cut_slots.clear();
            let mut is_pierced = squeezes.is_entered(found[0].0.collider);
            for &(gap, reason) in found {
                let Some(nearest_corner) = gap.nearest_corner(particles, cloth, &frame) else {
                    continue;
                };
                let position_of = |slot| particles.position(slot);
                let spot = gap.spot(position_of, |at| collider.distance(&frame, gap.piece, at));
                is_pierced |= spot.is_none() && matches!(gap.between, Between::Face(_));
                if gap.is_cut(spot, particles, cloth, &frame) {
                    self.cut_slots.extend(gap.slots());
                }
                let point =
                    spot.map_or(position_of(gap.slots()[0]), |it| it.interpolate(position_of));
                if squeezes.gives_way(gap.collider, gap.slots(), point, particles, cloth) {
                    continue;
                }
                let distance = spot.map_or(f32::MAX, |spot| spot.distance);
                if reason == Reason::IsSharp || distance < KEPT_WITHIN * cloth.radius {
                    let clearance = distance.min(nearest_corner);
                    self.list.push(GapContact {
                        gap,
                        clearance,
                        anchor: None,
                        recovery: Recovery::PushOut,
                    });
                    least_distance = least_distance.min(distance);
                }
            }
            if least_distance < -0.5 * cloth.model.spacing {
                self.list.truncate(first);
            }
            if is_pierced && collider.shape.primitive(collider.scale()).is_some() {
                self.list[first..].iter_mut().for_each(|it| it.recovery = Recovery::Hold);
            }
            self.cut_slots.sort_unstable();
            let is_by_cut = |it: &mut GapContact| {
                it.gap.slots().iter().any(|slot| self.cut_slots.binary_search(slot).is_ok())
            };
            self.list.extract_if(first.., is_by_cut).for_each(drop);
            if self.list.len() > first {
                self.shapes.push(collider.shape.clone());
            }
        }
    }

    /// Finds the edges and the faces round each candidate, where its piece is sharp or thin beside the cloth's spacing.
    fn find_sharp(
        &mut self,
        candidates: &[Candidate],
        longest_edges: &[f32],
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        let (model, topology) = (cloth.model, &*cloth.model.topology);
        for candidates in candidates.chunk_by(|a, b| a.collider == b.collider) {
            let collider = cloth.colliders.get(candidates[0].collider as usize);
            let least_radius = match collider.shape.primitive(collider.scale()) {
                Some(Primitive::Plane | Primitive::Container(_)) => continue,
                Some(Primitive::Rounded(_, radius)) => radius,
                None => 0.0,
            };
            let frame = collider.frame_from(particles.origin, 0.0);
            for &Candidate { collider: index, piece, slot, .. } in candidates {
                let longest = longest_edges[slot as usize];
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
                let mut add = |between| {
                    self.found.push((Gap { collider: index, piece, between }, Reason::IsSharp));
                };
                for other in model.neighbors(slot).filter(|&other| is_sharp(other)) {
                    add(Between::Edge([slot.min(other), slot.max(other)]));
                }
                for &face in
                    topology.adjacency.faces.of(slot).iter().filter(|_| model.tears.is_whole())
                {
                    let slots = topology.face_slots(topology.faces[face as usize]);
                    if slots.into_iter().all(|other| other == slot || is_sharp(other)) {
                        add(Between::Face(slots));
                    }
                }
            }
        }
    }
}
