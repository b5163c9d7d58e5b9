// Gathers the balls, and finds which may meet in a step.
//
// A ball's neighbours are those that it can reach by going its own radius. A ball that goes farther
// is a bullet. Bullets are entered in a second, coarser grid, which every ball searches for the first
// whose path meets its own.

#import motes_gpu::ball_storage::{
    BIRTH, Ball, CACHE_ROWS, CARRIED, CLAIM_BITS, GAINS, IDS, MATERIAL, NEIGHBOURS, NEIGHBOUR_LIST, OLD_CACHE, PICKS,
    ball_at, ball_count, ball_row, birth_of, bullet_bucket, bullet_cell_word, cache_row, claim_word,
    neighbour_bucket, put_ball, step_of, time_of_impact,
}
#import motes_gpu::bindings::{
    has, job, next_dead_mask, real, row, row_with, scratch, state, stride, vector_in,
}
#import motes_gpu::constants::{CACHED_CONTACTS, COLLIDED, FOREVER, GROUP, NONE, SOLVED}
#import motes_gpu::integrate::integrate_spin
#import motes_gpu::math::{point_out, size_scale, vector_out}
#import motes_gpu::particle::{fetch, store}
#import motes_gpu::pool::{collision_of, frame_of, integration_of, motion_of}
#import motes_gpu::query::{share_of, takes_part}
#import motes_gpu::random::hash
#import motes_gpu::sweep::resting_speed

// The most balls that one tests in a cell of neighbours, and among all the bullets.
const MAX_CELL_TESTS: u32 = 256u;
const MAX_BULLET_TESTS: u32 = 1024u;
// The slack shrinks by at least this many radii in a step, so that it cannot outlast a load.
const SLACK_DECAY: f32 = 0.01;

// Copies the balls from the arena to `scratch`, in the world's frame.
@compute @workgroup_size(GROUP)
fn gather_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        if !takes_part(index, SOLVED) {
            continue;
        }
        var p = fetch(index);
        let integration = integration_of(p.slot);
        let collision = collision_of(p.slot);
        let frame = frame_of(motion_of(p.slot));
        let size = p.size * size_scale(frame);
        let mass = dot(collision.mass, vec3(1.0, size * size, size * size * size));
        let is_free = mass < FOREVER;
        let before = vector_out(frame, p.previous);
        let gained = (vector_out(frame, p.velocity) - before * integration.kept) * collision.substep_share;
        p.previous = p.position;
        p.flags &= ~COLLIDED;
        integrate_spin(&p, integration.dt * share_of(p));
        store(index, p);

        let ball = atomicAdd(&state.balls, 1u);
        if ball < job.limit {
            let radius = 0.5 * size * collision.radius;
            let slowest = max(resting_speed(gained, f32(job.substeps)), 1e-3 * radius / integration.dt);
            put_ball(ball, Ball(point_out(frame, p.position), radius, before, select(0.0, 1.0 / max(mass, 1e-12), is_free)));
            scratch[ball_row(GAINS, ball)] = row(gained * f32(is_free), select(1.0, collision.substep_kept, is_free));
            scratch[ball_row(MATERIAL, ball)] = row(vec3(collision.restitution, collision.friction, slowest), integration.dt);
            scratch[ball_row(BIRTH, ball)] = vec4(bitcast<u32>(1.0 - share_of(p)), 0u, 0u, 0u);
            let old = select(p.ball, 0u, p.ball > job.limit);
            for (var nth = 0u; nth < CACHE_ROWS; nth++) {
                scratch[ball_row(OLD_CACHE + nth, ball)] = scratch[cache_row(nth, max(old, 1u) - 1u)] * min(old, 1u);
            }
            scratch[ball_row(IDS, ball)] = vec4(index, collision.layers, 0u, old);
            let travel = length(before) * integration.dt;
            atomicMax(&state.longest_reach, bitcast<u32>(1.1 * radius + min(travel, radius)));
            atomicMax(&next_dead_mask[bullet_cell_word()], bitcast<u32>(travel + 2.0 * radius));
        }
    }
}

// A ball's straight path through the step. That of a newborn is extended back to the step's start.
struct Path {
    start: vec3f,
    travel: vec3f,
}

fn path_of(index: u32, ball: Ball) -> Path {
    let travel = ball.velocity * step_of(index);
    return Path(ball.position - travel * birth_of(index), travel);
}

fn neighbour_cell(position: vec3f) -> vec3i {
    return vec3i(floor(position / max(2.0 * real(atomicLoad(&state.longest_reach)), 1e-9)));
}

fn bullet_cell(path: Path) -> vec3i {
    return vec3i(floor((path.start + 0.5 * path.travel) / max(real(atomicLoad(&next_dead_mask[bullet_cell_word()])), 1e-9)));
}

fn key_of(cell: vec3i) -> u32 { return hash(dot(vec3u(cell), vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du))); }

// The 27 cells round one, starting with itself.
fn cell_near(cell: vec3i, nth: u32) -> vec3i {
    let place = (nth + 13u) % 27u;
    return cell + vec3i(vec3(place % 3u, (place / 3u) % 3u, place / 9u)) - 1;
}

// Each bucket is the head of a list of balls. They are numbered from 1, so that 0 ends it.
@compute @workgroup_size(GROUP)
fn bin_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < ball_count(); index += stride()) {
        let ball = ball_at(index);
        let bucket = neighbour_bucket(key_of(neighbour_cell(ball.position)));
        scratch[ball_row(PICKS, index)].z = atomicExchange(&next_dead_mask[bucket], index + 1u);
        let path = path_of(index, ball);
        if length(path.travel) > ball.radius {
            let coarse = bullet_bucket(key_of(bullet_cell(path)));
            scratch[ball_row(BIRTH, index)].z = atomicExchange(&next_dead_mask[coarse], index + 1u);
        }
    }
}

