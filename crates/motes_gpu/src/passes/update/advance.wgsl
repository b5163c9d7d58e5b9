// The `Integrate`, `Age` and `Despawn` stages. They are one kernel, which also compacts the last
// step's dead away, so a plain particle is read and written once in a step.

#import motes_gpu::bindings::{has, job, next_dead_mask, output, state, stride}
#import motes_gpu::constants::{
    ACTIVE, COLLIDED, COLUMNS_SHIFT, DEAD, DEATH_EVENT, GROUP, HOMED, NEWBORN, NONE, PLAIN,
    REPLACES, REPORTS_DEATHS, SOLVED, STILL, SWEPT, TRACKED, WANDERS, WITH_HIT, WITH_PATH,
}
#import motes_gpu::dead_mask::{live_before, mask_word}
#import motes_gpu::events::push_event
#import motes_gpu::integrate::{ROUNDING, integrate}
#import motes_gpu::math::{point_out, unpack_direction, vector_out}
#import motes_gpu::particle::{Particle, fetch, rows_of}
#import motes_gpu::pool::{frame_of, integration_of, motion_of, velocity_of}
#import motes_gpu::query::belongs
#import motes_gpu::records::Integration

fn age_particle(p: ptr<function, Particle>, integration: Integration) {
    p.age = select(p.age + integration.dt, p.age * integration.dt, has(p.flags, NEWBORN));
    p.flags &= ~NEWBORN;
    p.size = min(p.size * integration.growth, 1e9);
    if p.size < integration.min_size || p.age * ROUNDING >= p.lifetime {
        p.flags |= DEAD;
    }
    if has(integration.flags, REPLACES) && !has(p.flags, DEAD) && (p.age + integration.dt) * ROUNDING >= p.lifetime {
        atomicAdd(&state.pools[p.slot].dying, 1u);
    }
}

fn report_death(p: Particle) {
    let frame = frame_of(motion_of(p.slot));
    let struck = has(p.flags, COLLIDED);
    let normal = select(vec3(0.0), unpack_direction(p.hit.normal), struck);
    let speed = select(length(vector_out(frame, p.velocity)), dot(p.hit.leaving, normal), struck);
    push_event(DEATH_EVENT, p, point_out(frame, p.position), normal, speed, select(NONE, p.hit.collider, struck));
}

// Reports a death, and moves the particle to the world's frame, since its emitter moves on before a
// sub-emitter sees it.
fn finish_dead(p: ptr<function, Particle>, integration: Integration) {
    if has(integration.flags, REPORTS_DEATHS) {
        report_death(*p);
    }
    let motion = motion_of(p.slot);
    if motion.is_local {
        p.velocity = vector_out(motion.end, p.velocity) + velocity_of(motion, p.position);
        p.position = point_out(motion.end, p.position);
    }
}

// Takes one particle to the next arena, reading at most `most` columns.
fn advance_one(index: u32, most: u32) {
    var p = fetch(index, most);
    let integration = integration_of(p.slot);
    let pool = &state.pools[p.slot];
    let is_active = has(integration.flags, ACTIVE);
    if !belongs(index, p.slot) || (is_active && has(p.flags, DEAD)) {
        return;
    }
    var place = index - pool.start;
    if is_active {
        place = select(live_before(index, p.slot), pool.live + index - pool.born_start, has(p.flags, NEWBORN));
        if !has(integration.flags, SWEPT | SOLVED | STILL) {
            p.flags &= ~(COLLIDED | TRACKED);
            integrate(&p, integration);
        }
        age_particle(&p, integration);
        if most > PLAIN && has(p.flags, DEAD) {
            finish_dead(&p, integration);
        }
    }

    place += pool.next_start;
    let columns = integration.flags >> COLUMNS_SHIFT;
    p.flags &= ~(select(0u, HOMED, !has(integration.flags, WANDERS)) | select(0u, TRACKED, columns < WITH_PATH));
    let rows = rows_of(p, columns);
    output[place] = rows[0];
    output[job.capacity + place] = rows[1];
    output[2u * job.capacity + place] = rows[2];
    if most > PLAIN {
        var rest = rows;
        for (var nth = PLAIN; nth < columns; nth++) {
            output[nth * job.capacity + place] = rest[nth];
        }
    }
    if has(p.flags, DEAD) {
        atomicOr(&next_dead_mask[mask_word(place)], 1u << (place & 31u));
    }
}

@compute @workgroup_size(GROUP)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        advance_one(index, WITH_HIT);
    }
}

// The same for when no pool has more than the plain columns, so the compiler leaves the others out.
@compute @workgroup_size(GROUP)
fn advance_plain(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        advance_one(index, PLAIN);
    }
}
