// Places the corners of ribbons. An instance is the piece between two points of a strip.
// A point's `details` are its random number, `along`, `u` and `joined`: see `Point` in `strips.rs`.
#define_import_path motes::ribbon

#import motes::{particle, particle::Instance, varyings, varyings::Varyings}

// The next instance in the buffer.
struct Next {
    @location(6) position_size: vec4<f32>,
    @location(7) life_rotation: vec2<f32>,
    @location(8) color: vec4<f32>,
    @location(9) record: u32,
    @location(10) direction_age: vec4<f32>,
    @location(11) details: vec4<f32>,
}

fn describe(index: u32, own: Instance, next: Next) -> Varyings {
    let corner = particle::corner(index);
    // A strip's last point leads nowhere, and its piece has no length.
    var end = own;
    if corner.x > 0.0 && own.details.w > 0.0 {
        end = Instance(next.position_size, next.life_rotation, next.color, next.record, next.direction_age, next.details);
    }
    var p = particle::read(end);

    // `width_along` and `color_along` start so many texels before the record.
    let look = particle::texel(p.record + particle::LOOK);
    let spans = p.record - vec2<u32>(look.xy);
    let width = p.size * particle::sample_curve(spans.x, end.details.y);
    p.color *= particle::sample_gradient(spans.y, end.details.y);

    let toward = particle::direction_or(particle::to_eye(p.position), particle::camera_axes()[2]);
    // A mirror reverses a cross product, reflects an axis that the file gives, and is in a particle's own
    // direction already. `look.z` is 0, 1 or 2 for those.
    let mirror = particle::sprite_mirror(p);
    let hand = mirror.x * mirror.y * mirror.z;
#ifndef FACES_CAMERA
    let across = p.direction * select(select(vec3(hand), mirror, look.z > 0.0), vec3(1.0), look.z > 1.0);
#else
    let across = particle::direction_or(cross(p.direction, toward), vec3(0.0)) * hand * length(p.direction);
#endif
    let widened = varyings::at_least_a_pixel(width, p.position);
    var world = p.position + across * widened.x * (0.5 * corner.y - look.w);
#ifndef FACES_CAMERA
    world = particle::lifted(world);
    let face = particle::direction_or(cross(across, next.position_size.xyz - own.position_size.xyz), toward);
    let normal = face * sign(dot(face, toward));
#else
    let normal = toward + particle::direction_or(across, vec3(0.0)) * corner.y;
#endif
    var out = varyings::describe(p, world, vec2(2.0 * end.details.z - 1.0, corner.y), normal, widened.y);
#ifdef WRITE_MOTION
    out.last = vec4(world, 1.0) * particle::pose_at(p.record + particle::POSE);
#endif
    return out;
}
