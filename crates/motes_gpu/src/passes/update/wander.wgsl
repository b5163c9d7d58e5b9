// The path of a `Wander` force.

#define_import_path motes_gpu::wander

#import motes_gpu::constants::WANDER
#import motes_gpu::random::{fraction, hash, random_bits, rng_of}
#import motes_gpu::records::Wander

// How far from home a particle is at the end of the step: gradient noise of its own on each axis.
fn wander_offset(wander: Wander, seed: u32, key: u32) -> vec3f {
    var offset = vec3(0.0);
    for (var axis = 0u; axis < 3u; axis++) {
        let path = random_bits(rng_of(seed, key), WANDER, axis);
        let along = fraction(path) + wander.within;
        let cell = wander.cell + u32(along >= 1.0);
        let t = along - f32(along >= 1.0);
        let leaving = (fraction(hash(hash(cell) ^ path)) - 0.5) * t;
        let arriving = (fraction(hash(hash(cell + 1u) ^ path)) - 0.5) * (t - 1.0);
        let noise = 4.0 * mix(leaving, arriving, t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
        // FXC refuses to assign to `offset[axis]` in a loop.
        offset = select(offset, vec3(noise), vec3(0u, 1u, 2u) == vec3(axis));
    }
    return offset * wander.extent;
}
