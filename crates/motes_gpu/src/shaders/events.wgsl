// The hits and deaths that are read back.

#define_import_path motes_gpu::events

#import motes_gpu::bindings::{ParticleEvent, row, state}
#import motes_gpu::constants::{MAX_EVENTS, NONE}
#import motes_gpu::particle::Particle
#import motes_gpu::records::load_Collider

// Adds a hit or a death to the list for the CPU, if there is room. `collider` is an address, or
// `NONE`.
fn push_event(kind: u32, p: Particle, position: vec3f, normal: vec3f, speed: f32, collider: u32) {
    let nth = atomicAdd(&state.event_count, 1u);
    if nth < MAX_EVENTS {
        let a = row(position, speed);
        let b = bitcast<vec3u>(normal);
        let record = load_Collider(collider);
        let id = select(vec2(record.id_low, record.id_high), vec2(0u), collider == NONE);
        state.events[nth] = ParticleEvent(kind, p.slot, p.key, array(a.x, a.y, a.z, a.w, b.x, b.y, b.z, id.x, id.y));
    }
}
