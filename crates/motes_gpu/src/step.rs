//! One step of every pool on the GPU.

use bevy::prelude::*;
use motes_ecs::remote::{RemotePools, Surroundings};

use crate::{
    engine::Engine,
    kernels::Kernel,
    layout::{Columns, GRIPS, Job, Mode},
    memory::{Memory, Needs, most_rows},
    orders::{self, Workload},
    script::{Output, Script},
    seating::Turns,
};

/// A seek waits for the GPU after so many steps, which bounds what is queued and what is guessed.
const MAX_BACKLOG: u32 = 16;

/// The rows of `scratch` for each ball. See `balls.wgsl`.
const BALL_ROWS: u32 = 14 + 2 * GRIPS;

/// The rows that a sum in `scratch` takes beyond its items.
pub const SUM_MARGIN: u32 = 64;

pub fn step(
    engine: ResMut<Engine>,
    (mut pools, around): (RemotePools, Surroundings),
    (mut turns, mut script): (Local<Turns>, Local<Script>),
) {
    let engine = engine.into_inner();
    let Engine { gpu, roster, memory, .. } = engine;
    turns.take(roster, &mut pools, &around);
    let has_work = |turn: &crate::seating::Turn| {
        turn.edits != default() || pools.get(turn.entity).is_ok_and(|pool| pool.is_active())
    };
    if !turns.list.iter().any(has_work) {
        return;
    }

    let memory = memory.get_or_insert_with(|| Memory::new(&gpu.device));
    memory.tables.begin_step(&gpu.device);
    let mut work =
        orders::write(&mut script, &mut memory.tables, roster, &turns, (&mut pools, &around));
    memory.tables.send(&gpu.device);

    let most = most_rows(&gpu.device);
    if work.balls > most / BALL_ROWS {
        warn_once!(
            "this device has room for {} `mutual` particles; any more stand still",
            most / BALL_ROWS
        );
    }
    work.balls = work.balls.min(most / BALL_ROWS);
    let slots = roster.slots();
    memory.fit(
        gpu,
        &Needs { particles: work.particles, columns: work.columns, slots, buckets: 2 * work.balls },
    );
    work.particles = work.particles.min(memory.capacity);
    let grips = work.balls * GRIPS;
    work.rounds
        .iter_mut()
        .for_each(|round| round.hosts = round.hosts.min(most - grips - SUM_MARGIN));
    let hosts = work.rounds.iter().map(|round| round.hosts + SUM_MARGIN).max().unwrap_or(0);
    memory.scratch.fit(&gpu.device, (grips + hosts).max(work.balls * BALL_ROWS));

    gpu.encoder().clear_buffer(&memory.arenas[1].marks, 0, None);
    run_stages(&mut script, &work, Job { slots, base: memory.mark_words(), ..default() });
    script.perform(gpu, memory, Output::NextArena);

    engine.reports.is_due = true;
    engine.backlog += 1;
    if engine.backlog >= MAX_BACKLOG {
        engine.settle();
    }
}

/// A kernel that no pool needs is left out.
fn run_stages(script: &mut Script, work: &Workload, job: Job) {
    let particles = work.particles;
    script.run(Kernel::Begin, job.slots, job);
    if work.is_edited {
        script.run(Kernel::Restyle, particles, job);
    }
    give_birth(script, work, job);
    script.run_alone(Kernel::PlanPlaces, job);
    if work.modes.contains(Mode::FORCED) {
        script.run(Kernel::Force, particles, job);
    }
    if work.modes.contains(Mode::SOLVED) {
        solve(script, work, job);
    }
    if work.modes.contains(Mode::SWEPT) {
        script.run(Kernel::Collide, particles, job);
    }
    script.run(
        if work.columns == Columns::Plain { Kernel::AdvancePlain } else { Kernel::Advance },
        particles,
        job,
    );
    script.turn_arenas();
    script.run(Kernel::RankBlocks, particles / 1024 + 1, job);
    script.run_alone(Kernel::RankAll, job);
}

fn give_birth(script: &mut Script, work: &Workload, job: Job) {
    for (nth, round) in work.rounds.iter().enumerate().filter(|(_, round)| !round.slots.is_empty())
    {
        let slots = script.list(round.slots.iter().copied());
        let job = Job {
            list: slots.start,
            count: slots.count,
            room: round.hosts,
            write_at: work.balls * GRIPS,
            ..job
        };
        if nth > 0 {
            script.run_alone(Kernel::ListHosts, job);
            script.run(Kernel::CountOffspring, round.hosts, job);
            script.sum(round.hosts, job);
        }
        script.run_alone(Kernel::PlanBirths, job);
        let kernel = if nth > 0 { Kernel::SpawnOffspring } else { Kernel::Spawn };
        script.run(kernel, round.births.min(work.particles), job);
    }
}

fn solve(script: &mut Script, work: &Workload, job: Job) {
    let balls = work.balls.max(1);
    let mut job = Job { room: balls, turns: work.substeps, ..job };
    script.run(Kernel::GatherBalls, work.particles, job);
    script.run(Kernel::BinBalls, balls, job);
    script.run(Kernel::FindNeighbours, balls, job);
    job.write_at = 2 * balls;
    for turn in 0..work.substeps {
        script.run(Kernel::PickContacts, balls, job);
        script.run(Kernel::MoveBalls, balls, Job { turn, ..job });
        (job.read_at, job.write_at) = (job.write_at, job.read_at);
    }
}
