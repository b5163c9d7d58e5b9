// Contacts between particles. Each ball works out its own side of each contact, in many small
// substeps, so no two threads write to one ball.
//
// A slow contact is a damped spring, with each ball's mass split among its contacts, after Tonge et
// al., "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation". A fast one is an exact
// bounce, made when each of the two has picked the other, which keeps elastic balls' energy.
//
// Friction is a spring too, which slips at Coulomb's limit. Its tangent impulse is carried from
// step to step, or a pile would creep.

#import motes_gpu::bindings::{
    has, job, next_dead_mask, real, row, row_with, scratch, state, stride, vector_in,
}
#import motes_gpu::constants::{CACHED_CONTACTS, COLLIDED, FOREVER, GROUP, NONE, SHAPE, SOLVED}
#import motes_gpu::integrate::integrate_spin
#import motes_gpu::math::{
    X, at_most, direction_or, point_into, point_out, size_scale, vector_into, vector_out,
}
#import motes_gpu::particle::{fetch, store}
#import motes_gpu::pool::{collision_of, frame_of, integration_of, motion_of}
#import motes_gpu::query::takes_part
#import motes_gpu::random::{hash, on_circle}
#import motes_gpu::sweep::{Sweep, resolve, resting_speed}

// The fraction of an overlap that a lone contact removes in a substep.
const BIAS: f32 = 0.4;
const NEIGHBOURS: u32 = 24u;

// `scratch` starts with the contact cache, which outlasts the step. It has a row for each of a
// ball's first `CACHED_CONTACTS` neighbours, with the tangent impulse and in w that neighbour's
// number. Balls are numbered from 1 there, and anew in each step.
//
// Then come blocks of `job.limit` rows. Blocks 0 to 3 hold two copies of each `Ball`, of which a
// substep reads the one at `job.read_at` and writes the one at `job.write_at`. These are the
// others:
//
// The velocity that the forces add in a substep, and in w the factor that drag leaves.
const GAINS: u32 = 4u;
// Restitution, friction, the speed below which a contact is at rest, and the step's length.
const MATERIAL: u32 = 5u;
// The particle's index, its layers, the number of neighbours, and its number in the last step.
const IDS: u32 = 6u;
// The ball that it bounces off, its number of contacts, the next in its bucket, and how many touch it.
const PICKS: u32 = 7u;
// Its neighbours, four to a row.
const NEIGHBOUR_LIST: u32 = 8u;
// A copy of its contact cache from the last step.
const OLD_CACHE: u32 = 14u;

struct Ball {
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    inverse_mass: f32,
}

fn ball_count() -> u32 { return min(atomicLoad(&state.balls), job.limit); }
fn ball_row(part: u32, ball: u32) -> u32 { return (CACHED_CONTACTS + part) * job.limit + ball; }

fn ball_at(ball: u32) -> Ball {
    let a = scratch[job.read_at + ball_row(0u, ball)];
    let b = scratch[job.read_at + ball_row(1u, ball)];
    return Ball(vector_in(a), real(a.w), vector_in(b), real(b.w));
}

fn put_ball(ball: u32, it: Ball) {
    scratch[job.write_at + ball_row(0u, ball)] = row(it.position, it.radius);
    scratch[job.write_at + ball_row(1u, ball)] = row(it.velocity, it.inverse_mass);
}

fn neighbour(ball: u32, nth: u32) -> u32 { return scratch[ball_row(NEIGHBOUR_LIST + nth / 4u, ball)][nth % 4u]; }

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
        integrate_spin(&p, integration.dt);
        store(index, p);

        let ball = atomicAdd(&state.balls, 1u);
        if ball < job.limit {
            let radius = 0.5 * size * collision.radius;
            let slowest = max(resting_speed(gained, f32(job.substeps)), 1e-3 * radius / integration.dt);
            put_ball(ball, Ball(point_out(frame, p.position), radius, before, select(0.0, 1.0 / max(mass, 1e-12), is_free)));
            scratch[ball_row(GAINS, ball)] = row(gained * f32(is_free), select(1.0, collision.substep_kept, is_free));
            scratch[ball_row(MATERIAL, ball)] = row(vec3(collision.restitution, collision.friction, slowest), integration.dt);
            let old = select(p.ball, 0u, p.ball > job.limit);
            for (var nth = 0u; nth < CACHED_CONTACTS; nth++) {
                scratch[ball_row(OLD_CACHE + nth, ball)] = scratch[(max(old, 1u) - 1u) * CACHED_CONTACTS + nth] * min(old, 1u);
            }
            scratch[ball_row(IDS, ball)] = vec4(index, collision.layers, 0u, old);
            atomicMax(&state.longest_reach, bitcast<u32>(1.1 * radius + min(length(before) * integration.dt, radius)));
        }
    }
}

