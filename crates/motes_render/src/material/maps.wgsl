// Scrolling, and the textures that work on a look's own: its mask, erosion, distortion and normal map.
#define_import_path motes::maps

#import motes::{extras, figure, particle, textures, varyings::Varyings}

// A point on the texture, before anything moves it.
fn uv_of(in: Varyings) -> vec2<f32> {
    return in.at * vec2(0.5, -0.5) + 0.5;
}

#ifdef EXTRAS
fn extra(in: Varyings, nth: u32) -> vec4<f32> {
    return particle::texel(u32(in.numbers.w) + nth);
}

// A point on a texture that tiles and scrolls. `nth` is the texel that says how.
fn slid(in: Varyings, uv: vec2<f32>, nth: u32) -> vec2<f32> {
    let motion = extra(in, nth);
    return uv * motion.xy - fract(motion.zw * in.own.w);
}

// The same on a map, which each particle may have a part of its own of.
fn on_map(in: Varyings, uv: vec2<f32>, nth: u32) -> vec2<f32> {
    let shuffles = extra(in, extras::SHUFFLES)[nth - extras::MASK_MOTION];
    return slid(in, uv, nth) + shuffles * particle::randoms(in.own.x, nth).xy;
}
#endif

// What the distortion says, from -1 to 1, to the right and up.
fn distortion(in: Varyings) -> vec2<f32> {
#ifdef DISTORTION_MAP
    let uv = on_map(in, uv_of(in), extras::DISTORTION_MOTION);
    return 2.0 * textureSample(textures::distortion_texture, textures::distortion_sampler, uv).xy - 256.0 / 255.0;
#else
    return vec2(0.0);
#endif
}

// The point that the distortion takes a pixel to.
fn distorted(in: Varyings, distortion: vec2<f32>) -> vec2<f32> {
#ifdef DISTORTION_MAP
    return uv_of(in) - distortion * vec2(1.0, -1.0) * extra(in, extras::AMOUNTS).z;
#else
    return uv_of(in);
#endif
}

// Where that point is on the look's own texture.
fn on_base(in: Varyings, point: vec2<f32>) -> vec2<f32> {
    var uv = point;
#ifdef STANDARD
    let matrix = extra(in, extras::UV_MATRIX);
    uv = mat2x2(matrix.xy, matrix.zw) * uv + extra(in, extras::UV_SHIFT).xy;
#endif
#ifdef WRAPS
    uv = slid(in, uv, extras::BASE_MOTION);
#endif
    return uv;
}

// What the mask and the erosion leave of a pixel in w, and the light of the eroded edge. `density` is the
// shape's own alpha.
fn cover(in: Varyings, point: vec2<f32>, density: f32) -> vec4<f32> {
    var out = vec4(0.0, 0.0, 0.0, 1.0);
#ifdef MASK_MAP
    let mask = textureSample(textures::mask_texture, textures::mask_sampler, on_map(in, uv_of(in), extras::MASK_MOTION));
    out.w = mask.r * mask.a;
#endif
#ifdef EROSION_MAP
    let map = textureSample(textures::erosion_texture, textures::erosion_sampler, on_map(in, point, extras::EROSION_MOTION));
    let amounts = extra(in, extras::AMOUNTS);
    let softness = max(amounts.x, 1e-4);
    // This is the softness at an amount of 0, and at most 0 at an amount of 1.
    let above = map.r * map.a * density * out.w - mix(-softness, 1.0, in.life.z);
    let nearness = saturate(1.0 - (above - softness) / max(amounts.y, 1e-4)) * saturate(in.life.z * 20.0);
    out = vec4(extra(in, extras::EDGE_LIGHT).rgb * nearness * nearness, out.w * saturate(above / softness));
#endif
    return out;
}

#ifdef NORMAL_MAP
// Bends a normal by the normal map. The tangents come from the slopes of the position and of `uv`, as in
// Schüler, "Normal Mapping without Precomputed Tangents" (2006), so that no look needs any of its own.
fn bumped(in: Varyings, uv: vec2<f32>, world: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let across = cross(dpdy(world), normal);
    let down = cross(normal, dpdx(world));
    let hand = sign(dot(dpdx(world), across));
    let right = particle::direction_or(across * dpdx(uv.x) + down * dpdy(uv.x), vec3(0.0)) * hand;
    let up = particle::direction_or(across * dpdx(uv.y) + down * dpdy(uv.y), vec3(0.0)) * -hand;
    var bump = 2.0 * figure::sample(textures::normal_texture, textures::normal_sampler, in, uv).xy - 256.0 / 255.0;
    bump.y *= extra(in, extras::SHUFFLES).w;
    return particle::direction_or(right * bump.x + up * bump.y + normal * sqrt(saturate(1.0 - dot(bump, bump))), normal);
}
#endif
