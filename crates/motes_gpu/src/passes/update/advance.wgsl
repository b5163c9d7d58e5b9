// The `Integrate`, `Age` and `Despawn` stages. They are one kernel, which also compacts the last
// step's dead away, so a plain particle is read and written once in a step.

#import motes_gpu::bindings::{has, job, next_dead_mask, state, stride}
#import motes_gpu::constants::{
    ACTIVE, COLLIDED, DEAD, DEATH_EVENT, GROUP, HAS_CHILDREN, IN_WORLD, NEWBORN, NONE, REPLACES,
    REPORTS_DEATHS, SCRIPTED, SHRUNK, SOLVED, STILL, SWEPT,
}
#import motes_gpu::dead_mask::{dead_before, holds_dead, mask_word}
#import motes_gpu::events::{push_event, update_hit_events}
#import motes_gpu::integrate::{ROUNDING, follow_velocity, integrate}
#import motes_gpu::math::{point_out, power, unpack_direction, vector_out}
#import motes_gpu::particle::{
    Particle, fetch_extra, fetch_plain, output_extra, output_plain, place_in, place_of, slot_at,
}
#import motes_gpu::pool::{frame_of, integration_of, motion_of, velocity_of}
#import motes_gpu::query::share_of
#import motes_gpu::records::Integration
#import motes_gpu::scripts::{Around, run_script, scripts_of}

// What a kernel is compiled for. Each has all that those before it have.
const PLAIN: u32 = 0u;
const WITH_EXTRA_ROWS: u32 = 1u;
const WITH_SCRIPTS: u32 = 2u;

// Runs an emitter's code for a hit, and then that for each step. One loop has both, so that the interpreter is
// compiled once.
fn run_scripts(p: ptr<function, Particle>, share: f32) {
    let scripts = scripts_of(p.slot);
    let around = Around(share, 0.0, array<f32, 6>(), unpack_direction(p.hit_normal));
    for (var nth = u32(!has(p.flags, COLLIDED)); nth < 2u; nth++) {
        let script = select(scripts.hit, scripts.step, nth == 1u);
        if script != NONE {
            run_script(script, p, around);
        }
    }
}

fn age_particle(p: ptr<function, Particle>, integration: Integration, level: u32) {
    let share = share_of(*p);
    var growth = integration.growth;
    if has(p.flags, NEWBORN) && growth != 1.0 {
        growth = power(growth, p.age);
    }
    p.age = select(p.age + integration.dt, p.age * integration.dt, has(p.flags, NEWBORN));
    p.flags &= ~NEWBORN;
    if level == WITH_SCRIPTS && has(integration.flags, SCRIPTED) {
        run_scripts(p, share);
        update_hit_events(p);
    }
    p.hit_event = 0u;
    p.size = min(p.size * growth, 1e9);
    p.lifetime = select(p.lifetime, SHRUNK, p.size < integration.min_size && p.lifetime >= 0.0);
    if p.age * ROUNDING >= p.lifetime {
        p.flags |= DEAD;
    }
    if has(integration.flags, REPLACES) && !has(p.flags, DEAD) && (p.age + integration.dt) * ROUNDING >= p.lifetime {
        atomicAdd(&state.pools[p.slot].dying, 1u);
    }
}

fn report_death(p: Particle) {
    let frame = frame_of(motion_of(p.slot));
    let struck = has(p.flags, COLLIDED);
    let normal = select(vec3(0.0), unpack_direction(p.hit_normal), struck);
    let speed = select(length(vector_out(frame, p.velocity)), dot(p.hit_leaving, normal), struck);
    _ = push_event(DEATH_EVENT, p, point_out(frame, p.position), normal, speed, select(NONE, p.hit_collider, struck));
}

