//! The state buffer, which the kernels write and the CPU reads back. These types must match `State`
//! in `bindings.wgsl`: a header, the events, the lights, and then the counters of each slot.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use motes_core::particles::Bounds;

use super::codes::{EventKind, MAX_EVENTS, MAX_LIGHTS};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Only the kernels use these.
    totals: [u32; 8],
    event_count: u32,
}

/// The offset in bytes of the number of events, which is set to zero after each readback.
pub const EVENT_COUNT_AT: u64 = std::mem::offset_of!(Header, event_count) as u64;
const EVENTS_AT: usize = size_of::<Header>();
const LIGHTS_AT: usize = EVENTS_AT + MAX_EVENTS as usize * size_of::<ParticleEvent>();
const COUNTERS_AT: usize = LIGHTS_AT + MAX_LIGHTS as usize * size_of::<ParticleEvent>();

/// The size of the state for a number of slots.
pub fn state_bytes(slots: u32) -> u64 {
    (COUNTERS_AT + slots as usize * size_of::<Counters>()) as u64
}

/// A copy of the state buffer.
pub struct GpuState<'a> {
    /// How many hits and deaths there were. It may be more than `events` holds.
    pub event_count: u32,
    pub events: &'a [ParticleEvent],
    pub lights: &'a [ParticleEvent],
    /// One for each slot.
    pub counters: &'a [Counters],
}

impl<'a> GpuState<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        let event_count = bytemuck::from_bytes::<Header>(&bytes[..EVENTS_AT]).event_count;
        let events: &[ParticleEvent] = bytemuck::cast_slice(&bytes[EVENTS_AT..LIGHTS_AT]);
        Self {
            event_count,
            events: &events[..event_count.min(MAX_EVENTS) as usize],
            lights: bytemuck::cast_slice(&bytes[LIGHTS_AT..COUNTERS_AT]),
            counters: bytemuck::cast_slice(&bytes[COUNTERS_AT..]),
        }
    }
}

/// A hit, a death, or a particle that carries a light.
///
/// | Words | Of a hit or a death | Of a light |
/// |---|---|---|
/// | 0 to 3 | position, speed | position, age |
/// | 4 to 6 | normal | velocity |
/// | 7 and 8 | the collider's entity | lifetime, colour |
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ParticleEvent {
    kind: u32,
    pub slot: u32,
    pub key: u32,
    pub words: [u32; 9],
}

impl ParticleEvent {
    pub fn is(&self, kind: EventKind) -> bool {
        self.kind == kind as u32
    }

    pub fn number(&self, at: usize) -> f32 {
        f32::from_bits(self.words[at])
    }

    pub fn vector(&self, at: usize) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.number(at + axis)))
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
