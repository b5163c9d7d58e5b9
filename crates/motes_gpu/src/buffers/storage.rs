//! The buffers themselves.

use bevy::render::{
    render_resource::{Buffer, BufferDescriptor, BufferUsages, CommandEncoder},
    renderer::RenderDevice,
};

use super::sizes::{ROW_BYTES, Sizes};
use crate::layout::fields::PACKING;

/// Makes a storage buffer of zeros.
pub fn storage_buffer(
    device: &RenderDevice,
    label: &str,
    size: u64,
    usage: BufferUsages,
) -> Buffer {
    device.create_buffer(&BufferDescriptor {
        label: Some(label),
        size,
        usage: usage | BufferUsages::STORAGE | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

fn copyable(device: &RenderDevice, label: &str, size: u64) -> Buffer {
    storage_buffer(device, label, size, BufferUsages::COPY_SRC)
}

/// Gives a buffer another size, and keeps as much of its contents as fits.
fn resize(
    device: &RenderDevice,
    encoder: &mut CommandEncoder,
    label: &str,
    buffer: &mut Buffer,
    size: u64,
) {
    if buffer.size() != size {
        let old = std::mem::replace(buffer, copyable(device, label, size));
        encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, size.min(old.size()));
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
}

impl Buffers {
    /// Makes buffers that have room for nothing.
    pub fn new(device: &RenderDevice) -> Self {
        let empty = || copyable(device, "motes empty", ROW_BYTES);
        Self {
            sizes: Sizes::default(),
            current: Arena { particles: empty(), dead_mask: empty() },
            next: Arena { particles: empty(), dead_mask: empty() },
            state: empty(),
            tables: empty(),
            scratch: empty(),
        }
    }

    /// Replaces the buffers whose size changes. All but `scratch` keep their contents.
    pub fn resize(&mut self, device: &RenderDevice, encoder: &mut CommandEncoder, sizes: Sizes) {
        let old = std::mem::replace(&mut self.sizes, sizes);
        if (sizes.capacity, sizes.extra_rows) != (old.capacity, old.extra_rows) {
            let particles = || copyable(device, "motes particles", sizes.particle_bytes());
            let new = particles();
            let mut copy = |from: u32, to: u32, rows: u32| {
                let [from, to, size] = [from, to, rows].map(|rows| u64::from(rows) * ROW_BYTES);
                if size > 0 {
                    encoder.copy_buffer_to_buffer(&self.current.particles, from, &new, to, size);
                }
            };
            for nth in 0..PACKING.plain_rows() {
                copy(nth * old.capacity, nth * sizes.capacity, old.capacity.min(sizes.capacity));
            }
            copy(
                old.first_extra_row(),
                sizes.first_extra_row(),
                old.extra_rows.min(sizes.extra_rows),
            );
            self.current.particles = new;
            self.next.particles = particles();
        }
        for arena in [&mut self.current, &mut self.next] {
            resize(device, encoder, "motes dead mask", &mut arena.dead_mask, sizes.mask_bytes());
        }
        resize(device, encoder, "motes state", &mut self.state, sizes.state_bytes);
        if self.scratch.size() != sizes.scratch_bytes() {
            self.scratch = copyable(device, "motes scratch", sizes.scratch_bytes());
        }
    }
}
