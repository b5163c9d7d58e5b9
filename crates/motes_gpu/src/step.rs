//! Records one step of every pool on the GPU.

use bevy::prelude::*;
use motes_ecs::{GpuPools, Surroundings};

use crate::{
    allocator::{plan::StepPlan, slots::SlotAllocator},
    buffers::memory::{Memory, Needs},
    commands::{Command, Output, Recorder},
    layout::{Job, MAX_COUNT},
    parameters::writer::{ParameterWriter, Workload, WriterScratch},
    passes::{compact, spawn, update},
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

pub fn record_step(
    mut slots: ResMut<SlotAllocator>,
    mut memory: ResMut<Memory>,
    mut recorder: ResMut<Recorder>,
    mut pools: GpuPools,
    around: Surroundings,
    mut scratch: Local<StepScratch>,
) {
    let StepScratch { plan, work, writer } = &mut *scratch;
    plan.rebuild(&mut slots, &mut pools, &around);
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
    let needs = limit_workload(work, slots.end(), memory.max_rows);
    let sizes = memory.fit(&needs);
    if old_sizes != Some(sizes) {
        recorder.push(Command::Resize(sizes));
    }
    work.particles = work.particles.min(sizes.capacity);

    recorder.push(Command::ClearNextDeadMask);
    let job = Job { slots: slots.end(), base: sizes.mask_words(), ..default() };
    let pass = &mut recorder.pass;
    spawn::record(pass, work, job, update::contact_cache_rows(work.balls));
    compact::place_pools(pass, job);
    update::record(pass, work, job);
    compact::finish_step(pass, work.particles, job);
    recorder.end_pass(Output::NextArena, &sizes, memory.max_rows);
    recorder.steps += 1;
    recorder.has_stepped = true;
}

/// Cuts the balls and the parents down to what fits in `scratch`, and returns what the step needs.
fn limit_workload(work: &mut Workload, slots: u32, max_rows: u32) -> Needs {
    let max_balls = max_rows / update::ROWS_PER_BALL;
    if work.balls > max_balls {
        warn_once!("this device has room for {max_balls} `mutual` particles; any more stand still");
        work.balls = max_balls;
    }

    // The contact cache outlasts the step, so the sub-emitters' prefix sums go after it.
    let cache_rows = update::contact_cache_rows(work.balls);
    let mut scan_rows = 0;
    for round in &mut work.rounds {
        round.parents = round.parents.min(max_rows - cache_rows - compact::SCAN_MARGIN);
        scan_rows = scan_rows.max(round.parents + compact::SCAN_MARGIN);
    }
    Needs {
        particles: work.particles,
        extra_rows: work.extra_rows,
        slots,
        buckets: update::grid_words(work.balls),
        scratch_rows: (cache_rows + scan_rows).max(work.balls * update::ROWS_PER_BALL),
    }
}
