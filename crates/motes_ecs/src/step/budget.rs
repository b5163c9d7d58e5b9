//! Shares the particle budget among priorities.

use motes_core::effect::Priority;

/// The particles of each priority, during one step's births.
pub(crate) struct Budget {
    limit: usize,
    live: [usize; 3],
    born: [usize; 3],
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, live: [0; 3], born: [0; 3] }
    }

    pub fn count(&mut self, priority: Priority, live: usize) {
        self.live[priority as usize] += live;
    }

    /// Particles of a lower priority take no room, since they will give way.
    pub fn room(&self, priority: Priority) -> usize {
        self.limit.saturating_sub(self.live[priority as usize..].iter().sum())
    }

    pub fn spend(&mut self, priority: Priority, births: usize) {
        self.count(priority, births);
        self.born[priority as usize] += births;
    }

    /// Who gives way to this step's births, if anyone must.
    pub fn evictions(&self) -> Option<Evictions> {
        let mut excess = self.live.iter().sum::<usize>().saturating_sub(self.limit);
        let due = std::array::from_fn(|rank| {
            let due = excess.min(self.live[rank]).min(self.born[rank + 1..].iter().sum());
            excess -= due;
            due
        });
        (due != [0; 3]).then_some(Evictions { due, live: self.live })
    }
}

/// How many particles of each priority must still go, and how many are left to take them from.
pub(crate) struct Evictions {
    due: [usize; 3],
    live: [usize; 3],
}

impl Evictions {
    /// How many a pool of `count` particles gives up, which is in proportion to its size.
    pub fn take_from(&mut self, priority: Priority, count: usize) -> usize {
        let (due, live) = (&mut self.due[priority as usize], &mut self.live[priority as usize]);
        let share = (*due as u64 * count as u64).div_ceil((*live).max(1) as u64) as usize;
        (*due, *live) = (due.saturating_sub(share), live.saturating_sub(count));
        share
    }
}
