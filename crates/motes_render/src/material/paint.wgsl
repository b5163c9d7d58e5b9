// The fragment half of the material: its textures together, and then lighting, softness, fog and blending.
#define_import_path motes::paint

#import motes::{behind, extras, figure, maps, output, particle, solid, textures, varyings::Varyings}

#ifdef MAIN_PASS
#import bevy_pbr::{mesh_types, mesh_view_bindings::view, pbr_functions, pbr_types, view_transformations::depth_ndc_to_view_z}
#ifdef DISTANCE_FOG
#import bevy_pbr::mesh_view_bindings::fog
#endif
#ifdef OIT_ENABLED
#import motes::oit
#endif
#endif

// A pixel, before the scene's lights.
struct Pixel {
    color: vec4<f32>,
    // How much of it is covered.
    mask: f32,
    // Its place on the look's own texture.
    uv: vec2<f32>,
    normal: vec3<f32>,
    // The light of an eroded edge.
    glow: vec3<f32>,
    distortion: vec2<f32>,
}

// The look's shape and textures at this pixel, multiplied by a colour.
fn begin(in: Varyings, is_front: bool, color: vec4<f32>) -> Pixel {
    var out: Pixel;
    out.distortion = maps::distortion(in);
    let point = maps::distorted(in, out.distortion);
    out.uv = maps::on_base(in, point);
    let own = figure::figure(in, out.uv, color);
    let cover = maps::cover(in, point, own.mask * own.density);
    out.color = own.color;
    out.mask = own.mask * cover.w;
    out.glow = cover.rgb;
#ifdef STANDARD
    out.color *= maps::extra(in, extras::BASE_COLOR);
#endif
#ifdef USES_TEXTURES
    textures::footprint = max(length(dpdx(point)), length(dpdy(point)));
#endif

#ifdef NEEDS_NORMAL
    let toward = particle::direction_or(particle::to_eye(in.world), vec3(0.0, 0.0, 1.0));
    out.normal = particle::direction_or(in.normal.xyz, toward);
#ifdef SOLID
    let is_back = is_front != (in.normal.w > 0.0);
    out.normal *= select(1.0, -1.0, is_back);
#ifndef MESH_NORMALS
    let face = particle::direction_or(cross(dpdy(in.world), dpdx(in.world)), toward);
    out.normal = face * sign(dot(face, toward));
#endif
#endif
#ifdef NORMAL_MAP
    out.normal = maps::bumped(in, out.uv, in.world, out.normal);
#endif
#ifdef DISCARDS_BACKS
    if is_back {
        discard;
    }
#endif
#endif
    return out;
}

#ifdef LIT
#ifdef SOLID
fn lit(in: Varyings, pixel: Pixel) -> vec3<f32> {
    var surface = solid::Surface(in.world, pixel.normal, pixel.color.rgb, in.surface);
    var emissive = vec4(surface.color * surface.material.w, 0.0);
    var occlusion = 1.0;
#ifdef STANDARD
    emissive = maps::extra(in, extras::EMISSIVE) * vec4(in.color.rgb, 1.0);
#endif
#ifdef METALLIC_ROUGHNESS_MAP
    let texel = figure::sample(textures::metallic_roughness_texture, textures::metallic_roughness_sampler, in, pixel.uv);
    surface.material *= vec4(texel.gb, 1.0, 1.0);
#endif
#ifdef EMISSIVE_MAP
    emissive *= vec4(figure::sample(textures::emissive_texture, textures::emissive_sampler, in, pixel.uv).rgb, 1.0);
#endif
#ifdef OCCLUSION_MAP
    occlusion = figure::sample(textures::occlusion_texture, textures::occlusion_sampler, in, pixel.uv).r;
#endif
#ifdef FLAT_PASS
    return solid::light_flat(surface) + emissive.rgb;
#else
    return solid::light(surface, emissive, occlusion, in.clip);
#endif
}
#else
fn lit(in: Varyings, pixel: Pixel) -> vec3<f32> {
    var pbr = pbr_types::pbr_input_new();
    pbr.material.base_color = vec4(pixel.color.rgb, 1.0);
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
    pbr.N = pixel.normal;
    pbr.world_normal = pbr.N;
    pbr.is_orthographic = particle::is_orthographic();
    return pbr_functions::apply_pbr_lighting(pbr).rgb;
}
#endif
#endif

#ifdef REFRACTS
// The scene behind a pixel, shifted by a part of the refraction. Nothing that stands in front is shown.
fn refracted(in: Varyings, pixel: Pixel, part: f32) -> vec3<f32> {
    let axes = particle::camera_axes();
#ifdef DISTORTION_MAP
    let way = pixel.distortion;
#else
    let way = (pixel.normal * axes).xy;
#endif
    let shift = axes * vec3(way, 0.0) * maps::extra(in, extras::AMOUNTS).w * in.own.z * part;
    let here = particle::to_screen(in.clip.xy);
    let there = here + particle::screen_of(in.world - shift) - particle::screen_of(in.world);
    return behind::color(select(there, here, behind::depth(particle::to_pixel(there)) < particle::depth_of(in.world)));
}
#endif

// Discards what is too clear. What is blended casts a shadow from a part of its pixels, which the shadow's
// filter evens out. They are chosen by Jimenez's interleaved gradient noise.
fn cut(in: Varyings, alpha: f32) {
#ifdef SHADOW_PASS
#ifndef MOTES_OPAQUE
    if alpha < 0.01 + 0.98 * fract(52.9829189 * fract(dot(in.clip.xy, vec2(0.06711056, 0.00583715)))) {
        discard;
    }
#endif
#endif
#ifdef CUTS
    if alpha < in.numbers.z {
        discard;
    }
#endif
}

// The light of a shaded pixel, and how much it hides. A depth pass only discards what is clear.
fn finish(in: Varyings, pixel: Pixel) -> vec4<f32> {
    var mask = pixel.mask;
#ifdef SOFT
    mask *= smoothstep(0.0, in.numbers.y, behind::depth(in.clip.xy) + depth_ndc_to_view_z(in.clip.z));
#endif
    // How much of its own light it gives, and how much of the background it hides.
    var gives = pixel.color.a * mask;
    var hides = gives;
    cut(in, hides);
#ifdef MOTES_OPAQUE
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
    var light = pixel.color.rgb;
#ifdef LIT
#ifndef SOLID
    if gives < 1e-3 {
        discard;
    }
#endif
    light = lit(in, pixel);
#endif
#ifdef REFRACTS
    // It is the shift that fades. Were the picture faded, both it and the scene would show.
    light = refracted(in, pixel, hides) * mix(vec3(1.0), light, hides);
    hides = saturate(16.0 * hides);
    gives = hides;
#endif
    light += pixel.glow;

// The scene's colour has been through fog and tonemapping already.
#ifndef READS_SCENE
#ifdef DISTANCE_FOG
    // Fog dims the light, and shows in place of only as much as is hidden.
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
#ifdef SOLID
    light = output::dither(light, in.clip.xy);
#endif
#endif
#endif
    let color = vec4(output::encode(light) * gives, hides);
#ifdef OIT_ENABLED
    return oit::enlist(in.clip, color);
#else
    return color;
#endif
#endif
}
