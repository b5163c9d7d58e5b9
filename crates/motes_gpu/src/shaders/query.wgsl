// Questions about a particle in this step.

#define_import_path motes_gpu::query

#import motes_gpu::bindings::{has, job, state}
#import motes_gpu::constants::{ACTIVE, DEAD, NEWBORN, NONE}
#import motes_gpu::math::vector_out
#import motes_gpu::particle::{Particle, flags_at, key_at, slot_at}
#import motes_gpu::pool::{integration_of, shift_of}
#import motes_gpu::records::EmitterMotion

// Whether a particle is of the pool that has its slot now, and not of one that has been freed.
fn belongs(index: u32, slot: u32) -> bool {
    let known = slot < job.slots;
    return known && (index >= state.first_new || index - state.pools[slot].start < state.pools[slot].count);
}

// Whether a particle takes this step, in a pool with any of the `wanted` flags.
fn takes_part(index: u32, wanted: u32) -> bool {
    let slot = slot_at(index);
    let flags = integration_of(slot).flags;
    return belongs(index, slot) && !has(flags_at(index), DEAD) && has(flags, ACTIVE) && has(flags, wanted);
}

// The fraction of the step that a particle lives through.
fn share_of(p: Particle) -> f32 { return select(1.0, p.age, has(p.flags, NEWBORN)); }

// The index of a pool's particle with this key, or `NONE`. Keys rise, though they may wrap.
fn find_key(slot: u32, key: u32) -> u32 {
    var low = state.pools[slot].start;
    var high = low + state.pools[slot].count;
    let oldest = key_at(low);
    while low < high {
        let middle = (low + high) / 2u;
        let found = key_at(middle);
        if found == key {
            return select(middle, NONE, has(flags_at(middle), DEAD));
        } else if found - oldest < key - oldest {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return NONE;
}

// How far a particle would move in the world in a whole step.
fn drift_of(p: Particle, motion: EmitterMotion, dt: f32) -> vec3f {
    let own = p.velocity * dt;
    return select(own, vector_out(motion.end, own) + shift_of(motion, p.position), motion.is_local);
}
