//! Sorts packed instances by depth. The batches of one look are one list for each camera.

use bevy::prelude::*;
use motes_core::particles::sort_by_depth;
use motes_ecs::{MotesSettings, jobs};

use crate::{appearance::key::LookKey, frame::batch::Batch, instance::Instance};

/// Sorting a particle costs about as much as a simple pass over this many.
const SORT_COST: usize = 16;

/// One group's particles, once they are sorted.
#[derive(Default)]
pub(crate) struct SortedList {
    /// The depth of each, from the farthest.
    pub depths: Vec<f32>,
    /// An entry's low half is the index that a particle had.
    order: Vec<u64>,
    unsorted_depths: Vec<f32>,
    unsorted: Vec<Instance>,
}

impl SortedList {
    fn sort(&mut self, group: &[Batch], slots_each: usize, instances: &mut [Instance]) {
        self.unsorted.clear();
        self.unsorted.extend_from_slice(instances);
        self.unsorted.shrink_to(4 * instances.len());
        self.unsorted_depths.clear();
        let mut rest = &self.unsorted[..];
        for batch in group {
            let depth = batch.depth_order().map_or(Vec4::ZERO, |order| order.depth);
            let own =
                rest.split_off(..batch.slots.len()).unwrap_or_default().iter().step_by(slots_each);
            self.unsorted_depths.extend(own.map(|it| it.position.dot(depth.truncate()) + depth.w));
        }
        self.order.resize(self.unsorted_depths.len(), 0);
        sort_by_depth(&mut self.order, |index| self.unsorted_depths[index]);

        self.depths.clear();
        for (&entry, out) in self.order.iter().zip(instances.chunks_exact_mut(slots_each)) {
            let index = entry as u32 as usize;
            out.copy_from_slice(&self.unsorted[index * slots_each..][..slots_each]);
            self.depths.push(self.unsorted_depths[index]);
        }
    }
}

/// The runs of batches that are each sorted as one list.
pub(super) fn groups(batches: &[Batch]) -> impl Iterator<Item = &[Batch]> + Clone {
    batches.chunk_by(Batch::is_sorted_with).filter(|group| group[0].depth_order().is_some())
}

/// Leaves a list for each of the [`groups`] of the batches on the CPU.
pub(super) fn sort(
    batches: &[Batch],
    looks: &[LookKey],
    mut instances: &mut [Instance],
    lists: &mut Vec<SortedList>,
    settings: &MotesSettings,
) {
    lists.resize_with(groups(batches).count(), default);
    let work = groups(batches).flatten().map(|batch| batch.slots.len()).sum::<usize>() * SORT_COST;
    let mut taken = 0;
    let sorts = groups(batches).zip(lists).filter_map(|(group, list)| {
        let (start, end) = (group[0].slots.start as usize, group.last()?.slots.end as usize);
        let own = &mut instances.split_off_mut(..end - taken)?[start - taken..];
        taken = end;
        Some((group, list, own))
    });
    jobs::run(settings, work, sorts, |(group, list, own)| {
        list.sort(group, looks[group[0].look].program.slots() as usize, own);
    });
}
