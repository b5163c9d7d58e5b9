//! Shares the particle budget among priorities.

use std::ops::Add;

use bevy::prelude::*;
use motes_core::effect::Priority;

use crate::settings::MotesSettings;

/// The particles of some pools.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    /// Those of emitters, for each priority.
    live: [usize; 3],
    /// Those on the CPU that are entities, `mutual` or cloth.
    pub heavy: usize,
}

impl Census {
    pub fn count(&mut self, priority: Priority, live: usize) {
        self.live[priority as usize] += live;
    }
}

impl Add for Census {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let live = std::array::from_fn(|rank| self.live[rank] + other.live[rank]);
        Self { live, heavy: self.heavy + other.heavy }
    }
}

/// The particles of each priority, during one step's births.
pub(crate) struct Budget {
    limit: usize,
    live: [usize; 3],
    born: [usize; 3],
    heavy_room: usize,
}

impl Budget {
    pub fn new(settings: &MotesSettings, Census { live, heavy }: Census) -> Self {
        let heavy_room = settings.heavy_budget.saturating_sub(heavy);
        Self { limit: settings.budget, live, born: [0; 3], heavy_room }
    }

    /// Particles of a lower priority take no room, since they will give way.
    pub fn room(&self, priority: Priority) -> usize {
        self.limit.saturating_sub(self.live[priority as usize..].iter().sum())
    }

    pub fn spend(&mut self, priority: Priority, births: usize) {
        self.live[priority as usize] += births;
        self.born[priority as usize] += births;
    }

    pub fn heavy_room(&self) -> usize {
        self.heavy_room
    }

    pub fn spend_heavy(&mut self, births: usize) {
        self.heavy_room = self.heavy_room.saturating_sub(births);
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

/// Says once of each budget that it is full.
#[derive(Default)]
pub(crate) struct Reported {
    budget: bool,
    heavy_budget: bool,
}

impl Reported {
    pub fn budget(&mut self, settings: &MotesSettings) {
        if !std::mem::replace(&mut self.budget, true) {
            warn!(
                "births are being dropped: the game has its {} particles (`MotesSettings::budget`)",
                settings.budget
            );
        }
    }

    pub fn heavy_budget(&mut self, settings: &MotesSettings) {
        if !std::mem::replace(&mut self.heavy_budget, true) {
            warn!(
                "births are being dropped: the game has its {} particles that are entities, \
                 `mutual` or cloth (`MotesSettings::heavy_budget`)",
                settings.heavy_budget
            );
        }
    }
}
