// The fragment half of the sprite material: shapes, textures, lighting, softness, fog and blending.
#define_import_path motes::paint

#import motes::{output, particle, varyings::Varyings}

#ifdef MAIN_PASS
#import bevy_pbr::{mesh_types, mesh_view_bindings::view, pbr_functions, pbr_types}
#ifdef DISTANCE_FOG
#import bevy_pbr::mesh_view_bindings::fog
#endif
#ifdef OIT_ENABLED
#import motes::oit
#endif
#ifdef DEPTH_PREPASS
#import bevy_pbr::{prepass_utils::prepass_depth, view_transformations::depth_ndc_to_view_z}
#endif
#endif

@group(#{MOTES_GROUP}) @binding(1) var picture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(2) var picture_sampler: sampler;

struct Shade {
    color: vec4<f32>,
    // How much of the pixel the shape covers.
    mask: f32,
}

fn uv_of(in: Varyings) -> vec2<f32> {
    return in.at * vec2(0.5, -0.5) + 0.5;
}

// The texture at its full size, repeated.
fn repeated(uv: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(picture, picture_sampler, fract(uv), 0.0);
}

#ifdef FLIPBOOK
// A flipbook's frame, or its mix of two, with nothing of the frames around them.
fn frame_color(in: Varyings) -> vec4<f32> {
    let size = textureDimensions(picture);
    var uv = uv_of(in) * in.frame.xy;
    let dx = dpdx(uv) * vec2<f32>(size);
    let dy = dpdy(uv) * vec2<f32>(size);
#ifdef STRIP
    uv.x -= max(ceil(uv_of(in).x - 1.001), 0.0) * in.frame.x;
#endif
    // The hundredth keeps a frame that is drawn at its own size on level 0, whatever the rounding.
    let wanted = 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)), 1e-20)) + particle::mip_bias() - 0.01;
    let level = clamp(wanted, 0.0, in.frame.w);

    // The filter reaches half a texel of the coarser level. Where a frame is not a whole number of
    // those, its edge is up to half a texel from where it should be.
    let texels = vec2<f32>(max(size >> vec2(u32(ceil(level))), vec2(1u)));
    let per_frame = texels * in.frame.xy;
    let edge = select(vec2(1.0), vec2(0.5), abs(per_frame - round(per_frame)) < vec2(1e-3)) / texels;
    let margin = min(edge, 0.5 * in.frame.xy);
    uv = min(max(uv, margin), in.frame.xy - margin);

    let now = textureSampleLevel(picture, picture_sampler, in.corners.xy + uv, level);
#ifdef BLEND_FRAMES
    let next = textureSampleLevel(picture, picture_sampler, in.corners.zw + uv, level);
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
#endif

fn texture_color(in: Varyings) -> vec4<f32> {
#ifdef FLIPBOOK
    return frame_color(in);
#else ifdef STRIP
    // The texture repeats along a strip whatever its sampler does, so the slopes are taken first.
    var uv = uv_of(in);
    let bias = exp2(particle::mip_bias());
    let dx = dpdx(uv) * bias;
    let dy = dpdy(uv) * bias;
    uv.x -= max(ceil(uv.x - 1.001), 0.0);
    let edge = 0.5 / vec2<f32>(textureDimensions(picture));
    return textureSampleGrad(picture, picture_sampler, clamp(uv, edge, 1.0 - edge), dx, dy);
#else
    return textureSampleBias(picture, picture_sampler, uv_of(in), particle::mip_bias());
#endif
}

// How much of a pixel lies where `depth` is positive.
fn coverage(depth: f32, pixel: f32) -> f32 {
    return saturate(depth / pixel + 0.5);
}

