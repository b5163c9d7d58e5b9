//! What the kernels write and the CPU reads back: the state buffer, which must match `State` in
//! `bindings.wgsl`, and the events of `events.wgsl`.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use motes_core::particles::{Bounds, CUSTOM_WORDS};

use super::codes::EventKind;

/// The rows that a [`ParticleEvent`] takes.
pub const EVENT_ROWS: u32 = 6;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// Only the kernels use these.
    totals: [u32; 8],
    /// The hits and deaths that have ever entered the queue, modulo 2³².
    pub events_pushed: u32,
    /// Those that have left it.
    pub events_taken: u32,
    /// Those that are in this readback.
    pub events_reported: u32,
}

/// The size of the state for a number of slots.
pub fn state_bytes(slots: u32) -> u64 {
    (size_of::<Header>() + slots as usize * size_of::<Counters>()) as u64
}

/// A copy of the state buffer, and then of the report.
pub struct GpuState<'a> {
    pub header: &'a Header,
    /// One for each slot.
    pub counters: &'a [Counters],
    pub lights: &'a [ParticleEvent],
    pub events: &'a [ParticleEvent],
}

impl<'a> GpuState<'a> {
    /// The events follow the places of `lights` lights.
    pub fn new(words: &'a [u32], slots: u32, lights: u32) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        let (state, report) = bytes.split_at(state_bytes(slots) as usize);
        let (header, counters) = state.split_at(size_of::<Header>());
        let header: &Header = bytemuck::from_bytes(header);
        let (lights, events) = bytemuck::cast_slice(report).split_at(lights as usize);
        let events = &events[..events.len().min(header.events_reported as usize)];
        Self { header, counters: bytemuck::cast_slice(counters), lights, events }
    }
}

/// A hit, a death, or a particle that carries a light.
///
/// | Field | Of a hit or a death | Of a light |
/// |---|---|---|
/// | `number` | speed | age |
/// | `vector` | normal | velocity |
/// | `low` and `high` | the collider's entity | colour, lifetime |
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ParticleEvent {
    kind: u32,
    pub slot: u32,
    pub key: u32,
    pub low: u32,
    pub position: [f32; 3],
    pub number: f32,
    pub vector: [f32; 3],
    pub high: u32,
    /// These two are not for a light.
    pub attributes: [f32; CUSTOM_WORDS],
    pub lifetime: f32,
    padding: [u32; 3],
}

impl ParticleEvent {
    pub fn is(&self, kind: EventKind) -> bool {
        self.kind == kind as u32
    }
}

/// What the GPU keeps count of for one pool. The private fields are only for the kernels.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Counters {
    /// The index of its first particle.
    pub start: u32,
    /// Its particles, including those that died in the last step.
    pub count: u32,
    pub live: u32,
    /// The first of its extra rows.
    pub extra_start: u32,
    extra: [u32; 9],
    planning: [u32; 6],
    pub next_key: u32,
    keep_alive: [u32; 3],
    /// All its births so far, modulo 2³².
    pub born: u32,
    /// All the births that it has had no room for, modulo 2³².
    pub dropped: u32,
    /// All the births and events that a buffer has had no room for, modulo 2³².
    pub overflowed: u32,
    /// The births that its capacity allowed in its last step.
    pub demand: u32,
    /// How many of those were put off until it has more memory.
    pub waiting: u32,
    is_held: u32,
    generation: u32,
    /// Its hits and deaths that are still in the queue.
    pub unreported: u32,
    bounds: [u32; 7],
}

impl Counters {
    pub fn bounds(&self) -> Bounds {
        if self.live == 0 {
            return Bounds::default();
        }
        // This undoes `ordered` of `math.wgsl`.
        let number =
            |word: u32| f32::from_bits(if word >> 31 == 1 { word ^ (1 << 31) } else { !word });
        let [left, down, back, x, y, z, size] = self.bounds.map(number);
        Bounds { min: -Vec3::new(left, down, back), max: Vec3::new(x, y, z), size }
    }
}
