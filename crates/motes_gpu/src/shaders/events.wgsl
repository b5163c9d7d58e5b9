// The queue of hits and deaths that wait to be read back. It is a ring at the end of `scratch`, and
// `take_events` empties it.
//
// An event has six rows, which `layout/state.rs` reads. While it is in the queue, its kind has its
// pool's generation in the upper bits, since the slot may pass to another pool meanwhile.

#define_import_path motes_gpu::events

#import motes_gpu::bindings::{job, row, row_with, scratch, state}
#import motes_gpu::constants::NONE
#import motes_gpu::particle::Particle
#import motes_gpu::records::load_Collider

const EVENT_ROWS: u32 = 6u;
const KIND_BITS: u32 = 8u;

// The first row of an event, by its number among all that have been pushed.
fn event_at(number: u32) -> u32 { return job.events_at + (number & (job.event_capacity - 1u)) * EVENT_ROWS; }

// Adds a hit or a death to the queue. `collider` is an address, or `NONE`. Returns the particle's new `hit_event`.
fn push_event(kind: u32, p: Particle, position: vec3f, normal: vec3f, speed: f32, collider: u32) -> u32 {
    let pool = &state.pools[p.slot];
    let number = atomicAdd(&state.events_pushed, 1u);
    if number - state.events_taken >= job.event_capacity {
        atomicSub(&state.events_pushed, 1u);
        atomicAdd(&pool.overflowed, 1u);
        return p.hit_event;
    }
    atomicAdd(&pool.unreported, 1u);
    let record = load_Collider(collider);
    let id = select(vec2(record.id_low, record.id_high), vec2(0u), collider == NONE);
    let at = event_at(number);
    scratch[at] = vec4(kind | (pool.generation << KIND_BITS), p.slot, p.key, id.x);
    scratch[at + 1u] = row(position, speed);
    scratch[at + 2u] = row_with(normal, id.y);
    scratch[at + 3u] = bitcast<vec4u>(p.custom);
    scratch[at + 4u] = bitcast<vec4u>(p.more_custom);
    scratch[at + 5u] = vec4(bitcast<u32>(p.lifetime), p.hit_event, 0u, 0u);
    return at + 1u;
}

// Gives the hits that a particle has reported in this step its attributes as they now are.
fn update_hit_events(p: ptr<function, Particle>) {
    for (var nth = 0u; nth < 64u && p.hit_event != 0u; nth++) {
        let at = p.hit_event - 1u;
        scratch[at + 3u] = bitcast<vec4u>(p.custom);
        scratch[at + 4u] = bitcast<vec4u>(p.more_custom);
        p.hit_event = scratch[at + 5u].y;
    }
}
