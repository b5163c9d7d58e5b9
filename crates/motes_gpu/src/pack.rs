//! Sorts and packs the particles that the renderer is about to draw.

use bevy::{prelude::*, render::MainWorld};
use motes_core::effect::{Facing, RibbonUv};
use motes_ecs::{EmitterState, PoolStep, track::Track};
use motes_render::resident::{self, Arrangement, Lead, Resident};

use crate::{
    engine::Engine,
    kernels::Kernel,
    layout::{Batch, Columns, Job, MERGED, Sequence, Strip},
    memory::most_rows,
    script::{Output, Script},
    step::SUM_MARGIN,
};

/// The most particles of each kind that the frame's batches can have.
#[derive(Default)]
struct Load {
    unsorted: u64,
    by_depth: u64,
    by_strand: u64,
    /// Those of the instance buffer, which take two rows each.
    slots: u64,
}

pub fn pack(
    mut world: ResMut<MainWorld>,
    mut resident: ResMut<Resident>,
    mut counter: ResMut<crate::calls::Counter>,
) {
    resident.instances = None;
    if resident.batches.is_empty() {
        return;
    }
    world.try_resource_scope(|world, engine: Mut<Engine>| {
        let Engine { gpu, roster, memory: Some(memory), .. } = engine.into_inner() else { return };
        let (mut script, mut load) = (Script::default(), Load::default());
        let list = script.reserve::<Batch>(resident.batches.len());
        for (nth, wanted) in resident.batches.iter().enumerate() {
            let batch = describe(world, wanted, &mut script).unwrap_or_default();
            load.add(
                &batch,
                roster.at(batch.slot).map_or(0, |seat| seat.most.min(memory.capacity)),
            );
            script.set(list, nth, &batch);
        }

        let (count, most) = (resident.batches.len() as u32, u64::from(most_rows(&gpu.device)));
        // The batches' own rows come first, and a particle of two slots starts at an even one.
        let base = (count + 1).next_multiple_of(4) / 2;
        let room = (u64::from(base) + load.slots).min(most / 4 * 2) as u32;
        let sorted = (load.by_depth + load.by_strand).min(most / 2 - u64::from(SUM_MARGIN)) as u32;
        memory.instances.fit(&gpu.device, 2 * room);
        memory.sorting.fit(&gpu.device, 2 * (sorted + SUM_MARGIN));

        let is_plain = memory.columns == Columns::Plain;
        run(
            &mut script,
            &load,
            is_plain,
            Job { list, count, base, room, turns: sorted, ..default() },
        );
        script.perform(gpu, memory, Output::Instances);
        resident.instances = Some(memory.instances.buffer.clone().into());
        counter.0 = Some(gpu.kernels.count_instances.clone());
    });
}

impl Load {
    fn add(&mut self, batch: &Batch, most: u32) {
        // Each strand has a head, and may be of one particle.
        let (sum, points) = match batch.sequence {
            Sequence::ByDepth => (&mut self.by_depth, 1),
            Sequence::ByStrand => (&mut self.by_strand, 2),
            _ => (&mut self.unsorted, 1),
        };
        *sum += u64::from(most);
        self.slots += u64::from(most) * u64::from(points * batch.slots_each);
    }
}

/// `job.turns` is the most rows that are sorted.
fn run(script: &mut Script, load: &Load, is_plain: bool, mut job: Job) {
    let sorted = job.turns;
    script.run_alone(Kernel::ListBatches, job);
    if sorted > 0 {
        script.run(Kernel::WriteKeys, sorted, job);
        job.write_at = sorted + SUM_MARGIN;
        for width in (0..sorted.next_power_of_two().ilog2()).map(|pass| 1 << pass) {
            script.run(Kernel::Merge, sorted.div_ceil(MERGED), Job { turn: width, ..job });
            (job.read_at, job.write_at) = (job.write_at, job.read_at);
        }
    }
    if load.by_strand > 0 {
        script.run(Kernel::MarkStrands, sorted, job);
        script.sum(sorted, job);
    }
    script.run_alone(Kernel::PlaceBatches, job);
    let packers = [
        (if is_plain { Kernel::PackPlain } else { Kernel::Pack }, load.unsorted),
        (Kernel::PackSorted, load.by_depth),
        (Kernel::TraceStrands, load.by_strand),
    ];
    for (kernel, items) in packers.into_iter().filter(|&(_, items)| items > 0) {
        script.run(kernel, items.min(job.room.into()) as u32, job);
    }
}

fn pool_of(world: &World, entity: Entity) -> Option<(&EmitterState, &PoolStep, &Track)> {
    Some((world.get(entity)?, world.get(entity)?, world.get(entity)?))
}

fn describe(world: &World, batch: &resident::Batch, script: &mut Script) -> Option<Batch> {
    let (state, step, track) = pool_of(world, batch.entity)?;
    let (sequence, back) = match batch.arrangement {
        _ if batch.ribbon.is_some() => (Sequence::ByStrand, Vec3::ZERO),
        Arrangement::OldestFirst => (Sequence::OldestFirst, Vec3::ZERO),
        Arrangement::YoungestFirst => (Sequence::YoungestFirst, Vec3::ZERO),
        Arrangement::ByDepth { back, .. } => (Sequence::ByDepth, back),
    };
    let strip = batch.ribbon.map(|(lead, facing, uv)| Strip {
        frame: track.drawn_frame(step.space()).into(),
        lies_flat: facing == Facing::Surface,
        axis: if let Facing::Axis(axis) = facing { axis.normalize() } else { Vec3::ZERO },
        follows_life: uv == RibbonUv::Life,
        tile: if let RibbonUv::Tile(length) = uv { length } else { 0.0 },
        dt: step.dt(),
        ..heads(world, lead).unwrap_or_default()
    });
    Some(Batch {
        slot: state.gpu_slot()?,
        sequence,
        slots_each: batch.slots_each,
        record: batch.record,
        rewind: step.rewind(),
        dt: step.moment().dt,
        back,
        lies_flat: batch.lies_flat,
        seed: state.source.seed(),
        strip: strip.map_or(0, |strip| script.push(strip)),
    })
}

fn heads(world: &World, lead: Lead) -> Option<Strip> {
    match lead {
        Lead::Loose => None,
        Lead::Emitter { strand, position, is_ahead } => Some(Strip {
            open_strand: Some(strand),
            head: position,
            head_is_ahead: is_ahead,
            ..default()
        }),
        Lead::Parent { emitter, ends } => {
            pool_of(world, emitter).map(|(state, step, track)| Strip {
                parent: state.gpu_slot(),
                parent_rewind: step.rewind(),
                parent_dt: step.moment().dt,
                parent_frame: track.drawn_frame(step.space()).into(),
                parent_ends: ends,
                ..default()
            })
        }
    }
}
