// Contacts between particles. Each ball works out its own side of each contact, in many small
// substeps, so no two threads write to one ball.
//
// A slow contact is a damped spring, with each ball's mass split among its contacts, after Tonge et
// al., "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation". A fast one is an exact
// bounce, made when each of the two has picked the other, which keeps elastic balls' energy.
//
// Friction is a spring too, which slips at Coulomb's limit. Its impulse, the grip, is carried from step
// to step, or a pile would creep.

// The part of an overlap that a lone contact opens in a substep.
const OPENING = 0.4;
const NEIGHBOURS = 24u;

// `scratch` starts with the grips, which outlast the step: a row for each of a ball's first `GRIPS`
// neighbours, with that one's number in w. Balls are numbered from 1 there, and anew in each step.
//
// Then it has `job.room` rows of each of these. The first two pairs take turns, from `job.read_at` and
// `job.write_at`.
const GAINS = 4u;
const TRAITS = 5u;
const TIES = 6u;
const PICKS = 7u;
const LISTS = 8u;
const OLD_GRIPS = 14u;

struct Ball {
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    inverse_mass: f32,
}

fn ball_count() -> u32 { return min(atomicLoad(&state.balls), job.room); }
fn ball_row(part: u32, ball: u32) -> u32 { return (GRIPS + part) * job.room + ball; }

fn ball_at(ball: u32) -> Ball {
    let a = scratch[job.read_at + ball_row(0u, ball)];
    let b = scratch[job.read_at + ball_row(1u, ball)];
    return Ball(vector_in(a), real(a.w), vector_in(b), real(b.w));
}

fn put_ball(ball: u32, it: Ball) {
    scratch[job.write_at + ball_row(0u, ball)] = row(it.position, it.radius);
    scratch[job.write_at + ball_row(1u, ball)] = row(it.velocity, it.inverse_mass);
}

fn neighbour(ball: u32, nth: u32) -> u32 { return scratch[ball_row(LISTS + nth / 4u, ball)][nth % 4u]; }

@compute @workgroup_size(GROUP)
fn gather_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        if !takes_part(index, SOLVED) {
            continue;
        }
        var p = fetch(index, WITH_HIT);
        let flow = flow_of(p.slot);
        let rules = rules_of(p.slot);
        let frame = frame_of(travel_of(p.slot));
        let size = p.size * size_scale(frame);
        let mass = dot(rules.mass, vec3(1.0, size * size, size * size * size));
        let is_free = mass < FOREVER;
        let before = vector_out(frame, p.previous);
        let gained = (vector_out(frame, p.velocity) - before * flow.kept) * rules.substep_share;
        p.previous = p.position;
        p.flags = p.flags & ~STRUCK | TRACKED;
        turn(&p, flow.dt);
        store(index, p);

        let ball = atomicAdd(&state.balls, 1u);
        if ball < job.room {
            let radius = 0.5 * size * rules.radius;
            let slowest = max(resting_speed(gained, f32(job.turns)), 1e-3 * radius / flow.dt);
            put_ball(ball, Ball(point_out(frame, p.position), radius, before, select(0.0, 1.0 / max(mass, 1e-12), is_free)));
            scratch[ball_row(GAINS, ball)] = row(gained * f32(is_free), select(1.0, rules.substep_kept, is_free));
            scratch[ball_row(TRAITS, ball)] = row(vec3(rules.restitution, rules.friction, slowest), flow.dt);
            let old = select(u32(p.home.x), 0u, has(flow.flags, WANDERS) || p.home.x > f32(job.room));
            for (var nth = 0u; nth < GRIPS; nth++) {
                scratch[ball_row(OLD_GRIPS + nth, ball)] = scratch[(max(old, 1u) - 1u) * GRIPS + nth] * min(old, 1u);
            }
            scratch[ball_row(TIES, ball)] = vec4(index, rules.layers, 0u, old);
            atomicMax(&state.longest_reach, bitcast<u32>(1.1 * radius + min(length(before) * flow.dt, radius)));
        }
    }
}

fn grid_cell(position: vec3f) -> vec3i {
    return vec3i(floor(position / max(2.0 * real(atomicLoad(&state.longest_reach)), 1e-9)));
}

