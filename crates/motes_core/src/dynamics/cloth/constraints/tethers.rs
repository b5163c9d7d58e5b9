//! Tethers, which stop a cloth from stretching away from its pins. They are the long range
//! attachments of Kim, Chentanez and Müller, with distances measured along the cloth.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use super::set::{ClothConstraintSet, ClothContext};
use crate::dynamics::{
    cloth::{
        changes::Changes,
        model::ClothModel,
        particles::ClothParticles,
        topology::pin_selection::{Tether, Tethers},
    },
    solver::{bodies::Bodies, context::Substep},
};

#[derive(Debug, Default)]
pub(super) struct TetherConstraints {
    /// It is `None` until a step needs the tethers, and again once they are stale.
    tethers: Option<Arc<Tethers>>,
}

impl ClothConstraintSet for TetherConstraints {
    fn update(&mut self, _: &ClothModel, changes: Changes) {
        if changes.pins || changes.rest_lengths || changes.tears {
            self.tethers = None;
        }
    }

    fn prepare(&mut self, _: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        if self.tethers.is_none() && cloth.model.settings.tether.is_finite() {
            self.tethers = Some(tethers_of(cloth.model));
        }
    }

    /// Moves each particle that is too far from its pin straight back to the limit.
    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        _: Substep,
    ) {
        let max_ratio = cloth.model.settings.tether;
        let Some(tethers) = self.tethers.as_ref().filter(|_| max_ratio.is_finite()) else { return };
        for tether in &tethers.list {
            let offset = particles.position(tether.slot) - particles.position(tether.pinned_slot);
            let (distance, limit) = (offset.length(), tether.length * max_ratio);
            if distance > limit && particles.inverse_mass(tether.slot) > 0.0 {
                particles.correct(tether.slot, offset * (limit / distance - 1.0));
            }
        }
    }

    fn validate(&self, model: &ClothModel) {
        for tether in self.tethers.iter().flat_map(|tethers| &tethers.list) {
            let last = tether.slot.max(tether.pinned_slot) as usize;
            assert!(last < model.topology.particle_count(), "a tether joins two particles");
        }
    }
}

/// A cloth's tethers. Whole cloths with the same pins and size share them.
fn tethers_of(model: &ClothModel) -> Arc<Tethers> {
    if model.tears.is_whole() {
        let rest_length = model.settings.rest_length;
        model.pins.selection.shared_tethers(model.scale, rest_length, || find_tethers(model))
    } else {
        Tethers::unshared(find_tethers(model))
    }
}

/// A path from a pinned particle. The order of the fields sorts the shortest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    /// The bits of its length, which sort as a positive float does.
    length_bits: u32,
    slot: u32,
    pinned_slot: u32,
}

/// Runs Dijkstra's algorithm from all the pinned particles at once, over the edges that are intact.
fn find_tethers(model: &ClothModel) -> Vec<Tether> {
    let count = model.topology.particle_count();
    let mut adjacent = vec![Vec::new(); count];
    for (index, edge) in model.topology.edges.iter().enumerate() {
        if !model.tears.is_torn(index) {
            let ([a, b], length) = (edge.slots, model.rest_lengths[index]);
            adjacent[a as usize].push((b, length));
            adjacent[b as usize].push((a, length));
        }
    }

    let mut queue = BinaryHeap::new();
    for pinned in &model.pins.selection.particles {
        queue.push(Reverse(Path { length_bits: 0, slot: pinned.slot, pinned_slot: pinned.slot }));
    }
    let mut tethers = Vec::new();
    let mut is_reached = vec![false; count];
    while let Some(Reverse(Path { length_bits, slot, pinned_slot })) = queue.pop() {
        if is_reached[slot as usize] {
            continue;
        }
        is_reached[slot as usize] = true;
        let length = f32::from_bits(length_bits);
        tethers.push(Tether { slot, pinned_slot, length });
        for &(next, edge_length) in &adjacent[slot as usize] {
            if !is_reached[next as usize] {
                let length_bits = (length + edge_length).to_bits();
                queue.push(Reverse(Path { length_bits, slot: next, pinned_slot }));
            }
        }
    }
    tethers
}

#[cfg(test)]
mod tests {
    use bevy_math::Vec3;

    use super::*;
    use crate::{
        dynamics::cloth::{instance::ClothInstance, topology::cache::TopologyCache},
        effect::{Cloth, ClothShape, Rope, Selection},
        particles::Particles,
        pose::Pose,
    };

    #[test]
    fn ropes_of_one_length_share_tethers_that_measure_the_way_to_the_nearer_pin() {
        let mut cache = TopologyCache::default();
        let [first, second, longer] = [1.0, 1.0, 2.0].map(|rest_length| {
            let settings = Cloth {
                shape: ClothShape::Line(Rope { along: Vec3::X * 4.0, count: 5 }),
                pins: vec![Selection::Top.into(), Selection::Bottom.into()],
                rest_length,
                ..Cloth::default()
            };
            let mut rope = ClothInstance::default();
            rope.update(&settings, &mut Particles::default(), &Pose::IDENTITY, &mut cache);
            (tethers_of(&rope.model), rope)
        });
        let lengths = |tethers: &Tethers| Vec::from_iter(tethers.list.iter().map(|it| it.length));
        assert!(Arc::ptr_eq(&first.0, &second.0));
        assert_eq!(lengths(&first.0), [0.0, 0.0, 1.0, 1.0, 2.0]);
        assert_eq!(lengths(&longer.0), [0.0, 0.0, 2.0, 2.0, 4.0]);
    }
}
