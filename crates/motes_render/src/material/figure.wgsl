// A look's own shape or texture.
#define_import_path motes::figure

#import motes::{particle, textures, varyings::Varyings}

struct Figure {
    color: vec4<f32>,
    // How much of the pixel the shape covers.
    mask: f32,
    // The alpha of the texture alone.
    density: f32,
}

// Where a shape or a frame that repeats starts again.
fn wrapped(uv: vec2<f32>) -> vec2<f32> {
#ifdef WRAPS
    return fract(uv);
#else ifdef STRIP
    return vec2(uv.x - max(ceil(uv.x - 1.001), 0.0), uv.y);
#else
    return uv;
#endif
}

#ifdef FLIPBOOK
// A flipbook's frame, or its mix of two, with nothing of the frames around them.
fn sample(image: texture_2d<f32>, filtering: sampler, in: Varyings, at: vec2<f32>) -> vec4<f32> {
    let size = textureDimensions(image);
    let dx = dpdx(at) * in.frame.xy * vec2<f32>(size);
    let dy = dpdy(at) * in.frame.xy * vec2<f32>(size);
    // The hundredth keeps a frame that is drawn at its own size on level 0, whatever the rounding.
    let wanted = 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)), 1e-20)) + particle::mip_bias() - 0.01;
    let level = clamp(wanted, 0.0, in.frame.w);

    // The filter reaches half a texel of the coarser level. Where a frame is not a whole number of
    // those, its edge is up to half a texel from where it should be.
    let texels = vec2<f32>(max(size >> vec2(u32(ceil(level))), vec2(1u)));
    let per_frame = texels * in.frame.xy;
    let edge = select(vec2(1.0), vec2(0.5), abs(per_frame - round(per_frame)) < vec2(1e-3)) / texels;
    let margin = min(edge, 0.5 * in.frame.xy);
    let uv = min(max(wrapped(at) * in.frame.xy, margin), in.frame.xy - margin);

    let now = textureSampleLevel(image, filtering, in.corners.xy + uv, level);
#ifdef BLEND_FRAMES
    let next = textureSampleLevel(image, filtering, in.corners.zw + uv, level);
#ifdef MOTES_PREMULTIPLIED
    return mix(now, next, in.frame.z);
#else
    let alpha = mix(now.a, next.a, in.frame.z);
    return vec4(mix(now.rgb, next.rgb, in.frame.z * next.a / max(alpha, 1e-6)), alpha);
#endif
#else
    return now;
#endif
}
#else
fn sample(image: texture_2d<f32>, filtering: sampler, in: Varyings, at: vec2<f32>) -> vec4<f32> {
    return textureSampleBias(image, filtering, at, particle::mip_bias());
}
#endif

// How much of a pixel lies where `depth` is positive.
fn coverage(depth: f32, pixel: f32) -> f32 {
    return saturate(depth / pixel + 0.5);
}

// The shape or the texture at `uv`, multiplied by a colour.
fn figure(in: Varyings, uv: vec2<f32>, color: vec4<f32>) -> Figure {
    var out = Figure(color, 1.0, 1.0);
    let pixel = max(2.0 * length(vec2(dpdx(uv.y), dpdy(uv.y))), 1e-6);
    var at = (wrapped(uv) - 0.5) * vec2(2.0, -2.0);

#ifdef DISC
    let depth = 1.0 - length(at);
    out.mask = coverage(depth, pixel);
    let fill = select(1.0, coverage(depth - in.numbers.x, pixel), in.numbers.x > 0.0);
    let inner = fill / max(out.mask, fill + 1e-6);
    let alpha = mix(in.outline.a, 1.0, inner);
    out.color = vec4(mix(in.outline.rgb, color.rgb, inner / max(alpha, 1e-6)), color.a * alpha);
#else ifdef TRIANGLE
    // The distance inside the two sloping sides, whose normals are 30 degrees above the x axis.
    let side = 0.5 - dot(vec2(abs(at.x), at.y), vec2(0.8660254, 0.5));
    out.mask = coverage(min(side, at.y + 0.5), pixel);
#else ifdef GLOW
#ifdef BAND
    at.x = 0.0;
#endif
    // A Gaussian, brought down to nothing at the rim.
    let squared = dot(at, at);
    let rim = saturate(1.0 - squared);
    out.mask = exp(-3.5 * squared) * rim * rim;
#endif
#ifdef TEXTURE
    let texel = sample(textures::base_texture, textures::base_sampler, in, uv);
    out.color *= texel;
    out.density = texel.a;
#endif
    return out;
}
