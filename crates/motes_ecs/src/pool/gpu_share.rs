//! A GPU pool's share of the particle budget.
//!
//! Its true count comes back late. So the budget counts the most that it can have: the last count,
//! and the births since. Where the budget refuses it room, the GPU holds the pool to what is counted.

use bevy::prelude::*;
use motes_core::{
    effect::Priority,
    emission::{SpawnBatch, TopUp},
};

/// One step's births of a pool on the GPU, and what the budget has granted it.
#[derive(Debug, Default)]
pub struct GpuShare {
    /// The births of this step that the CPU can time. A sub-emitter's are timed on the GPU.
    pub batches: Vec<SpawnBatch>,
    /// What `keep_alive` asks for in this step.
    pub keep_alive: TopUp,
    /// Its priority in this step.
    pub priority: Priority,
    /// How many of the births in `batches` may take place.
    pub listed: u64,
    /// How many of them the budget has refused.
    pub dropped: u64,
    /// Whether the budget has cut it short in this step, so that it may keep only what is counted.
    pub is_capped: bool,
    /// The particles that the budget counts it as having.
    pub counted: usize,
    /// The most births that the CPU has allowed it in all, modulo 2⁶⁴.
    pub births: u64,
    /// The particles beyond `counted` that a readback has shown. They are claimed in the next step.
    pub uncounted: usize,
    /// The room that it has claimed in this step.
    claimed: usize,
}

impl GpuShare {
    /// Starts a step in which it has no births yet.
    pub(crate) fn begin(&mut self, priority: Priority) {
        self.batches.clear();
        self.keep_alive = default();
        self.priority = priority;
        (self.listed, self.dropped, self.claimed, self.is_capped) = (0, 0, 0, false);
    }

    /// Claims room for the step's births, as far as the pool's capacity allows. Returns how much.
    pub(crate) fn claim(&mut self, capacity: u32) -> usize {
        let counts = self.batches.iter().map(|batch| batch.times.count);
        self.listed = counts.fold(0, u64::saturating_add);
        let held = self.counted + std::mem::take(&mut self.uncounted);
        let wanted = (held as u64).saturating_add(self.listed).max(self.keep_alive.population);
        self.claimed = (wanted.min(capacity.into()) as usize).saturating_sub(self.counted);
        self.counted += self.claimed;
        self.births = self.births.wrapping_add(self.most_births());
        self.claimed
    }

    fn most_births(&self) -> u64 {
        self.listed.min(u32::MAX.into()).max(self.claimed as u64)
    }

    /// Cuts the step's claim down to what the budget has room for.
    pub(crate) fn cut_claim(&mut self, granted: usize) {
        self.births = self.births.wrapping_sub(self.most_births()).wrapping_add(granted as u64);
        self.counted -= self.claimed - granted;
        self.claimed = granted;
        self.dropped = self.listed.saturating_sub(granted as u64);
        self.listed -= self.dropped;
        self.is_capped = true;
    }

    /// Has the GPU end the lives of about so many of its oldest particles.
    pub(crate) fn evict(&mut self, count: usize) {
        self.counted = self.counted.saturating_sub(count);
        self.is_capped |= count > 0;
    }
}

/// The room that the budget has left for each [`Priority`] after this step's births on the CPU. The
/// GPU's sub-emitters share it.
#[derive(Resource, Debug, Default)]
pub struct SpareBudget(pub [usize; 3]);
