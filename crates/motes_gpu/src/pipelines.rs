//! Compiles the kernels through Bevy's `PipelineCache`, once an effect wants them.

use bevy::{
    prelude::*,
    render::{
        MainWorld,
        error_handler::{RenderError, RenderErrorHandler, RenderErrorPolicy},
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

use crate::{
    device::fall_back,
    executor::{Executor, SharedExecutor},
    kernels::{Kernel, KernelShaders},
    passes::pack::draws::DrawArguments,
};

/// The label of each kernel's pipeline starts with this, and so an error can be traced to one.
const LABEL: &str = "motes kernel";

/// The kernels' pipelines, in the order of [`Kernel`]. It is empty until an effect wants them.
#[derive(Resource, Default)]
pub struct KernelPipelines(Vec<CachedComputePipelineId>);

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
        Self(shaders.kernels.iter().map(queue).collect())
    }

    /// The first error that trying again will not cure.
    fn error<'a>(&self, cache: &'a PipelineCache) -> Option<&'a ShaderCacheError> {
        self.0.iter().find_map(|&id| match cache.get_compute_pipeline_state(id) {
            CachedPipelineState::Err(
                error @ (ShaderCacheError::ProcessShaderError(_)
                | ShaderCacheError::CreateShaderModule(_)),
            ) => Some(error),
            _ => None,
        })
    }

    /// Every pipeline, once all have compiled.
    fn all(&self, cache: &PipelineCache) -> Option<Vec<ComputePipeline>> {
        self.0.iter().map(|&id| cache.get_compute_pipeline(id).cloned()).collect()
    }

    pub fn get<'a>(&self, cache: &'a PipelineCache, kernel: Kernel) -> Option<&'a ComputePipeline> {
        cache.get_compute_pipeline(*self.0.get(kernel as usize)?)
    }
}

/// The handler that the app had before [`handle_render_error`] took its place.
#[derive(Resource)]
struct AppErrorHandler(RenderErrorHandler);

/// Adds the shaders to the main world, and gets ready to catch their errors.
pub fn load_shaders(world: &mut World) {
    world.init_resource::<KernelShaders>();
    let handler =
        std::mem::replace(&mut *world.resource_mut(), RenderErrorHandler(handle_render_error));
    world.insert_resource(AppErrorHandler(handler));
}

/// `PipelineCache` catches errors in WGSL, but not those of the driver's own compiler. They come
/// here, where Bevy's default is to quit. Any error that is not a kernel's is left to the app.
fn handle_render_error(
    error: &RenderError,
    main: &mut World,
    render: &mut World,
) -> RenderErrorPolicy {
    if error.description.contains(LABEL) {
        fall_back(main, &error.description);
        return RenderErrorPolicy::Ignore;
    }
    let AppErrorHandler(RenderErrorHandler(handler)) = *main.resource();
    handler(error, main, render)
}

/// Queues the pipelines when the main world wants them, and tells it when they are ready.
///
/// It runs during extraction, just after Bevy has handled the last frame's errors. So a pipeline that
/// the driver has refused, which the cache counts as compiled, has caused a fallback by then.
pub fn compile(
    mut main: ResMut<MainWorld>,
    mut pipelines: ResMut<KernelPipelines>,
    cache: Res<PipelineCache>,
    shared: Res<SharedExecutor>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    if main.resource::<GpuOffer>().kernels != Readiness::Wanted {
        return;
    }
    let Some(shaders) = main.get_resource::<KernelShaders>() else { return };
    if pipelines.0.is_empty() {
        *pipelines = KernelPipelines::queue(&cache, shaders);
    }
    if let Some(error) = pipelines.error(&cache) {
        fall_back(&mut main, &error.to_string());
    } else if let Some(compiled) = pipelines.all(&cache) {
        let layout = cache.get_bind_group_layout(&kernel_layout());
        *shared.lock() = Some(Executor::new(device.clone(), queue.clone(), layout, compiled));
        main.resource_mut::<GpuOffer>().kernels = Readiness::Ready;
    }
}
