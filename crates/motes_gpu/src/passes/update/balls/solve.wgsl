// Contacts between particles. Each ball works out its own side of each contact, in many small
// substeps, so no two threads write to one ball.
//
// A slow contact is a damped spring, with each ball's mass split among its contacts, after Tonge et
// al., "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation". A fast one is an exact
// bounce, made when each of the two has picked the other, which keeps elastic balls' energy.
//
// Friction is a spring too, which slips at Coulomb's limit. Its tangent impulse is carried from
// step to step, or a pile would creep.
//
// An overlap that balls are born with is slack, which the spring does not feel. It is opened by moving
// them, so they are left with no speed from it.

#import motes_gpu::ball_storage::{
    BIRTH, Ball, CARRIED, GAINS, IDS, MATERIAL, NEIGHBOURS, NEIGHBOUR_LIST, PICKS,
    ball_at, ball_count, ball_row, birth_of, cache_row, first_met, neighbour, put_ball, step_of, time_of_impact,
}
#import motes_gpu::bindings::{job, row_with, scratch, stride, vector_in}
#import motes_gpu::constants::{CACHED_CONTACTS, GROUP, NONE, SHAPE}
#import motes_gpu::math::{X, at_most, direction_or, point_into, vector_into}
#import motes_gpu::particle::{fetch, store}
#import motes_gpu::pool::{collision_of, frame_of, motion_of}
#import motes_gpu::random::{circle_at, random_unit}
#import motes_gpu::sweep::{Sweep, resolve}

// The fraction of an overlap that a lone contact removes in a substep.
const BIAS: f32 = 0.4;
// Slack is opened by this many radii in a step.
const PARTING: f32 = 0.2;

// Two balls in one substep. Each of the two computes the same values, but for the signs.
struct Pair {
    // From the first to the second.
    normal: vec3f,
    relative: vec3f,
    separation: f32,
    // The part of the overlap that is slack.
    slack: f32,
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
    let birth_and_slack = max(bitcast<vec2f>(scratch[ball_row(BIRTH, a)].xy), bitcast<vec2f>(scratch[ball_row(BIRTH, b)].xy));
    let offset = other.position - ball.position;
    let relative = other.velocity - ball.velocity;
    let radii = ball.radius + other.radius;
    let radius = min(ball.radius, other.radius);
    var normal = direction_or(offset, vec3(0.0));
    if all(normal == vec3(0.0)) {
        // Balls at one point part as if each stood a little aside, in the x-y plane.
        normal = direction_or(vec3(circle_at(random_unit(b, SHAPE, 0u)) - circle_at(random_unit(a, SHAPE, 0u)), 0.0), X);
    }
    var separation = length(offset) - radii;
    var can_touch = birth_and_slack.x * f32(job.substeps) <= f32(job.substep) && ball.inverse_mass + other.inverse_mass > 0.0;
    if separation > 0.0 && length(relative) * h > 0.05 * radius {
        // The line between them turns as they close, so the normal is taken where they meet.
        let time = time_of_impact(offset, relative * h, radii);
        can_touch = can_touch && time <= 1.0;
        normal = direction_or(offset + relative * (h * min(time, 1.0)), normal);
        separation = -dot(relative, normal) * h * max(time, 0.0);
    }
    let closing = -dot(relative, normal);
    let is_lively = (material.x > 0.0 || closing * h > 0.25 * radius) && abs(closing) > material.z;
    let touches = can_touch && separation < max(closing, 0.0) * h;
    let slack = clamp(-separation, 0.0, birth_and_slack.y);
    // `job.count` is the most weight that a contact is expected to carry, in its own balls.
    let max_bias_speed = max(0.1 * radius / material.w, material.z * max(7.0, 6.0 * f32(job.count) / f32(job.substeps)));
    let is_deep = separation + slack < -0.2 * radius;
    // Bounces cannot stop a heavy ball that pins a light one, so the spring does. It lets go as they
    // part, or it would throw the heavy ball back.
    let is_pinned = is_deep && max(ball.inverse_mass, other.inverse_mass) > 4.0 * min(ball.inverse_mass, other.inverse_mass);
    let is_parting = -closing > max(material.z, 0.1 * radius / material.w);
    let is_steady = !is_lively || material.x == 0.0 || separation < -0.2 * radius;
    let is_pressed = touches && is_steady && !(is_pinned && is_parting);
    let is_fast = touches && is_lively && closing > 0.0 && !is_pinned;
    return Pair(normal, relative, separation, slack, closing, material.x, material.y, max_bias_speed, is_fast, is_pressed);
}

fn substep_of(ball: u32) -> f32 { return step_of(ball) / f32(job.substeps); }

// Makes neighbours of a bullet and the ball that it meets, if each is the first that the other meets.
fn list_first_met(a: u32) {
    let b = first_met(a);
    if b == NONE || first_met(b) != a {
        return;
    }
    let count = scratch[ball_row(IDS, a)].z;
    for (var nth = 0u; nth < count; nth++) {
        if neighbour(a, nth) == b {
            return;
        }
    }
    let last = min(count, NEIGHBOURS - 1u);
    let at = ball_row(NEIGHBOUR_LIST + last / 4u, a);
    scratch[at] = select(scratch[at], vec4(b), vec4(0u, 1u, 2u, 3u) == vec4(last % 4u));
    scratch[ball_row(IDS, a)].z = last + 1u;
}

