// The `Collide` stage: follows a particle through its hits, as `contact/flight.rs` does.

// After this many hits in one flight, a particle waits at the last.
const MAX_HITS = 4u;

// What is left of a flight, in the world.
struct Flight {
    start: vec3f,
    end: vec3f,
    velocity: vec3f,
    acceleration: vec3f,
    // The fractions of the step at which it is at `start` and at `end`.
    since: f32,
    until: f32,
    radius: f32,
    // The length of the whole step.
    dt: f32,
}

struct Impact {
    // An address, or `NONE`.
    obstacle: u32,
    t: f32,
    // These two are in the obstacle's frame.
    point: vec3f,
    normal: vec3f,
    depth: f32,
}

struct Meeting {
    normal: vec3f,
    relative: vec3f,
    speed: f32,
    surface: vec3f,
    carried: vec3f,
    left: f32,
}

fn axis_of(nth: u32) -> vec3f { return vec3f(vec3(0u, 1u, 2u) == vec3(nth)); }

// The outward direction, and the distance.
fn distance_to(solid: Obstacle, piece: u32, point: vec3f) -> vec4f {
    if solid.kind == PLANE {
        return vec4(Y, point.y);
    } else if solid.kind == CONTAINER {
        let inward = axis_of(piece % 3u) * select(-1.0, 1.0, piece < 3u);
        return vec4(inward, dot(solid.half, abs(inward)) + dot(point, inward));
    }
    let outside = point - clamp(point, -solid.half, solid.half);
    if length(outside) > 1e-12 {
        return vec4(outside / length(outside), length(outside) - solid.radius);
    }
    let depth = abs(point) - solid.half;
    let axis = axis_of(select(select(2u, 1u, depth.y >= depth.z), 0u, depth.x >= greatest(depth)));
    return vec4(axis * select(-1.0, 1.0, dot(point, axis) >= 0.0), greatest(depth) - solid.radius);
}

// A bit for each piece that may reach into a box.
fn pieces_in(solid: Obstacle, low: vec3f, high: vec3f) -> u32 {
    if solid.kind == PLANE {
        return u32(low.y <= 0.0);
    } else if solid.kind == CONTAINER {
        return dot(vec3u(low <= -solid.half), vec3(1u, 2u, 4u)) | dot(vec3u(high >= solid.half), vec3(8u, 16u, 32u));
    }
    return u32(all(low <= solid.half + solid.radius) && all(high >= -solid.half - solid.radius));
}

fn frame_at(solid: Obstacle, t: f32) -> Pose { return between(solid.start, solid.end, t); }

// How far a point that is fixed to an obstacle moves between two of its frames.
fn carry(earlier: Pose, later: Pose, point: vec3f) -> vec3f {
    let swung = rotate(later.rotation, point_into(earlier, point)) - (point - earlier.translation);
    return later.translation - earlier.translation + select(swung, vec3(0.0), all(later.rotation == earlier.rotation));
}

fn first_impact(flight: Flight, rules: Rules, skin: f32, only_still: bool) -> Impact {
    var first = Impact(NONE, 2.0, vec3(0.0), vec3(0.0), 0.0);
    let radius = flight.radius + skin;
    for (var nth = 0u; nth < rules.obstacles.count; nth++) {
        let address = orders[rules.obstacles.start + nth];
        let solid = load_Obstacle(address);
        let start = point_into(frame_at(solid, flight.since), flight.start);
        let path = point_into(frame_at(solid, flight.until), flight.end) - start;
        var pieces = pieces_in(solid, min(start, start + path) - radius - skin, max(start, start + path) + radius + skin);
        for (pieces *= u32(solid.is_still || !only_still); pieces != 0u; pieces &= pieces - 1u) {
            // Newton's method, which never steps past a convex surface.
            var t = 0.0;
            for (var tries = 15; tries >= 0; tries--) {
                let nearest = distance_to(solid, firstTrailingBit(pieces), start + path * t);
                let gap = nearest.w - radius;
                let closing = -dot(path, nearest.xyz);
                let enters = gap - closing * (1.0 - t) < -0.25 * skin || gap < -0.5 * skin;
                let stuck = rules.response == STICK && gap < skin;
                let escapes = rules.response == KILL && nearest.w > 0.0 && closing < 0.0;
                if (!enters && !stuck) || escapes {
                    break;
                } else if gap < 0.25 * skin || stuck || tries == 0 {
                    if t < first.t || (t == first.t && address == first.obstacle && gap < -first.depth) {
                        first = Impact(address, t, start + path * t, nearest.xyz, -min(gap, skin));
                    }
                    break;
                }
                t += gap / closing;
            }
        }
    }
    return first;
}

