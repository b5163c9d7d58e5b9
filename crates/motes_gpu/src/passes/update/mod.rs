//! The stages from `Force` to `Despawn`.

use crate::{
    commands::PassBuilder,
    kernels::Kernel,
    layout::{CACHED_CONTACTS, Job, PoolFlags},
    parameters::writer::Workload,
};

/// A thread reads as much of a pool as of a particle, so it takes several particles.
const ADVANCED_PER_THREAD: u32 = 8;

/// The rows of a ball's cache. `balls/storage.wgsl` lists them, and all that follow.
const CACHE_ROWS: u32 = CACHED_CONTACTS + 1;
/// The rows of `scratch` that each ball takes.
pub const ROWS_PER_BALL: u32 = 15 + 2 * CACHE_ROWS;

/// The rows at the start of `scratch` that carry the balls' caches to the next step.
pub fn contact_cache_rows(balls: u32) -> u32 {
    balls * CACHE_ROWS
}

/// The words after the dead mask that the balls' grids take.
pub fn grid_words(balls: u32) -> u32 {
    if balls == 0 { 0 } else { 4 * balls + 1 }
}

pub fn record(pass: &mut PassBuilder, work: &Workload, job: Job) {
    if work.flags.contains(PoolFlags::FORCED) {
        let has_calls = work.flags.contains(PoolFlags::CALLS);
        pass.dispatch(
            if has_calls { Kernel::ApplyFormulas } else { Kernel::ApplyForces },
            work.particles,
            job,
        );
    }
    if work.flags.contains(PoolFlags::SOLVED) {
        solve_contacts(pass, work, job);
    }
    if work.flags.contains(PoolFlags::SWEPT) {
        pass.dispatch(Kernel::Collide, work.particles, job);
    }
    let is_plain = work.extra_rows == 0 && !work.flags.contains(PoolFlags::REPORTS_DEATHS);
    let kernel = if work.flags.contains(PoolFlags::SCRIPTED) {
        Kernel::AdvanceScripted
    } else if is_plain {
        Kernel::AdvancePlain
    } else {
        Kernel::Advance
    };
    pass.dispatch(kernel, work.particles.div_ceil(ADVANCED_PER_THREAD), job);
}

fn solve_contacts(pass: &mut PassBuilder, work: &Workload, job: Job) {
    let balls = work.balls.max(1);
    let mut job = Job { limit: balls, substeps: work.substeps, count: work.load, ..job };
    pass.dispatch(Kernel::GatherBalls, work.particles, job);
    pass.dispatch(Kernel::BinBalls, balls, job);
    pass.dispatch(Kernel::FindNeighbours, balls, job);
    job.write_at = 2 * balls;
    for substep in 0..work.substeps {
        pass.dispatch(Kernel::PickContacts, balls, Job { substep, ..job });
        pass.dispatch(Kernel::MoveBalls, balls, Job { substep, ..job });
        std::mem::swap(&mut job.read_at, &mut job.write_at);
    }
}
