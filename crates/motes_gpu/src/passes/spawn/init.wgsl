// What a particle is born with.

#define_import_path motes_gpu::init

#import motes_gpu::bindings::state
#import motes_gpu::constants::{
    BETWEEN, CELLS, COLOR, HUES, LIFETIME, NEWBORN, NONE, ONE_OF, RANDOM, ROTATION, SIZE, SPEED,
    SPIN, VELOCITY_X, VELOCITY_Y, VELOCITY_Z,
}
#import motes_gpu::math::{
    Y, at_most, between, point_out, relative_to, rotate, size_scale, times_color, vector_into,
    vector_out,
}
#import motes_gpu::modules::{ForceStep, init_force}
#import motes_gpu::particle::Particle
#import motes_gpu::pool::{forces_of, frame_of, init_of, integration_of, motion_of, velocity_of}
#import motes_gpu::random::{draw_value, random_unit, rng_of}
#import motes_gpu::records::{Force_WORDS, Init, Origin, load_Force}
#import motes_gpu::shapes::{cell_of, sample_shape}
#import motes_gpu::words::load_vec4f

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
    let cell = select(NONE, cell_of(init.shape, key).z, init.shape.kind == CELLS);
    // Halves round up, as they do on the CPU.
    return times_color(pack4x8unorm(color + 1e-6), cell);
}

// A blank particle at an index of the arena. `moment` is in seconds from the start of the step.
fn newborn(slot: u32, index: u32, moment: f32) -> Particle {
    var p = Particle();
    p.slot = slot;
    p.flags = NEWBORN;
    p.age = saturate(1.0 - moment / integration_of(slot).dt);
    p.key = state.pools[slot].first_key + index - state.pools[slot].born_start;
    p.seed = p.key;
    return p;
}

// Draws a particle's initial values. Without `has_origin` it is born at the emitter, and only the
// tint, size and strand of `origin` are used.
fn init_particle(p: ptr<function, Particle>, origin: Origin, has_origin: bool) {
    let init = init_of(p.slot);
    let motion = motion_of(p.slot);
    let rng = rng_of(init.seed, p.seed);
    let spot = sample_shape(init.shape, rng, p.key);
    let velocity = spot.heading * draw_value(init.speed, rng, SPEED) + vec3(
        draw_value(init.velocity_x, rng, VELOCITY_X),
        draw_value(init.velocity_y, rng, VELOCITY_Y),
        draw_value(init.velocity_z, rng, VELOCITY_Z),
    );

    var pose = origin.pose;
    var carried = origin.velocity;
    if !has_origin && !motion.is_local {
        pose = between(motion.end, motion.start, p.age);
        carried = velocity_of(motion, spot.position);
    } else if has_origin && motion.is_local {
        pose = relative_to(origin.pose, motion.end);
        carried = vector_into(motion.end, carried);
    }
    p.position = point_out(pose, spot.position);
    let forces = forces_of(p.slot);
    p.velocity = at_most(vector_out(pose, velocity) + carried * init.inherit_velocity, forces.max_speed);
    p.heading = p.velocity;
    p.lifetime = max(draw_value(init.lifetime, rng, LIFETIME), 0.0);
    p.size = max(draw_value(init.size, rng, SIZE), 0.0) * size_scale(pose) * origin.size;
    p.color = times_color(color_of(init, rng, p.key), origin.tint);
    p.rotation = radians(draw_value(init.rotation, rng, ROTATION));
    p.spin = radians(draw_value(init.spin, rng, SPIN));
    p.strand = origin.strand;
    p.tint = ~origin.tint;
    p.up = rotate(pose.rotation, select(Y, -Y, pose.scale.y < 0.0));
    p.mirror = dot(vec3u(pose.scale < vec3(0.0)), vec3(1u, 2u, 4u)) << 29u;
    let step = ForceStep(frame_of(motion), forces.scale, init.seed, 0.0, p.velocity, 0.0, 1.0);
    for (var nth = 0u; nth < forces.init.count; nth++) {
        init_force(p, load_Force(forces.init.start + nth * Force_WORDS), step);
    }
}
