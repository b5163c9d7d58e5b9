//! Bounds the number of an island's contacts.
//!
//! Balls that do not overlap have at most six contacts each, on average, since twelve can touch one.
//! Balls that are born in a heap would have as many as there are pairs. So when there are too many,
//! each ball keeps only its nearest, and the others wait until the heap has opened.

use super::neighbours::MAX_NEIGHBOURS;

/// How many contacts between balls an island may have.
pub(super) fn contact_budget(balls: usize) -> usize {
    32 + 13 * balls / 2
}

/// For each number of contacts, how many balls would have that many.
#[derive(Debug, Clone, Copy)]
pub(super) struct ContactHistogram(pub [u32; MAX_NEIGHBOURS + 1]);

impl Default for ContactHistogram {
    fn default() -> Self {
        Self([0; _])
    }
}

impl ContactHistogram {
    pub fn add(&mut self, other: &Self) {
        for (sum, count) in self.0.iter_mut().zip(other.0) {
            *sum += count;
        }
    }

    /// The most contacts that each ball can keep with the total in the budget.
    pub fn quota(&self, budget: usize) -> usize {
        let mut total = 0;
        for quota in 0..MAX_NEIGHBOURS {
            total += self.0[quota + 1..].iter().sum::<u32>() as usize;
            if total > budget {
                return quota;
            }
        }
        MAX_NEIGHBOURS
    }
}
