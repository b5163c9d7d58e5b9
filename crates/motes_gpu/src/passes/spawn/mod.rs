//! The `Spawn` stage. Pools spawn in rounds, so that parents go before their sub-emitters.

use super::compact;
use crate::{commands::PassBuilder, kernels::Kernel, layout::Job, parameters::writer::Workload};

/// `scan_at` is the row of `scratch` from which the sub-emitters' births are summed.
pub fn record(pass: &mut PassBuilder, work: &Workload, job: Job, scan_at: u32, evicts: bool) {
    pass.dispatch(Kernel::Begin, job.slots, job);
    if work.is_edited {
        pass.dispatch(Kernel::ApplyEdits, work.particles, job);
    }
    if evicts {
        pass.dispatch(Kernel::Evict, work.particles, job);
    }
    for (nth, round) in work.rounds.iter().enumerate() {
        if round.slots.is_empty() {
            continue;
        }
        let slots = pass.list(round.slots.iter().copied());
        let job = Job {
            list: slots.start,
            count: slots.count,
            limit: round.parents,
            write_at: scan_at,
            ..job
        };
        let has_parents = nth > 0;
        if has_parents {
            pass.dispatch_one_group(Kernel::ListParents, job);
            pass.dispatch(Kernel::CountChildren, round.parents, job);
            compact::prefix_sum(pass, round.parents, job);
        }
        pass.dispatch_one_group(Kernel::PlanBirths, job);
        let kernel = if has_parents { Kernel::SpawnChildren } else { Kernel::Spawn };
        pass.dispatch(kernel, round.births.min(work.particles), job);
    }
}
