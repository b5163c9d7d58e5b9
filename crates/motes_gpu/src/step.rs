//! Records one step of every pool on the GPU.

use bevy::{ecs::system::SystemParam, prelude::*};
use motes_ecs::{FallbackReason, GpuPools, Meter, SpareBudget, Stepping, Surroundings};

use crate::{
    allocator::{plan::StepPlan, refusal::refuse_excess, slots::SlotAllocator},
    buffers::memory::{Memory, Needs},
    commands::{Command, Output, Recorder},
    layout::{Job, MAX_COUNT, fields::PACKING, state::EVENT_ROWS},
    parameters::writer::{ParameterWriter, Workload, WriterScratch},
    passes::{compact, grab, spawn, update},
    readback::queue::Readbacks,
};

/// A seek waits for the GPU after this many steps. That bounds the recorded commands, and how far the
/// estimates of the pools' sizes can run ahead of their true counts.
const MAX_BACKLOG: u32 = 16;

pub fn has_backlog(recorder: Res<Recorder>) -> bool {
    recorder.steps >= MAX_BACKLOG
}

/// What a step works out anew, in memory that is kept from the last.
#[derive(Default)]
pub struct StepScratch {
    plan: StepPlan,
    work: Workload,
    writer: WriterScratch,
}

/// What a step is recorded from.
#[derive(SystemParam)]
pub struct Scene<'w, 's> {
    pools: GpuPools<'w, 's>,
    around: Surroundings<'w>,
    grabs: grab::Grabs<'w, 's>,
    spare: Res<'w, SpareBudget>,
    stepping: Stepping<'w>,
}

pub fn record_step(
    mut slots: ResMut<SlotAllocator>,
    mut memory: ResMut<Memory>,
    mut recorder: ResMut<Recorder>,
    mut meter: ResMut<Meter>,
    readbacks: Res<Readbacks>,
    scene: Scene,
    mut scratch: Local<StepScratch>,
) {
    let Scene { mut pools, around, grabs, spare, stepping } = scene;
    if stepping.is_seek()
        && !stepping.iter(&pools).any(|it| it.state.gpu.is_some() && it.is_active())
    {
        return;
    }
    let StepScratch { plan, work, writer } = &mut *scratch;
    plan.rebuild(&mut slots, &mut pools, &around, &spare);
    meter.dropped = meter.dropped.saturating_add(plan.dropped);
    if !plan.has_work(&pools) {
        return;
    }

    memory.tables.begin_step();
    ParameterWriter::new(&mut recorder.pass, &mut memory.tables, &around, work, writer)
        .write_pools(&mut slots, plan, &mut pools);
    if let Some(rows) = memory.tables.end_step() {
        recorder.push(Command::UploadTables(rows));
    }

    let leftovers = std::mem::take(&mut slots.leftovers);
    work.particles = (u64::from(work.particles) + leftovers.particles).min(MAX_COUNT.into()) as u32;
    work.extra_rows += leftovers.extra_rows;

    let old_sizes = memory.sizes;
    let events = plan.events.map(|events| events + readbacks.expected_events());
    let event_capacity = memory.event_capacity(events);
    let scratch_limit = memory.max_rows - event_capacity * EVENT_ROWS;
    let needs = Needs { event_capacity, ..limit_workload(work, &mut slots, scratch_limit) };
    let sizes = memory.fit(&needs);
    if old_sizes != Some(sizes) {
        recorder.push(Command::Resize(sizes));
    }
    if sizes.capacity < needs.particles || u64::from(sizes.extra_rows) < needs.extra_rows {
        recorder.was_full = true;
        refuse_too_large(plan, &mut slots, memory.max_rows);
    }
    recorder.was_full |= events.is_some_and(|events| events > event_capacity.into());
    work.particles = work.particles.min(sizes.capacity);

    recorder.push(Command::ClearNextDeadMask);
    let job = Job { slots: slots.end(), base: sizes.mask_words(), ..default() };
    let pass = &mut recorder.pass;
    let evicts = plan.pools.iter().any(|pool| pool.ceiling.is_some());
    spawn::record(pass, work, job, update::contact_cache_rows(work.balls), evicts);
    compact::place_pools(pass, job);
    grab::record(pass, &grabs, &mut pools, &around, job);
    update::record(pass, work, job);
    compact::finish_step(pass, work.particles, job);
    if !recorder.end_pass(Output::NextArena, &sizes, memory.max_rows) {
        // The settings of so many pools do not fit, so none has taken its step.
        refuse_excess(&mut slots, 0, |_, _| 1);
    }
    recorder.steps += 1;
    recorder.has_stepped = true;
}

/// Refuses each pool that could not keep its particles, at their true size, even with the device to itself.
fn refuse_too_large(plan: &StepPlan, slots: &mut SlotAllocator, max_rows: u32) {
    for dispatch in &plan.pools {
        let Some(slot) = slots.get_mut(dispatch.handle) else { continue };
        let room = u64::from(max_rows / (PACKING.plain_rows() + PACKING.width(slot.fields)));
        if dispatch.most_alive > room {
            slot.refusal = Some(FallbackReason::TooLarge { needed: dispatch.most_alive, room });
        }
    }
}

/// Cuts the balls and the parents down to what fits in so many rows of `scratch`, and refuses the pools
/// that are cut short. Returns what the step needs, but for its events.
fn limit_workload(work: &mut Workload, slots: &mut SlotAllocator, limit: u32) -> Needs {
    let max_balls = limit / update::ROWS_PER_BALL;
    if work.balls > max_balls {
        refuse_excess(slots, max_balls, |slot, _| if slot.has_balls { slot.counted } else { 0 });
        work.balls = max_balls;
    }

    // The contact cache outlasts the step, so the sub-emitters' prefix sums go after it.
    let cache_rows = update::contact_cache_rows(work.balls);
    let max_parents = limit - cache_rows - compact::SCAN_MARGIN;
    let mut scan_rows = 0;
    for (nth, round) in work.rounds.iter_mut().enumerate() {
        if round.parents > max_parents {
            refuse_excess(slots, max_parents, |slot, slots| {
                let parent = slots.parent_of(slot).filter(|_| slot.round == nth);
                parent.map_or(0, |parent| parent.counted.max(parent.known_count().into()))
            });
            round.parents = max_parents;
        }
        scan_rows = scan_rows.max(round.parents + compact::SCAN_MARGIN);
    }
    Needs {
        particles: work.particles,
        extra_rows: work.extra_rows,
        slots: slots.end(),
        buckets: update::grid_words(work.balls),
        scratch_rows: (cache_rows + scan_rows).max(work.balls * update::ROWS_PER_BALL),
        event_capacity: 0,
    }
}
