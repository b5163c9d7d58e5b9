//! Sorts and packs the particles that the renderer is about to draw.

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    render::{
        MainWorld,
        render_resource::{Buffer, BufferUsages},
    },
};
use motes_render::gpu_draws::GpuDraws;

use super::records::batch_record;
use crate::{
    allocator::{refusal::refuse_excess, slots::SlotAllocator},
    buffers::{
        factory::BufferFactory,
        memory::Memory,
        sizes::{ROW_BYTES, max_rows, refit},
    },
    commands::{Output, PassBuilder, Recorder},
    kernels::Kernel,
    layout::{Batch, Cut, Job, Sequence, fields::Fields},
    passes::{
        compact::{self, SCAN_MARGIN},
        sort,
    },
};

/// The buffers that packing writes. Their contents last for one frame.
#[derive(Resource, Default)]
pub struct PackBuffers {
    instances: Option<Buffer>,
    sorting: Option<Buffer>,
}

impl PackBuffers {
    pub fn bytes(&self) -> u64 {
        self.instances.iter().chain(&self.sorting).map(|buffer| buffer.size()).sum()
    }
}

/// Returns a buffer of at least so many rows, which is the one in `kept` if that is of a good size.
fn fit(
    factory: &BufferFactory,
    label: &str,
    kept: &mut Option<Buffer>,
    rows: u32,
) -> Option<Buffer> {
    let current = kept.as_ref().map_or(0, |buffer| buffer.size() / ROW_BYTES) as u32;
    let size = u64::from(refit(current, rows, max_rows(factory.device()))) * ROW_BYTES;
    kept.take_if(|buffer| buffer.size() != size);
    *kept = kept.take().or_else(|| factory.storage(label, size, BufferUsages::VERTEX));
    kept.clone()
}

/// The most particles of each kind that the frame's batches can have.
#[derive(Default)]
struct Totals {
    unsorted: u64,
    by_depth: u64,
    by_strand: u64,
    /// The slots of the instance buffer that they take. A slot is two rows.
    instance_slots: u64,
    /// Whether any of their pools stores an optional field.
    has_extra_rows: bool,
}

impl Totals {
    fn add(&mut self, batch: &Batch, particles: u32) {
        // A strand has one more point for its head, and each particle may be a strand of its own.
        let (sum, points) = match batch.sequence {
            Sequence::OldestFirst | Sequence::YoungestFirst => (&mut self.unsorted, 1),
            Sequence::ByDepth => (&mut self.by_depth, 1),
            Sequence::ByStrand => (&mut self.by_strand, 2),
        };
        *sum += u64::from(particles);
        self.instance_slots += u64::from(particles) * u64::from(points * batch.slots_each);
    }
}

/// Adds the packing pass to the main world's commands, just before they are extracted.
pub fn record_packing(
    mut main: ResMut<MainWorld>,
    mut gpu_draws: ResMut<GpuDraws>,
    mut buffers: ResMut<PackBuffers>,
    factory: Res<BufferFactory>,
) {
    gpu_draws.instances = None;
    let &Memory { sizes: Some(sizes), max_rows, .. } = main.resource() else {
        *buffers = default();
        return;
    };
    if gpu_draws.batches.is_empty() {
        return;
    }
    main.resource_scope(|main, mut recorder: Mut<Recorder>| {
        let (pass, slots) = (&mut recorder.pass, main.resource::<SlotAllocator>());
        let mut totals = Totals::default();
        let list = pass.reserve::<Batch>(gpu_draws.batches.len());
        for (nth, wanted) in gpu_draws.batches.iter().enumerate() {
            let batch = batch_record(main, wanted, pass)
                .unwrap_or(Batch { group: wanted.group, ..default() });
            if let Some(slot) = slots.at(batch.slot) {
                totals.add(&batch, slot.max_count.min(sizes.capacity));
                totals.has_extra_rows |= slot.fields != Fields::default();
            }
            pass.set(list, nth, &batch);
        }

        // The output starts with a row for each batch, one for their end and one for each cut. The instances
        // follow from a multiple of four slots, since an instance must be aligned to its size.
        let count = gpu_draws.batches.len() as u32;
        let cuts = pass.list(gpu_draws.cuts.iter().map(|it| Cut {
            first: it.batches.start,
            end: it.batches.end,
            depth: it.depth,
        }));
        let base = (count + 1 + cuts.count).next_multiple_of(8) / 2;
        let limit = (u64::from(base) + totals.instance_slots).min((max_rows / 8 * 4).into()) as u32;
        let sorted = totals.by_depth + totals.by_strand;
        let sort_limit = sorted.min((max_rows / 2 - SCAN_MARGIN).into()) as u32;
        let job = Job {
            list,
            count,
            base,
            limit,
            sort_limit,
            cuts: cuts.start,
            cut_count: cuts.count,
            ..default()
        };
        dispatch(pass, &totals, job);

        let instances = fit(&factory, "motes instances", &mut buffers.instances, 2 * limit);
        let sorting =
            fit(&factory, "motes sorting", &mut buffers.sorting, 2 * (sort_limit + SCAN_MARGIN));
        let Some((instances, sorting)) = instances.zip(sorting) else { return pass.clear() };
        gpu_draws.instances = Some(instances.clone());
        recorder.end_pass(Output::Instances { instances, sorting }, &sizes, max_rows);
        if u64::from(base) + totals.instance_slots > limit.into() {
            refuse_undrawn(main, &gpu_draws, limit.saturating_sub(base));
        }
    });
}

/// Refuses the pools whose live particles do not fit in so many slots of the instance buffer.
fn refuse_undrawn(main: &mut World, gpu_draws: &GpuDraws, limit: u32) {
    let mut slots_each = EntityHashMap::<u64>::default();
    for batch in &gpu_draws.batches {
        *slots_each.entry(batch.entity).or_default() += u64::from(batch.slots_each);
    }
    refuse_excess(&mut main.resource_mut(), limit, |slot, _| {
        slot.counted * slots_each.get(&slot.entity).unwrap_or(&0)
    });
}

fn dispatch(pass: &mut PassBuilder, totals: &Totals, mut job: Job) {
    let sorted = job.sort_limit;
    pass.dispatch_one_group(Kernel::ListBatches, job);
    if sorted > 0 {
        pass.dispatch(Kernel::WriteKeys, sorted, job);
        job.write_at = sorted + SCAN_MARGIN;
        sort::record(pass, &mut job);
    }
    if totals.by_strand > 0 {
        pass.dispatch(Kernel::MarkStrands, sorted, job);
        compact::prefix_sum(pass, sorted, job);
    }
    pass.dispatch_one_group(Kernel::PlaceBatches, job);
    let unsorted = if totals.has_extra_rows { Kernel::Pack } else { Kernel::PackPlain };
    for (kernel, items) in [
        (unsorted, totals.unsorted),
        (Kernel::PackSorted, totals.by_depth.max(job.cut_count.into())),
        (Kernel::TraceStrands, totals.by_strand),
    ] {
        if items > 0 {
            pass.dispatch(kernel, items.min(job.limit.into()) as u32, job);
        }
    }
}
