// Billboards.
#import motes::{particle, particle::Instance, output}

#ifdef DISTANCE_FOG
#import bevy_pbr::{mesh_view_bindings::{fog, view}, pbr_functions::apply_fog}
#endif

@group(#{MOTES_GROUP}) @binding(1) var picture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(2) var picture_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    // From -1 to 1 across the sprite.
    @location(0) at: vec2<f32>,
    @location(1) @interpolate(flat) color: vec4<f32>,
#ifdef DISC
    @location(2) @interpolate(flat) outline: vec4<f32>,
    @location(4) @interpolate(flat) outline_width: f32,
#endif
#ifdef DISTANCE_FOG
    @location(3) world: vec3<f32>,
#endif
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Varyings {
    let p = particle::read(instance);
    let quad = particle::texel(instance.emitter + particle::QUAD);
    let extent = p.size * vec2(quad.z, 1.0);

    var out: Varyings;
    out.color = p.color;
    out.at = particle::corner(index);
#ifdef DISC
    out.outline = particle::texel(instance.emitter + particle::SURFACE);
    out.outline_width = quad.w;
    // Half a pixel more all round leaves room for the smoothed edge.
    out.at *= 1.0 + particle::pixel_size(p.position) / max(extent, vec2(1e-9));
#endif

    let camera = particle::camera_axes();
    var right = camera[0];
    var up = camera[1];
    let axis = particle::texel(instance.emitter + particle::AXIS).xyz;
    if any(axis != vec3(0.0)) {
        up = axis;
        right = particle::direction_or(cross(axis, particle::to_eye(p.position)), right);
    }

    let offset = (0.5 * out.at - quad.xy) * extent;
    let turn = vec2(cos(p.rotation), sin(p.rotation));
    let world = p.position
        + right * (offset.x * turn.x - offset.y * turn.y)
        + up * (offset.x * turn.y + offset.y * turn.x);
    out.clip = particle::to_clip(world);
#ifdef DEPTH_PASS
    out.clip.z *= particle::FARTHER;
#endif
#ifdef DISTANCE_FOG
    out.world = world;
#endif
    return out;
}

// How much of a pixel lies where `depth` is positive.
fn coverage(depth: f32, pixel: f32) -> f32 {
    return saturate(depth / pixel + 0.5);
}

struct Shade {
    color: vec4<f32>,
    // How much of the pixel the shape covers.
    mask: f32,
}

fn shade(in: Varyings) -> Shade {
    var out = Shade(in.color, 1.0);
    let pixel = max(length(vec2(dpdx(in.at.y), dpdy(in.at.y))), 1e-6);
#ifdef DISC
    let depth = 1.0 - length(in.at);
    out.mask = coverage(depth, pixel);
    let fill = select(1.0, coverage(depth - in.outline_width, pixel), in.outline_width > 0.0);
    let inner = fill / max(out.mask, fill + 1e-6);
    let alpha = mix(in.outline.a, 1.0, inner);
    out.color = vec4(mix(in.outline.rgb, in.color.rgb, inner / max(alpha, 1e-6)), in.color.a * alpha);
#else ifdef TRIANGLE
    let side = 0.5 - dot(vec2(abs(in.at.x), in.at.y), vec2(0.8660254, 0.5));
    out.mask = coverage(min(side, in.at.y + 0.5), pixel);
#else ifdef GLOW
    // A Gaussian, brought down to nothing at the rim.
    let squared = dot(in.at, in.at);
    let rim = saturate(1.0 - squared);
    out.mask = exp(-3.5 * squared) * rim * rim;
#else ifdef TEXTURE
    out.color *= textureSample(picture, picture_sampler, in.at * vec2(0.5, -0.5) + 0.5);
#endif
    return out;
}

#ifdef DEPTH_PASS

@fragment
#ifdef WRITE_NORMAL
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
#else
fn fragment(in: Varyings) {
#endif
    let sprite = shade(in);
    if sprite.color.a * sprite.mask < 0.5 {
        discard;
    }
#ifdef WRITE_NORMAL
    return vec4(particle::camera_axes()[2] * 0.5 + 0.5, 1.0);
#endif
}

#else

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let sprite = shade(in);
    var light = sprite.color.rgb;
    // How much of its own light the sprite gives, and how much of the background it hides.
    var gives = sprite.color.a * sprite.mask;
    var hides = gives;
#ifdef MOTES_OPAQUE
    if hides < 0.5 {
        discard;
    }
    gives = 1.0;
    hides = 1.0;
#else ifdef MOTES_ADD
    hides = 0.0;
#else ifdef MOTES_PREMULTIPLIED
    gives = sprite.mask;
#endif

#ifdef DISTANCE_FOG
    // Fog dims the sprite's light, and shows in place of only as much as the sprite hides.
    let haze = apply_fog(fog, vec4(0.0), in.world, view.world_position, in.clip.xy).rgb;
    let clear = apply_fog(fog, vec4(1.0), in.world, view.world_position, in.clip.xy).rgb - haze;
#ifdef MOTES_MULTIPLY
    light = mix(vec3(1.0), light, clear);
#else
    light = light * clear + haze * hides / max(gives, 1e-6);
#endif
#endif

#ifndef MOTES_MULTIPLY
    light = output::tonemap(light);
#endif
    return vec4(output::encode(light) * gives, hides);
}

#endif
