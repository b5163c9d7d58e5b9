// What a force module's `kernel.wgsl` can use. `mod.rs` appends every module to this file, and
// then the functions that dispatch to them.

#define_import_path motes_gpu::modules

#import motes_gpu::bindings::{tables, vector_in}
#import motes_gpu::constants::{NOISE_SIDE, NONE}
#import motes_gpu::math::{greatest, point_out, vector_into, vector_out}
#import motes_gpu::particle::Particle
#import motes_gpu::random::{fraction, hash, random_bits, rng_of}
#import motes_gpu::records::{FieldVolume, Force, Pose, load_FieldVolume}

// One force, where one particle is.
struct ForceContext {
    // The frame of the particle's own position and velocity.
    frame: Pose,
    // The particle's position in the world.
    position: vec3f,
    // How far it is within the force field's shape, from 0 to 1. It is 1 where there is none.
    weight: f32,
    // The velocity that a unit of acceleration gives in this step.
    gain: f32,
    rest_velocity: vec3f,
    table: u32,
    emitter_seed: u32,
}

fn force_context(force: Force, frame: Pose, position: vec3f, emitter_seed: u32) -> ForceContext {
    let place = point_out(frame, position);
    var weight = 1.0;
    if force.volume != NONE {
        weight = field_weight(load_FieldVolume(force.volume), place);
    }
    return ForceContext(frame, place, weight, force.gain, force.rest_velocity, force.table, emitter_seed);
}

// How strongly a field acts at a position: 0 outside its volume, and 1 deeper than its falloff.
fn field_weight(field: FieldVolume, position: vec3f) -> f32 {
    let beyond = abs(field.to_local * vec4(position, 1.0)) - field.half;
    let gap = length(max(beyond, vec3(0.0))) + min(greatest(beyond), 0.0) - field.radius;
    let t = saturate(-gap / field.falloff);
    return t * t * (3.0 - 2.0 * t);
}

// The mean velocity over this step if no later force acts, in the pool's frame. A force that holds a
// particle still must cancel this, and not `p.velocity`.
fn mean_velocity(p: ptr<function, Particle>, force: ForceContext) -> vec3f {
    return p.velocity - force.rest_velocity;
}

// Takes a velocity or an offset from the pool's frame to the world's axes and units.
fn in_world(force: ForceContext, v: vec3f) -> vec3f { return vector_out(force.frame, v); }

// Applies an acceleration in the world for the step, weighted by the force field's shape.
fn accelerate(p: ptr<function, Particle>, force: ForceContext, acceleration: vec3f) {
    p.velocity += vector_into(force.frame, acceleration) * (force.weight * force.gain);
}

// Random bits that are the same for a particle's whole life. Each `Channel` is a constant in capitals,
// and has eight draws.
fn particle_random(p: ptr<function, Particle>, force: ForceContext, channel: u32, draw: u32) -> u32 {
    return random_bits(rng_of(force.emitter_seed, p.key), channel, draw);
}

// A zero vector has zero direction.
fn direction(v: vec3f) -> vec3f { return v / max(length(v), 1e-12); }

// 1 at no distance, a half at `falloff`, and the inverse square far beyond.
fn fade(distance: f32, falloff: f32) -> f32 {
    let ratio = distance / falloff;
    return 1.0 / (ratio * ratio + 1.0);
}

// An entry of a `Table::Noise`, and one of a `Table::Pixels`.
fn table_vector(force: ForceContext, index: u32) -> vec3f { return vector_in(tables[force.table + index]); }
fn table_word(force: ForceContext, index: u32) -> u32 { return tables[force.table + index / 4u][index % 4u]; }

// A corner of a cell, and its weight at a point `t` of the way across.
fn corner_of(nth: u32) -> vec3u { return (vec3(nth) >> vec3(0u, 1u, 2u)) & vec3(1u); }

fn corner_weight(nth: u32, t: vec3f) -> f32 {
    let weights = select(1.0 - t, t, corner_of(nth) == vec3(1u));
    return weights.x * weights.y * weights.z;
}
