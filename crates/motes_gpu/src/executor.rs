//! Turns command lists into GPU work.
//!
//! The render world runs the executor once in a frame. The main world borrows it only where it must
//! wait for the GPU within a frame: in a long seek, and in `read_particles`.

use std::{ops::Range, sync::Arc};

use async_lock::{Mutex, MutexGuardArc};
use bevy::{
    ecs::schedule::MainThreadExecutor,
    prelude::*,
    render::{
        render_resource::{
            BindGroup, BindGroupEntries, BindGroupLayout, Buffer, BufferBinding, BufferSize,
            BufferUsages, CommandEncoder, ComputePassDescriptor, ComputePipeline, MapMode,
            PollType,
        },
        renderer::RenderQueue,
    },
    tasks::{ComputeTaskPool, block_on},
};

use crate::{
    buffers::{
        factory::BufferFactory,
        sizes::{ROW_BYTES, max_rows},
        storage::{Buffers, resize},
    },
    commands::{Command, CommandList, JOB_STRIDE, Output, Pass, Recorder, Reply},
    layout::GROUP,
};

/// The parameter buffers that are kept when a frame needs fewer: two steps, a readback and packing.
const KEPT_PARAMETER_BUFFERS: usize = 4;

/// The pipelines and buffers of one device.
pub struct Executor {
    factory: BufferFactory,
    queue: RenderQueue,
    layout: BindGroupLayout,
    /// One for each `Kernel`, in their order.
    pipelines: Vec<ComputePipeline>,
    buffers: Option<Buffers>,
    /// One for each pass of a command list. Each list writes over the last one's.
    parameters: Vec<Buffer>,
    /// The commands that run next.
    pub pending: CommandList,
}

impl Executor {
    pub fn new(
        factory: BufferFactory,
        queue: RenderQueue,
        layout: BindGroupLayout,
        pipelines: Vec<ComputePipeline>,
    ) -> Self {
        let (parameters, pending) = default();
        Self { factory, queue, layout, pipelines, buffers: None, parameters, pending }
    }

    /// Drops the buffers and the pending commands.
    pub fn reset(&mut self) {
        self.buffers = None;
        self.parameters.clear();
        self.pending.clear();
    }

    /// Encodes the pending commands. The encoder must be submitted before this is called again.
    ///
    /// If the device runs out of memory they are dropped with the buffers, and so are all others until
    /// the factory's failure has been taken.
    pub fn encode(&mut self, encoder: &mut CommandEncoder) {
        let mut list = std::mem::take(&mut self.pending);
        if self.factory.has_failed() || self.encode_list(encoder, &list).is_none() {
            self.reset();
        }
        list.clear();
        self.pending = list;
    }

    fn encode_list(&mut self, encoder: &mut CommandEncoder, list: &CommandList) -> Option<()> {
        let mut buffers = self.buffers.take();
        let mut passes = 0;
        for command in &list.commands {
            buffers = buffers.or_else(|| Buffers::new(&self.factory));
            let current = buffers.as_mut()?;
            match command {
                Command::Resize(sizes) => current.resize(&self.factory, encoder, *sizes)?,
                Command::Free => buffers = None,
                Command::UploadTables(rows) => {
                    let size = rows.len() as u64 * ROW_BYTES;
                    current.tables =
                        self.factory.storage("motes tables", size, BufferUsages::empty())?;
                    self.queue.write_buffer(&current.tables, 0, bytemuck::cast_slice(rows));
                }
                Command::ClearNextDeadMask => {
                    encoder.clear_buffer(&current.next.dead_mask, 0, None)
                }
                Command::Pass(pass) => {
                    let parameters =
                        self.upload_parameters(passes, &list.words[pass.words.clone()])?;
                    self.encode_pass(encoder, list, pass, &parameters, current);
                    passes += 1;
                }
                Command::ResizeReport(size) => {
                    resize(&self.factory, encoder, "motes report", &mut current.report, *size)?;
                }
                Command::ReadState { state_bytes, report_bytes, reply } => {
                    let parts =
                        [(&current.state, 0..*state_bytes), (&current.report, 0..*report_bytes)];
                    self.read(encoder, parts.into_iter(), reply)?;
                }
                Command::ReadParticles { rows, reply } => {
                    let bytes = |row: u32| u64::from(row) * ROW_BYTES;
                    let source = &current.current.particles;
                    let parts = rows.iter().map(|it| (source, bytes(it.start)..bytes(it.end)));
                    self.read(encoder, parts, reply)?;
                }
            }
        }
        let kept = if buffers.is_some() { passes.max(KEPT_PARAMETER_BUFFERS) } else { 0 };
        self.parameters.truncate(kept);
        self.buffers = buffers;
        Some(())
    }

    /// Writes the parameters of a list's `nth` pass, and returns their buffer.
    fn upload_parameters(&mut self, nth: usize, words: &[u32]) -> Option<Buffer> {
        let bytes = size_of_val(words) as u64;
        if self.parameters.get(nth).is_none_or(|buffer| buffer.size() < bytes) {
            let limit = u64::from(max_rows(self.factory.device())) * ROW_BYTES;
            let size = bytes.next_power_of_two().min(limit);
            let buffer = self.factory.storage("motes parameters", size, BufferUsages::UNIFORM)?;
            match self.parameters.get_mut(nth) {
                Some(old) => *old = buffer,
                None => self.parameters.push(buffer),
            }
        }
        self.queue.write_buffer(&self.parameters[nth], 0, bytemuck::cast_slice(words));
        Some(self.parameters[nth].clone())
    }

