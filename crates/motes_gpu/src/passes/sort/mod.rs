//! A merge sort of rows in `scratch`.

use crate::{
    commands::PassBuilder,
    kernels::Kernel,
    layout::{Job, MERGED_PER_THREAD},
};

/// Sorts at most `job.sort_limit` rows from `job.read_at`, and uses as many from `job.write_at`. The
/// two change places in each merge, so the sorted rows are again at `job.read_at`.
pub fn record(pass: &mut PassBuilder, job: &mut Job) {
    let rows = job.sort_limit;
    for level in 0..rows.next_power_of_two().ilog2() {
        let merge = Job { run_length: 1 << level, ..*job };
        pass.dispatch(Kernel::Merge, rows.div_ceil(MERGED_PER_THREAD), merge);
        std::mem::swap(&mut job.read_at, &mut job.write_at);
    }
}
