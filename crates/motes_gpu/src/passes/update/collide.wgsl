// The `Collide` stage: colliders and kill zones.

#import motes_gpu::bindings::{has, state, stride}
#import motes_gpu::constants::{BOUNCE, COLLIDED, GROUP, NEWBORN, SOLVED, SWEPT}
#import motes_gpu::integrate::{follow_velocity, integrate}
#import motes_gpu::math::{point_into, point_out, size_scale, vector_into, vector_out}
#import motes_gpu::particle::{Particle, fetch, store, stores_friction, stores_restitution}
#import motes_gpu::pool::{collision_of, frame_of, integration_of, motion_of, shift_of}
#import motes_gpu::query::{share_of, takes_part}
#import motes_gpu::records::{EmitterMotion, KillZone_WORDS, Span, load_KillZone}
#import motes_gpu::sweep::{Sweep, resolve}

// Ends the life of a particle that is in a kill zone, as `program/kill.rs` does.
fn apply_kill_zones(p: ptr<function, Particle>, zones: Span, motion: EmitterMotion, dt: f32) {
    let position = select(point_into(motion.end, p.position), p.position, motion.is_local);
    for (var nth = 0u; nth < zones.count; nth++) {
        let zone = load_KillZone(zones.start + nth * KillZone_WORDS);
        var offset = position - zone.center;
        if zone.is_swept && !has(p.flags, NEWBORN) {
            let path = select(vector_into(motion.end, p.velocity), p.velocity, motion.is_local) * dt - zone.shift;
            offset -= path * saturate(dot(offset, path) / (dot(path, path) + 1e-30));
        }
        let is_within = all(offset >= zone.low) && all(offset <= zone.high) && length(offset) <= zone.radius;
        p.lifetime = select(p.lifetime, zone.cause, is_within == zone.kills_within && p.lifetime >= 0.0);
    }
}

// What is left of the velocity that motion modules have added, as in `collision/sweep.rs`.
fn added_after_hit(added: vec3f, before: vec3f, after: vec3f) -> vec3f {
    let impulse = after - before;
    let by_added = max(-dot(added, impulse), 0.0);
    let by_own = max(dot(added - before, impulse), 0.0);
    return added + impulse * (by_added / (by_added + by_own + 1e-30));
}

@compute @workgroup_size(GROUP)
fn collide(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        if !takes_part(index, SWEPT) {
            continue;
        }
        var p = fetch(index);
        let integration = integration_of(p.slot);
        var collision = collision_of(p.slot);
        collision.restitution = select(collision.restitution, p.restitution, stores_restitution(p));
        collision.friction = select(collision.friction, p.friction, stores_friction(p));
        let motion = motion_of(p.slot);
        let frame = frame_of(motion);
        // The solver has already moved and swept the balls.
        if !has(integration.flags, SOLVED) {
            p.flags &= ~COLLIDED;
            integrate(&p, integration);
            // A pool in local space carries its particles along, and that is part of their motion.
            let carried = shift_of(motion, p.previous) * f32(motion.is_local);
            let frame_velocity = carried / integration.dt;
            var sweep = Sweep(
                point_out(frame, p.previous) - carried * share_of(p),
                point_out(frame, p.position),
                vector_out(frame, p.velocity) + frame_velocity,
                vector_out(frame, p.carried),
                vector_out(frame, integration.acceleration),
                1.0 - share_of(p),
                1.0,
                0.5 * p.size * collision.radius * size_scale(frame),
                integration.dt,
            );
            let speed = distance(sweep.velocity, frame_velocity);
            let has_hit = resolve(&sweep, collision, &p);
            if has_hit {
                p.position = point_into(frame, sweep.end);
                let velocity = vector_into(frame, sweep.velocity - frame_velocity);
                p.carried = added_after_hit(p.carried, p.velocity, velocity) * f32(collision.response == BOUNCE);
                p.velocity = velocity;
                p.spin *= min(distance(sweep.velocity, frame_velocity) / max(speed, 1e-12), 1.0);
            }
            follow_velocity(&p, has_hit && collision.response != BOUNCE);
        }
        apply_kill_zones(&p, collision.kill_zones, motion, integration.dt);
        store(index, p);
    }
}
