// The `Force` stage, for pools that feel more than gravity, wind and drag.

#import motes_gpu::bindings::{has, state, stride, tables, vector_in}
#import motes_gpu::constants::{
    FORCED, GROUP, HOMED, NEWBORN, NOISE, NOISE_SIDE, NONE, SOLVED, SWIRL, UNIFORM, VOLUME, WANDERS,
    WAVE, WITH_HIT,
}
#import motes_gpu::integrate::apply_uniform_forces
#import motes_gpu::math::{at_most, greatest, mapped, point_out, vector_into}
#import motes_gpu::particle::{fetch, store}
#import motes_gpu::pool::{forces_of, frame_of, init_of, integration_of, motion_of}
#import motes_gpu::query::{drift_of, share_of, takes_part}
#import motes_gpu::records::{
    FieldVolume, Force_WORDS, Noise, Swirl, Volume, Wave, load_FieldVolume, load_Force, load_Noise,
    load_Swirl, load_Volume, load_Wave,
}
#import motes_gpu::wander::wander_offset
#import motes_gpu::words::load_vec3f

// How strongly a field acts at a position: 0 outside its volume, and 1 deeper than its falloff.
fn field_weight(field: FieldVolume, position: vec3f) -> f32 {
    let beyond = abs(mapped(field.to_local, position)) - field.half;
    let gap = length(max(beyond, vec3(0.0))) + min(greatest(beyond), 0.0) - field.radius;
    let t = saturate(-gap / field.falloff);
    return t * t * (3.0 - 2.0 * t);
}

// An attractor is a vortex with no axis.
fn swirl_at(swirl: Swirl, position: vec3f) -> vec3f {
    var offset = position - swirl.center;
    offset -= swirl.axis * dot(offset, swirl.axis);
    let outward = offset / max(length(offset), 1e-12);
    let ratio = length(offset) / swirl.falloff;
    return (cross(swirl.axis, outward) * swirl.strength - outward * swirl.pull) / (ratio * ratio + 1.0);
}

fn wave_at(wave: Wave, position: vec3f) -> vec3f {
    let offset = position - wave.center;
    let off_crest = (length(offset) - wave.crest) / wave.width;
    let bump = max(1.0 - off_crest * off_crest, 0.0);
    return offset / max(length(offset), 1e-12) * bump * bump * wave.strength;
}

// A corner of a cell, and its weight at a point `t` of the way across.
fn corner_of(nth: u32) -> vec3u { return (vec3(nth) >> vec3(0u, 1u, 2u)) & vec3(1u); }

fn corner_weight(nth: u32, t: vec3f) -> f32 {
    let weights = select(1.0 - t, t, corner_of(nth) == vec3(1u));
    return weights.x * weights.y * weights.z;
}

fn noise_at(noise: Noise, position: vec3f) -> vec3f {
    var sum = vec3(0.0);
    for (var octave = 0u; octave < noise.origins.count; octave++) {
        let doubling = f32(1u << octave);
        let at = position * (noise.frequency * doubling) + load_vec3f(noise.origins.start + 3u * octave);
        let low = vec3u(floor(at) - floor(floor(at) / f32(NOISE_SIDE)) * f32(NOISE_SIDE));
        for (var nth = 0u; nth < 8u; nth++) {
            let cell = (low + corner_of(nth)) % NOISE_SIDE;
            let value = vector_in(tables[noise.table + (cell.z * NOISE_SIDE + cell.y) * NOISE_SIDE + cell.x]);
            sum += value * (corner_weight(nth, at - floor(at)) / doubling);
        }
    }
    return sum * noise.strength;
}

fn volume_at(volume: Volume, position: vec3f) -> vec3f {
    let at = mapped(volume.to_cells, position);
    let is_inside = all(at >= vec3(-0.5)) && all(at <= volume.cells - 0.5);
    var sum = vec3(0.0);
    for (var nth = 0u; nth < select(0u, 8u, is_inside || volume.tiling); nth++) {
        let free = floor(at) + vec3f(corner_of(nth));
        let wrapped = select(free, free - floor((free + 0.5) / volume.cells) * volume.cells, volume.tiling);
        let cell = vec3u(clamp(wrapped, vec3(0.0), volume.cells - 1.0));
        let size = vec3u(volume.cells);
        let top = cell.z / volume.columns * size.y + size.y - 1u - cell.y;
        let pixel = (top * volume.columns + cell.z % volume.columns) * size.x + cell.x;
        let color = unpack4x8unorm(tables[volume.table + pixel / 4u][pixel % 4u]);
        sum += (color.rgb * 255.0 - 128.0) * corner_weight(nth, at - floor(at));
    }
    return mapped(volume.to_world, sum);
}

@compute @workgroup_size(GROUP)
fn apply_forces(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        if !takes_part(index, FORCED) {
            continue;
        }
        var p = fetch(index, WITH_HIT);
        let integration = integration_of(p.slot);
        let forces = forces_of(p.slot);
        let motion = motion_of(p.slot);
        let frame = frame_of(motion);
        let position = point_out(frame, p.position);
        p.travelled += length(drift_of(p, motion, integration.dt)) * share_of(p);

        var velocity = apply_uniform_forces(p.velocity, integration);
        for (var nth = 0u; nth < forces.list.count; nth++) {
            let force = load_Force(forces.list.start + nth * Force_WORDS);
            var weight = force.gain;
            if force.volume != NONE {
                weight *= field_weight(load_FieldVolume(force.volume), position);
            }
            var acceleration = vec3(0.0);
            switch force.kind {
                case SWIRL: { acceleration = swirl_at(load_Swirl(force.record), position); }
                case WAVE: { acceleration = wave_at(load_Wave(force.record), position); }
                case NOISE: { acceleration = noise_at(load_Noise(force.record), position); }
                case VOLUME: { acceleration = volume_at(load_Volume(force.record), position); }
                case UNIFORM: { acceleration = load_vec3f(force.record); }
                default: { velocity *= 1.0 - weight; }
            }
            velocity += vector_into(frame, acceleration) * weight;
        }
        if has(integration.flags, WANDERS) {
            p.home = select(p.position, p.home, has(p.flags, HOMED));
            p.flags |= HOMED;
            let goal = p.home + wander_offset(forces.wander, init_of(p.slot).seed, p.key);
            velocity = select(velocity, (goal - p.position) / integration.dt, forces.wander.extent > vec3(0.0));
        }

        velocity = at_most(velocity, forces.max_speed);
        if has(integration.flags, SOLVED) {
            // The solver spreads the change over its substeps.
            p.previous = p.velocity;
        } else if has(p.flags, NEWBORN) {
            velocity = mix(at_most(p.velocity, forces.max_speed), velocity, p.age);
        }
        p.velocity = velocity;
        store(index, p);
    }
}
