//! How large each buffer is.

use bevy::render::renderer::RenderDevice;

use crate::layout::{MASK_BLOCK_WORDS, fields::PACKING, state::EVENT_ROWS};

/// One `vec4u`, which is the unit of most buffers.
pub type Row = [u32; 4];

pub const ROW_BYTES: u64 = size_of::<Row>() as u64;

/// A buffer is not made smaller than this many items, since so little is not worth giving back.
const MIN_ITEMS: u32 = 4096;

/// The most rows that one binding can have on a device.
pub fn max_rows(device: &RenderDevice) -> u32 {
    let limits = device.limits();
    let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    (bytes.min(1 << 31) / ROW_BYTES) as u32
}

/// The size to give a buffer of `current` items that must hold `needed`, and can hold `limit`. It
/// grows by a quarter more than is needed, and shrinks only when three quarters are unused.
pub fn refit(current: u32, needed: u32, limit: u32) -> u32 {
    let fits = needed <= current && current / 4 <= needed.max(MIN_ITEMS);
    let size = if fits { current } else { needed.saturating_add(needed / 4).max(MIN_ITEMS) };
    size.min(limit)
}

/// The sizes of the buffers that a step uses. All are within the device's limits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sizes {
    /// The rows of each plain column of particles.
    pub capacity: u32,
    /// The rows after those columns, which the pools share for their optional fields.
    pub extra_rows: u32,
    /// The buckets of the balls' grid, which share a buffer with the dead mask.
    pub buckets: u32,
    pub state_bytes: u64,
    /// The working memory in `scratch`.
    pub scratch_rows: u32,
    /// The events that the queue after it holds. It is 0 or a power of two.
    pub event_capacity: u32,
}

impl Sizes {
    /// The row of an arena at which its extra rows start.
    pub fn first_extra_row(&self) -> u32 {
        self.capacity * PACKING.plain_rows()
    }

    pub fn particle_bytes(&self) -> u64 {
        u64::from(self.first_extra_row() + self.extra_rows) * ROW_BYTES
    }

    /// The words of the dead mask, after which the buckets start.
    pub fn mask_words(&self) -> u32 {
        (self.capacity / 1024 + 1) * MASK_BLOCK_WORDS
    }

    /// The size of the dead mask and the buckets together.
    pub fn mask_bytes(&self) -> u64 {
        u64::from(self.mask_words() + self.buckets) * 4
    }

    pub fn scratch_bytes(&self) -> u64 {
        u64::from((self.scratch_rows + self.event_capacity * EVENT_ROWS).max(1)) * ROW_BYTES
    }

    /// The size of all the buffers. There are two of the particles and of the mask.
    pub fn total_bytes(&self) -> u64 {
        2 * (self.particle_bytes() + self.mask_bytes()) + self.state_bytes + self.scratch_bytes()
    }
}
