//! What the main world does when the device changes, fails or stops.

use bevy::{
    prelude::*,
    render::{
        render_resource::{DownlevelFlags, WgpuFeatures},
        renderer::{RenderAdapter, RenderDevice},
    },
};
use motes_core::particles::Particles;
use motes_ecs::{EmitterState, FallbackReason, GpuOffer, Readiness};

use crate::{
    allocator::slots::SlotAllocator,
    buffers::{memory::Memory, sizes::max_rows},
    commands::Recorder,
    readback::queue::Readbacks,
};

/// The storage buffers that the kernels bind.
const STORAGE_BUFFERS: u32 = 8;

/// The rows that an effect's particles are taken to have, in judging whether it fits on a device.
/// Few have as many, and the births of one that has more are dropped once the device is full.
const ASSUMED_ROWS: u32 = 8;

/// How many particles the device has room for.
fn particle_limit(device: &RenderDevice, adapter: &RenderAdapter) -> Result<u64, FallbackReason> {
    let wanted = DownlevelFlags::COMPUTE_SHADERS
        | DownlevelFlags::INDIRECT_EXECUTION
        | DownlevelFlags::VERTEX_STORAGE;
    let limits = device.limits();
    let is_able = adapter.get_downlevel_capabilities().flags.contains(wanted)
        && device.features().contains(WgpuFeatures::INDIRECT_FIRST_INSTANCE)
        && limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS
        && limits.max_compute_workgroups_per_dimension >= u16::MAX.into();
    if !is_able {
        return Err(FallbackReason::NoCompute);
    }
    Ok((max_rows(device) / ASSUMED_ROWS).into())
}

/// Starts afresh on the first device, and on each that Bevy makes to replace a lost one.
pub fn adopt_device(world: &mut World) {
    let room = particle_limit(world.resource(), world.resource());
    *world.resource_mut() = GpuOffer { room, kernels: Readiness::Unwanted };
    forget_particles(world);
}

/// Moves every effect to the CPU, for as long as the device lasts.
pub fn fall_back(world: &mut World, error: &str) {
    let mut offer = world.resource_mut::<GpuOffer>();
    if offer.room.is_ok() {
        error!("the GPU back end's kernels do not compile on this device: {error}");
        *offer = GpuOffer { room: Err(FallbackReason::NoCompute), kernels: Readiness::Unwanted };
        forget_particles(world);
    }
}

/// Takes every pool on the GPU to be empty, and its buffers to be gone. Emission goes on.
pub fn forget_particles(world: &mut World) {
    world.insert_resource(Memory::new(max_rows(world.resource())));
    world.insert_resource(SlotAllocator::default());
    world.insert_resource(Recorder::default());
    world.insert_resource(Readbacks::default());
    for (mut state, mut particles) in
        world.query::<(&mut EmitterState, &mut Particles)>().iter_mut(world)
    {
        if state.gpu_slot().is_some()
            && let Some(gpu) = &mut state.gpu
        {
            gpu.slot = None;
            gpu.bounds = default();
            gpu.light_particles = default();
            particles.add_gpu_counts(0, 0, 0);
        }
    }
}
