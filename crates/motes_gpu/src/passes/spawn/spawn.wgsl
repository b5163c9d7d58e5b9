// The `Spawn` stage for pools that have no parent, and the edits of particles that are alive.

#import motes_gpu::bindings::{has, state, stride}
#import motes_gpu::constants::{
    FOREVER, GROUP, IN_WORLD, LIFETIME, MORTAL, NEW_COLOR, NEW_LIFETIME, NEW_ROTATION, NEW_SIZE,
    NEW_SPACE, NEW_SPIN, NONE, ROTATION, SHIFTED, SIZE, SPIN,
}
#import motes_gpu::dead_mask::live_before
#import motes_gpu::init::{Birth, color_of, init_particle, newborn}
#import motes_gpu::math::{IDENTITY, point_into, point_out, size_scale, times_color, vector_into, vector_out}
#import motes_gpu::particle::{Particle, fetch_extra, fetch_plain, place_in, store}
#import motes_gpu::pool::{emission_of, init_of, integration_of, motion_of}
#import motes_gpu::query::belongs
#import motes_gpu::random::{draw_value, rng_of}
#import motes_gpu::records::{Edited, Init, Origin, SpawnBatch, SpawnBatch_WORDS, load_Edited, load_Origin, load_SpawnBatch}
#import motes_gpu::rounds::{BY_BIRTHS, owner_of}
#import motes_gpu::scripts::{scripts_of, take_attributes}
#import motes_gpu::shapes::Turn

// Spawns the batches that the CPU has timed, and then the births of `keep_alive`.
@compute @workgroup_size(GROUP)
fn spawn(@builtin(global_invocation_id) id: vec3u) {
    for (var index = state.round_start + id.x; index < state.total; index += stride()) {
        let slot = owner_of(index, BY_BIRTHS);
        let emission = emission_of(slot);
        let nth = index - state.pools[slot].born_start;
        var low = 0u;
        var high = emission.batches.count;
        while high - low > 1u {
            let middle = (low + high) / 2u;
            if load_SpawnBatch(emission.batches.start + middle * SpawnBatch_WORDS).first <= nth { low = middle; } else { high = middle; }
        }
        var batch = load_SpawnBatch(emission.batches.start + low * SpawnBatch_WORDS);
        if nth >= emission.listed {
            let keep_alive = emission.keep_alive;
            let wait = state.pools[slot].wait;
            let cycle_time = max(scripts_of(slot).cycle_time + wait - 0.5 * integration_of(slot).dt, 0.0);
            batch = SpawnBatch(emission.listed, wait, keep_alive.spacing, NONE, 0u, 0u, keep_alive.population, cycle_time);
        }

        var p = newborn(slot, index, batch.start + f32(nth - batch.first) * batch.spacing);
        var origin = Origin(IDENTITY, vec3(0.0), NONE, 1.0, 0u, emission.strand);
        var turn = Turn(p.key, batch.group);
        if batch.origin != NONE {
            turn.nth = batch.number + nth - batch.first;
            origin = load_Origin(batch.origin);
            p.seed = batch.particle_seed + nth - batch.first;
        }
        init_particle(&p, Birth(origin, batch.origin != NONE, turn, batch.cycle_time + f32(nth - batch.first) * batch.spacing));
        store(index, p);
    }
}

// Changes a particle by as much as its birth values have changed, as `program/edits.rs` does.
fn restyle(p: ptr<function, Particle>, init: Init, old: Edited, scale: f32) {
    let rng = rng_of(init.seed, p.seed);
    if has(init.edits, NEW_SIZE) {
        let size = draw_value(old.size, rng, SIZE);
        p.size = max(draw_value(init.size, rng, SIZE), 0.0) * select(scale, p.size / size, size > 0.0);
    }
    if has(init.edits, NEW_ROTATION) {
        p.rotation += radians(draw_value(init.rotation, rng, ROTATION) - draw_value(old.rotation, rng, ROTATION));
    }
    if has(init.edits, NEW_SPIN) {
        let spin = radians(draw_value(old.spin, rng, SPIN));
        p.spin = radians(draw_value(init.spin, rng, SPIN)) * select(1.0, p.spin / spin, spin != 0.0);
    }
    if has(init.edits, NEW_LIFETIME) && p.lifetime > 0.0 {
        p.lifetime = max(draw_value(init.lifetime, rng, LIFETIME), 0.0);
    }
    if has(init.edits, NEW_COLOR) {
        p.color = times_color(color_of(init, rng, p.key), ~p.tint);
    }
}

// Applies edited settings to the live particles. A field that a pool begins to store is not in its
// old rows, so it is fetched with its initial value.
@compute @workgroup_size(GROUP)
fn apply_edits(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.first_new; index += stride()) {
        var p = fetch_plain(index);
        let init = init_of(p.slot);
        if !belongs(index, p.slot) || init.edits == 0u {
            continue;
        }
        fetch_extra(place_in(state.pools[p.slot].old_extra, index - state.pools[p.slot].start), &p);
        let motion = motion_of(p.slot);
        let pose = motion.end;
        if has(init.edits, NEW_SPACE) {
            p.position = select(point_out(pose, p.position), point_into(pose, p.position), motion.is_local);
            p.previous = select(point_out(pose, p.previous), point_into(pose, p.previous), motion.is_local);
            p.home = select(point_out(pose, p.home), point_into(pose, p.home), motion.is_local);
            p.velocity = select(vector_out(pose, p.velocity), vector_into(pose, p.velocity), motion.is_local);
            p.size *= select(size_scale(pose), 1.0 / max(size_scale(pose), 1e-9), motion.is_local);
        }
        let edited = load_Edited(init.edited);
        if has(init.edits, SHIFTED) {
            let shift = edited.shift * f32(!motion.is_local || has(p.flags, IN_WORLD));
            p.position += shift;
            p.previous += shift;
            p.home += shift;
            p.hit_position += edited.shift;
        }
        take_attributes(&p, p.custom, p.more_custom, edited.words);
        restyle(&p, init, edited, select(size_scale(pose), 1.0, motion.is_local));
        if live_before(index, p.slot) >= init.kept || (has(init.edits, MORTAL) && p.lifetime >= FOREVER) {
            p.lifetime = 0.0;
        }
        store(index, p);
    }
}
