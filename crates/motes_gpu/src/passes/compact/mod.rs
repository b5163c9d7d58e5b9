//! Stream compaction. A step marks its dead in a bit mask, and ends with a prefix sum over that mask.
//! The next step uses the sum to write the survivors to the other arena with no gaps.

use crate::{commands::PassBuilder, kernels::Kernel, layout::Job};

/// The rows that a prefix sum in `scratch` takes beyond its items.
pub const SCAN_MARGIN: u32 = 64;

/// Works out where each pool starts in the next arena. The step's births must be known.
pub fn place_pools(pass: &mut PassBuilder, job: Job) {
    pass.dispatch_one_group(Kernel::PlacePools, job);
}

/// Makes the next arena the current one, and counts its dead.
pub fn finish_step(pass: &mut PassBuilder, particles: u32, job: Job) {
    pass.swap_arenas();
    pass.dispatch(Kernel::CountDead, particles / 1024 + 1, job);
    pass.dispatch_one_group(Kernel::FinishStep, job);
}

/// Sums the counts that a kernel has left in `scratch`, for about so many items.
pub fn prefix_sum(pass: &mut PassBuilder, items: u32, job: Job) {
    pass.dispatch(Kernel::ScanBlocks, items / 32 + 1, job);
    pass.dispatch_one_group(Kernel::ScanTotals, job);
}