// Reports a death, and moves the particle to the world's frame, since its emitter moves on before a
// sub-emitter sees it.
fn finish_dead(p: ptr<function, Particle>, integration: Integration) {
    if has(integration.flags, REPORTS_DEATHS) {
        report_death(*p);
    }
    let motion = motion_of(p.slot);
    if motion.is_local && has(integration.flags, HAS_CHILDREN) {
        p.flags |= IN_WORLD;
        p.velocity = vector_out(motion.end, p.velocity) + velocity_of(motion, p.position);
        p.position = point_out(motion.end, p.position);
    }
}

// What is the same for all of a pool's particles.
struct Advancing {
    integration: Integration,
    // Whether it keeps its dead through this step, and whether it takes the step otherwise.
    is_holding: bool,
    is_active: bool,
    // Its range of the current arena. It is empty for a slot that has been freed.
    start: u32,
    count: u32,
    // What is taken from a survivor's or a newborn's index, with the dead before it, to give its place in the pool.
    survivor_offset: u32,
    newborn_offset: u32,
    next_start: u32,
}

fn advancing(slot: u32) -> Advancing {
    let pool = &state.pools[slot];
    var integration = integration_of(slot);
    // Spawn events do not age while their births wait for memory.
    integration.dt = select(integration.dt, 0.0, pool.is_held != 0u);
    let is_holding = holds_dead(slot);
    let start = pool.start;
    let count = select(0u, pool.count, slot < job.slots);
    return Advancing(
        integration, is_holding, has(integration.flags, ACTIVE) && !is_holding, start, count,
        start - dead_before(start), pool.born_start - pool.live, pool.next_start,
    );
}

// Takes one particle to the next arena.
fn advance_one(index: u32, is_new: bool, pool: Advancing, level: u32) {
    let is_plain = level == PLAIN;
    let integration = pool.integration;
    var p = fetch_plain(index);
    p.age += select(0.0, integration.dt, pool.is_holding);
    let belongs = p.slot < job.slots && (is_new || index - pool.start < pool.count);
    if !belongs || (pool.is_active && has(p.flags, DEAD)) {
        return;
    }
    if !is_plain {
        fetch_extra(place_of(index, p.slot), &p);
    }
    var nth = index - pool.start;
    if pool.is_active {
        nth = index - select(pool.survivor_offset + dead_before(index), pool.newborn_offset, has(p.flags, NEWBORN));
        if !has(integration.flags, SWEPT | SOLVED | STILL) {
            p.flags &= ~COLLIDED;
            integrate(&p, integration);
        }
        if !is_plain && (has(integration.flags, SOLVED) || !has(integration.flags, SWEPT)) {
            follow_velocity(&p, false);
        }
        age_particle(&p, integration, level);
        if !is_plain && has(p.flags, DEAD) {
            finish_dead(&p, integration);
        }
    }

    let place = pool.next_start + nth;
    output_plain(place, p);
    if !is_plain {
        var range = state.pools[p.slot].extra;
        range.start = state.pools[p.slot].next_extra_start;
        output_extra(place_in(range, nth), p);
    }
    if has(p.flags, DEAD) {
        atomicOr(&next_dead_mask[mask_word(place)], 1u << (place & 31u));
    }
}

// A thread takes several particles, and reads their pool once for as long as they share it.
fn advance_all(first: u32, level: u32) {
    let total = state.total;
    let first_new = state.first_new;
    for (var index = first; index < total;) {
        let pool = advancing(slot_at(index));
        let end = min(pool.start + pool.count, first_new);
        loop {
            advance_one(index, index >= first_new, pool, level);
            index += stride();
            if index >= end || index < pool.start {
                break;
            }
        }
    }
}

@compute @workgroup_size(GROUP)
fn advance(@builtin(global_invocation_id) id: vec3u) { advance_all(id.x, WITH_EXTRA_ROWS); }

// The same for when no pool has extra rows or reports deaths, so the compiler leaves those out.
@compute @workgroup_size(GROUP)
fn advance_plain(@builtin(global_invocation_id) id: vec3u) { advance_all(id.x, PLAIN); }

@compute @workgroup_size(GROUP)
fn advance_scripted(@builtin(global_invocation_id) id: vec3u) { advance_all(id.x, WITH_SCRIPTS); }
