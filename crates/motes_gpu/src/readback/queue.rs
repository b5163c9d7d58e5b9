//! Asks for copies of the GPU's state, and takes them in when they have arrived.

use std::collections::VecDeque;

use bevy::prelude::*;
use motes_core::effect::ParticleLights;
use motes_ecs::EmitterState;

use crate::{
    allocator::slots::{PoolHandle, Progress, SlotAllocator, Snapshot},
    buffers::memory::Memory,
    commands::{Command, Output, Recorder, Reply},
    executor::submit_and_wait,
    kernels::Kernel,
    layout::{
        EventKind, Job, Lights, MAX_EVENTS, MAX_LIGHTS, MEASURED_PER_THREAD, Span,
        state::{GpuState, ParticleEvent, state_bytes},
    },
};

/// No more readbacks are asked for while this many are on their way.
const MAX_IN_FLIGHT: usize = 4;

/// An event, with the pool that had its slot when it happened.
#[derive(Clone, Copy)]
pub struct PoolEvent {
    pub pool: PoolHandle,
    pub event: ParticleEvent,
}

/// A readback that is on its way.
struct Request {
    reply: Reply,
    /// The pools at the time of the request, in order of slot.
    pools: Vec<(PoolHandle, Progress)>,
    light_count: usize,
}

#[derive(Resource, Default)]
pub struct Readbacks {
    /// The oldest is first.
    in_flight: VecDeque<Request>,
    /// The hits and deaths that have not been sent as messages yet.
    pub events: Vec<PoolEvent>,
    /// The particles that carry lights, if there is news of them.
    pub lights: Option<Vec<PoolEvent>>,
}

impl Readbacks {
    /// Records a pass that measures the pools and moves their lights, and then a copy of the state.
    fn request(
        &mut self,
        recorder: &mut Recorder,
        slots: &SlotAllocator,
        memory: &Memory,
        lights: &[Lights],
    ) {
        let Some(sizes) = memory.sizes else { return };
        let particles: u64 = slots.iter().map(|slot| u64::from(slot.max_count)).sum();
        let particles = particles.min(sizes.capacity.into()) as u32;
        let pass = &mut recorder.pass;
        pass.dispatch(Kernel::Measure, particles.div_ceil(MEASURED_PER_THREAD), default());
        if !lights.is_empty() {
            let Span { start, count } = pass.list(lights.iter().copied());
            pass.dispatch(Kernel::FollowLights, count, Job { list: start, count, ..default() });
        }
        recorder.end_pass(Output::NextArena, &sizes, memory.max_rows);

        let (bytes, reply) = (state_bytes(slots.end()), Reply::default());
        debug_assert!(bytes <= sizes.state_bytes, "a slot was allocated outside a step");
        recorder.push(Command::ReadState { bytes, reply: reply.clone() });
        recorder.has_stepped = false;
        self.in_flight.push_back(Request {
            reply,
            pools: slots.iter().map(|slot| (slot.handle, slot.progress)).collect(),
            light_count: lights.iter().map(|it| it.places.count as usize).sum(),
        });
    }

    /// Takes in the readbacks that have arrived, and waits for none.
    pub fn receive(&mut self, slots: &mut SlotAllocator) {
        while let Some(request) = self.in_flight.pop_front_if(|it| it.reply.get().is_some()) {
            if let Some(Some(words)) = request.reply.get() {
                self.take_in(&request, &GpuState::new(words), slots);
            }
        }
    }

    fn take_in(&mut self, request: &Request, state: &GpuState, slots: &mut SlotAllocator) {
        for &(handle, progress) in &request.pools {
            if let Some(slot) = slots.get_mut(handle) {
                let counters = state.counters[handle.index as usize];
                slot.snapshot = Some(Snapshot { counters, progress });
            }
        }

        if state.event_count > MAX_EVENTS {
            warn_once!(
                "GPU effects report at most {MAX_EVENTS} hits and deaths in a frame; the rest send no message"
            );
        }
        let with_pool = |&event: &ParticleEvent| {
            let nth =
                request.pools.binary_search_by_key(&event.slot, |(pool, _)| pool.index).ok()?;
            let (pool, _) = request.pools[nth];
            (!event.is(EventKind::Empty)).then_some(PoolEvent { pool, event })
        };
        self.events.extend(state.events.iter().filter_map(with_pool));
        if request.light_count > 0 {
            let lights = &state.lights[..request.light_count];
            self.lights = Some(lights.iter().filter_map(with_pool).collect());
        }
    }
}

/// Asks for the state at the end of a frame in which a step was taken.
pub fn request_readback(
    mut readbacks: ResMut<Readbacks>,
    mut recorder: ResMut<Recorder>,
    slots: Res<SlotAllocator>,
    memory: Res<Memory>,
    emitters: Query<(&EmitterState, &ParticleLights)>,
    mut lights: Local<Vec<Lights>>,
) {
    if !recorder.has_stepped || readbacks.in_flight.len() >= MAX_IN_FLIGHT {
        return;
    }
    lights.clear();
    let mut used = 0;
    for (state, wanted) in &emitters {
        let Some(slot) = state.gpu_slot() else { continue };
        let places = Span { start: used, count: wanted.count.min(MAX_LIGHTS - used) };
        used += places.count;
        lights.push(Lights { slot, places });
    }
    readbacks.request(&mut recorder, &slots, &memory, &lights);
}

/// Waits for the GPU to take every step that has been recorded. Each slot's snapshot is then current.
pub fn synchronize(world: &mut World) {
    world.resource_scope(|world, mut readbacks: Mut<Readbacks>| {
        world.resource_scope(|world, mut recorder: Mut<Recorder>| {
            readbacks.request(&mut recorder, world.resource(), world.resource(), &[]);
        });
        submit_and_wait(world);
        readbacks.receive(&mut world.resource_mut());
    });
}
