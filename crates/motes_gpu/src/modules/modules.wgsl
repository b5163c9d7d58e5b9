// What a force module's `kernel.wgsl` can use. `mod.rs` appends every module to this file, and
// then the functions that dispatch to them.

#define_import_path motes_gpu::modules

#import motes_gpu::bindings::{tables, vector_in}
#import motes_gpu::constants::{NEWBORN, NOISE_SIDE, NONE}
#import motes_gpu::math::{decayed, greatest, point_out, sin_turns, vector_into, vector_out}
#import motes_gpu::particle::Particle
#import motes_gpu::random::{fraction, hash, random_bits, rng_of}
#import motes_gpu::records::{FieldVolume, Force, NoiseField, Number, Pose, Vector, load_FieldVolume}
#import motes_gpu::scripts::argument

// What is the same for all the forces on one particle in a step.
struct ForceStep {
    // The pool's frame, and the scale of `StepContext::force_pose`.
    frame: Pose,
    force_scale: vec3f,
    emitter_seed: u32,
    // The velocity that a unit of acceleration gives.
    gain: f32,
    // The velocity from before the forces, and the seconds for which a whole step moves it at that.
    start_velocity: vec3f,
    early: f32,
    // The fraction of the step that it lives through.
    share: f32,
    dt: f32,
}

// One force, where one particle is.
struct ForceContext {
    // The frame through which an acceleration reaches the particle's velocity.
    frame: Pose,
    // The particle's position in the world, in the middle of the step.
    position: vec3f,
    // How far it is within the force field's shape, from 0 to 1. It is 1 where there is none.
    weight: f32,
    // The velocity that a unit of acceleration gives in this step.
    gain: f32,
    table: u32,
    step: ForceStep,
}

fn force_context(force: Force, step: ForceStep, position: vec3f) -> ForceContext {
    let frame = step.frame;
    let place = point_out(frame, position);
    var weight = 1.0;
    if force.volume != NONE {
        weight = field_weight(load_FieldVolume(force.volume), place);
    }
    let force_frame = Pose(frame.translation, frame.rotation, step.force_scale, frame.shear);
    return ForceContext(force_frame, place, weight, step.gain * force.scale, force.table, step);
}

// How strongly a field acts at a position: 0 outside its volume, and 1 deeper than its falloff.
fn field_weight(field: FieldVolume, position: vec3f) -> f32 {
    let beyond = abs(field.to_local * vec4(position, 1.0)) - field.half;
    let gap = length(max(beyond, vec3(0.0))) + min(greatest(beyond), 0.0) - field.radius;
    let t = saturate(-gap / field.falloff);
    return t * t * (3.0 - 2.0 * t);
}

// Takes a velocity or an offset from the pool's frame to the world's axes and units.
fn in_world(force: ForceContext, v: vec3f) -> vec3f { return vector_out(force.frame, v); }

// Likewise back.
fn in_pool(force: ForceContext, v: vec3f) -> vec3f { return vector_into(force.frame, v); }

// The particle's own value of a setting.
fn number(force: ForceContext, setting: Number) -> f32 {
    return setting.value * select(argument(setting.argument), 1.0, setting.argument == NONE);
}

fn vector(force: ForceContext, setting: Vector) -> vec3f {
    let first = setting.argument;
    return setting.value + select(vec3(argument(first), argument(first + 1u), argument(first + 2u)), vec3(0.0), first == NONE);
}

// The seconds that the particle lives through in this step, and its age at their start.
fn seconds(force: ForceContext) -> f32 { return force.step.share * force.step.dt; }
fn age_of(p: Particle) -> f32 { return select(p.age, 0.0, (p.flags & NEWBORN) != 0u); }

// Moves the particle by an offset in the world, as `ParticleLanes::carry` does.
fn carry(p: ptr<function, Particle>, force: ForceContext, offset: vec3f) {
    p.position += in_pool(force, offset);
    p.carried += in_pool(force, offset) / seconds(force);
}

// Applies an acceleration in the world for the step, weighted by the force field's shape.
fn accelerate(p: ptr<function, Particle>, force: ForceContext, acceleration: vec3f) {
    p.velocity += vector_into(force.frame, acceleration) * (force.weight * force.gain);
}

// Takes up to `whole_loss` from the speed in a whole step, as `ParticleLanes::brake` does.
fn brake(p: ptr<function, Particle>, force: ForceContext, whole_loss: f32) {
    let step = force.step;
    let reached = p.velocity - (p.velocity - step.start_velocity) * (1.0 - step.share);
    let loss = whole_loss * step.share;
    let speed = length(in_world(force, reached));
    p.velocity -= reached * (min(loss / max(speed, 1e-12), 1.0) / step.share);
    let spare = max(loss - speed, 0.0);
    let fraction_at_rest = spare / (length(in_world(force, step.start_velocity)) + spare + 1e-30);
    p.position -= step.start_velocity * (fraction_at_rest * step.share * step.early);
}

var<private> field_drag: f32;

// Adds drag, weighted by the force field's shape. It is solved together with all other forces
// once they have acted.
fn add_drag(force: ForceContext, rate: f32) { field_drag += force.weight * rate; }

// The sum of that drag since the last call.
fn take_field_drag() -> f32 {
    let sum = field_drag;
    field_drag = 0.0;
    return sum;
}

// Random bits that are the same for a particle's whole life. Each `Channel` is a constant in capitals,
// and has eight draws.
fn particle_random(p: ptr<function, Particle>, force: ForceContext, channel: u32, draw: u32) -> u32 {
    return random_bits(rng_of(force.step.emitter_seed, p.key), channel, draw);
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
