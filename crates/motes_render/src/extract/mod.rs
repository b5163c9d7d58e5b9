//! Lists the emitters that can be seen, and packs their instances for the GPU.

mod pack;
mod scene;
mod slices;
mod sort;

use std::cmp::Reverse;

use bevy::{
    ecs::system::NonSendMarker,
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, renderer::RenderDevice},
};

use self::{scene::Scene, sort::SortedList};
use crate::{
    appearance::key::LookKey,
    frame::{Frame, batch::Batch},
    gpu_draws::{self, GpuDraws},
    instance::{Direction, Instance, InstanceSource},
    table,
};

/// Rebuilds the [`Frame`] from the main world. It runs on the main thread, which would otherwise
/// wait, so that one more thread packs instances.
pub(crate) fn extract(
    scene: Extract<Scene>,
    device: Res<RenderDevice>,
    frame: ResMut<Frame>,
    mut gpu_draws: ResMut<GpuDraws>,
    mut look_indices: Local<HashMap<LookKey, usize>>,
    mut lists: Local<Vec<SortedList>>,
    _: NonSendMarker,
) {
    let (frame, limits) = (frame.into_inner(), device.limits());
    // The last row is left for the record that crosses the limit.
    let max_texels = table::WIDTH * (limits.max_texture_dimension_2d as usize - 1);
    let max_slots = (limits.max_buffer_size / size_of::<Instance>() as u64).min(u32::MAX.into());

    list_batches(&scene, frame, &mut look_indices, max_texels);
    sort_for_merging(frame, scene.first_camera_back());

    let Frame { looks, batches, instances, .. } = frame;
    let cpu_count = batches.partition_point(|batch| !looks[batch.look].program.is_resident);
    let (on_cpu, on_gpu) = batches.split_at_mut(cpu_count);
    request_from_gpu(on_gpu, looks, &mut gpu_draws);
    let slots = instances.resize(allot_slots(on_cpu, looks, max_slots as u32));
    pack::pack(on_cpu, looks, slots, |batch| scene.source(batch.entity), &scene.settings);
    sort::sort(on_cpu, looks, slots, &mut lists, &scene.settings);
    slices::cut(batches, looks, &lists, &mut gpu_draws);

    // Bevy's sort of a phase is stable, so this is the order of batches at equal depth.
    batches.sort_by_key(|batch| batch.order);
}

/// Lists every look, and a batch and a record for each emitter that some camera can see.
fn list_batches(
    scene: &Scene,
    frame: &mut Frame,
    look_indices: &mut HashMap<LookKey, usize>,
    max_texels: usize,
) {
    frame.looks.clear();
    frame.batches.clear();
    frame.table.clear();
    look_indices.clear();
    for emitter in &scene.emitters {
        for layer in emitter.appearance.look.iter().flat_map(|look| &look.layers) {
            let mut index_of = |key: &LookKey| {
                look_indices.get(key).copied().unwrap_or_else(|| {
                    look_indices.insert(key.clone(), frame.looks.len());
                    frame.looks.push(key.clone());
                    frame.looks.len() - 1
                })
            };
            // Both of a mesh's keys are listed, so that it does not blink when its emitter first flips.
            let (own, mirrored) =
                (index_of(&layer.key), layer.key.mirrored().map(|it| index_of(&it)));
            let index = mirrored.filter(|_| emitter.history.has_been_mirrored).unwrap_or(own);
            if let Some(batch) = scene.batch(&emitter, layer, index)
                && frame.table.len() < max_texels
            {
                scene.add(&emitter, layer, batch, frame);
            }
        }
    }
}

/// Puts the batches in the order of their instances in the buffer: by look, and then from back to
/// front. Emitters that are drawn one after another then lie one after another, and can share a draw
/// call. Larger instances come first, so that each is aligned to its size.
fn sort_for_merging(frame: &mut Frame, back: Vec3) {
    let group = |batch: &Batch| {
        let program = frame.looks[batch.look].program;
        (program.is_resident, Reverse(program.slots()), batch.look, batch.shared_sort())
    };
    frame.batches.sort_unstable_by(|a, b| {
        let depth = a.anchor.dot(back).total_cmp(&b.anchor.dot(back));
        group(a).cmp(&group(b)).then(depth).then(a.order.cmp(&b.order))
    });
}

/// Tells the GPU back end which of its pools to pack, and in what order.
fn request_from_gpu(batches: &mut [Batch], looks: &[LookKey], gpu_draws: &mut GpuDraws) {
    gpu_draws.batches.clear();
    gpu_draws.cuts.clear();
    let mut group = 0;
    for index in 0..batches.len() as u32 {
        if !batches[group as usize].is_sorted_with(&batches[index as usize]) {
            group = index;
        }
        let batch = &mut batches[index as usize];
        let program = looks[batch.look].program;
        let with_normals = InstanceSource::DetailedParticles(Direction::SurfaceNormal);
        batch.slots = index..index + 1;
        gpu_draws.batches.push(gpu_draws::Batch {
            entity: batch.entity,
            arrangement: batch.arrangement,
            record: batch.record.unwrap_or(0),
            slots_each: program.slots(),
            lies_flat: program.variant.layout.source == with_normals,
            ribbon: None,
            group,
        });
    }
}

/// Gives each batch its place in a buffer of at most `max_slots`, and returns how many are used.
fn allot_slots(batches: &mut [Batch], looks: &[LookKey], max_slots: u32) -> usize {
    let mut end = 0;
    for batch in batches {
        let each = looks[batch.look].program.slots();
        debug_assert!(batch.slots.start == 0 && batch.slots.end.is_multiple_of(each));
        debug_assert_eq!(end % each, 0);
        let count = batch.slots.end.min((max_slots - end) / each * each);
        if count < batch.slots.end {
            warn_once!(
                "this GPU draws at most {max_slots} particles in a frame; the rest are not drawn"
            );
        }
        batch.slots = end..end + count;
        end += count;
    }
    end as usize
}
