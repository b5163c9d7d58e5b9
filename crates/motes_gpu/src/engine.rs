//! All that the back end keeps, and the sending of its work to the GPU.
//!
//! Work is recorded in the main world, and submitted while the render world extracts. At any other
//! moment the render thread may be resizing a window, which fails if the queue is not idle.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bevy::{platform::time::Instant, prelude::*, render::MainWorld};
use wgpu::{CommandEncoder, Device, PollType, Queue};

use crate::{kernels::Kernels, memory::Memory, report::Reports, roster::Roster};

/// What the GPU back end cost in the last frame.
#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuStats {
    /// Compute dispatches, over all steps. Their number does not grow with that of the effects.
    pub dispatches: usize,
    /// Bytes of GPU memory that its particles hold, spare room included.
    pub memory: u64,
}

/// The device, and the work that is waiting for it.
pub struct Gpu {
    pub device: Device,
    pub kernels: Kernels,
    pub dispatches: usize,
    queue: Queue,
    encoder: Option<CommandEncoder>,
    gate: Gate,
}

impl Gpu {
    pub fn encoder(&mut self) -> &mut CommandEncoder {
        self.encoder.get_or_insert_with(|| self.device.create_command_encoder(&default()))
    }

    fn submit(&mut self) {
        if let Some(encoder) = self.encoder.take() {
            self.queue.submit([encoder.finish()]);
        }
    }

    /// Submits from the main world, and waits until the work is done.
    pub fn wait(&mut self) {
        self.gate.pass();
        self.submit();
        // A lost device is Bevy's to report.
        _ = self.device.poll(PollType::wait_indefinitely());
    }
}

#[derive(Resource)]
pub struct Engine {
    pub gpu: Gpu,
    pub roster: Roster,
    /// There is none while no pool has a slot.
    pub memory: Option<Memory>,
    pub reports: Reports,
    /// The steps that have been recorded and not submitted.
    pub backlog: u32,
}

impl Engine {
    pub fn new(device: &Device, queue: &Queue, kernels: Kernels, gate: Gate) -> Self {
        let (device, queue) = (device.clone(), queue.clone());
        let gpu = Gpu { device, kernels, dispatches: 0, queue, encoder: None, gate };
        Self { gpu, roster: default(), memory: None, reports: default(), backlog: 0 }
    }

    /// Waits for the GPU, after which the roster is up to date.
    pub fn settle(&mut self) {
        self.ask_for_report(&[]);
        self.gpu.wait();
        self.backlog = 0;
        self.hear_reports();
    }
}

/// Shut from extraction until the render world has its windows' textures.
#[derive(Resource, Clone, Default)]
pub struct Gate {
    is_shut: Arc<AtomicBool>,
}

impl Gate {
    /// A renderer that has stopped never opens it.
    const PATIENCE: Duration = Duration::from_millis(250);

    fn pass(&self) {
        let start = Instant::now();
        while self.is_shut.load(Ordering::Acquire) && start.elapsed() < Self::PATIENCE {
            std::thread::yield_now();
        }
    }
}

pub fn open_gate(gate: Res<Gate>) {
    gate.is_shut.store(false, Ordering::Release);
}

pub fn submit(mut world: ResMut<MainWorld>, gate: Res<Gate>) {
    gate.is_shut.store(true, Ordering::Release);
    let Some(mut engine) = world.get_resource_mut::<Engine>() else { return };
    engine.gpu.submit();
    engine.backlog = 0;
    let dispatches = std::mem::take(&mut engine.gpu.dispatches);
    let stats = GpuStats { dispatches, memory: engine.memory.as_ref().map_or(0, Memory::bytes) };
    world.resource_mut::<GpuStats>().set_if_neq(stats);
}
