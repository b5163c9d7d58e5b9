//! The main world's account of the GPU's buffers.

use bevy::prelude::*;

use super::{
    sizes::{Sizes, refit},
    tables::Tables,
};
use crate::layout::{
    fields::PACKING,
    state::{EVENT_ROWS, state_bytes},
};

/// The least that the queue of events holds, while there is one.
const MIN_EVENTS: u64 = 1 << 13;

/// What a step needs room for.
#[derive(Debug)]
pub struct Needs {
    pub particles: u32,
    pub extra_rows: u64,
    pub slots: u32,
    pub buckets: u32,
    pub scratch_rows: u32,
    /// As [`Memory::event_capacity`] has chosen it.
    pub event_capacity: u32,
}

/// What the buffers will be once the commands that have been recorded so far have run.
#[derive(Resource)]
pub struct Memory {
    /// The most rows that one binding can have.
    pub max_rows: u32,
    /// `None` while there are no buffers, which is so until a pool steps and after the last is freed.
    pub sizes: Option<Sizes>,
    pub tables: Tables,
}

impl Memory {
    pub fn new(max_rows: u32) -> Self {
        Self { max_rows, sizes: None, tables: Tables::new(max_rows) }
    }

    /// Chooses the capacity of a queue that may have to hold so many events. It takes at most half of
    /// `scratch`, and does not shrink until no pool reports any.
    pub fn event_capacity(&self, events: Option<u64>) -> u32 {
        let Some(events) = events else { return 0 };
        let most = 1 << (self.max_rows / 2 / EVENT_ROWS).ilog2();
        let wanted = events.max(MIN_EVENTS).min(most).next_power_of_two() as u32;
        wanted.max(self.sizes.unwrap_or_default().event_capacity)
    }

    /// Chooses the sizes for a step.
    pub fn fit(&mut self, needs: &Needs) -> Sizes {
        let (old, limit) = (self.sizes.unwrap_or_default(), self.max_rows);
        let extra_rows = self.fit_extra_rows(needs);
        let sizes = Sizes {
            capacity: refit(
                old.capacity,
                needs.particles,
                (limit - extra_rows) / PACKING.plain_rows(),
            ),
            extra_rows,
            buckets: if needs.buckets == 0 { 0 } else { refit(old.buckets, needs.buckets, limit) },
            state_bytes: state_bytes(needs.slots.next_power_of_two()).max(old.state_bytes),
            scratch_rows: refit(
                old.scratch_rows,
                needs.scratch_rows,
                limit - needs.event_capacity * EVENT_ROWS,
            ),
            event_capacity: needs.event_capacity,
        };
        self.sizes = Some(sizes);
        sizes
    }

    /// Chooses the number of extra rows, which share one binding with the plain ones.
    fn fit_extra_rows(&self, needs: &Needs) -> u32 {
        let old = self.sizes.unwrap_or_default().extra_rows;
        if old == 0 && needs.extra_rows == 0 {
            return 0;
        }
        let (limit, plain) = (u64::from(self.max_rows), u64::from(PACKING.plain_rows()));
        let mut particles = u64::from(needs.particles).max(1);
        let total = particles * plain + needs.extra_rows;
        if total > limit {
            // The mean rows of a particle are rounded up, so that the shares seldom change.
            particles = (limit / total.div_ceil(particles)).max(1);
        }
        let room = limit - particles * plain;
        refit(old, needs.extra_rows.min(room) as u32, room as u32)
    }

    pub fn bytes(&self) -> u64 {
        self.sizes.map_or(0, |sizes| sizes.total_bytes() + self.tables.bytes())
    }
}