// Each bucket is the head of a list of balls. They are numbered from 1, so that 0 ends it.
fn bucket_of(cell: vec3i) -> u32 {
    return job.base + scramble(dot(vec3u(cell), vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du))) % (2u * job.room);
}

@compute @workgroup_size(GROUP)
fn bin_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var ball = id.x; ball < ball_count(); ball += stride()) {
        let bucket = bucket_of(grid_cell(ball_at(ball).position));
        scratch[ball_row(PICKS, ball)].z = atomicExchange(&next_marks[bucket], ball + 1u);
    }
}

fn old_grip(a: u32, b: u32) -> vec3f {
    var grip = vec3(0.0);
    for (var nth = 0u; nth < GRIPS; nth++) {
        let old = scratch[ball_row(OLD_GRIPS + nth, a)];
        grip = select(grip, vector_in(old), old.w != 0u && old.w == scratch[ball_row(TIES, b)].w);
    }
    return grip;
}

@compute @workgroup_size(GROUP)
fn find_neighbours(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        let ball = ball_at(a);
        let traits = bitcast<vec4f>(scratch[ball_row(TRAITS, a)]);
        let layers = scratch[ball_row(TIES, a)].y;
        // Those that touch fill the list from the front, and may push the others off its back.
        var list = array<u32, NEIGHBOURS>();
        var near = 0u;
        var far = 0u;
        for (var nth = 0; nth < 27; nth++) {
            let cell = grid_cell(ball.position) + vec3(nth % 3, nth / 3 % 3, nth / 9) - 1;
            var b = atomicLoad(&next_marks[bucket_of(cell)]) - 1u;
            for (var tries = 0; b != NONE && tries < 256; tries++) {
                let other = ball_at(b);
                let radii = ball.radius + other.radius;
                let gap = distance(ball.position, other.position) - radii;
                // A bounce can hand either ball a new speed within the step.
                let handed = traits.x * traits.x * (length(ball.velocity) + length(other.velocity));
                let travel = (distance(ball.velocity, other.velocity) + handed) * traits.w;
                if b != a && gap < 0.1 * radii + min(travel, radii) && all(grid_cell(other.position) == cell)
                    && has(layers, scratch[ball_row(TIES, b)].y) && real(scratch[ball_row(TRAITS, b)].w) == traits.w {
                    if gap < 0.1 * radii && near < NEIGHBOURS {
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
        for (var nth = 0u; nth < count; nth++) {
            scratch[ball_row(LISTS + nth / 4u, a)][nth % 4u] = list[select(NEIGHBOURS - count + nth, nth, nth < near)];
        }
        scratch[ball_row(TIES, a)].z = count;
        scratch[ball_row(PICKS, a)].w = near;
        for (var nth = 0u; nth < GRIPS; nth++) {
            scratch[a * GRIPS + nth] = select(vec4(0u), row_with(old_grip(a, list[nth]), list[nth] + 1u), nth < near);
        }
    }
}

// Two balls in one substep. Both work it out alike, but for the signs.
struct Pair {
    // From the first to the second.
    normal: vec3f,
    relative: vec3f,
    gap: f32,
    closing: f32,
    restitution: f32,
    friction: f32,
    // The fastest that an overlap opens, so that a deep one does so without a blast.
    opening: f32,
    is_fast: bool,
    is_pressed: bool,
}

fn pair_of(a: u32, ball: Ball, b: u32, other: Ball, h: f32) -> Pair {
    let traits = 0.5 * (bitcast<vec4f>(scratch[ball_row(TRAITS, a)]) + bitcast<vec4f>(scratch[ball_row(TRAITS, b)]));
    let offset = other.position - ball.position;
    var normal = direction_or(offset, vec3(0.0));
    if all(normal == vec3(0.0)) {
        // Balls at one point part as if each stood a little aside, in the x-y plane.
        normal = direction_or(vec3(on_circle(b, SHAPE, 0u) - on_circle(a, SHAPE, 0u), 0.0), X);
    }
    let gap = length(offset) - (ball.radius + other.radius);
    let relative = other.velocity - ball.velocity;
    let closing = -dot(relative, normal);
    let radius = min(ball.radius, other.radius);
    let is_lively = traits.x > 0.0 && abs(closing) > traits.z;
    let touches = gap < max(closing, 0.0) * h && ball.inverse_mass + other.inverse_mass > 0.0;
    let opening = max(0.1 * radius / traits.w, 7.0 * traits.z);
    let is_pressed = touches && (!is_lively || gap < -0.2 * radius);
    return Pair(normal, relative, gap, closing, traits.x, traits.y, opening, touches && is_lively && closing > 0.0, is_pressed);
}

fn substep_of(ball: u32) -> f32 { return real(scratch[ball_row(TRAITS, ball)].w) / f32(job.turns); }

// Each ball picks its hardest bounce, and counts its other contacts.
@compute @workgroup_size(GROUP)
fn pick_contacts(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        let ball = ball_at(a);
        var pick = vec2(NONE, 0u);
        var hardest = 0.0;
        for (var nth = 0u; nth < scratch[ball_row(TIES, a)].z; nth++) {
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

@compute @workgroup_size(GROUP)
fn move_balls(@builtin(global_invocation_id) id: vec3u) {
    for (var a = id.x; a < ball_count(); a += stride()) {
        var ball = ball_at(a);
        let h = substep_of(a);
        let pick = scratch[ball_row(PICKS, a)].xy;
        var change = vec3(0.0);
        var taken_back = vec3(0.0);
        var is_held = false;
        for (var nth = 0u; nth < scratch[ball_row(TIES, a)].z; nth++) {
            let b = neighbour(a, nth);
            let other = ball_at(b);
            let its_pick = scratch[ball_row(PICKS, b)].xy;
            let pair = pair_of(a, ball, b, other, h);
            let bounces = pick.x == b && its_pick.x == a;
            let kept = select(vec4(0u), scratch[a * GRIPS + min(nth, GRIPS - 1u)], nth < GRIPS);
            var grip = vec3(0.0);
            if bounces || pair.is_pressed {
                let shares = select(vec2f(max(vec2(pick.y, its_pick.y), vec2(1u))), vec2(1.0), bounces);
                let allowed = select(max(pair.gap * OPENING / h, -pair.opening), pair.gap / h, pair.gap > 0.0);
                let push = max(select(pair.closing - allowed, pair.closing * (1.0 + pair.restitution), bounces), 0.0);
                let mass = 1.0 / dot(shares, vec2(ball.inverse_mass, other.inverse_mass));
                let sliding = (pair.relative + pair.normal * pair.closing) * mass;
                let limit = pair.friction * push * mass;
                let before = vector_in(kept) - pair.normal * dot(vector_in(kept), pair.normal);
                grip = at_most(before + sliding * OPENING, limit) * f32(!bounces);
                let own = (at_most(grip + sliding, limit) - pair.normal * push * mass) * ball.inverse_mass;
                change += own;
                // The new velocity will act for the whole substep, and not only from the hit.
                taken_back += own * select(0.0, clamp(pair.gap / pair.closing, 0.0, h), bounces);
                is_held = is_held || (!bounces && push > 0.0);
            }
            if kept.w != 0u {
                scratch[a * GRIPS + nth] = row_with(grip, kept.w);
            }
        }

        let gains = bitcast<vec4f>(scratch[ball_row(GAINS, a)]);
        let velocity = (ball.velocity + change) * gains.w + gains.xyz;
        // In free flight the mean velocity is exact. What is held up would creep with it.
        let end = ball.position + (velocity - gains.xyz * select(0.5, 0.0, is_held)) * h - taken_back;
        let window = vec2f(vec2(job.turn, job.turn + 1u)) / f32(job.turns);
        var flight = Flight(ball.position, end, velocity, gains.xyz / h, window.x, window.y, ball.radius, h * f32(job.turns));

        let index = scratch[ball_row(TIES, a)].x;
        var p = fetch(index, WITH_HIT);
        let flags = p.flags;
        if ball.inverse_mass > 0.0 {
            resolve(&flight, rules_of(p.slot), &p);
        }
        if p.flags != flags || job.turn + 1u == job.turns {
            let frame = frame_of(travel_of(p.slot));
            p.position = point_into(frame, flight.end);
            p.velocity = vector_into(frame, flight.velocity);
            p.home = select(vec3(f32(a + 1u)), p.home, has(flow_of(p.slot).flags, WANDERS));
            store(index, p);
        }
        put_ball(a, Ball(flight.end, ball.radius, flight.velocity, ball.inverse_mass));
    }
}