fn fly_to(flight: ptr<function, Flight>, impact: Impact) -> Meeting {
    let solid = load_Obstacle(impact.obstacle);
    flight.since += (flight.until - flight.since) * impact.t;
    let frame = frame_at(solid, flight.since);
    let left = (flight.until - flight.since) * flight.dt;
    let normal = rotate(frame.rotation, impact.normal);
    // A path that is straight in a turning frame is not so in the world.
    let straight = flight.start + (flight.end - flight.start) * impact.t;
    let turns = any(solid.start.rotation != solid.end.rotation);
    flight.start = select(straight, point_out(frame, impact.point), turns) + normal * impact.depth;
    let surface = carry(solid.start, solid.end, flight.start) / flight.dt;
    let relative = flight.velocity - flight.acceleration * left - surface;
    let carried = carry(frame, frame_at(solid, flight.until), flight.start);
    return Meeting(normal, relative, -dot(relative, normal), surface, carried, left);
}

// A relative velocity after a hit, with Coulomb friction.
fn rebound(velocity: vec3f, normal: vec3f, restitution: f32, friction: f32) -> vec3f {
    let along = dot(velocity, normal);
    let push = max(-along, 0.0) * (1.0 + restitution);
    let sliding = velocity - normal * along;
    return sliding - at_most(sliding, friction * push) + normal * (along + push);
}

// A hit slower than this is resting contact.
fn resting_speed(acceleration: vec3f, dt: f32) -> f32 { return 3.0 * length(acceleration) * dt; }

// `other` is the normal of a surface that it was sliding on already, or zero, and `before` its
// velocity before that one turned it.
fn slide(flight: ptr<function, Flight>, at: Meeting, friction: f32, other: vec3f, before: vec3f) {
    var sliding = rebound(flight.velocity - at.surface, at.normal, 0.0, friction);
    let crease = direction_or(cross(other, at.normal), vec3(0.0));
    let is_wedged = min(dot(rebound(before - at.surface, at.normal, 0.0, 0.0), other), dot(sliding, other)) < 0.0;
    if is_wedged && any(crease != vec3(0.0)) {
        sliding = crease * dot(sliding, crease);
    }
    flight.end = flight.start + at.carried + sliding * at.left;
    flight.velocity = at.surface + sliding;
}