    fn encode_pass(
        &self,
        encoder: &mut CommandEncoder,
        list: &CommandList,
        pass: &Pass,
        parameters: &Buffer,
        buffers: &mut Buffers,
    ) {
        let dispatches = &list.dispatches[pass.dispatches.clone()];
        let first_job = pass.words.len() - dispatches.len() * JOB_STRIDE;
        let mut group = self.bind(parameters, buffers, &pass.output);
        let descriptor = ComputePassDescriptor { label: Some("motes"), timestamp_writes: None };
        let mut compute = encoder.begin_compute_pass(&descriptor);
        for (nth, dispatch) in dispatches.iter().enumerate() {
            if pass.swap_at == Some(nth) {
                std::mem::swap(&mut buffers.current, &mut buffers.next);
                group = self.bind(parameters, buffers, &pass.output);
            }
            compute.set_pipeline(&self.pipelines[dispatch.kernel as usize]);
            compute.set_bind_group(0, &group, &[4 * (first_job + nth * JOB_STRIDE) as u32]);
            compute.dispatch_workgroups(dispatch.job.threads / GROUP, 1, 1);
        }
    }

    /// Makes the bind group of `words.wgsl` and `bindings.wgsl`.
    fn bind(&self, parameters: &Buffer, buffers: &Buffers, output: &Output) -> BindGroup {
        let (output, scratch) = match output {
            Output::NextArena => (&buffers.next.particles, &buffers.scratch),
            Output::Report => (&buffers.report, &buffers.scratch),
            Output::Instances { instances, sorting } => (instances, sorting),
        };
        let size = BufferSize::new(4 * JOB_STRIDE as u64);
        let entries = BindGroupEntries::sequential((
            BufferBinding { buffer: parameters, offset: 0, size },
            parameters.as_entire_binding(),
            buffers.tables.as_entire_binding(),
            buffers.state.as_entire_binding(),
            buffers.current.particles.as_entire_binding(),
            buffers.current.dead_mask.as_entire_binding(),
            output.as_entire_binding(),
            buffers.next.dead_mask.as_entire_binding(),
            scratch.as_entire_binding(),
        ));
        self.factory.device().create_bind_group("motes", &self.layout, &entries)
    }

    /// Copies some ranges of bytes to a staging buffer, and replies with them once the GPU has done so.
    fn read<'a>(
        &self,
        encoder: &mut CommandEncoder,
        parts: impl Iterator<Item = (&'a Buffer, Range<u64>)> + Clone,
        reply: &Reply,
    ) -> Option<()> {
        let size = parts.clone().map(|(_, range)| range.end - range.start).sum();
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let staging = self.factory.create("motes readback", size, usage)?;
        let mut filled = 0;
        for (source, Range { start, end }) in parts.filter(|(_, range)| !range.is_empty()) {
            encoder.copy_buffer_to_buffer(source, start, &staging, filled, end - start);
            filled += end - start;
        }
        let (mapped, factory, reply) = (staging.clone(), self.factory.clone(), reply.clone());
        encoder.map_buffer_on_submit(&staging, MapMode::Read, .., move |result| {
            let is_readable = result.is_ok() && factory.can_read();
            let read = || bytemuck::pod_collect_to_vec(&mapped.get_mapped_range(..));
            _ = reply.set(is_readable.then(read));
        });
        Some(())
    }

    fn submit(&mut self) {
        if !self.pending.is_empty() {
            let mut encoder = self.factory.device().create_command_encoder(&default());
            self.encode(&mut encoder);
            self.queue.submit([encoder.finish()]);
        }
    }
}

pub type ExecutorGuard = MutexGuardArc<Option<Executor>>;

/// The executor, which exists once the kernels have compiled. Both worlds have this resource.
///
/// The render world holds the lock for the whole of its frame. So command lists reach the queue in
/// the order of their recording, and the main world never submits while a window's surface is being
/// configured, which fails unless the queue is idle.
#[derive(Resource, Clone, Default)]
pub struct SharedExecutor(Arc<Mutex<Option<Executor>>>);

impl SharedExecutor {
    /// Locks it from the render world.
    pub fn lock(&self) -> ExecutorGuard {
        block_on(self.0.lock_arc())
    }

    /// Locks it from the main world. Some of the render world's systems must run on the main thread,
    /// so this runs them while it waits, as Bevy does while it waits to extract.
    fn lock_from_main(&self, world: &World) -> Option<ExecutorGuard> {
        self.0.try_lock_arc().or_else(|| {
            let main_thread = world.get_resource::<MainThreadExecutor>().map(|it| &*it.0);
            let mut guards =
                ComputeTaskPool::get().scope_with_executor(false, main_thread, |scope| {
                    scope.spawn_on_scope(self.0.lock_arc());
                });
            guards.pop()
        })
    }
}

/// Runs all that the main world has recorded, and waits until the GPU has finished it. In a browser
/// it returns without waiting.
///
/// It takes the whole world so that it runs on the main thread. On one of the task pool's threads it
/// could hold up the render world's systems, for which it waits.
pub fn submit_and_wait(world: &mut World) {
    let mut guard = world.resource::<SharedExecutor>().lock_from_main(world);
    let Some(Some(executor)) = guard.as_deref_mut() else { return };
    // The render world may not have started on the frame that was last extracted.
    executor.submit();
    world.resource_mut::<Recorder>().hand_over(&mut executor.pending);
    executor.submit();
    // A lost device is Bevy's to report.
    _ = executor.factory.device().poll(PollType::wait_indefinitely());
}
