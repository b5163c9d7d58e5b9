//! The render world's frame: takes the main world's commands, and runs them before any camera draws.

use bevy::{
    prelude::*,
    render::{MainWorld, render_resource::PipelineCache, renderer::RenderContext},
};

use crate::{
    buffers::{factory::BufferFactory, memory::Memory},
    commands::Recorder,
    device::{forget_particles, run_out_of_memory},
    error_handler::AppErrorHandlers,
    executor::{ExecutorGuard, SharedExecutor},
    kernels::Kernel,
    passes::pack::{batches::PackBuffers, draws::DrawArguments},
    pipelines::KernelPipelines,
};

/// What the GPU back end cost in the last frame.
#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuStats {
    /// Compute dispatches, over all steps. Their number does not grow with that of the effects.
    pub dispatches: usize,
    /// Bytes of GPU memory that its particles hold, spare room included.
    pub memory: u64,
}

/// The render world's hold on the executor, from the start of its frame to the end.
#[derive(Resource, Default)]
pub struct FrameLock(Option<ExecutorGuard>);

/// Drops the executor of the last device, if there was one.
pub fn drop_executor(shared: Res<SharedExecutor>) {
    *shared.lock() = None;
}

/// If the device has run out of memory, drops all that the back end has there.
pub fn check_memory(
    mut main: ResMut<MainWorld>,
    shared: Res<SharedExecutor>,
    factory: Res<BufferFactory>,
) {
    let Some(bytes) = factory.take_failure() else { return };
    if let Some(executor) = &mut *shared.lock() {
        executor.reset();
    }
    main.resource_mut::<AppErrorHandlers>().expect_fallout();
    run_out_of_memory(&mut main, bytes);
}

/// After an error Bevy may go on extracting, and no longer render. The last frame's commands are then
/// still waiting, and more would pile up without end, so they and their particles are dropped.
pub fn drop_stalled_commands(mut main: ResMut<MainWorld>, shared: Res<SharedExecutor>) {
    if let Some(executor) = &mut *shared.lock()
        && !executor.pending.is_empty()
    {
        executor.reset();
        forget_particles(&mut main);
    }
}

pub fn extract_commands(
    mut main: ResMut<MainWorld>,
    shared: Res<SharedExecutor>,
    pack: Res<PackBuffers>,
) {
    let Some(executor) = &mut *shared.lock() else { return };
    let mut recorder = main.resource_mut::<Recorder>();
    recorder.hand_over(&mut executor.pending);
    let dispatches = std::mem::take(&mut recorder.dispatch_count);
    let memory = main.resource::<Memory>().bytes() + pack.bytes();
    main.resource_mut::<GpuStats>().set_if_neq(GpuStats { dispatches, memory });
}

pub fn lock_executor(shared: Res<SharedExecutor>, mut lock: ResMut<FrameLock>) {
    debug_assert!(lock.0.is_none(), "the last frame did not unlock the executor");
    lock.0 = Some(shared.lock());
}

pub fn unlock_executor(mut lock: ResMut<FrameLock>) {
    lock.0 = None;
}

/// Encodes the frame's steps, readbacks and packing, and then the counts of its draw calls.
pub fn simulate(
    mut context: RenderContext,
    mut lock: ResMut<FrameLock>,
    arguments: Res<DrawArguments>,
    pipelines: Res<KernelPipelines>,
    cache: Res<PipelineCache>,
) {
    let Some(Some(executor)) = lock.0.as_deref_mut() else { return };
    if !executor.pending.is_empty() {
        executor.encode(context.command_encoder());
    }
    if let Some(pipeline) = pipelines.get(&cache, Kernel::CountInstances) {
        arguments.encode(&mut context, pipeline);
    }
}
