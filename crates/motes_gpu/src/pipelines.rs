//! Compiles the kernels through Bevy's `PipelineCache`, once an effect wants them.

use std::sync::{Arc, OnceLock};

use bevy::{
    prelude::*,
    render::{
        MainWorld,
        render_resource::{
            BindGroupLayoutDescriptor, BindGroupLayoutEntries, CachedComputePipelineId,
            CachedPipelineState, ComputePipeline, ComputePipelineDescriptor, PipelineCache,
            ShaderStages,
            binding_types::{
                storage_buffer_read_only_sized, storage_buffer_sized, uniform_buffer_sized,
            },
        },
        renderer::{RenderDevice, RenderQueue},
    },
    shader::ShaderCacheError,
};
use motes_ecs::{GpuOffer, Readiness};
use wgpu::ErrorFilter;

use crate::{
    buffers::factory::BufferFactory,
    device::{AwaitsDevice, fall_back},
    error_scope::catch,
    executor::{Executor, SharedExecutor},
    kernels::{Kernel, KernelShaders, LABEL},
    passes::pack::draws::DrawArguments,
};

/// The first error in trying the pipelines out, if there was one. It is empty until the device answers.
type Trial = Arc<OnceLock<Option<String>>>;

#[derive(Resource, Default)]
pub struct KernelPipelines {
    /// In the order of [`Kernel`]. There are none until an effect wants them.
    ids: Vec<CachedComputePipelineId>,
    trial: Option<Trial>,
}

/// The bindings of `words.wgsl` and `bindings.wgsl`.
fn kernel_layout() -> BindGroupLayoutDescriptor {
    let read_only = storage_buffer_read_only_sized(false, None);
    let read_write = storage_buffer_sized(false, None);
    let entries = BindGroupLayoutEntries::sequential(
        ShaderStages::COMPUTE,
        (
            uniform_buffer_sized(true, None), // job
            read_only,                        // parameters
            read_only,                        // tables
            read_write,                       // state
            read_write,                       // particles
            read_write,                       // dead_mask
            read_write,                       // output
            read_write,                       // next_dead_mask
            read_write,                       // scratch
        ),
    );
    BindGroupLayoutDescriptor::new("motes", &entries)
}

impl KernelPipelines {
    fn queue(cache: &PipelineCache, shaders: &KernelShaders) -> Self {
        let queue = |(kernel, shader): &(Kernel, Handle<Shader>)| {
            let entry_point = kernel.entry_point();
            let layout = match kernel {
                Kernel::CountInstances => DrawArguments::layout(),
                _ => kernel_layout(),
            };
            cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some(format!("{LABEL} {entry_point}").into()),
                layout: vec![layout],
                shader: shader.clone(),
                entry_point: Some(entry_point.into()),
                ..default()
            })
        };
        Self { ids: shaders.kernels.iter().map(queue).collect(), trial: None }
    }

    /// The first error that trying again will not cure.
    fn error<'a>(&self, cache: &'a PipelineCache) -> Option<&'a ShaderCacheError> {
        self.ids.iter().find_map(|&id| match cache.get_compute_pipeline_state(id) {
            CachedPipelineState::Err(
                error @ (ShaderCacheError::ProcessShaderError(_)
                | ShaderCacheError::CreateShaderModule(_)),
            ) => Some(error),
            _ => None,
        })
    }

    /// Every pipeline, once all have compiled.
    fn all(&self, cache: &PipelineCache) -> Option<Vec<ComputePipeline>> {
        self.ids.iter().map(|&id| cache.get_compute_pipeline(id).cloned()).collect()
    }

    pub fn get<'a>(&self, cache: &'a PipelineCache, kernel: Kernel) -> Option<&'a ComputePipeline> {
        cache.get_compute_pipeline(*self.ids.get(kernel as usize)?)
    }
}

/// Adds the shaders to the main world.
pub fn load_shaders(world: &mut World) {
    world.init_resource::<KernelShaders>();
}

/// Sets each pipeline in a pass that is never submitted. The cache counts a pipeline that the device has
/// refused as compiled, and a browser says so only later, by when commands that use it would fail.
fn try_out(device: &RenderDevice, pipelines: &[ComputePipeline]) -> Trial {
    let encode = || {
        let mut encoder = device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        for pipeline in pipelines {
            pass.set_pipeline(pipeline);
        }
        drop(pass);
        encoder.finish();
    };
    let trial = Trial::default();
    let answer = trial.clone();
    catch(device, ErrorFilter::Validation, encode, move |error| {
        _ = answer.set(error.map(|error| error.to_string()));
    });
    trial
}

/// Queues the pipelines when the main world wants them, and tells it when they are ready.
pub fn compile(
    mut main: ResMut<MainWorld>,
    mut pipelines: ResMut<KernelPipelines>,
    cache: Res<PipelineCache>,
    shared: Res<SharedExecutor>,
    factory: Res<BufferFactory>,
    queue: Res<RenderQueue>,
) {
    if main.resource::<GpuOffer>().kernels != Readiness::Wanted
        || main.contains_resource::<AwaitsDevice>()
    {
        return;
    }
    let Some(shaders) = main.get_resource::<KernelShaders>() else { return };
    if pipelines.ids.is_empty() {
        *pipelines = KernelPipelines::queue(&cache, shaders);
    }
    if let Some(error) = pipelines.error(&cache) {
        return fall_back(&mut main, &error.to_string());
    }
    let Some(compiled) = pipelines.all(&cache) else { return };
    match pipelines.trial.get_or_insert_with(|| try_out(factory.device(), &compiled)).get() {
        None => {}
        Some(Some(error)) => fall_back(&mut main, error),
        Some(None) => {
            let layout = cache.get_bind_group_layout(&kernel_layout());
            *shared.lock() = Some(Executor::new(factory.clone(), queue.clone(), layout, compiled));
            main.resource_mut::<GpuOffer>().kernels = Readiness::Ready;
        }
    }
}
