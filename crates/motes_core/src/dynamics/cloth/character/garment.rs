//! What the instances of a character's cloth share.

use std::sync::Arc;

use bevy_math::{Mat3A, Vec2, Vec3, Vec3A};

use super::capsule::TaperedCapsule;
use crate::{
    collision::{ContactQuery, Triangles},
    dynamics::cloth::topology::{
        geometry::{Edge, EdgeKind, EdgeKinds, Geometry, Vertex},
        pin_paths::PathMetric,
        pin_selection::PinSelection,
        shared::Topology,
    },
    skinning::Influences,
};

/// A fitted capsule leaves this much of the cloth's length between itself and the cloth at rest.
const CLEARANCE: f32 = 0.015;

/// A character's cloth or chain of bones, at rest. Its slots are the indices of its particles.
#[derive(Debug)]
pub struct Garment {
    pub(crate) topology: Arc<Topology>,
    pub(crate) pins: Arc<PinSelection>,
    pub(super) influences: Vec<Influences>,
    /// They point away from the body. A chain's are zero.
    pub(super) normals: Vec<Vec3A>,
    /// How far each particle may go from its skinned place, at a `max_distance` of 1.
    pub(crate) freedom: Vec<f32>,
    /// How far each is from the body at rest. It is infinite if that is over the cloth's length.
    pub(super) gaps: Vec<f32>,
    /// The longest path from its pins.
    pub(crate) length: f32,
    pub(crate) longest_edge: f32,
    /// The joint that has most of the pins' weight, and the middle of the pins.
    pub(super) carrier: usize,
    pub(super) pivot: Vec3A,
}

impl Garment {
    /// `pinned` is in order, and every particle has a path to one of those.
    pub(super) fn new(geometry: Geometry, influences: Vec<Influences>, pinned: &[u32]) -> Self {
        let topology = Arc::new(Topology::of(geometry, EdgeKinds::ALL));
        let (pins, count) = (PinSelection::of_slots(&topology, pinned), topology.particle_count());
        let paths =
            pins.find_paths(PathMetric { proportions: Mat3A::IDENTITY, max_groups: 1 }, |_| true);
        let freedom = paths.groups[0].lengths[..count].to_vec();

        let mut loads =
            vec![0.0; influences.iter().flat_map(|it| it.joints).max().map_or(0, usize::from) + 1];
        for Influences { joints, weights } in pinned.iter().map(|&slot| influences[slot as usize]) {
            for (joint, weight) in joints.into_iter().zip(weights) {
                loads[usize::from(joint)] += weight;
            }
        }
        let rest = |slot: u32| topology.rest_positions[slot as usize].to_vec3a();
        let lengths =
            topology.stretch_edges().iter().map(|it| rest(it.slots[0]).distance(rest(it.slots[1])));
        Self {
            carrier: (0..loads.len())
                .max_by(|&a, &b| f32::total_cmp(&loads[a], &loads[b]))
                .unwrap_or(0),
            pivot: pinned.iter().map(|&slot| rest(slot)).sum::<Vec3A>() / pinned.len() as f32,
            length: freedom.iter().copied().fold(0.0, f32::max),
            longest_edge: lengths.fold(0.0, f32::max),
            normals: vec![Vec3A::ZERO; count],
            gaps: vec![f32::INFINITY; count],
            pins: Arc::new(pins),
            topology,
            influences,
            freedom,
        }
    }

    /// A particle for each point, which has the joint of the same index. Each but the first has the index of an earlier
    /// one as its parent. The first is pinned, and so are the children of one that is pinned and has several.
    pub fn of_chain(points: &[(Vec3, Option<u32>)]) -> Self {
        let (mut edges, mut pinned) = (Vec::new(), vec![0]);
        for (slot, parent) in (0..).zip(points).filter_map(|(slot, point)| Some((slot, point.1?))) {
            edges.push(Edge { slots: [parent, slot], kind: EdgeKind::Stretch, on_border: false });
            if pinned.contains(&parent)
                && points.iter().filter(|it| it.1 == Some(parent)).count() > 1
            {
                pinned.push(slot);
            }
        }
        let slots = 0..points.len() as u32;
        let geometry = Geometry {
            rest_positions: points.iter().map(|it| it.0).collect(),
            pool_indices: slots.clone().collect(),
            vertices: slots
                .clone()
                .map(|slot| Some(Vertex { particle: slot, uv: Vec2::ZERO, slot }))
                .collect(),
            faces: Vec::new(),
            edges,
        };
        let influences = slots.map(|slot| Influences::rigid(slot as u16)).collect();
        Self { carrier: 0, ..Self::new(geometry, influences, &pinned) }
    }

    /// Each particle's place at rest, and how much of the garment's length it may go from its skinned place.
    pub fn paint(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.topology
            .rest_positions
            .iter()
            .zip(&self.freedom)
            .map(|(&at, freedom)| (at, freedom / self.length))
    }

    /// The index of the joint that has most of the pins' weight.
    pub fn carrier(&self) -> usize {
        self.carrier
    }

    /// Gives each particle the least gap between the body and itself or the middle of a face round it.
    pub(super) fn measure_gaps(&mut self, body: &Triangles) {
        let gap_at = |point: Vec3A| {
            let within = |reach: f32| {
                let mut nearest = f32::INFINITY;
                body.pieces(Vec3A::ONE, point - reach, point + reach, &mut |piece| {
                    nearest = nearest.min(body.distance(Vec3A::ONE, piece, point).0);
                });
                (nearest <= reach).then_some(nearest)
            };
            (0..6)
                .rev()
                .find_map(|halvings| within(self.length / (1 << halvings) as f32))
                .unwrap_or(f32::INFINITY)
        };
        let rest = |slot: u32| self.topology.rest_positions[slot as usize].to_vec3a();
        let mut gaps: Vec<f32> =
            (0..self.gaps.len() as u32).map(|slot| gap_at(rest(slot))).collect();
        for slots in self.topology.faces.iter().map(|&face| self.topology.face_slots(face)) {
            let middle = gap_at(slots.map(rest).iter().sum::<Vec3A>() / 3.0);
            for slot in slots {
                gaps[slot as usize] = gaps[slot as usize].min(middle);
            }
        }
        self.gaps = gaps;
    }

    /// A capsule in the rest pose, made as much thinner as keeps it clear of the cloth. `None` if little is left.
    pub fn clear_of(&self, mut capsule: TaperedCapsule) -> Option<TaperedCapsule> {
        let query = capsule.query(Vec3A::ZERO, CLEARANCE * self.length);
        let depths = self.topology.rest_positions.iter().map(|&at| -query.distance(at.into()).0);
        let (depth, thickest) =
            (depths.fold(0.0, f32::max), capsule.radii[0].max(capsule.radii[1]));
        capsule.radii = capsule.radii.map(|radius| (radius - depth).max(0.0));
        (depth < 0.7 * thickest).then_some(capsule)
    }
}
