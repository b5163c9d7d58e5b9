//! Finds out what the device can do, and compiles the kernels once an effect wants them.

use bevy::{
    prelude::*,
    render::renderer::{RenderAdapter, RenderDevice, RenderQueue},
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use motes_ecs::{EmitterState, FallbackReason, GpuOffer, Readiness};
use wgpu::{DownlevelFlags, Features};

use crate::{
    engine::{Engine, Gate},
    kernels::{Kernels, STORAGE_BUFFERS},
    layout::Columns,
    memory::most_rows,
};

/// How many particles the device has room for, whatever they keep.
fn room(device: &RenderDevice, adapter: &RenderAdapter) -> Result<u64, FallbackReason> {
    let wanted = DownlevelFlags::COMPUTE_SHADERS
        | DownlevelFlags::INDIRECT_EXECUTION
        | DownlevelFlags::VERTEX_STORAGE;
    let limits = device.limits();
    let is_able = adapter.get_downlevel_capabilities().flags.contains(wanted)
        && device.features().contains(Features::INDIRECT_FIRST_INSTANCE)
        && limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS
        && limits.max_compute_workgroups_per_dimension >= u16::MAX.into();
    let room = most_rows(device.wgpu_device()) / Columns::WithHit as u32;
    is_able.then_some(room.into()).ok_or(FallbackReason::NoCompute)
}

pub fn set_up(
    renderer: If<(Res<RenderDevice>, Res<RenderAdapter>, Res<RenderQueue>)>,
    (mut offer, gate): (ResMut<GpuOffer>, Res<Gate>),
    mut pools: Query<&mut EmitterState>,
    mut compiling: Local<Option<Task<Result<Kernels, String>>>>,
    mut commands: Commands,
) {
    let (device, adapter, queue) = &*renderer;
    // Bevy makes a new device when one is lost, and the old one's particles are gone.
    if device.is_changed() {
        *offer = GpuOffer { room: room(device, adapter), kernels: Readiness::Unwanted };
        *compiling = None;
        commands.remove_resource::<Engine>();
        for mut state in &mut pools {
            state.remote.iter_mut().for_each(|remote| remote.slot = None);
        }
    }
    if offer.kernels != Readiness::Wanted {
        return;
    }
    let device = device.wgpu_device();
    let task = compiling
        .get_or_insert_with(|| AsyncComputeTaskPool::get().spawn(Kernels::compile(device.clone())));
    let Some(result) = check_ready(task) else { return };
    *compiling = None;
    match result {
        Ok(kernels) => {
            commands.insert_resource(Engine::new(device, queue, kernels, gate.clone()));
            offer.kernels = Readiness::Ready;
        }
        Err(error) => {
            error!("the GPU back end's kernels do not compile on this device: {error}");
            *offer =
                GpuOffer { room: Err(FallbackReason::NoCompute), kernels: Readiness::Unwanted };
        }
    }
}
