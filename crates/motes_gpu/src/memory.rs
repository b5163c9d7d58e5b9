//! The buffers that all pools share. Every size is cut to the device's limits before it is asked for.

use wgpu::{Buffer, BufferDescriptor, BufferUsages, Device};

use crate::{
    engine::Gpu,
    layout::{Columns, MARK_BLOCK},
    report,
    tables::Tables,
};

/// The bytes of a row, which is one `vec4u`.
pub const ROW: u64 = 16;

/// Less room than this is not worth giving back.
const LEAST: u32 = 4096;

/// The most rows that one binding can have.
pub fn most_rows(device: &Device) -> u32 {
    let limits = device.limits();
    (limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / ROW) as u32
}

/// The room to have for `needed` things, of `most` that can be had. It changes seldom.
fn refit(room: u32, needed: u32, most: u32) -> u32 {
    let fits = needed <= room && room / 4 <= needed.max(LEAST);
    if fits { room } else { needed.saturating_add(needed / 4).max(LEAST) }.min(most)
}

fn storage(device: &Device, label: &str, size: u64) -> Buffer {
    let usage = BufferUsages::STORAGE
        | BufferUsages::COPY_SRC
        | BufferUsages::COPY_DST
        | BufferUsages::VERTEX;
    device.create_buffer(&BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// Gives a buffer another size, and keeps what fits.
fn resize(gpu: &mut Gpu, label: &str, buffer: &mut Buffer, size: u64) {
    if buffer.size() != size {
        let old = std::mem::replace(buffer, storage(&gpu.device, label, size));
        gpu.encoder().copy_buffer_to_buffer(&old, 0, buffer, 0, size.min(old.size()));
    }
}

/// A buffer of rows whose contents are not kept from one use to the next.
pub struct Workspace {
    label: &'static str,
    pub buffer: Buffer,
}

impl Workspace {
    fn new(device: &Device, label: &'static str) -> Self {
        Self { label, buffer: storage(device, label, ROW) }
    }

    pub fn fit(&mut self, device: &Device, rows: u32) {
        let size =
            u64::from(refit((self.buffer.size() / ROW) as u32, rows, most_rows(device))) * ROW;
        if size != self.buffer.size() {
            self.buffer = storage(device, self.label, size);
        }
    }
}

/// One step's particles, and the marks on its dead.
pub struct Arena {
    pub particles: Buffer,
    pub marks: Buffer,
}

/// What a step needs room for.
#[derive(Debug, Default)]
pub struct Needs {
    pub particles: u32,
    pub columns: Columns,
    pub slots: u32,
    /// The buckets of the balls' grid, which follow the marks.
    pub buckets: u32,
}

pub struct Memory {
    /// The rows of each column.
    pub capacity: u32,
    pub columns: Columns,
    /// Whether the device allows no more.
    pub is_at_limit: bool,
    /// The last step's, and then the one that the next step writes.
    pub arenas: [Arena; 2],
    pub state: Buffer,
    pub tables: Tables,
    /// The `scratch` of a step, and of packing.
    pub scratch: Workspace,
    pub sorting: Workspace,
    pub instances: Workspace,
    buckets: u32,
}

impl Memory {
    pub fn new(device: &Device) -> Self {
        let empty = || storage(device, "motes", ROW);
        Self {
            capacity: 0,
            columns: Columns::Plain,
            is_at_limit: false,
            arenas: [(); 2].map(|()| Arena { particles: empty(), marks: empty() }),
            state: empty(),
            tables: Tables::new(device),
            scratch: Workspace::new(device, "motes scratch"),
            sorting: Workspace::new(device, "motes sorting"),
            instances: Workspace::new(device, "motes instances"),
            buckets: 0,
        }
    }

    /// The words of `marks` before the buckets.
    pub fn mark_words(&self) -> u32 {
        (self.capacity / 1024 + 1) * MARK_BLOCK
    }

    pub fn fit(&mut self, gpu: &mut Gpu, needs: &Needs) {
        let most = most_rows(&gpu.device);
        let capacity = refit(self.capacity, needs.particles, most / needs.columns as u32);
        self.is_at_limit = capacity < needs.particles;
        if (capacity, needs.columns) != (self.capacity, self.columns) {
            self.move_particles(gpu, capacity, needs.columns);
        }

        self.buckets =
            if needs.buckets == 0 { 0 } else { refit(self.buckets, needs.buckets, most) };
        let marks = u64::from(self.mark_words() + self.buckets) * 4;
        self.arenas
            .iter_mut()
            .for_each(|arena| resize(gpu, "motes marks", &mut arena.marks, marks));
        let state = report::state_bytes(needs.slots.next_power_of_two()).max(self.state.size());
        resize(gpu, "motes state", &mut self.state, state);
    }

    fn move_particles(&mut self, gpu: &mut Gpu, capacity: u32, columns: Columns) {
        let [old_column, column] = [self.capacity, capacity].map(|rows| u64::from(rows) * ROW);
        let [old, _] = self.arenas.each_mut().map(|arena| {
            let new = storage(&gpu.device, "motes particles", column * columns as u64);
            std::mem::replace(&mut arena.particles, new)
        });
        let (new, kept) = (&self.arenas[0].particles, column.min(old_column));
        for nth in 0..columns.min(self.columns) as u64 {
            gpu.encoder().copy_buffer_to_buffer(&old, nth * old_column, new, nth * column, kept);
        }
        (self.capacity, self.columns) = (capacity, columns);
    }

    pub fn bytes(&self) -> u64 {
        let arenas = self.arenas.iter().flat_map(|arena| [&arena.particles, &arena.marks]);
        let spaces = [&self.scratch, &self.sorting, &self.instances].map(|space| &space.buffer);
        arenas.chain(spaces).chain([&self.state, self.tables.buffer()]).map(Buffer::size).sum()
    }
}
