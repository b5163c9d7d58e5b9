// Sweeps a particle against its pool's colliders, by the same method as the CPU.

#define_import_path motes_gpu::sweep

#import motes_gpu::constants::{BOUNCE, COLLIDED, HIT_EVENT, KILL, MESH, NONE, STICK}
#import motes_gpu::events::push_event
#import motes_gpu::math::{
    at_most, between, direction_or, greatest, pack_direction, point_into, point_out, rotate,
}
#import motes_gpu::particle::Particle
#import motes_gpu::pieces::{begin_search, nearest_surface, next_piece}
#import motes_gpu::records::{Collider, Collision, Pose, load_Collider}
#import motes_gpu::tree::next_item

// After this many hits in one sweep, a particle waits at the last.
const MAX_HITS: u32 = 4u;

// What is left of a particle's path in a step, in the world's frame.
struct Sweep {
    start: vec3f,
    end: vec3f,
    velocity: vec3f,
    // The part of that which motion modules add. It presses on a surface and does not bounce.
    added: vec3f,
    acceleration: vec3f,
    // The fractions of the step at which it is at `start` and at `end`.
    since: f32,
    until: f32,
    radius: f32,
    // The length of the whole step.
    dt: f32,
}

// The first point at which a sweep touches a collider.
struct Impact {
    // The collider's address, or `NONE` if nothing is hit.
    collider: u32,
    // The fraction of the sweep at which it is hit.
    t: f32,
    // These two are in the collider's frame.
    point: vec3f,
    normal: vec3f,
    depth: f32,
    skin: f32,
}

// An impact in the world's frame.
struct Contact {
    normal: vec3f,
    // The particle's velocity relative to the surface, and its speed toward it.
    relative: vec3f,
    speed: f32,
    // The surface's velocity, and how far it moves in the rest of the sweep.
    surface: vec3f,
    carried: vec3f,
    // The seconds of the sweep that are left.
    left: f32,
}

fn frame_at(collider: Collider, t: f32) -> Pose { return between(collider.start, collider.end, t); }

// How far a point that is fixed to a collider moves between two of its frames.
fn carry(earlier: Pose, later: Pose, point: vec3f) -> vec3f {
    let swung = rotate(later.rotation, point_into(earlier, point)) - (point - earlier.translation);
    return later.translation - earlier.translation + select(swung, vec3(0.0), all(later.rotation == earlier.rotation));
}

// A few roundings of numbers of this size. See `Skin` in `collision/path.rs`.
fn skin_for(magnitude: f32) -> f32 { return 2e-5 + 1e-6 * magnitude; }

fn first_impact(sweep: Sweep, collision: Collision, only_still: bool) -> Impact {
    var first = Impact(NONE, 2.0, vec3(0.0), vec3(0.0), 0.0, 0.0);
    var first_order = NONE;
    let thickest = skin_for(greatest(abs(sweep.start)));
    let reach = sweep.radius + 2.0 * thickest;
    var cursor = collision.colliders;
    loop {
        let address = next_item(&cursor, min(sweep.start, sweep.end) - reach, max(sweep.start, sweep.end) + reach, collision.layers);
        if address == NONE {
            break;
        }
        let collider = load_Collider(address);
        let meets = (collider.memberships & collision.filters) != 0u && (collision.memberships & collider.filters) != 0u;
        if (only_still && !collider.is_still) || (collider.is_foreign && !meets) {
            continue;
        }
        let frame = frame_at(collider, sweep.since);
        let start = point_into(frame, sweep.start);
        let is_level = all(frame.rotation.xz == vec2(0.0)) && collider.kind != MESH;
        let path = point_into(frame_at(collider, sweep.until), sweep.end) - start;
        let seen = vec3(1.0, 1.0, f32(!collider.is_prism));
        var search = begin_search(collider, start * seen, path * seen, reach);
        loop {
            let piece = next_piece(collider, &search);
            if piece == NONE {
                break;
            }
            // Newton's method, which never steps past a convex surface.
            var t = 0.0;
            for (var tries = 15; tries >= 0; tries--) {
                let nearest = nearest_surface(collider, piece, (start + path * t) * seen, path);
                let across = dot(abs(sweep.start), abs(rotate(frame.rotation, nearest.xyz)));
                let skin = min(skin_for(max(across, select(greatest(abs(start)), 0.0, is_level))), thickest);
                let separation = nearest.w - (sweep.radius + skin);
                let closing = -dot(path, nearest.xyz);
                let enters = separation - closing * (1.0 - t) < -0.25 * skin || separation < -0.5 * skin;
                let stuck = collision.response == STICK && separation < skin;
                let escapes = collision.response == KILL && nearest.w > 0.0 && closing < 0.0;
                if (!enters && !stuck) || escapes {
                    break;
                } else if separation < 0.25 * skin || stuck || tries == 0 {
                    let wins_tie = select(collider.order < first_order, separation < -first.depth, collider.order == first_order);
                    if t < first.t || (t == first.t && wins_tie) {
                        first = Impact(address, t, start + path * t, nearest.xyz, -min(separation, skin), skin);
                        first_order = collider.order;
                    }
                    break;
                }
                t += separation / closing;
            }
        }
    }
    return first;
}