fn can_meet(a: u32, b: u32) -> bool {
    return a != b && has(scratch[ball_row(IDS, a)].y, scratch[ball_row(IDS, b)].y) && step_of(a) == step_of(b);
}

// Lays a claim on both balls for each bullet that this one meets. The earliest claim stands.
fn claim_bullets(a: u32, ball: Ball) {
    let path = path_of(a, ball);
    let cell = bullet_cell(path);
    var tests = 0u;
    for (var nth = 0u; nth < 27u; nth++) {
        var b = atomicLoad(&next_dead_mask[bullet_bucket(key_of(cell_near(cell, nth)))]) - 1u;
        for (; b != NONE && tests < MAX_BULLET_TESTS; tests++) {
            let other = ball_at(b);
            let its_path = path_of(b, other);
            let time = time_of_impact(its_path.start - path.start, its_path.travel - path.travel, ball.radius + other.radius);
            if time < 1.0 && time >= max(birth_of(a), birth_of(b)) && can_meet(a, b) {
                let earliness = u32((1.0 - time) * 511.0) << CLAIM_BITS;
                atomicMax(&next_dead_mask[claim_word(a)], earliness + b + 1u);
                atomicMax(&next_dead_mask[claim_word(b)], earliness + a + 1u);
            }
            b = scratch[ball_row(BIRTH, b)].z - 1u;
        }
    }
}

// The tangent impulse that ball `a` had against ball `b` at the end of the last step.
fn cached_impulse(a: u32, b: u32) -> vec3f {
    var tangent_impulse = vec3(0.0);
    for (var nth = 0u; nth < CACHED_CONTACTS; nth++) {
        let old = scratch[ball_row(OLD_CACHE + nth, a)];
        tangent_impulse = select(tangent_impulse, vector_in(old), old.w != 0u && old.w == scratch[ball_row(IDS, b)].w);
    }
    return tangent_impulse;
}

// Brings a ball's remainder and slack into this step. The slack starts at its deepest overlap, and
// only ever shrinks.
fn carry_over(a: u32, ball: Ball, deepest: f32) {
    let old = scratch[ball_row(OLD_CACHE + CARRIED, a)];
    let most = select(deepest, real(old.w) - SLACK_DECAY * ball.radius, real(old.w) > 0.0);
    let slack = max(min(most, deepest), 1e-30);
    let remainder = select(vec3(0.0), vector_in(old), abs(vector_in(old)) <= 2e-7 * abs(ball.position));
    scratch[ball_row(BIRTH, a)].y = bitcast<u32>(slack);
    // A ball that is born within the step may yet be born into an overlap.
    scratch[cache_row(CARRIED, a)] = row(remainder, select(slack, 0.0, birth_of(a) > 0.0));
}

// Lists the balls that each may touch in this step.
@compute @workgroup_size(GROUP)
fn find_neighbours(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        let ball = ball_at(a);
        let material = bitcast<vec4f>(scratch[ball_row(MATERIAL, a)]);
        // Those that touch fill the list from the front, and may push the others off its back.
        var list = array<u32, NEIGHBOURS>();
        var near = 0u;
        var far = 0u;
        var deepest = 0.0;
        for (var nth = 0u; nth < 27u; nth++) {
            let cell = cell_near(neighbour_cell(ball.position), nth);
            var b = atomicLoad(&next_dead_mask[neighbour_bucket(key_of(cell))]) - 1u;
            for (var tests = 0u; b != NONE && tests < MAX_CELL_TESTS; tests++) {
                let other = ball_at(b);
                let radii = ball.radius + other.radius;
                let separation = distance(ball.position, other.position) - radii;
                // A bounce can hand either ball a new speed within the step.
                let handed = material.x * material.x * (length(ball.velocity) + length(other.velocity));
                let reach = (distance(ball.velocity, other.velocity) + handed) * material.w;
                if separation < 0.1 * radii + min(reach, radii) && all(neighbour_cell(other.position) == cell) && can_meet(a, b) {
                    deepest = max(deepest, -separation);
                    if separation < 0.1 * radii && near < NEIGHBOURS {
                        list[near] = b;
                        near++;
                    } else if near + far < NEIGHBOURS {
                        far++;
                        list[NEIGHBOURS - far] = b;
                    }
                }
                b = scratch[ball_row(PICKS, b)].z - 1u;
            }
        }
        let count = min(near + far, NEIGHBOURS);
        for (var first = 0u; first < count; first += 4u) {
            let nth = min(first + vec4(0u, 1u, 2u, 3u), vec4(count - 1u));
            let at = select(NEIGHBOURS - count + nth, nth, nth < vec4(near));
            scratch[ball_row(NEIGHBOUR_LIST + first / 4u, a)] = vec4(list[at.x], list[at.y], list[at.z], list[at.w]);
        }
        scratch[ball_row(IDS, a)].z = count;
        scratch[ball_row(PICKS, a)].w = near;
        for (var nth = 0u; nth < CACHED_CONTACTS; nth++) {
            scratch[cache_row(nth, a)] = select(vec4(0u), row_with(cached_impulse(a, list[nth]), list[nth] + 1u), nth < near);
        }
        carry_over(a, ball, deepest);
        claim_bullets(a, ball);
    }
}
