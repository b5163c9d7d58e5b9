// Places the corners of billboards.
#import motes::{particle, particle::Instance, varyings, varyings::Varyings}

#ifdef PULLED
// The draw is a list of quads, with four vertices for each instance.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    return place(index % 4u, particle::pull(index / 4u));
}
#else
@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Varyings {
    return place(index, instance);
}
#endif

fn place(index: u32, instance: Instance) -> Varyings {
    let p = particle::read(instance);
    // The pivot, the width over the height, and the seconds that a streak is stretched over.
    let quad = particle::texel(p.record + particle::LOOK);
    var extent = p.size * vec2(quad.z, 1.0);
    var at = particle::corner(index);
#ifdef DISC
    // Half a pixel more all round leaves room for the smoothed edge.
    at *= 1.0 + particle::pixel_size(p.position) / max(extent, vec2(1e-9));
#endif

    let camera = particle::camera_axes();
    var right = camera[0];
    var up = camera[1];
    var center = p.position;
    var opacity = 1.0;
#ifdef STREAK
    let toward = particle::direction_or(particle::to_eye(p.position), camera[2]);
    up = particle::direction_or(p.direction - toward * dot(p.direction, toward), up);
    right = cross(up, toward);
    let seconds = min(quad.w, p.age);
    // The two bottom corners are drawn back along the particle's path.
    center -= p.direction * select(0.0, seconds, at.y < 0.0 && p.size > 0.0);
    let widened = varyings::at_least_a_pixel(extent.x, p.position);
    extent.x = widened.x;
    opacity = widened.y;
#else
#ifdef ON_SURFACE
    let face = particle::direction_or(p.direction, vec3(0.0, 1.0, 0.0));
    right = particle::direction_or(cross(face, vec3(0.0, 0.0, 1.0)), vec3(1.0, 0.0, 0.0));
    up = cross(face, right);
#else
    if any(p.axis != vec3(0.0)) {
        up = p.axis;
        right = particle::direction_or(cross(p.axis, particle::to_eye(p.position)), right);
    }
#endif
    let turn = vec2(cos(p.rotation), sin(p.rotation));
    let turned = right * turn.x + up * turn.y;
    up = up * turn.x - right * turn.y;
    right = turned;
#endif

    let offset = (0.5 * at - quad.xy) * extent;
    var world = center + right * offset.x + up * offset.y;
#ifdef ON_SURFACE
    world = particle::lifted(world);
    let normal = face * sign(dot(face, particle::to_eye(world)));
#else
    // Lit as a dome, a puff has a light side and a dark one.
    let normal = cross(right, up) + right * at.x + up * at.y;
#endif
    return varyings::describe(p, world, at, normal, opacity);
}
