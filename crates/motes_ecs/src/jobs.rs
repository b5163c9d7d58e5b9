//! Shares work among the threads of Bevy's compute pool.

use std::sync::{Mutex, PoisonError};

use bevy::tasks::ComputeTaskPool;
use motes_core::step::Bounds;

use crate::MotesSettings;

/// Particles in one job: few enough that their columns stay in a core's own cache from one force
/// to the next.
pub const CHUNK: usize = 8192;

/// Waking another thread costs about as much as a simple pass over this many particles.
const WORTH_A_THREAD: usize = 32_768;

/// Jobs are listed on the stack, this many at a time, so that sharing them allocates nothing.
const ROUND: usize = 256;

/// Runs every job. `work` is about how many particles they pass over in all.
///
/// Threads take jobs as they come free, so one large pool and many small ones spread alike. The
/// calling thread works too.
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
    let mut jobs = jobs.peekable();
    let mut round = [const { None }; ROUND];
    while jobs.peek().is_some() {
        let listed = round.iter_mut().zip(&mut jobs).map(|(slot, job)| *slot = Some(job)).count();
        let queue = Mutex::new(round[..listed].iter_mut());
        let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next()?.take();
        let work = || std::iter::from_fn(take).for_each(&run);
        pool.scope(|scope| {
            for _ in 0..pool.thread_num().min(threads.min(listed) - 1) {
                scope.spawn(async { work() });
            }
            work();
        });
    }
}

/// Where jobs merge the bounds of their runs.
#[derive(Debug, Default)]
pub struct SharedBounds(Mutex<Bounds>);

impl SharedBounds {
    /// Merges one run's bounds.
    pub fn add(&self, bounds: Bounds) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).merge(bounds);
    }

    /// Returns what has been merged, and starts afresh.
    pub fn take(&self) -> Bounds {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
