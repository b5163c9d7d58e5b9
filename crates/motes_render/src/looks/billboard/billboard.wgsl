// Places the corners of billboards.
#define_import_path motes::billboard

#import motes::{particle, particle::{Instance, Particle}, varyings, varyings::Varyings}

fn describe(index: u32, instance: Instance) -> Varyings {
    let p = particle::read(instance);
    var corner = place(index, p);
#ifdef FLIPS
    let chances = particle::texel(p.record + particle::LOOK + 1u).xy;
    corner.at *= select(vec2(1.0), vec2(-1.0), particle::randoms(p.random, 8u).xy < chances);
#endif
    var out = varyings::describe(p, corner.world, corner.at, corner.normal, corner.opacity);
#ifdef WRITE_MOTION
    out.last = place(index, particle::read_last(instance)).world;
#endif
    return out;
}

struct Corner {
    world: vec3<f32>,
    // From -1 to 1 across the sprite.
    at: vec2<f32>,
    normal: vec3<f32>,
    opacity: f32,
}

// The right, up and front of a sprite, before it is rotated. Under a mirror they are the mirror
// images of those of the sprite that is not.
fn axes_of(p: Particle) -> mat3x3<f32> {
    let camera = particle::camera_axes();
    let mirror = particle::sprite_mirror(p);
    let hand = mirror.x * mirror.y * mirror.z;
#ifdef STREAK
    let toward = particle::direction_or(particle::to_eye(p.position), camera[2]);
    let across_view = p.direction - toward * dot(p.direction, toward);
    let up = particle::direction_or(across_view, camera[1] * mirror.y);
    return mat3x3(cross(up, toward) * hand, up, toward);
#else ifdef FREE
    return p.frame;
#else ifdef ON_SURFACE
    let face = particle::direction_or(p.direction * mirror, vec3(0.0, 1.0, 0.0));
    let right = particle::direction_or(cross(face, vec3(0.0, 0.0, 1.0)), vec3(1.0, 0.0, 0.0));
    return mat3x3(right * mirror, cross(face, right) * mirror, face * mirror);
#else
    var right = camera[0] * mirror.y;
    var up = camera[1] * mirror.y;
    if any(p.axis != vec3(0.0)) {
        up = p.axis * mirror;
        right = particle::direction_or(cross(up, particle::to_eye(p.position)), right);
    }
    return mat3x3(right * hand, up, cross(right, up));
#endif
}

// How an unevenly scaled emitter stretches the plane of a sprite, along the sprite's right and up. It
// takes a circle to the outline of the ellipsoid that `frame` makes of a ball: the square root of
// S = (Bᵀ F)(Bᵀ F)ᵀ, which for a 2×2 matrix is (S + √|S| I) / √(tr S + 2 √|S|).
fn stretch(frame: mat3x3<f32>, axes: mat3x3<f32>) -> mat2x2<f32> {
    let x = axes[0] * frame;
    let y = axes[1] * frame;
    let area = length(cross(x, y));
    let sum = mat2x2(dot(x, x) + area, dot(x, y), dot(x, y), dot(y, y) + area);
    return sum * inverseSqrt(max(sum[0].x + sum[1].y, 1e-20));
}

fn place(index: u32, p: Particle) -> Corner {
    // The pivot, the width over the height, and the seconds that a streak is stretched over.
    let quad = particle::texel(p.record + particle::LOOK);
    var extent = p.size * vec2(quad.z, 1.0) * abs(p.scale.xy);
#ifdef ATLAS
    extent *= varyings::frame_scale(p);
#endif
    var at = particle::corner(index);
#ifdef DISC
    // Half a pixel more all round leaves room for the smoothed edge.
    at *= 1.0 + particle::pixel_size(p.position) / max(extent, vec2(1e-9));
#endif

    let axes = axes_of(p);
    var center = p.position;
    var opacity = 1.0;
#ifdef STREAK
    let turn = mat2x2(1.0, 0.0, 0.0, 1.0);
    // The two bottom corners are drawn back along the particle's path.
    center -= p.direction * select(0.0, min(quad.w, p.age), at.y < 0.0 && p.size > 0.0);
    let widened = varyings::at_least_a_pixel(extent.x, p.position);
    extent.x = widened.x;
    opacity = widened.y;
#else
    let right = vec2(cos(p.rotation), sin(p.rotation));
    let turn = mat2x2(right, vec2(-right.y, right.x));
#endif

#ifdef SNAPS
    // With its corner on the grid, a sprite that is a whole number of cells has all its texels on it.
    let cell = particle::texel(p.record + particle::LOOK + 1u).z;
    let least = (center * axes).xy - (0.5 + quad.xy) * extent;
    center += axes * vec3(round(least / cell) * cell - least, 0.0);
#endif
#ifdef SHADOW_PASS
#ifndef FREE
    // It faces the light here, and would cut through itself as the camera sees it.
    center -= particle::direction_or(particle::to_eye(center), vec3(0.0)) * 0.5 * max(extent.x, extent.y);
#endif
#endif

    var offset = turn * ((0.5 * at - quad.xy) * extent * sign(p.scale.xy));
#ifdef LOCAL
#ifndef FREE
    offset = stretch(p.frame, axes) * offset;
#endif
#endif
    let world = center + axes[0] * offset.x + axes[1] * offset.y;
#ifdef ON_SURFACE
    let normal = axes[2] * sign(dot(axes[2], particle::to_eye(world)));
    return Corner(particle::lifted(world), at, normal, opacity);
#else ifdef FREE
    let face = particle::direction_or(cross(axes[0], axes[1]), axes[2]);
    return Corner(world, at, face * sign(dot(face, particle::to_eye(world))), opacity);
#else
#ifdef NORMAL_MAP
    return Corner(world, at, axes[2], opacity);
#else
    // Lit as a dome, a puff has a light side and a dark one.
    return Corner(world, at, axes * vec3(turn * at, 1.0), opacity);
#endif
#endif
}
