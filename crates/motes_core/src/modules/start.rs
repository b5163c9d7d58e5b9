//! How a block of particles started its step, for the forces that must know.

use crate::particles::ColumnsMut;

/// The particles that are taken through such forces at a time.
pub(crate) const BLOCK: usize = 256;

/// A block of particles, before any force has acted on it.
pub(crate) struct BlockStart {
    pub velocity: [[f32; BLOCK]; 3],
    /// The fraction of the step over which the forces act on each.
    pub share: [f32; BLOCK],
    /// The seconds for which a whole step moves a particle at that velocity.
    pub early: f32,
}

impl BlockStart {
    /// For particles that a solver moves. It spreads the forces over their steps itself.
    pub fn of_solved(block: &ColumnsMut) -> Self {
        let mut start = Self { velocity: [[0.0; BLOCK]; 3], share: [1.0; BLOCK], early: 0.0 };
        for (saved, axis) in start.velocity.iter_mut().zip(&block.velocity) {
            saved[..axis.len()].copy_from_slice(axis);
        }
        start
    }

    /// For free particles.
    pub fn of_free(block: &ColumnsMut, early: f32) -> Self {
        let mut start = Self { early, ..Self::of_solved(block) };
        for (share, born) in start.share[block.first_new()..].iter_mut().zip(&*block.newborn) {
            *share = born.share.max(1e-6);
        }
        start
    }
}