fn grid_cell(position: vec3f) -> vec3i {
    return vec3i(floor(position / max(2.0 * real(atomicLoad(&state.longest_reach)), 1e-9)));
}

// Each bucket is the head of a list of balls. They are numbered from 1, so that 0 ends it.
fn bucket_of(cell: vec3i) -> u32 {
    return job.base + hash(dot(vec3u(cell), vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du))) % (2u * job.limit);
}

@compute @workgroup_size(GROUP)
fn bin_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var ball = id.x; ball < ball_count(); ball += stride()) {
        let bucket = bucket_of(grid_cell(ball_at(ball).position));
        scratch[ball_row(PICKS, ball)].z = atomicExchange(&next_dead_mask[bucket], ball + 1u);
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

// Lists the balls that each may touch in this step.
@compute @workgroup_size(GROUP)
fn find_neighbours(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        let ball = ball_at(a);
        let material = bitcast<vec4f>(scratch[ball_row(MATERIAL, a)]);
        let layers = scratch[ball_row(IDS, a)].y;
        // Those that touch fill the list from the front, and may push the others off its back.
        var list = array<u32, NEIGHBOURS>();
        var near = 0u;
        var far = 0u;
        for (var nth = 0; nth < 27; nth++) {
            let cell = grid_cell(ball.position) + vec3(nth % 3, nth / 3 % 3, nth / 9) - 1;
            var b = atomicLoad(&next_dead_mask[bucket_of(cell)]) - 1u;
            for (var tries = 0; b != NONE && tries < 256; tries++) {
                let other = ball_at(b);
                let radii = ball.radius + other.radius;
                let separation = distance(ball.position, other.position) - radii;
                // A bounce can hand either ball a new speed within the step.
                let handed = material.x * material.x * (length(ball.velocity) + length(other.velocity));
                let reach = (distance(ball.velocity, other.velocity) + handed) * material.w;
                if b != a && separation < 0.1 * radii + min(reach, radii) && all(grid_cell(other.position) == cell)
                    && has(layers, scratch[ball_row(IDS, b)].y) && real(scratch[ball_row(MATERIAL, b)].w) == material.w {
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
            scratch[a * CACHED_CONTACTS + nth] = select(vec4(0u), row_with(cached_impulse(a, list[nth]), list[nth] + 1u), nth < near);
        }
    }
}

// Two balls in one substep. Each of the two computes the same values, but for the signs.
struct Pair {
    // From the first to the second.
    normal: vec3f,
    relative: vec3f,
    separation: f32,
    // The normal velocity, which is positive when they approach.
    closing: f32,
    restitution: f32,
    friction: f32,
    // The greatest speed at which an overlap is pushed apart, so that a deep one does not explode.
    max_bias_speed: f32,
    is_fast: bool,
    is_pressed: bool,
}

fn pair_of(a: u32, ball: Ball, b: u32, other: Ball, h: f32) -> Pair {
    let material = 0.5 * (bitcast<vec4f>(scratch[ball_row(MATERIAL, a)]) + bitcast<vec4f>(scratch[ball_row(MATERIAL, b)]));
    let offset = other.position - ball.position;
    var normal = direction_or(offset, vec3(0.0));
    if all(normal == vec3(0.0)) {
        // Balls at one point part as if each stood a little aside, in the x-y plane.
        normal = direction_or(vec3(on_circle(b, SHAPE, 0u) - on_circle(a, SHAPE, 0u), 0.0), X);
    }
    let separation = length(offset) - (ball.radius + other.radius);
    let relative = other.velocity - ball.velocity;
    let closing = -dot(relative, normal);
    let radius = min(ball.radius, other.radius);
    let is_lively = material.x > 0.0 && abs(closing) > material.z;
    let touches = separation < max(closing, 0.0) * h && ball.inverse_mass + other.inverse_mass > 0.0;
    let max_bias_speed = max(0.1 * radius / material.w, 7.0 * material.z);
    let is_pressed = touches && (!is_lively || separation < -0.2 * radius);
    return Pair(normal, relative, separation, closing, material.x, material.y, max_bias_speed, touches && is_lively && closing > 0.0, is_pressed);
}

fn substep_of(ball: u32) -> f32 { return real(scratch[ball_row(MATERIAL, ball)].w) / f32(job.substeps); }

// Each ball picks its hardest bounce, and counts its other contacts.
@compute @workgroup_size(GROUP)
fn pick_contacts(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        let ball = ball_at(a);
        var pick = vec2(NONE, 0u);
        var hardest = 0.0;
        for (var nth = 0u; nth < scratch[ball_row(IDS, a)].z; nth++) {
            let b = neighbour(a, nth);
            let pair = pair_of(a, ball, b, ball_at(b), substep_of(a));
            pick.y += u32(pair.is_pressed);
            if pair.is_fast && (pair.closing > hardest || (pair.closing == hardest && b < pick.x)) {
                pick.x = b;
                hardest = pair.closing;
            }
        }
        // A count that flickered would change the springs' stiffness, and so add energy.
        let near = scratch[ball_row(PICKS, a)].w;
        scratch[ball_row(PICKS, a)] = vec4(pick.x, max(pick.y, near), 0u, near);
    }
}

// Applies a substep's impulses and forces, and sweeps each ball against the colliders.
@compute @workgroup_size(GROUP)
fn move_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        var ball = ball_at(a);
        let h = substep_of(a);
        let pick = scratch[ball_row(PICKS, a)].xy;
        var change = vec3(0.0);
        var taken_back = vec3(0.0);
        var is_held = false;
        for (var nth = 0u; nth < scratch[ball_row(IDS, a)].z; nth++) {
            let b = neighbour(a, nth);
            let other = ball_at(b);
            let its_pick = scratch[ball_row(PICKS, b)].xy;
            let pair = pair_of(a, ball, b, other, h);
            let bounces = pick.x == b && its_pick.x == a;
            let kept = select(vec4(0u), scratch[a * CACHED_CONTACTS + min(nth, CACHED_CONTACTS - 1u)], nth < CACHED_CONTACTS);
            var tangent_impulse = vec3(0.0);
            if bounces || pair.is_pressed {
                let contacts = select(vec2f(max(vec2(pick.y, its_pick.y), vec2(1u))), vec2(1.0), bounces);
                let allowed = select(max(pair.separation * BIAS / h, -pair.max_bias_speed), pair.separation / h, pair.separation > 0.0);
                let normal_impulse = max(select(pair.closing - allowed, pair.closing * (1.0 + pair.restitution), bounces), 0.0);
                let mass = 1.0 / dot(contacts, vec2(ball.inverse_mass, other.inverse_mass));
                let sliding = (pair.relative + pair.normal * pair.closing) * mass;
                let limit = pair.friction * normal_impulse * mass;
                let before = vector_in(kept) - pair.normal * dot(vector_in(kept), pair.normal);
                tangent_impulse = at_most(before + sliding * BIAS, limit) * f32(!bounces);
                let own = (at_most(tangent_impulse + sliding, limit) - pair.normal * normal_impulse * mass) * ball.inverse_mass;
                change += own;
                // The new velocity will act for the whole substep, and not only from the hit.
                taken_back += own * select(0.0, clamp(pair.separation / pair.closing, 0.0, h), bounces);
                is_held = is_held || (!bounces && normal_impulse > 0.0);
            }
            if kept.w != 0u {
                scratch[a * CACHED_CONTACTS + nth] = row_with(tangent_impulse, kept.w);
            }
        }

        let gains = bitcast<vec4f>(scratch[ball_row(GAINS, a)]);
        let velocity = (ball.velocity + change) * gains.w + gains.xyz;
        // In free fall the mean velocity is exact. A ball that is held up would creep if it used that.
        let end = ball.position + (velocity - gains.xyz * select(0.5, 0.0, is_held)) * h - taken_back;
        let window = vec2f(vec2(job.substep, job.substep + 1u)) / f32(job.substeps);
        var sweep = Sweep(ball.position, end, velocity, gains.xyz / h, window.x, window.y, ball.radius, h * f32(job.substeps));

        let index = scratch[ball_row(IDS, a)].x;
        var p = fetch(index);
        let flags = p.flags;
        if ball.inverse_mass > 0.0 {
            resolve(&sweep, collision_of(p.slot), &p);
        }
        if p.flags != flags || job.substep + 1u == job.substeps {
            let frame = frame_of(motion_of(p.slot));
            p.position = point_into(frame, sweep.end);
            p.velocity = vector_into(frame, sweep.velocity);
            p.ball = a + 1u;
            store(index, p);
        }
        put_ball(a, Ball(sweep.end, ball.radius, sweep.velocity, ball.inverse_mass));
    }
}
