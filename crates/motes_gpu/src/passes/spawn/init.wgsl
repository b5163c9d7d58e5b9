// What a particle is born with.

#define_import_path motes_gpu::init

#import motes_gpu::bindings::state
#import motes_gpu::constants::{
    BETWEEN, CELLS, COLOR, HUES, LAUNCH_DIRECTION, LAUNCH_FIRST, LAUNCH_INHERIT_VELOCITY,
    LAUNCH_SECOND, LAUNCH_SPEED, LAUNCH_SPREAD, LAUNCH_THICKNESS, LAUNCH_VELOCITY, LIFETIME, NEWBORN,
    NONE, ONE_OF, RANDOM, ROTATION, SIZE, SKIN, SPEED, SPIN, VELOCITY_X, VELOCITY_Y, VELOCITY_Z,
}
#import motes_gpu::math::{
    Y, at_most, between, point_into, point_out, relative_to, rotate, size_scale, times_color,
    vector_into, vector_out,
}
#import motes_gpu::modules::{ForceStep, init_force}
#import motes_gpu::particle::{Particle, blank_particle}
#import motes_gpu::pool::{forces_of, frame_of, init_of, integration_of, motion_of, velocity_of}
#import motes_gpu::random::{draw_value, random_unit, rng_of}
#import motes_gpu::records::{Force_WORDS, Init, Origin, Pose, load_Force}
#import motes_gpu::scripts::{Around, argument, run_script, scripts_of}
#import motes_gpu::shapes::{Turn, cell_of, sample_launch}
#import motes_gpu::skin::color_on_skin
#import motes_gpu::words::load_vec4f

// What is known of a birth before its particle has any values.
struct Birth {
    // Without `has_origin` it is born at the emitter, and only the tint, size and strand of `origin` are used.
    origin: Origin,
    has_origin: bool,
    turn: Turn,
    cycle_time: f32,
}

fn color_of(init: Init, rng: u32, key: u32) -> u32 {
    let list = init.colors;
    let pick = random_unit(rng, COLOR, 0u);
    var color = load_vec4f(list.start);
    switch init.coloring {
        case RANDOM: { color = vec4(pick, random_unit(rng, COLOR, 1u), random_unit(rng, COLOR, 2u), 1.0); }
        case ONE_OF: { color = load_vec4f(list.start + 4u * u32(pick * f32(list.count))); }
        case BETWEEN: {
            let along = pick * f32(list.count - 1u);
            let next = load_vec4f(list.start + 4u * min(u32(along) + 1u, list.count - 1u));
            color = mix(load_vec4f(list.start + 4u * u32(along)), next, fract(along));
        }
        case HUES: {
            // The one entry has the saturation and the lightness.
            let sector = (vec3(0.0, 8.0, 4.0) + 12.0 * f32(key % list.count) / f32(list.count)) % 12.0;
            let wave = clamp(min(sector - 3.0, 9.0 - sector), vec3(-1.0), vec3(1.0));
            color = vec4(color.y - color.x * min(color.y, 1.0 - color.y) * wave, 1.0);
        }
        default: {}
    }
    let shape = init.launch.shape;
    var taken = NONE;
    if shape.kind == CELLS {
        taken = cell_of(shape, key).z;
    } else if shape.kind == SKIN && shape.table.count > 0u {
        taken = color_on_skin(shape.table.start, rng);
    }
    // Halves round up, as they do on the CPU.
    return times_color(pack4x8unorm(color + 1e-6), taken);
}

// A blank particle at an index of the arena. `moment` is in seconds from the start of the step.
fn newborn(slot: u32, index: u32, moment: f32) -> Particle {
    var p = blank_particle();
    p.slot = slot;
    p.flags = NEWBORN;
    p.age = saturate(1.0 - moment / integration_of(slot).dt);
    p.key = state.pools[slot].first_key + index - state.pools[slot].born_start;
    p.seed = p.key;
    return p;
}

// A number of the launch, or its argument if formulas give that.
fn own_number(given: u32, nth: u32, plain: f32) -> f32 { return select(plain, argument(nth), ((given >> nth) & 1u) == 1u); }

fn own_vector(given: u32, first: u32, plain: vec3f) -> vec3f {
    return vec3(own_number(given, first, plain.x), own_number(given, first + 1u, plain.y), own_number(given, first + 2u, plain.z));
}

