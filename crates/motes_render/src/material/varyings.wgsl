// The vertex half of the material: what a look's vertex shader hands to `paint.wgsl`.
//
// A look defines `STRIP` if its quads join into a strip, along which the shape repeats, and `SHADED` if colour
// varies over a triangle. It defines `ON_SURFACE` if no light shines through its quads.
#define_import_path motes::varyings

#import motes::{extras, particle, particle::Particle}

// The material's texels, counted from `particle::MATERIAL`. `paint.rs` writes them.
// `soft`, `near_fade`, the width of a disc's outline, and 1 if a flipbook starts at a random frame.
const NUMBERS = 0u;
const OUTLINE_COLOR = 1u;
// A flipbook has no outline. Its x there is the last mipmap level that keeps the frames apart.
const LAST_LEVEL = 1u;
// Columns, rows, frames, and frames a second. That is negative to play once in a particle's life.
const SHEET = 2u;
// The cutoff, the first frame, one more number of the look's, and where the extras start.
const MORE = 3u;

fn material_texel(p: Particle, nth: u32) -> vec4<f32> {
    return particle::texel(p.record + particle::MATERIAL + nth);
}

fn extras_of(p: Particle) -> u32 {
    return u32(material_texel(p, MORE).w);
}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    // From -1 to 1 across the texture.
    @location(0) at: vec2<f32>,
#ifdef SHADED
    @location(1) color: vec4<f32>,
#else
    @location(1) @interpolate(flat) color: vec4<f32>,
#endif
#ifdef DISC
    @location(2) @interpolate(flat) outline: vec4<f32>,
#endif
#ifdef NEEDS_NUMBERS
    // The width of an outline, the distance that it is soft over, the cutoff, and where the extras start.
    @location(3) @interpolate(flat) numbers: vec4<f32>,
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
#ifdef NEEDS_NORMAL
    // Its w is -1 if a mirror has reversed the winding of a mesh's triangles, and otherwise 1.
    @location(7) normal: vec4<f32>,
#endif
#ifdef NEEDS_LIFE
    // The life, the age and how much is eroded.
    @location(8) life: vec3<f32>,
    // The random number, the effect's time, its scale, and the seconds that textures have scrolled for.
    @location(9) @interpolate(flat) own: vec4<f32>,
#endif
#ifdef CUSTOM
    @location(10) center_size: vec4<f32>,
#ifdef VARIED
    @location(11) @interpolate(flat) attributes: vec4<f32>,
    @location(12) @interpolate(flat) more_attributes: vec4<f32>,
#endif
#endif
#ifdef WRITE_MOTION
    // Where `world` was in the last frame. It is the same, unless the look knows better.
    @location(13) last: vec3<f32>,
#else ifdef SOLID
    @location(13) @interpolate(flat) surface: vec4<f32>,
#endif
}

// A vertex's clip position, with the depth that this pass needs.
fn to_clip(world: vec3<f32>) -> vec4<f32> {
    var clip = particle::to_clip(world);
#ifdef SHADOW_PASS
    // What lies before a directional light's near plane still casts a shadow.
    if particle::is_orthographic() {
        clip.z = min(clip.z, 1.0);
    }
#else ifdef DEPTH_PASS
    clip.z *= particle::FARTHER;
#endif
    return clip;
}

// The output for a vertex at `world`. `at` is its place on the texture, and `opacity` fades the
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
    out.clip = to_clip(place);
#ifdef MOTES_PREMULTIPLIED
    out.color = p.color * shown;
#else
    out.color = vec4(p.color.rgb, p.color.a * shown);
#endif

#ifdef DISC
    out.outline = material_texel(p, OUTLINE_COLOR);
#endif
#ifdef NEEDS_NUMBERS
    let numbers = material_texel(p, NUMBERS);
    out.numbers = vec4(numbers.z, numbers.x * particle::texel(p.record + particle::EFFECT).y, material_texel(p, MORE).xw);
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
    let now = frame_at(p, book, frames.x);
    out.corners = vec4(now.xy, frame_at(p, book, frames.y).xy);
    out.frame = vec4(now.zw, frames.z, material_texel(p, LAST_LEVEL).x);
#endif
#ifdef NEEDS_NORMAL
    out.normal = vec4(normal, 1.0);
#endif
#ifdef NEEDS_LIFE
    let effect = particle::texel(p.record + particle::EFFECT);
    out.life = vec3(p.life, p.age, 0.0);
    out.own = vec4(p.random, effect.x, effect.y, p.age);
#ifdef STRIP
    out.own.w = effect.x;
#endif
#endif
#ifdef EROSION_MAP
    out.life.z = particle::sample_curve(extras_of(p) + extras::EROSION_AMOUNT, p.life);
#endif
#ifdef CUSTOM
    out.center_size = vec4(p.position, p.size);
#ifdef VARIED
    out.attributes = p.attributes[0];
    out.more_attributes = p.attributes[1];
#endif
#endif
    return out;
}

#ifdef MOVES_VERTICES
// The same vertex at another place. What has no size is not shown, and stays as it is.
fn moved(vertex: Varyings, world: vec3<f32>) -> Varyings {
    var out = vertex;
    if vertex.center_size.w > 0.0 {
        out.world = world;
        out.clip = to_clip(world);
#ifdef WRITE_MOTION
        out.last += world - vertex.world;
#endif
    }
    return out;
}
#endif

// The corner and the size of one of the frames that are played, in the texture.
fn frame_at(p: Particle, book: vec4<f32>, nth: f32) -> vec4<f32> {
#ifdef ATLAS
    let first = extras_of(p);
    return particle::texel(first + u32(particle::texel(first + extras::UV_SHIFT).z + nth));
#else
    let cell = nth + material_texel(p, MORE).y;
    let row = floor((cell + 0.5) / book.x);
    return vec4(cell - row * book.x, row, 1.0, 1.0) / book.xyxy;
#endif
}

// The size of a particle's frame, against that of the first.
fn frame_scale(p: Particle) -> vec2<f32> {
    let book = material_texel(p, SHEET);
    return frame_at(p, book, frames_of(p, book).x).zw / frame_at(p, book, 0.0).zw;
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