// Each ball picks its hardest bounce, and counts its other contacts.
@compute @workgroup_size(GROUP)
fn pick_contacts(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        if job.substep == 0u {
            list_first_met(a);
        }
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

// What a ball's contacts do to it in a substep.
struct Response {
    velocity_change: vec3f,
    // The part of that which is from steady pressure, and not from a bounce.
    pressure: vec3f,
    // A bounce's velocity will act for the whole substep. This is its motion from before the hit.
    taken_back: vec3f,
    // The motion that opens its slack.
    parting: vec3f,
    is_held: bool,
}

fn solve_contacts(a: u32, ball: Ball, h: f32) -> Response {
    var response = Response(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), false);
    let pick = scratch[ball_row(PICKS, a)].xy;
    for (var nth = 0u; nth < scratch[ball_row(IDS, a)].z; nth++) {
        let b = neighbour(a, nth);
        let other = ball_at(b);
        let its_pick = scratch[ball_row(PICKS, b)].xy;
        let pair = pair_of(a, ball, b, other, h);
        let bounces = pick.x == b && its_pick.x == a;
        let kept = select(vec4(0u), scratch[cache_row(min(nth, CACHED_CONTACTS - 1u), a)], nth < CACHED_CONTACTS);
        var tangent_impulse = vec3(0.0);
        if bounces || pair.is_pressed {
            let contacts = select(vec2f(max(vec2(pick.y, its_pick.y), vec2(1u))), vec2(1.0), bounces);
            let bias = max((pair.separation + pair.slack) * BIAS / h, -pair.max_bias_speed);
            let allowed = select(bias, pair.separation / h, pair.separation > 0.0);
            let normal_impulse = max(select(pair.closing - allowed, pair.closing * (1.0 + pair.restitution), bounces), 0.0);
            let mass = 1.0 / dot(contacts, vec2(ball.inverse_mass, other.inverse_mass));
            let sliding = (pair.relative + pair.normal * pair.closing) * mass;
            let limit = pair.friction * normal_impulse * mass;
            let before = vector_in(kept) - pair.normal * dot(vector_in(kept), pair.normal);
            tangent_impulse = at_most(before + sliding * BIAS, limit) * f32(!bounces);
            let own = (at_most(tangent_impulse + sliding, limit) - pair.normal * normal_impulse * mass) * ball.inverse_mass;
            response.velocity_change += own;
            response.pressure += own * f32(!bounces);
            response.taken_back += own * select(0.0, clamp(pair.separation / pair.closing, 0.0, h), bounces);
            response.is_held = response.is_held || (!bounces && normal_impulse > 0.0);
            let most = PARTING * min(ball.radius, other.radius) / (f32(job.substeps) * (ball.inverse_mass + other.inverse_mass));
            response.parting -= pair.normal * (min(pair.slack * mass, most) * ball.inverse_mass);
        }
        if kept.w != 0u {
            scratch[cache_row(nth, a)] = row_with(tangent_impulse, kept.w);
        }
    }
    return response;
}

// How far the mean velocity over a substep lags the final one, as a fraction of the change, under a
// drag that leaves `kept`.
fn mean_lag(kept: f32) -> f32 {
    let drag = -log(clamp(kept, 1e-30, 0.99));
    return select(1.0 / drag - kept / max(1.0 - kept, 0.01), 0.5, kept > 0.99);
}

// Applies a substep's impulses and forces, and sweeps each ball against the colliders.
@compute @workgroup_size(GROUP)
fn move_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        let ball = ball_at(a);
        let h = substep_of(a);
        let response = solve_contacts(a, ball, h);

        // A newborn waits for its birth, and then takes its share of that substep.
        let share = clamp(f32(job.substep + 1u) - birth_of(a) * f32(job.substeps), 0.0, 1.0);
        let gains = bitcast<vec4f>(scratch[ball_row(GAINS, a)]);
        let unforced = ball.velocity + response.velocity_change;
        let forced = (unforced * (gains.w - 1.0) + gains.xyz) * share;
        let velocity = unforced + forced;
        // In free flight the mean velocity is exact. A ball that is held up would creep if it used that.
        let mean = velocity - forced * select(mean_lag(gains.w), 0.0, response.is_held);
        let carried = scratch[cache_row(CARRIED, a)];
        var motion = mean * (h * share) - response.taken_back + vector_in(carried);
        let start = ball.position + at_most(response.parting, 0.25 * ball.radius);
        let window = vec2(f32(job.substep + 1u) - share, f32(job.substep + 1u)) / f32(job.substeps);
        // Pressure counts as a force, or a ball under a heavy one would rattle against the floor.
        let acceleration = (gains.xyz + response.pressure) / h;
        var sweep = Sweep(start, start + motion, velocity, vec3(0.0), acceleration, window.x, window.y, ball.radius, step_of(a));

        let index = scratch[ball_row(IDS, a)].x;
        var p = fetch(index);
        let flags = p.flags;
        if ball.inverse_mass > 0.0 && share > 0.0 {
            if resolve(&sweep, collision_of(p.slot), &p) {
                motion = sweep.velocity * h + vector_in(carried);
            }
        }
        // What rounding took from the motion is added to the next, as in Kahan summation.
        let rounding = 1.2e-7 * abs(sweep.end);
        scratch[cache_row(CARRIED, a)] = row_with(clamp(motion - (sweep.end - start), -rounding, rounding), carried.w);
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
