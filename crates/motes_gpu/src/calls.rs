//! Has the GPU fill in how many instances each of the frame's draw calls has.

use bevy::{
    prelude::*,
    render::renderer::{RenderDevice, RenderQueue},
};
use motes_render::resident::{Call, Resident};
use wgpu::{
    BindGroupDescriptor, BindGroupEntry, BufferUsages, ComputePipeline,
    util::{BufferInitDescriptor, DeviceExt},
};

use crate::layout::GROUP;

/// The pipeline of `calls.wgsl`, once there is something to draw.
#[derive(Resource, Default)]
pub struct Counter(pub Option<ComputePipeline>);

pub fn count_instances(
    mut resident: ResMut<Resident>,
    counter: Res<Counter>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    resident.arguments = None;
    let (Some(pipeline), Some(instances), false) =
        (&counter.0, &resident.instances, resident.calls.is_empty())
    else {
        return;
    };
    let device = device.wgpu_device();
    let arguments = device.create_buffer_init(&BufferInitDescriptor {
        label: Some("motes calls"),
        contents: bytemuck::cast_slice::<Call, _>(&resident.calls),
        usage: BufferUsages::STORAGE | BufferUsages::INDIRECT,
    });
    let entry = |binding, resource| BindGroupEntry { binding, resource };
    let group = device.create_bind_group(&BindGroupDescriptor {
        label: Some("motes calls"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            entry(0, instances.as_entire_binding()),
            entry(1, arguments.as_entire_binding()),
        ],
    });

    let mut encoder = device.create_command_encoder(&default());
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups((resident.calls.len() as u32).div_ceil(GROUP), 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    resident.arguments = Some(arguments.into());
}