// Draws a particle's initial values, and returns the frame that it is born in.
fn launch_particle(p: ptr<function, Particle>, birth: Birth, given: u32) -> Pose {
    let init = init_of(p.slot);
    let motion = motion_of(p.slot);
    let origin = birth.origin;
    let rng = rng_of(init.seed, p.seed);
    var launch = init.launch;
    launch.direction = own_vector(given, LAUNCH_DIRECTION, launch.direction);
    launch.spread = own_number(given, LAUNCH_SPREAD, launch.spread);
    launch.shape.first = own_vector(given, LAUNCH_FIRST, launch.shape.first);
    launch.shape.second = own_vector(given, LAUNCH_SECOND, launch.shape.second);
    launch.shape.thickness = own_number(given, LAUNCH_THICKNESS, launch.shape.thickness);
    let spot = sample_launch(launch, rng, p.key, birth.turn, p.age);
    let added = vec3(
        draw_value(init.velocity_x, rng, VELOCITY_X),
        draw_value(init.velocity_y, rng, VELOCITY_Y),
        draw_value(init.velocity_z, rng, VELOCITY_Z),
    );
    let speed = own_number(given, LAUNCH_SPEED, draw_value(init.speed, rng, SPEED));
    let velocity = spot.heading * speed + own_vector(given, LAUNCH_VELOCITY, added);

    var pose = origin.pose;
    var carried = origin.velocity;
    if !birth.has_origin && !motion.is_local {
        pose = between(motion.end, motion.start, p.age);
        carried = velocity_of(motion, spot.position);
    } else if birth.has_origin && motion.is_local {
        pose = relative_to(origin.pose, motion.end);
        carried = vector_into(motion.end, carried);
    }
    carried += vector_out(pose, spot.shift / integration_of(p.slot).dt);
    carried *= own_number(given, LAUNCH_INHERIT_VELOCITY, launch.inherit_velocity);
    p.position = point_out(pose, spot.position);
    p.velocity = at_most(vector_out(pose, velocity) + carried, forces_of(p.slot).max_speed);
    p.lifetime = max(draw_value(init.lifetime, rng, LIFETIME), 0.0);
    p.size_factor = size_scale(pose) * origin.size;
    p.size = max(draw_value(init.size, rng, SIZE), 0.0) * p.size_factor;
    p.color = times_color(color_of(init, rng, p.key), origin.tint);
    p.rotation = radians(draw_value(init.rotation, rng, ROTATION));
    p.spin = radians(draw_value(init.spin, rng, SPIN));
    p.orientation = pose.rotation;
    p.strand = origin.strand;
    p.tint = ~origin.tint;
    p.up = rotate(pose.rotation, Y * select(1.0, pose.scale.y / size_scale(pose), size_scale(pose) > 1e-9));
    p.mirror = dot(vec3u(pose.scale < vec3(0.0)), vec3(1u, 2u, 4u)) << 29u;
    return pose;
}

// The stages of a birth, after which come the forces that have an `init`.
const LAUNCHING: u32 = 0u;
const ON_BIRTH_CODE: u32 = 1u;

// Each stage may have code. One loop has them all, so that the interpreter is compiled once.
fn init_particle(p: ptr<function, Particle>, birth: Birth) {
    let scripts = scripts_of(p.slot);
    let forces = forces_of(p.slot);
    let frame = frame_of(motion_of(p.slot));
    var pose = frame;
    for (var stage = LAUNCHING; stage < 2u + forces.init.count; stage++) {
        let force = load_Force(forces.init.start + (max(stage, 2u) - 2u) * Force_WORDS);
        let script = select(select(force.script, scripts.birth, stage == ON_BIRTH_CODE), scripts.launch, stage == LAUNCHING);
        if script != NONE {
            var seen = *p;
            seen.age = 0.0;
            if stage == ON_BIRTH_CODE {
                seen.position = point_into(pose, p.position);
                seen.velocity = vector_into(pose, p.velocity);
            }
            let before = seen;
            let at = point_out(frame, p.position);
            let going = vector_out(frame, p.velocity);
            run_script(script, &seen, Around(p.age, birth.cycle_time, array(at.x, at.y, at.z, going.x, going.y, going.z), Y));
            if stage == ON_BIRTH_CODE {
                seen.position = p.position + vector_out(pose, seen.position - before.position);
                seen.velocity = p.velocity + vector_out(pose, seen.velocity - before.velocity);
                seen.age = p.age;
                *p = seen;
            }
        }
        if stage == LAUNCHING {
            pose = launch_particle(p, birth, scripts.given);
        } else if stage > ON_BIRTH_CODE {
            let dt = integration_of(p.slot).dt;
            init_force(p, force, ForceStep(frame, forces.scale, init_of(p.slot).seed, 0.0, p.velocity, 0.0, 1.0, dt));
        }
    }
    p.heading = p.velocity;
}