// The sprite's shape or texture at this pixel, multiplied by a colour.
fn shape(in: Varyings, color: vec4<f32>) -> Shade {
    var out = Shade(color, 1.0);
    let pixel = max(length(vec2(dpdx(in.at.y), dpdy(in.at.y))), 1e-6);
    var at = in.at;
#ifdef STRIP
#ifdef GLOW
    at.x = 0.0;
#else
    at.x = 2.0 * fract(uv_of(in).x) - 1.0;
#endif
#endif

#ifdef DISC
    let depth = 1.0 - length(at);
    out.mask = coverage(depth, pixel);
    let fill = select(1.0, coverage(depth - in.outline_width, pixel), in.outline_width > 0.0);
    let inner = fill / max(out.mask, fill + 1e-6);
    let alpha = mix(in.outline.a, 1.0, inner);
    out.color = vec4(mix(in.outline.rgb, color.rgb, inner / max(alpha, 1e-6)), color.a * alpha);
#else ifdef TRIANGLE
    // The distance inside the two sloping sides, whose normals are 30 degrees above the x axis.
    let side = 0.5 - dot(vec2(abs(at.x), at.y), vec2(0.8660254, 0.5));
    out.mask = coverage(min(side, at.y + 0.5), pixel);
#else ifdef GLOW
    // A Gaussian, brought down to nothing at the rim.
    let squared = dot(at, at);
    let rim = saturate(1.0 - squared);
    out.mask = exp(-3.5 * squared) * rim * rim;
#else ifdef TEXTURE
    out.color *= texture_color(in);
#endif
    return out;
}

#ifdef LIT
fn lit(in: Varyings, color: vec3<f32>) -> vec3<f32> {
    var pbr = pbr_types::pbr_input_new();
    pbr.material.base_color = vec4(color, 1.0);
    pbr.material.perceptual_roughness = 1.0;
    pbr.material.reflectance = vec3(0.0);
#ifndef ON_SURFACE
    // Smoke glows when it is lit from behind.
    pbr.material.diffuse_transmission = 0.4;
#endif
    pbr.flags = mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT
        | mesh_types::MESH_FLAGS_TRANSMITTED_SHADOW_RECEIVER_BIT;
    pbr.frag_coord = in.clip;
    pbr.world_position = vec4(in.world, 1.0);
    pbr.V = normalize(particle::to_eye(in.world));
    pbr.N = particle::direction_or(in.normal, pbr.V);
    pbr.world_normal = pbr.N;
    pbr.is_orthographic = particle::is_orthographic();
    return pbr_functions::apply_pbr_lighting(pbr).rgb;
}
#endif

// The factor that fades a soft sprite as it nears the opaque surface behind it.
fn softness(in: Varyings) -> f32 {
    var left = 1.0;
#ifdef SOFT
#ifdef DEPTH_PREPASS
#ifndef WEBGL2
    let behind = depth_ndc_to_view_z(max(prepass_depth(in.clip, 0u), 1e-12));
    left = smoothstep(0.0, in.soft, depth_ndc_to_view_z(in.clip.z) - behind);
#endif
#endif
#endif
    return left;
}

// The light of a shaded pixel, and how much it hides. A depth pass only discards what is clear.
fn finish(in: Varyings, sprite: Shade) -> vec4<f32> {
    let mask = sprite.mask * softness(in);
    // How much of its own light the sprite gives, and how much of the background it hides.
    var gives = sprite.color.a * mask;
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
    gives = mask;
#endif

#ifdef DEPTH_PASS
    return vec4(1.0);
#else
    var light = sprite.color.rgb;
#ifdef LIT
    if gives < 1e-3 {
        discard;
    }
    light = lit(in, light);
#endif

#ifdef DISTANCE_FOG
    // Fog dims the sprite's light, and shows in place of only as much as the sprite hides.
    let haze = pbr_functions::apply_fog(fog, vec4(0.0), in.world, view.world_position, in.clip.xy).rgb;
    let clear = pbr_functions::apply_fog(fog, vec4(1.0), in.world, view.world_position, in.clip.xy).rgb - haze;
#ifdef MOTES_MULTIPLY
    light = mix(vec3(1.0), light, clear);
#else
    light = light * clear + haze * hides / max(gives, 1e-6);
#endif
#endif

#ifndef MOTES_MULTIPLY
    light = output::tonemap(light);
#endif
    let color = vec4(output::encode(light) * gives, hides);
#ifdef OIT_ENABLED
    return oit::enlist(in.clip, color);
#else
    return color;
#endif
#endif
}
