//! Asks for copies of the GPU's state, and takes them in when they have arrived.

use std::collections::VecDeque;

use bevy::prelude::*;
use motes_core::effect::ParticleLights;
use motes_ecs::EmitterState;

use crate::{
    allocator::slots::{PoolHandle, Progress, SlotAllocator, Snapshot},
    buffers::{
        memory::Memory,
        sizes::{ROW_BYTES, refit},
    },
    commands::{Command, Output, Recorder, Reply},
    executor::submit_and_wait,
    kernels::Kernel,
    layout::{
        EventKind, Job, Lights, MEASURED_PER_THREAD, Span,
        state::{EVENT_ROWS, GpuState, ParticleEvent, state_bytes},
    },
};

/// No more readbacks are asked for while this many are on their way.
const MAX_IN_FLIGHT: usize = 4;

/// A report has room for at least so many events, while any pool reports them.
const MIN_REPORTED: u32 = 4096;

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
    slot_count: u32,
    /// The places for lights in its report, and whether they have been filled anew.
    light_count: u32,
    has_lights: bool,
    /// Whether one of its steps wanted more memory than the device allows.
    was_full: bool,
}

#[derive(Resource, Default)]
pub struct Readbacks {
    /// The oldest is first.
    in_flight: VecDeque<Request>,
    /// The hits and deaths that have not been sent as messages yet.
    pub events: Vec<PoolEvent>,
    /// The particles that carry lights, if there is news of them.
    pub lights: Option<Vec<PoolEvent>>,
    /// Whether a step whose counts have just arrived wanted more memory than the device allows.
    pub was_full: bool,
    /// The events that were left in the GPU's queue at the latest readback.
    pub backlog: u32,
    /// The events that had ever entered it by then, and those that had since the readback before.
    events_pushed: u32,
    new_events: u32,
    /// The lights keep their places at the start of the report from one readback to the next.
    light_count: u32,
    /// How many lights and events the report holds.
    report_capacity: u32,
}

impl Readbacks {
    /// The events that the queue will hold if they go on coming as they have.
    pub fn expected_events(&self) -> u64 {
        u64::from(self.backlog) + 2 * MAX_IN_FLIGHT as u64 * u64::from(self.new_events)
    }

    /// Records a pass that measures the pools and writes the report, and then a copy of the results.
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
        if let Some(last) = lights.last() {
            self.light_count = last.places.start + last.places.count;
        }
        let wanted = self.backlog.saturating_add(self.new_events.saturating_mul(2));
        let events = wanted.max(MIN_REPORTED).min(sizes.event_capacity);
        let places = self.light_count + events;
        let bytes = |places: u32| u64::from(places * EVENT_ROWS) * ROW_BYTES;
        if places > 0 {
            self.report_capacity =
                refit(self.report_capacity, places, memory.max_rows / EVENT_ROWS);
            recorder.push(Command::ResizeReport(bytes(self.report_capacity)));
        }

        let pass = &mut recorder.pass;
        pass.dispatch(Kernel::Measure, particles.div_ceil(MEASURED_PER_THREAD), default());
        if !lights.is_empty() {
            let Span { start, count } = pass.list(lights.iter().copied());
            pass.dispatch(Kernel::FollowLights, count, Job { list: start, count, ..default() });
        }
        if events > 0 || self.backlog > 0 {
            let job = Job { base: self.light_count, limit: events, ..default() };
            pass.dispatch_one_group(Kernel::TakeEvents, job);
        }
        recorder.end_pass(Output::Report, &sizes, memory.max_rows);

        let (state_bytes, reply) = (state_bytes(slots.end()), Reply::default());
        debug_assert!(state_bytes <= sizes.state_bytes, "a slot was allocated outside a step");
        let report_bytes = bytes(places);
        recorder.push(Command::ReadState { state_bytes, report_bytes, reply: reply.clone() });
        recorder.has_stepped = false;
        self.in_flight.push_back(Request {
            reply,
            pools: slots.iter().map(|slot| (slot.handle, slot.progress)).collect(),
            slot_count: slots.end(),
            light_count: self.light_count,
            has_lights: !lights.is_empty(),
            was_full: std::mem::take(&mut recorder.was_full),
        });
    }

    /// Takes in the readbacks that have arrived, and waits for none.
    pub fn receive(&mut self, slots: &mut SlotAllocator) {
        while let Some(request) = self.in_flight.pop_front_if(|it| it.reply.get().is_some()) {
            if let Some(Some(words)) = request.reply.get() {
                let state = GpuState::new(words, request.slot_count, request.light_count);
                self.take_in(&request, &state, slots);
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
        self.was_full |= request.was_full;
        let pushed = state.header.events_pushed;
        self.new_events = pushed.wrapping_sub(std::mem::replace(&mut self.events_pushed, pushed));
        self.backlog = pushed.wrapping_sub(state.header.events_taken);

        let with_pool = |&event: &ParticleEvent| {
            let nth =
                request.pools.binary_search_by_key(&event.slot, |(pool, _)| pool.index).ok()?;
            let (pool, _) = request.pools[nth];
            (!event.is(EventKind::Empty)).then_some(PoolEvent { pool, event })
        };
        self.events.extend(state.events.iter().filter_map(with_pool));
        if request.has_lights {
            self.lights = Some(state.lights.iter().filter_map(with_pool).collect());
        }
    }
}

/// Asks for the state at the end of a frame in which a step was taken, or while events are waiting.
pub fn request_readback(
    mut readbacks: ResMut<Readbacks>,
    mut recorder: ResMut<Recorder>,
    slots: Res<SlotAllocator>,
    memory: Res<Memory>,
    emitters: Query<(&EmitterState, &ParticleLights)>,
    mut lights: Local<Vec<Lights>>,
) {
    let has_news = recorder.has_stepped || readbacks.backlog > 0;
    if !has_news || readbacks.in_flight.len() >= MAX_IN_FLIGHT {
        return;
    }
    lights.clear();
    // The lights may take half of the report, which is far more than Bevy can draw.
    let (mut used, room) = (0, memory.max_rows / 2 / EVENT_ROWS);
    for (state, wanted) in &emitters {
        let Some(slot) = state.gpu_slot() else { continue };
        let places = Span { start: used, count: wanted.count.min(room - used) };
        used += places.count;
        lights.push(Lights { slot, places });
    }
    if lights.is_empty() {
        readbacks.light_count = 0;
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
