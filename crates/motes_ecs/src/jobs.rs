//! Shares work among the threads of Bevy's compute pool.

use std::{
    mem::take,
    sync::{Mutex, PoisonError},
};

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
    let Some(threads) = Threads::for_work(settings, work) else {
        return jobs.for_each(run);
    };
    // Large jobs come in shorter rounds, to spare the stack.
    match size_of::<J>() {
        ..=64 => run_in_rounds::<J, ROUND>(threads, jobs, run),
        _ => run_in_rounds::<J, { ROUND / 4 }>(threads, jobs, run),
    }
}

#[inline(never)]
fn run_in_rounds<J: Send, const N: usize>(
    threads: Threads,
    jobs: impl Iterator<Item = J>,
    run: impl Fn(J) + Sync,
) {
    let mut jobs = jobs.peekable();
    let mut round = [const { None }; N];
    while jobs.peek().is_some() {
        let listed = round.iter_mut().zip(&mut jobs).map(|(slot, job)| *slot = Some(job)).count();
        threads.share(&mut round[..listed], |job| job.take().into_iter().for_each(&run));
    }
}

/// The memory for a job for each of a query's items, which a system keeps. `T` is the job, with `'static` for
/// what it borrows.
///
/// They are shared in one round, so a thread meets the same entities in one pass after another.
pub(crate) struct JobList<T>(Vec<T>);

impl<T> Default for JobList<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> JobList<T> {
    /// Like [`run`]. `cost` gives each job's part of the work.
    pub fn run<J: Send>(
        &mut self,
        settings: &MotesSettings,
        jobs: impl Iterator<Item = J>,
        cost: impl Fn(&J) -> usize,
        run: impl Fn(&mut J) + Sync,
    ) {
        let mut list = recycle(take(&mut self.0));
        list.extend(jobs);
        match Threads::for_work(settings, list.iter().map(cost).sum()) {
            Some(threads) => threads.share(&mut list, run),
            None => list.iter_mut().for_each(run),
        }
        self.0 = recycle(list);
    }
}

/// The calling thread, and at least one of the pool's.
#[derive(Clone, Copy)]
struct Threads {
    pool: &'static TaskPool,
    count: usize,
}

impl Threads {
    fn for_work(settings: &MotesSettings, work: usize) -> Option<Self> {
        let pool = &**ComputeTaskPool::try_get()?;
        let count = settings.max_threads.min(work / WORTH_A_THREAD).min(pool.thread_num() + 1);
        (count > 1).then_some(Self { pool, count })
    }

    /// There must be at least one job.
    fn share<J: Send>(self, jobs: &mut [J], run: impl Fn(&mut J) + Sync) {
        let helpers = self.count.min(jobs.len()) - 1;
        let queue = Mutex::new(jobs.chunks_mut(jobs.len().div_ceil(SHARES * self.count)));
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = |share: &mut [J]| share.iter_mut().for_each(&run);
        self.pool.scope(|scope| {
            for _ in 0..helpers {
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
