//! What an island remembers of each ball from the last step.

use bevy_math::Vec3;

use super::{ball_pool::BallPool, buffers::clear_for};

/// The previous index of a ball that was not in the island in the last step.
pub(crate) const NEW_BALL: u32 = u32::MAX;

/// The part of a ball's motion that was lost in rounding its position, in its pool's frame.
///
/// It is added to the next step's motion, as in Kahan summation. Far from the origin, a slow ball
/// moves by less in a step than its position can show.
#[derive(Debug, Clone, Copy)]
pub(super) struct Remainder {
    pub position: Vec3,
    pub lost: Vec3,
}

#[derive(Debug, Default)]
pub(crate) struct History {
    /// Identifies each ball from step to step: its pool's id above its particle's key. The ids are
    /// in ascending order, except where keys wrap round.
    pub ids: Vec<u64>,
    /// For each ball, its index in the last step, or [`NEW_BALL`].
    pub previous_indices: Vec<u32>,
    /// Whether the balls are just those of the last step.
    pub is_unchanged: bool,
    /// One for each ball of the last step.
    pub(super) remainders: Vec<Remainder>,
}

impl History {
    /// Matches the balls of a new step with those of the last.
    pub fn begin_step(&mut self, pools: &[BallPool]) {
        let count = pools.iter().map(|pool| pool.particles.len()).sum();
        let id = |pool: &BallPool, key: u32| u64::from(pool.id) << 32 | u64::from(key);

        // Both lists of ids ascend, so one merge matches them. An effect that restarts uses its keys
        // again, so a newborn matches nothing.
        clear_for(&mut self.previous_indices, count);
        let mut old = (0..).zip(&self.ids).peekable();
        for pool in pools {
            let keys = pool.particles.columns().key;
            let (survivors, newborn) = keys.split_at(keys.len() - pool.particles.births());
            self.previous_indices.extend(survivors.iter().map(|&key| {
                let id = id(pool, key);
                while old.next_if(|(_, old)| **old < id).is_some() {}
                old.next_if(|(_, old)| **old == id).map_or(NEW_BALL, |(index, _)| index)
            }));
            self.previous_indices.extend(newborn.iter().map(|_| NEW_BALL));
        }
        self.is_unchanged = count == self.ids.len() && !self.previous_indices.contains(&NEW_BALL);
        if !self.is_unchanged {
            clear_for(&mut self.ids, count);
            for pool in pools {
                self.ids.extend(pool.particles.columns().key.iter().map(|&key| id(pool, key)));
            }
        }
    }

    /// Whether any ball was in the island in the last step.
    pub fn has_survivors(&self) -> bool {
        self.previous_indices.iter().any(|&index| index != NEW_BALL)
    }

    /// What was lost in rounding a ball's position, unless something else has moved it since.
    #[inline]
    pub(super) fn remainder(&self, ball: usize, position: Vec3) -> Vec3 {
        match self.remainders.get(self.previous_indices[ball] as usize) {
            Some(remainder) if remainder.position == position => remainder.lost,
            _ => Vec3::ZERO,
        }
    }
}