// Returns whether there were any hits. It notes the last on the particle, and may end its life.
fn resolve(flight: ptr<function, Flight>, rules: Rules, p: ptr<function, Particle>) -> bool {
    let skin = 2e-5 + 1e-6 * greatest(abs(flight.start));
    let origin = vec4(flight.start, flight.since);
    let slowest = max(resting_speed(flight.acceleration, flight.dt), skin / flight.dt);
    var hits = 0u;
    var pressed = false;
    var sliding_on = vec3(0.0);
    var before = vec3(0.0);
    // What a moving obstacle presses against a still one stays on its side of the still one. So
    // there may be a last search, from the start again, of those alone.
    var is_last = false;
    loop {
        let impact = first_impact(*flight, rules, skin, is_last);
        if impact.obstacle != NONE {
            let at = fly_to(flight, impact);
            if is_last {
                flight.end = flight.start;
                flight.velocity = rebound(flight.velocity, at.normal, 0.0, rules.friction);
                break;
            }
            hits++;
            pressed = pressed || impact.depth > skin;
            let struck = at.speed > slowest;
            if rules.response == KILL || (struck && (impact.t > 0.0 || rules.response == BOUNCE)) {
                let position = flight.start - at.normal * flight.radius;
                let leaving = at.surface + reflect(at.relative, at.normal);
                p.hit = Hit(position, pack_direction(at.normal), leaving, impact.obstacle);
                p.flags |= STRUCK;
                if rules.reports_hits {
                    leave_note(HIT_NOTE, *p, position, at.normal, max(at.speed, 0.0), impact.obstacle);
                }
            }

            if rules.response != BOUNCE {
                flight.end = flight.start + at.carried;
                flight.velocity = at.surface;
                p.lifetime = select(p.lifetime, 0.0, rules.response == KILL);
                break;
            } else if struck && at.speed * rules.restitution > length(flight.acceleration) * flight.dt {
                let leaving = at.surface + rebound(at.relative, at.normal, rules.restitution, rules.friction);
                flight.velocity = leaving + flight.acceleration * at.left;
                flight.end = flight.start + (leaving + flight.velocity) * (0.5 * at.left);
                sliding_on = vec3(0.0);
            } else {
                let arriving = flight.velocity;
                slide(flight, at, rules.friction, sliding_on, before);
                sliding_on = at.normal;
                before = arriving;
            }
            if hits < MAX_HITS {
                continue;
            }
            flight.end = flight.start + at.carried;
            flight.velocity = select(flight.velocity, at.surface, any(sliding_on != vec3(0.0)));
        }
        if is_last || !(pressed || hits == MAX_HITS) || rules.obstacles.count < 2u {
            break;
        }
        is_last = true;
        flight.start = origin.xyz;
        flight.since = origin.w;
    }
    return hits > 0u;
}

// `position` is in the emitter's frame.
fn is_in_kill_zone(zones: Span, position: vec3f) -> bool {
    var dies = false;
    for (var nth = 0u; nth < zones.count; nth++) {
        let zone = load_KillZone(zones.start + nth * KillZone_WORDS);
        let offset = position - zone.center;
        let is_within = all(offset >= zone.low) && all(offset <= zone.high) && length(offset) <= zone.radius;
        dies = dies || is_within == zone.kills_within;
    }
    return dies;
}

@compute @workgroup_size(GROUP)
fn collide(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        if !takes_part(index, SWEPT) {
            continue;
        }
        var p = fetch(index, WITH_HIT);
        let flow = flow_of(p.slot);
        let rules = rules_of(p.slot);
        let travel = travel_of(p.slot);
        let frame = frame_of(travel);
        // The solver has moved and swept its own.
        if !has(flow.flags, SOLVED) {
            p.flags = p.flags & ~(STRUCK | TRACKED) | select(0u, TRACKED, rules.obstacles.count > 0u);
            integrate(&p, flow);
            var flight = Flight(
                point_out(frame, p.previous),
                point_out(frame, p.position),
                vector_out(frame, p.velocity),
                vector_out(frame, flow.acceleration),
                1.0 - share_of(p),
                1.0,
                0.5 * p.size * rules.radius * size_scale(frame),
                flow.dt,
            );
            let speed = length(flight.velocity);
            if resolve(&flight, rules, &p) {
                p.position = point_into(frame, flight.end);
                p.velocity = vector_into(frame, flight.velocity);
                p.spin *= min(length(flight.velocity) / max(speed, 1e-12), 1.0);
            }
        }
        if is_in_kill_zone(rules.kill_zones, select(point_into(travel.end, p.position), p.position, travel.is_local)) {
            p.lifetime = 0.0;
        }
        store(index, p);
    }
}
