//! Shares work among the threads of Bevy's compute pool.

use std::sync::{Mutex, PoisonError};

use bevy::tasks::{ComputeTaskPool, TaskPool};
use motes_core::particles::Bounds;

use crate::settings::MotesSettings;

/// Particles in one job: few enough that their columns stay in a core's own cache from one force
/// to the next.
pub const CHUNK: usize = 8192;

/// A birth costs about as much as a simple pass over this many particles.
pub(crate) const BIRTH_COST: usize = 32;
/// Waking another thread costs about as much as a simple pass over this many particles.
const WORTH_A_THREAD: usize = 32_768;

/// Jobs are listed on the stack, this many at a time, so that sharing them allocates nothing.
const ROUND: usize = 1024;

/// Each thread comes for about this many shares of a round.
const SHARES: usize = 16;

/// Runs every job. `work` is about how many particles they pass over in all.
///
/// Threads take jobs as they come free, so one large pool and many small ones spread alike. The
/// calling thread works too. It starts from the front and the others from the back, so each tends to
/// get the particles that are in its own cache.
pub fn run<J: Send>(
    settings: &MotesSettings,
    work: usize,
    jobs: impl Iterator<Item = J>,
    run: impl Fn(J) + Sync,
) {
    let threads = settings.max_threads.min(work / WORTH_A_THREAD);
    let Some(pool) = ComputeTaskPool::try_get().filter(|_| threads > 1) else {
        return jobs.for_each(run);
    };
    // Large jobs come in shorter rounds, to spare the stack.
    match size_of::<J>() {
        ..=64 => share::<J, ROUND>(pool, threads, jobs, run),
        _ => share::<J, { ROUND / 4 }>(pool, threads, jobs, run),
    }
}

#[inline(never)]
fn share<J: Send, const N: usize>(
    pool: &TaskPool,
    threads: usize,
    jobs: impl Iterator<Item = J>,
    run: impl Fn(J) + Sync,
) {
    let mut jobs = jobs.peekable();
    let mut round = [const { None }; N];
    while jobs.peek().is_some() {
        let listed = round.iter_mut().zip(&mut jobs).map(|(slot, job)| *slot = Some(job)).count();
        let queue = Mutex::new(
            round[..listed]
                .chunks_mut(listed.div_ceil(SHARES * threads.min(pool.thread_num() + 1))),
        );
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work =
            |share: &mut [Option<J>]| share.iter_mut().filter_map(Option::take).for_each(&run);
        pool.scope(|scope| {
            for _ in 0..pool.thread_num().min(threads.min(listed) - 1) {
                scope.spawn(async { std::iter::from_fn(|| queue().next_back()).for_each(work) });
            }
            std::iter::from_fn(|| queue().next()).for_each(work);
        });
    }
}

/// Empties a list, and keeps its memory for items that differ only in what they borrow.
pub(crate) fn recycle<T, U>(list: Vec<T>) -> Vec<U> {
    list.into_iter().map_while(|_| None).collect()
}

/// Where jobs merge the bounds of their chunks.
#[derive(Debug, Default)]
pub struct SharedBounds(Mutex<Bounds>);

impl SharedBounds {
    /// Merges one chunk's bounds.
    pub fn add(&self, bounds: Bounds) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).merge(bounds);
    }

    /// Returns what has been merged, and starts afresh.
    pub fn take(&self) -> Bounds {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
