//! Cuts the sorted lists into slices of depth, which Bevy then sorts among its other blended things.
//!
//! So two looks, or the two back ends, are drawn in turn from back to front. Slices that have nothing between
//! them become one draw call again.

use bevy::prelude::*;

use super::sort::{self, SortedList};
use crate::{
    appearance::key::LookKey,
    frame::batch::Batch,
    gpu_draws::{Cut, GpuDraws},
};

/// The most slices for one camera. With no more particles than this, the order is exact.
const MAX_SLICES: usize = 256;
/// The depths of the GPU's particles are not known here, so its bounds are cut evenly, this many times.
const GPU_SLICES: usize = 48;

/// The batches of one look that are sorted together for one camera.
struct Group<'a> {
    batches: &'a [Batch],
    camera: Entity,
    back: Vec3,
    /// The depths of its particles, if they are on the CPU.
    depths: Option<&'a [f32]>,
}

impl Group<'_> {
    /// Some depths that are spread as its particles are.
    fn add_planes(&self, planes: &mut Vec<f32>) {
        if let Some(depths) = self.depths {
            return planes.extend(depths.iter().step_by(depths.len().div_ceil(MAX_SLICES).max(1)));
        }
        for [far, near] in self.ranges() {
            planes
                .extend((0..=GPU_SLICES).map(|nth| far.lerp(near, nth as f32 / GPU_SLICES as f32)));
        }
    }

    fn ranges(&self) -> impl Iterator<Item = [f32; 2]> {
        self.batches.iter().filter_map(|batch| Some(batch.depth_order()?.range))
    }

    fn slice(&self, slots: std::ops::Range<u32>, depth: f32) -> Batch {
        Batch {
            slots,
            bounds: None,
            anchor: self.back * depth,
            sort_bias: 0.0,
            ..self.batches[0].clone()
        }
    }

    fn cut_on_cpu(&self, depths: &[f32], planes: &[f32], slots_each: u32, out: &mut Vec<Batch>) {
        let slot = |index: usize| self.batches[0].slots.start + index as u32 * slots_each;
        let mut start = 0;
        for end in planes
            .iter()
            .map(|plane| depths.partition_point(|it| it.total_cmp(plane).is_lt()))
            .chain([depths.len()])
        {
            if end > start {
                out.push(self.slice(slot(start)..slot(end), depths[(start + end) / 2]));
                start = end;
            }
        }
    }

    fn cut_on_gpu(&self, planes: &[f32], gpu_draws: &mut GpuDraws, out: &mut Vec<Batch>) {
        let batches = self.batches[0].slots.start..self.batches[self.batches.len() - 1].slots.end;
        let [far, near] = self
            .ranges()
            .fold([f32::MAX, f32::MIN], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
        let mut cut = |depth: f32| {
            gpu_draws.cuts.push(Cut { batches: batches.clone(), depth });
            (gpu_draws.batches.len() + gpu_draws.cuts.len()) as u32
        };
        // The bounds are some frames old, so the first and the last slice have no end.
        let (mut start, mut from) = (cut(f32::NEG_INFINITY), far);
        for plane in planes
            .iter()
            .copied()
            .filter(|&plane| far < plane && plane < near)
            .chain([f32::INFINITY])
        {
            let end = cut(plane);
            out.push(self.slice(start..end, from.midpoint(plane.min(near))));
            (start, from) = (end, plane);
        }
    }
}

/// Replaces the batches that are sorted together by their slices. `lists` are those of the batches on the CPU,
/// which come first.
pub(super) fn cut(
    batches: &mut Vec<Batch>,
    looks: &[LookKey],
    lists: &[SortedList],
    gpu_draws: &mut GpuDraws,
) {
    let depths = lists.iter().map(|list| Some(&list.depths[..])).chain(std::iter::repeat(None));
    let groups = sort::groups(batches).zip(depths).filter_map(|(batches, depths)| {
        let order = batches[0].depth_order()?;
        Some(Group { batches, camera: order.camera, back: order.back?, depths })
    });
    let (mut groups, mut slices, mut planes): (Vec<Group>, _, _) =
        (groups.collect(), Vec::new(), Vec::new());
    groups.sort_by_key(|group| group.camera);
    for groups in groups.chunk_by(|a, b| a.camera == b.camera) {
        planes.clear();
        groups.iter().for_each(|group| group.add_planes(&mut planes));
        planes.retain(|plane| plane.is_finite());
        planes.sort_unstable_by(f32::total_cmp);
        planes.dedup();
        let kept: Vec<f32> =
            planes.iter().copied().step_by(planes.len().div_ceil(MAX_SLICES).max(1)).collect();
        for group in groups {
            match group.depths {
                Some(depths) => group.cut_on_cpu(
                    depths,
                    &kept,
                    looks[group.batches[0].look].program.slots(),
                    &mut slices,
                ),
                None => group.cut_on_gpu(&kept, gpu_draws, &mut slices),
            }
        }
    }
    batches.retain(|batch| batch.shared_sort().is_none());
    batches.append(&mut slices);
}