// Moves the start of a sweep to an impact.
fn advance_to(sweep: ptr<function, Sweep>, impact: Impact) -> Contact {
    let collider = load_Collider(impact.collider);
    sweep.since += (sweep.until - sweep.since) * impact.t;
    let frame = frame_at(collider, sweep.since);
    let left = (sweep.until - sweep.since) * sweep.dt;
    let normal = rotate(frame.rotation, impact.normal);
    // A path that is straight in a turning frame is not so in the world.
    let straight = sweep.start + (sweep.end - sweep.start) * impact.t;
    let turns = any(collider.start.rotation != collider.end.rotation);
    sweep.start = select(straight, point_out(frame, impact.point), turns) + normal * impact.depth;
    let surface = carry(collider.start, collider.end, sweep.start) / sweep.dt;
    let relative = sweep.velocity - sweep.acceleration * left - surface;
    let carried = carry(frame, frame_at(collider, sweep.until), sweep.start);
    return Contact(normal, relative, -dot(relative, normal), surface, carried, left);
}

// A relative velocity after a hit, with Coulomb friction.
fn rebound(velocity: vec3f, normal: vec3f, restitution: f32, friction: f32) -> vec3f {
    let along = dot(velocity, normal);
    let normal_impulse = max(-along, 0.0) * (1.0 + restitution);
    let sliding = velocity - normal * along;
    return sliding - at_most(sliding, friction * normal_impulse) + normal * (along + normal_impulse);
}

// A hit slower than this is resting contact.
fn resting_speed(acceleration: vec3f, dt: f32) -> f32 { return 3.0 * length(acceleration) * dt; }

// Makes the rest of a sweep slide along a surface. `other` is the normal of a surface that it was
// sliding on already, or zero, and `before` its velocity before that one deflected it.
fn slide(sweep: ptr<function, Sweep>, contact: Contact, friction: f32, other: vec3f, before: vec3f) {
    var sliding = rebound(sweep.velocity - contact.surface, contact.normal, 0.0, friction);
    let crease = direction_or(cross(other, contact.normal), vec3(0.0));
    let is_wedged = min(dot(rebound(before - contact.surface, contact.normal, 0.0, 0.0), other), dot(sliding, other)) < 0.0;
    if is_wedged && any(crease != vec3(0.0)) {
        sliding = crease * dot(sliding, crease);
    }
    sweep.end = sweep.start + contact.carried + sliding * contact.left;
    sweep.velocity = contact.surface + sliding;
}

// Follows a sweep through its hits, and returns whether there were any. It records the last on the
// particle, and may end its life.
fn resolve(sweep: ptr<function, Sweep>, collision: Collision, p: ptr<function, Particle>) -> bool {
    let origin = vec4(sweep.start, sweep.since);
    var hits = 0u;
    var pressed = false;
    var sliding_on = vec3(0.0);
    var before = vec3(0.0);
    // What a moving collider presses against a still one must stay on its side of the still one. So
    // there may be a last sweep, from the start again, against the still colliders alone.
    var is_last = false;
    loop {
        let impact = first_impact(*sweep, collision, is_last);
        if impact.collider != NONE {
            let contact = advance_to(sweep, impact);
            if is_last {
                sweep.end = sweep.start;
                sweep.velocity = rebound(sweep.velocity, contact.normal, 0.0, collision.friction);
                break;
            }
            hits++;
            pressed = pressed || impact.depth > impact.skin;
            let own_speed = contact.speed + min(dot(sweep.added, contact.normal), 0.0);
            let is_impact = select(own_speed, contact.speed, impact.t > 0.0) > max(resting_speed(sweep.acceleration, sweep.dt), impact.skin / sweep.dt);
            if collision.response == KILL || (is_impact && (impact.t > 0.0 || collision.response == BOUNCE)) {
                let position = sweep.start - contact.normal * sweep.radius;
                let leaving = contact.surface + reflect(contact.relative, contact.normal);
                p.hit_position = position;
                p.hit_normal = pack_direction(contact.normal);
                p.hit_leaving = leaving;
                p.hit_speed = max(contact.speed, 0.0);
                p.hit_collider = impact.collider;
                p.flags |= COLLIDED;
                if collision.reports_hits {
                    p.hit_event = push_event(HIT_EVENT, *p, position, contact.normal, max(contact.speed, 0.0), impact.collider);
                }
            }

            if collision.response != BOUNCE {
                sweep.end = sweep.start + contact.carried;
                sweep.velocity = contact.surface;
                p.lifetime = select(p.lifetime, -abs(p.lifetime), collision.response == KILL);
                break;
            } else if is_impact && own_speed * collision.restitution > length(sweep.acceleration) * sweep.dt {
                let leaving = contact.surface + rebound(contact.relative, contact.normal, collision.restitution, collision.friction);
                sweep.velocity = leaving + sweep.acceleration * contact.left;
                sweep.end = sweep.start + (leaving + sweep.velocity) * (0.5 * contact.left);
                sliding_on = vec3(0.0);
            } else {
                let arriving = sweep.velocity;
                slide(sweep, contact, collision.friction, sliding_on, before);
                sliding_on = contact.normal;
                before = arriving;
            }
            if hits < MAX_HITS {
                continue;
            }
            sweep.end = sweep.start + contact.carried;
            sweep.velocity = select(sweep.velocity, contact.surface, any(sliding_on != vec3(0.0)));
        }
        if is_last || !(pressed || hits == MAX_HITS) || !collision.has_several {
            break;
        }
        is_last = true;
        sweep.start = origin.xyz;
        sweep.since = origin.w;
    }
    return hits > 0u;
}
