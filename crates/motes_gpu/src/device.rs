//! What the main world does when the device changes, fails or stops.

use bevy::{
    ecs::entity_disabling::Disabled,
    prelude::*,
    render::{
        render_resource::{DownlevelFlags, WgpuFeatures},
        renderer::{RenderAdapter, RenderDevice},
    },
};
use motes_core::{effect::Backend, particles::Particles};
use motes_ecs::{BackendStatus, EmitterState, FallbackReason, GpuOffer, Playback, Readiness};

use crate::{
    allocator::{refusal::mark_refused_effects, slots::SlotAllocator},
    buffers::{
        memory::Memory,
        sizes::{ROW_BYTES, max_rows},
    },
    commands::Recorder,
    layout::fields::PACKING,
    readback::queue::Readbacks,
};

/// The storage buffers that the kernels bind.
const STORAGE_BUFFERS: u32 = 8;

/// After running out of memory, the buffers are held to no fewer rows than this.
const MIN_ROWS: u32 = 1 << 16;

/// How many particles of the least size a buffer of so many rows holds. A pool's true size is known
/// once it takes a step, which refuses it if that is too large.
fn particles_in(rows: u32) -> u64 {
    (rows / PACKING.plain_rows()).into()
}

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
    Ok(particles_in(max_rows(device)))
}

/// Present while Bevy is making a device to replace a lost one.
#[derive(Resource)]
pub struct AwaitsDevice;

/// Holds the GPU's effects until there is another device. With their particles gone, they would
/// otherwise count as finished.
pub fn await_device(world: &mut World) {
    world.insert_resource(AwaitsDevice);
    world.resource_mut::<GpuOffer>().kernels = Readiness::Unwanted;
    replay_effects(world);
}

/// Starts afresh on the first device, and on each that Bevy makes to replace a lost one.
pub fn adopt_device(world: &mut World) {
    world.remove_resource::<AwaitsDevice>();
    let room = particle_limit(world.resource(), world.resource());
    *world.resource_mut() = GpuOffer { room, kernels: Readiness::Unwanted };
    world.insert_resource(Memory::new(max_rows(world.resource())));
    replay_effects(world);
}

/// Has the GPU's effects play up to where they were, once the kernels are ready.
fn replay_effects(world: &mut World) {
    forget_particles(world);
    let mut effects = world.query_filtered::<(&mut Playback, &BackendStatus), Allow<Disabled>>();
    for (mut playback, status) in effects.iter_mut(world) {
        if status.running() == Backend::Gpu {
            playback.replay();
        }
    }
}

/// Moves every effect to the CPU, for as long as the device lasts.
pub fn fall_back(world: &mut World, error: &str) {
    let mut offer = world.resource_mut::<GpuOffer>();
    if offer.room.is_ok() {
        error!("the GPU back end's kernels do not compile on this device: {error}");
        *offer =
            GpuOffer { room: Err(FallbackReason::KernelRefused), kernels: Readiness::Unwanted };
        forget_particles(world);
    }
}

/// Moves the effects that have particles on the GPU to the CPU, since the device had no memory for a
/// buffer of so many bytes. Later effects get half as much.
pub fn run_out_of_memory(world: &mut World, bytes: u64) {
    let mut memory = world.resource_mut::<Memory>();
    let largest = memory.sizes.map_or(0, |sizes| sizes.particle_bytes()).max(bytes);
    let rows = ((largest / ROW_BYTES / 2) as u32).max(MIN_ROWS).min(memory.max_rows);
    memory.max_rows = rows;
    if let Ok(room) = &mut world.resource_mut::<GpuOffer>().room {
        *room = particles_in(rows);
    }
    for slot in world.resource_mut::<SlotAllocator>().iter_mut() {
        slot.refusal = Some(FallbackReason::OutOfMemory);
    }
    mark_refused_effects(world);
    forget_particles(world);
}

/// Takes every pool on the GPU to be empty, and its buffers to be gone. Emission goes on.
pub fn forget_particles(world: &mut World) {
    world.insert_resource(Memory::new(world.resource::<Memory>().max_rows));
    world.insert_resource(SlotAllocator::default());
    world.insert_resource(Recorder::default());
    world.insert_resource(Readbacks::default());
    for (mut state, mut particles) in world
        .query_filtered::<(&mut EmitterState, &mut Particles), Allow<Disabled>>()
        .iter_mut(world)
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
