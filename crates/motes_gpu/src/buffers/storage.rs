//! The buffers themselves. Whatever makes one returns `None` if the device has run out of memory.

use bevy::render::render_resource::{Buffer, BufferUsages, CommandEncoder};

use super::{
    factory::BufferFactory,
    sizes::{ROW_BYTES, Sizes},
};
use crate::layout::{fields::PACKING, state::EVENT_ROWS};

fn copyable(factory: &BufferFactory, label: &str, size: u64) -> Option<Buffer> {
    factory.storage(label, size, BufferUsages::COPY_SRC)
}

/// Gives a buffer another size, and keeps as much of its contents as fits.
pub fn resize(
    factory: &BufferFactory,
    encoder: &mut CommandEncoder,
    label: &str,
    buffer: &mut Buffer,
    size: u64,
) -> Option<()> {
    if buffer.size() != size {
        let old = std::mem::replace(buffer, copyable(factory, label, size)?);
        encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, size.min(old.size()));
    }
    Some(())
}

/// Copies some rows, each buffer being given with its first.
fn copy_rows(encoder: &mut CommandEncoder, from: (&Buffer, u32), to: (&Buffer, u32), rows: u32) {
    let [from_at, to_at, size] = [from.1, to.1, rows].map(|rows| u64::from(rows) * ROW_BYTES);
    if size > 0 {
        encoder.copy_buffer_to_buffer(from.0, from_at, to.0, to_at, size);
    }
}

/// The particles of all pools after one step, with a bit for each that says whether it has died.
pub struct Arena {
    pub particles: Buffer,
    pub dead_mask: Buffer,
}

/// The storage buffers of `bindings.wgsl`.
pub struct Buffers {
    pub sizes: Sizes,
    /// The arena that the last step wrote.
    pub current: Arena,
    /// The arena that the next step writes.
    pub next: Arena,
    pub state: Buffer,
    pub tables: Buffer,
    pub scratch: Buffer,
    /// The lights and the events that are read back.
    pub report: Buffer,
}

impl Buffers {
    /// Makes buffers that have room for nothing.
    pub fn new(factory: &BufferFactory) -> Option<Self> {
        let empty = || copyable(factory, "motes empty", ROW_BYTES);
        Some(Self {
            sizes: Sizes::default(),
            current: Arena { particles: empty()?, dead_mask: empty()? },
            next: Arena { particles: empty()?, dead_mask: empty()? },
            state: empty()?,
            tables: empty()?,
            scratch: empty()?,
            report: empty()?,
        })
    }

    /// Replaces the buffers whose size changes. All keep their contents, but for the working memory
    /// in `scratch`.
    pub fn resize(
        &mut self,
        factory: &BufferFactory,
        encoder: &mut CommandEncoder,
        sizes: Sizes,
    ) -> Option<()> {
        let old = std::mem::replace(&mut self.sizes, sizes);
        if (sizes.capacity, sizes.extra_rows) != (old.capacity, old.extra_rows) {
            let particles = || copyable(factory, "motes particles", sizes.particle_bytes());
            let (from, to) = (&self.current.particles, &particles()?);
            for nth in 0..PACKING.plain_rows() {
                let rows = old.capacity.min(sizes.capacity);
                copy_rows(encoder, (from, nth * old.capacity), (to, nth * sizes.capacity), rows);
            }
            let rows = old.extra_rows.min(sizes.extra_rows);
            copy_rows(encoder, (from, old.first_extra_row()), (to, sizes.first_extra_row()), rows);
            self.current.particles = to.clone();
            self.next.particles = particles()?;
        }
        for arena in [&mut self.current, &mut self.next] {
            resize(factory, encoder, "motes dead mask", &mut arena.dead_mask, sizes.mask_bytes())?;
        }
        resize(factory, encoder, "motes state", &mut self.state, sizes.state_bytes)?;

        if (sizes.scratch_rows, sizes.event_capacity) != (old.scratch_rows, old.event_capacity) {
            let scratch = copyable(factory, "motes scratch", sizes.scratch_bytes())?;
            // An event's place is its number modulo the capacity, which is a power of two. So a larger
            // queue that is filled with copies of the smaller has each event in its place.
            let rows = old.event_capacity * EVENT_ROWS;
            for nth in 0..sizes.event_capacity.checked_div(old.event_capacity).unwrap_or(0) {
                let to = (&scratch, sizes.scratch_rows + nth * rows);
                copy_rows(encoder, (&self.scratch, old.scratch_rows), to, rows);
            }
            self.scratch = scratch;
        }
        Some(())
    }
}
