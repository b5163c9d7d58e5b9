//! Shares what is left of the particle budget among the sub-emitters, whose births only the GPU knows.

use std::cmp::Reverse;

use motes_core::effect::Priority;
use motes_ecs::SpareBudget;

/// A sub-emitter's wish for room beyond the particles that the budget counts it as having.
#[derive(Debug, Clone, Copy)]
pub struct Bid {
    /// Its place among the step's pools.
    pub pool: usize,
    pub priority: Priority,
    pub counted: usize,
    pub wanted: usize,
}

/// Calls `grant` with each bid and the room that it gets. Higher priorities go first. Equals get equal
/// shares, and what one does not want goes to the others.
pub fn share_spare(bids: &mut [Bid], spare: &SpareBudget, mut grant: impl FnMut(Bid, usize)) {
    bids.sort_unstable_by_key(|bid| (Reverse(bid.priority), bid.wanted, bid.pool));
    let mut given = 0;
    for equals in bids.chunk_by(|a, b| a.priority == b.priority) {
        for (nth, &bid) in equals.iter().enumerate() {
            let left = spare.0[bid.priority as usize].saturating_sub(given);
            let share = bid.wanted.min(left / (equals.len() - nth));
            given += share;
            grant(bid, share);
        }
    }
}
