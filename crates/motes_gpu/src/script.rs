//! A compute pass while it is written: its orders, and the kernels that carry them out.

use wgpu::{
    BindGroup, BindGroupDescriptor, BindGroupEntry, BindingResource, Buffer, BufferBinding,
    BufferSize, BufferUsages,
    util::{BufferInitDescriptor, DeviceExt},
};

use crate::{
    engine::Gpu,
    kernels::Kernel,
    layout::{GROUP, Job, Span, Words},
    memory::Memory,
};

/// The words from one job to the next. No device asks for more than these 256 bytes.
const JOB_STRIDE: usize = 64;

/// What a pass writes to.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    NextArena,
    Instances,
}

#[derive(Default)]
pub struct Script {
    words: Vec<u32>,
    dispatches: Vec<(Kernel, Job)>,
    /// The dispatch from which the arenas have changed places.
    turned_at: Option<usize>,
}

impl Script {
    /// Makes room for some records, and returns their address.
    pub fn reserve<R: Words>(&mut self, count: usize) -> u32 {
        let address = self.words.len();
        self.words.resize(address + count * R::COUNT, 0);
        address as u32
    }

    /// Writes the `nth` record from an address.
    pub fn set<R: Words>(&mut self, address: u32, nth: usize, record: &R) {
        record.write(&mut self.words[address as usize + nth * R::COUNT..][..R::COUNT]);
    }

    /// Adds a record, and returns its address.
    pub fn push<R: Words>(&mut self, record: R) -> u32 {
        let address = self.reserve::<R>(1);
        self.set(address, 0, &record);
        address
    }

    pub fn list<R: Words>(&mut self, records: impl IntoIterator<Item = R>) -> Span {
        let start = self.words.len() as u32;
        Span { start, count: records.into_iter().map(|record| self.push(record)).count() as u32 }
    }

    /// Runs a kernel with enough threads for about so many items.
    pub fn run(&mut self, kernel: Kernel, items: u32, job: Job) {
        let threads = items.div_ceil(GROUP).clamp(1, u16::MAX.into()) * GROUP;
        self.dispatches.push((kernel, Job { threads, ..job }));
    }

    /// Runs a kernel that is written for a lone workgroup.
    pub fn run_alone(&mut self, kernel: Kernel, job: Job) {
        self.run(kernel, GROUP, job);
    }

    /// Sums the counts that a kernel has left in `scratch`, for about so many items.
    pub fn sum(&mut self, items: u32, job: Job) {
        self.run(Kernel::SumBlocks, items / 32 + 1, job);
        self.run_alone(Kernel::SumAll, job);
    }

    /// The kernels after this read the arena that those before it wrote.
    pub fn turn_arenas(&mut self) {
        self.turned_at = Some(self.dispatches.len());
    }

    /// Records the pass, and is then empty. Orders that no binding can hold are dropped.
    pub fn perform(&mut self, gpu: &mut Gpu, memory: &mut Memory, output: Output) {
        let (dispatches, turned_at) = (std::mem::take(&mut self.dispatches), self.turned_at.take());
        let first_job = self.words.len().next_multiple_of(JOB_STRIDE);
        self.words.resize(first_job + dispatches.len() * JOB_STRIDE, 0);
        for (nth, (_, job)) in dispatches.iter().enumerate() {
            let job = Job { capacity: memory.capacity, ..*job };
            job.write(&mut self.words[first_job + nth * JOB_STRIDE..]);
        }
        if self.words.len() / 4 > crate::memory::most_rows(&gpu.device) as usize {
            bevy::log::error_once!(
                "this device cannot hold the settings of so many GPU effects, so they stand still"
            );
            return self.words.clear();
        }
        let orders = gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: Some("motes orders"),
            contents: bytemuck::cast_slice(&self.words),
            usage: BufferUsages::UNIFORM | BufferUsages::STORAGE,
        });
        self.words.clear();

        let mut group = bind(gpu, memory, &orders, output);
        let mut pass = gpu.encoder().begin_compute_pass(&Default::default()).forget_lifetime();
        for (nth, (kernel, job)) in dispatches.iter().enumerate() {
            if turned_at == Some(nth) {
                memory.arenas.swap(0, 1);
                group = bind(gpu, memory, &orders, output);
            }
            pass.set_pipeline(gpu.kernels.get(*kernel));
            pass.set_bind_group(0, &group, &[4 * (first_job + nth * JOB_STRIDE) as u32]);
            pass.dispatch_workgroups(job.threads / GROUP, 1, 1);
        }
        gpu.dispatches += dispatches.len();
    }
}

/// The bindings of `memory.wgsl`.
fn bind(gpu: &Gpu, memory: &Memory, orders: &Buffer, output: Output) -> BindGroup {
    let [now, next] = &memory.arenas;
    let (output, scratch) = match output {
        Output::NextArena => (&next.particles, &memory.scratch.buffer),
        Output::Instances => (&memory.instances.buffer, &memory.sorting.buffer),
    };
    let job =
        BufferBinding { buffer: orders, offset: 0, size: BufferSize::new(4 * JOB_STRIDE as u64) };
    let storage = [
        orders,
        memory.tables.buffer(),
        &memory.state,
        &now.particles,
        &now.marks,
        output,
        &next.marks,
        scratch,
    ];
    let resources =
        [BindingResource::Buffer(job)].into_iter().chain(storage.map(Buffer::as_entire_binding));
    let entries =
        (0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource });
    gpu.device.create_bind_group(&BindGroupDescriptor {
        label: Some("motes"),
        layout: &gpu.kernels.layout,
        entries: &entries.collect::<Vec<_>>(),
    })
}
