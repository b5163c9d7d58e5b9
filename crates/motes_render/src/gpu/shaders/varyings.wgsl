// What the vertex shaders of sprites and ribbons hand to `paint.wgsl`.
#define_import_path motes::varyings

#import motes::{particle, particle::Particle}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    // From -1 to 1 across the sprite.
    @location(0) at: vec2<f32>,
#ifdef RIBBON
    @location(1) color: vec4<f32>,
#else
    @location(1) @interpolate(flat) color: vec4<f32>,
#endif
#ifdef DISC
    @location(2) @interpolate(flat) outline: vec4<f32>,
    @location(3) @interpolate(flat) outline_width: f32,
#endif
#ifdef DISTANCE_FOG
    @location(4) world: vec3<f32>,
#else ifdef NEEDS_WORLD
    @location(4) world: vec3<f32>,
#endif
#ifdef FLIPBOOK
    // The top left corners of this frame and the next, in the texture.
    @location(5) @interpolate(flat) corners: vec4<f32>,
    // The size of a frame, and how far it has faded into the next.
    @location(6) @interpolate(flat) frame: vec3<f32>,
#endif
#ifdef LIT
    @location(7) normal: vec3<f32>,
#endif
#ifdef SOFT
    @location(8) @interpolate(flat) soft: f32,
#endif
#ifdef CUSTOM
    @location(9) life_age: vec2<f32>,
    @location(10) @interpolate(flat) random_time: vec2<f32>,
#endif
}

// `world` is the vertex. `opacity` fades the particle, whatever its blend.
fn describe(p: Particle, world: vec3<f32>, at: vec2<f32>, normal: vec3<f32>, opacity: f32) -> Varyings {
    var out: Varyings;
    var place = world;
    var shown = opacity;
#ifdef FADES_NEAR
    if !particle::is_orthographic() {
        let start = particle::texel(p.emitter + particle::FADES).y;
        shown *= smoothstep(0.5 * start, start, length(particle::to_eye(p.position)));
#ifndef RIBBON
        // What has faded would fill the screen for nothing.
        place = select(p.position, world, shown > 0.0);
#endif
    }
#endif

    out.at = at;
    out.clip = particle::to_clip(place);
#ifdef DEPTH_PASS
    out.clip.z *= particle::FARTHER;
#endif
#ifdef MOTES_PREMULTIPLIED
    out.color = p.color * shown;
#else
    out.color = vec4(p.color.rgb, p.color.a * shown);
#endif

#ifdef DISC
    out.outline = particle::texel(p.emitter + particle::SURFACE);
    out.outline_width = particle::texel(p.emitter + particle::QUAD).w;
#endif
#ifdef DISTANCE_FOG
    out.world = place;
#else ifdef NEEDS_WORLD
    out.world = place;
#endif
#ifdef FLIPBOOK
    let book = particle::texel(p.emitter + particle::FLIPBOOK);
    let frames = frames_of(p, book);
    let rows = floor((frames.xy + 0.5) / book.x);
    let columns = frames.xy - rows * book.x;
    out.corners = vec4(columns.x, rows.x, columns.y, rows.y) / book.xyxy;
    out.frame = vec3(1.0 / book.xy, frames.z);
#endif
#ifdef LIT
    out.normal = normal;
#endif
#ifdef SOFT
    out.soft = particle::texel(p.emitter + particle::FADES).x;
#endif
#ifdef CUSTOM
    out.life_age = vec2(p.life, p.age);
    out.random_time = vec2(p.random, particle::texel(p.emitter + particle::FADES).w);
#endif
    return out;
}

// This frame, the next, and how far it is from one to the other.
fn frames_of(p: Particle, book: vec4<f32>) -> vec3<f32> {
    let count = book.z;
#ifdef BLEND_FRAMES
    let span = count - 1.0;
#else
    let span = count - 1e-3;
#endif
    let start = floor(p.random * count) * particle::texel(p.emitter + particle::ALONG).z;
    let played = start + select(p.age * book.w, saturate(p.life) * span, book.w < 0.0);
    let whole = floor(played) + vec2(0.0, 1.0);
    return vec3(whole - count * floor((whole + 0.5) / count), fract(played));
}

// A width that covers a pixel and a half, and the opacity that keeps the light the same. Anything
// thinner would break up into dots.
fn at_least_a_pixel(width: f32, at: vec3<f32>) -> vec2<f32> {
#ifdef MOTES_OPAQUE
    return vec2(width, 1.0);
#else
    let drawn = max(width, 1.5 * particle::pixel_size(at));
    return vec2(drawn, width / max(drawn, 1e-12));
#endif
}
