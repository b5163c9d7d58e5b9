//! The main world's account of the GPU's buffers.

use bevy::prelude::*;

use super::{
    sizes::{Sizes, refit},
    tables::Tables,
};
use crate::layout::{Columns, state::state_bytes};

/// What a step needs room for.
#[derive(Debug)]
pub struct Needs {
    pub particles: u32,
    pub columns: Columns,
    pub slots: u32,
    pub buckets: u32,
    pub scratch_rows: u32,
}

/// What the buffers will be once the commands that have been recorded so far have run.
#[derive(Resource)]
pub struct Memory {
    /// The most rows that one binding can have.
    pub max_rows: u32,
    /// `None` while there are no buffers, which is so until a pool steps and after the last is freed.
    pub sizes: Option<Sizes>,
    pub tables: Tables,
    /// Whether the last step wanted room for more particles than the device allows.
    pub is_at_limit: bool,
}

impl Memory {
    pub fn new(max_rows: u32) -> Self {
        Self { max_rows, sizes: None, tables: Tables::new(max_rows), is_at_limit: false }
    }

    /// Chooses the sizes for a step.
    pub fn fit(&mut self, needs: &Needs) -> Sizes {
        let (old, limit) = (self.sizes.unwrap_or_default(), self.max_rows);
        let sizes = Sizes {
            capacity: refit(old.capacity, needs.particles, limit / needs.columns as u32),
            columns: needs.columns,
            buckets: if needs.buckets == 0 { 0 } else { refit(old.buckets, needs.buckets, limit) },
            state_bytes: state_bytes(needs.slots.next_power_of_two()).max(old.state_bytes),
            scratch_rows: refit(old.scratch_rows, needs.scratch_rows, limit),
        };
        self.is_at_limit = sizes.capacity < needs.particles;
        self.sizes = Some(sizes);
        sizes
    }

    pub fn bytes(&self) -> u64 {
        self.sizes.map_or(0, |sizes| sizes.total_bytes() + self.tables.bytes())
    }
}
