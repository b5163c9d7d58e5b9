//! Adds the back end's resources and systems to both worlds.

use bevy::{
    core_pipeline::schedule::camera_driver,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderStartup, RenderSystems,
        renderer::{RenderDevice, RenderGraph, RenderGraphSystems},
        view::create_surfaces,
    },
};
use motes_ecs::{
    FallbackReason, FrameSystems, GpuOffer, MotesFrame, MotesStep, MotesSystems, Readiness,
    SpareBudget,
};
use motes_render::gpu_draws::GpuDrawSystems;

use crate::{
    allocator::{refusal, slots::SlotAllocator},
    buffers::{factory::BufferFactory, memory::Memory},
    commands::Recorder,
    device, error_handler,
    executor::SharedExecutor,
    kernels::KernelShaders,
    passes::pack::{batches, draws},
    pipelines,
    readback::{deliver, queue},
    render, step,
};

/// Simulates the effects that ask for the GPU. In an app with no renderer they run on the CPU.
pub struct GpuPlugin;

impl Plugin for GpuPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<render::GpuStats>();
    }

    fn finish(&self, app: &mut App) {
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else {
            app.world_mut().resource_mut::<GpuOffer>().room = Err(FallbackReason::NoRenderer);
            return;
        };
        let executor = SharedExecutor::default();
        build_render_world(render_app.insert_resource(executor.clone()));
        build_main_world(app.insert_resource(executor));
    }
}

fn build_main_world(app: &mut App) {
    let is_ready = |offer: Res<GpuOffer>| offer.kernels == Readiness::Ready;
    let needs_shaders = |offer: Res<GpuOffer>, shaders: Option<Res<KernelShaders>>| {
        offer.kernels == Readiness::Wanted && shaders.is_none()
    };
    app.init_resource::<SlotAllocator>()
        .init_resource::<Recorder>()
        .init_resource::<queue::Readbacks>()
        .init_resource::<SpareBudget>()
        .init_resource::<error_handler::AppErrorHandlers>()
        .insert_resource(Memory::new(0))
        .add_systems(Last, error_handler::wrap_handler.run_if(resource_exists::<KernelShaders>))
        .add_systems(
            MotesFrame,
            (
                (
                    device::adopt_device.run_if(resource_exists_and_changed::<RenderDevice>),
                    refusal::mark_refused_effects.run_if(refusal::any_is_refused),
                )
                    .chain()
                    .after(FrameSystems::Instantiate)
                    .before(FrameSystems::Choose),
                (pipelines::load_shaders.run_if(needs_shaders), deliver::deliver.run_if(is_ready))
                    .chain()
                    .in_set(FrameSystems::Hold),
                queue::request_readback.run_if(is_ready).in_set(FrameSystems::Present),
            ),
        );
    app.add_systems(
        MotesStep,
        (step::record_step.run_if(is_ready), queue::synchronize.run_if(step::has_backlog))
            .chain()
            .after(MotesSystems::Despawn),
    );
}

fn build_render_world(render_app: &mut SubApp) {
    render_app
        .init_resource::<render::FrameLock>()
        .init_gpu_resource::<BufferFactory>()
        .init_gpu_resource::<pipelines::KernelPipelines>()
        .init_gpu_resource::<batches::PackBuffers>()
        .init_gpu_resource::<draws::DrawArguments>()
        .add_systems(RenderStartup, render::drop_executor)
        .add_systems(
            ExtractSchedule,
            (
                pipelines::compile,
                render::check_memory,
                render::drop_stalled_commands,
                batches::record_packing,
                render::extract_commands,
            )
                .chain()
                .after(GpuDrawSystems::ListBatches),
        )
        .add_systems(
            Render,
            (
                render::lock_executor.before(create_surfaces).before(RenderSystems::PrepareViews),
                draws::prepare_arguments
                    .after(GpuDrawSystems::ListCalls)
                    .in_set(RenderSystems::PrepareBindGroups),
                render::unlock_executor.in_set(RenderSystems::Cleanup),
            ),
        )
        .add_systems(
            RenderGraph,
            render::simulate.in_set(RenderGraphSystems::Render).before(camera_driver),
        );
}
