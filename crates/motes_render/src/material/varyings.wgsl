// The vertex half of the sprite material: what a look's vertex shader hands to `paint.wgsl`.
//
// A look defines `STRIP` if its quads join into a strip. Colour then varies over a quad, and the
// shape repeats along x. It defines `ON_SURFACE` if no light shines through its quads.
#define_import_path motes::varyings

#import motes::{particle, particle::Particle}

// The material's texels, counted from `particle::MATERIAL`. `sprite.rs` writes them.
// `soft`, `near_fade`, the width of a disc's outline, and 1 if a flipbook starts at a random frame.
const NUMBERS = 0u;
const OUTLINE_COLOR = 1u;
// A flipbook has no outline. Its x there is the last mipmap level that keeps the frames apart.
const LAST_LEVEL = 1u;
// Columns, rows, frames, and frames a second. That is negative to play once in a particle's life.
const SHEET = 2u;

fn material_texel(p: Particle, nth: u32) -> vec4<f32> {
    return particle::texel(p.record + particle::MATERIAL + nth);
}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    // From -1 to 1 across the sprite.
    @location(0) at: vec2<f32>,
#ifdef STRIP
    @location(1) color: vec4<f32>,
#else
    @location(1) @interpolate(flat) color: vec4<f32>,
#endif
#ifdef DISC
    @location(2) @interpolate(flat) outline: vec4<f32>,
    @location(3) @interpolate(flat) outline_width: f32,
#endif
#ifdef NEEDS_WORLD
    @location(4) world: vec3<f32>,
#endif
#ifdef FLIPBOOK
    // The top left corners of this frame and the next, in the texture.
    @location(5) @interpolate(flat) corners: vec4<f32>,
    // The size of a frame, how far it has faded into the next, and the last mipmap level to use.
    @location(6) @interpolate(flat) frame: vec4<f32>,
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
#ifdef VARIED
    @location(12) @interpolate(flat) attributes: vec4<f32>,
    @location(13) @interpolate(flat) more_attributes: vec4<f32>,
#endif
#endif
#ifdef WRITE_MOTION
    // Where `world` was in the last frame. It is the same, unless the look knows better.
    @location(11) last: vec3<f32>,
#endif
}

// The output for a vertex at `world`. `at` is its place on the sprite, and `opacity` fades the
// particle whatever its blend.
fn describe(p: Particle, world: vec3<f32>, at: vec2<f32>, normal: vec3<f32>, opacity: f32) -> Varyings {
    var out: Varyings;
    var place = world;
    var shown = opacity;
#ifdef FADES_NEAR
    if !particle::is_orthographic() {
        let start = material_texel(p, NUMBERS).y;
        shown *= smoothstep(0.5 * start, start, length(particle::to_eye(p.position)));
#ifndef STRIP
        // A sprite that has faded away is collapsed, since it could still cover the whole screen.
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
    out.outline = material_texel(p, OUTLINE_COLOR);
    out.outline_width = material_texel(p, NUMBERS).z;
#endif
#ifdef NEEDS_WORLD
    out.world = place;
#endif
#ifdef WRITE_MOTION
    out.last = place;
#endif
#ifdef FLIPBOOK
    let book = material_texel(p, SHEET);
    let frames = frames_of(p, book);
    let rows = floor((frames.xy + 0.5) / book.x);
    let columns = frames.xy - rows * book.x;
    out.corners = vec4(columns.x, rows.x, columns.y, rows.y) / book.xyxy;
    out.frame = vec4(1.0 / book.xy, frames.z, material_texel(p, LAST_LEVEL).x);
#endif
#ifdef LIT
    out.normal = normal;
#endif
#ifdef SOFT
    out.soft = material_texel(p, NUMBERS).x * particle::texel(p.record + particle::EFFECT).y;
#endif
#ifdef CUSTOM
    out.life_age = vec2(p.life, p.age);
    out.random_time = vec2(p.random, particle::texel(p.record + particle::EFFECT).x);
#ifdef VARIED
    out.attributes = p.attributes[0];
    out.more_attributes = p.attributes[1];
#endif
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
    let start = floor(p.random * count) * material_texel(p, NUMBERS).w;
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
