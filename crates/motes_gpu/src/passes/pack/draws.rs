//! Has the GPU fill in how many instances each of the frame's indirect draws has.

use bevy::{
    prelude::*,
    render::{
        render_resource::{
            BindGroup, BindGroupEntries, BindGroupLayoutDescriptor, BindGroupLayoutEntries, Buffer,
            BufferUsages, ComputePassDescriptor, ComputePipeline, PipelineCache, ShaderStages,
            binding_types::{storage_buffer_read_only_sized, storage_buffer_sized},
        },
        renderer::{RenderContext, RenderQueue},
    },
};
use motes_render::gpu_draws::GpuDraws;

use crate::{buffers::factory::BufferFactory, layout::GROUP};

/// The arguments of the frame's indirect draws.
#[derive(Resource, Default)]
pub struct DrawArguments {
    buffer: Option<Buffer>,
    /// `None` if nothing on the GPU is drawn in this frame.
    bind_group: Option<BindGroup>,
    count: u32,
}

impl DrawArguments {
    /// The bindings of `draws.wgsl`.
    pub fn layout() -> BindGroupLayoutDescriptor {
        let entries = BindGroupLayoutEntries::sequential(
            ShaderStages::COMPUTE,
            (storage_buffer_read_only_sized(false, None), storage_buffer_sized(false, None)),
        );
        BindGroupLayoutDescriptor::new("motes draws", &entries)
    }

    /// Encodes the pass that fills them in, which must follow the one that packs the instances.
    pub fn encode(&self, context: &mut RenderContext, pipeline: &ComputePipeline) {
        let Some(bind_group) = &self.bind_group else { return };
        let descriptor =
            ComputePassDescriptor { label: Some("motes draws"), timestamp_writes: None };
        let mut pass = context.command_encoder().begin_compute_pass(&descriptor);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bind_group, &[]);
        pass.dispatch_workgroups(self.count.div_ceil(GROUP), 1, 1);
    }
}

/// Uploads the renderer's draw calls, and gives it the buffer to draw them from.
pub fn prepare_arguments(
    mut gpu_draws: ResMut<GpuDraws>,
    mut arguments: ResMut<DrawArguments>,
    cache: Res<PipelineCache>,
    factory: Res<BufferFactory>,
    queue: Res<RenderQueue>,
) {
    gpu_draws.arguments = None;
    let Some(instances) = gpu_draws.instances.as_ref().filter(|_| !gpu_draws.calls.is_empty())
    else {
        *arguments = default();
        return;
    };
    // The kernel takes the number of draws from the size of the buffer.
    let calls: &[u8] = bytemuck::cast_slice(&gpu_draws.calls);
    let size = calls.len() as u64;
    let kept = arguments.buffer.take().filter(|buffer| buffer.size() == size);
    let Some(buffer) =
        kept.or_else(|| factory.storage("motes draws", size, BufferUsages::INDIRECT))
    else {
        *arguments = default();
        return;
    };
    queue.write_buffer(&buffer, 0, calls);

    let layout = cache.get_bind_group_layout(&DrawArguments::layout());
    let entries =
        BindGroupEntries::sequential((instances.as_entire_binding(), buffer.as_entire_binding()));
    *arguments = DrawArguments {
        bind_group: Some(factory.device().create_bind_group("motes draws", &layout, &entries)),
        buffer: Some(buffer.clone()),
        count: gpu_draws.calls.len() as u32,
    };
    gpu_draws.arguments = Some(buffer);
}
