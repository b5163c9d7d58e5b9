// Reads a particle and its emitter's record. `table.rs` writes the record.
#define_import_path motes::particle

#ifdef FLAT_PASS
#import bevy_sprite::mesh2d_view_bindings::view
#else ifdef MAIN_PASS
#import bevy_pbr::mesh_view_bindings::view
#else
#import bevy_render::view::View
@group(0) @binding(0) var<uniform> view: View;
#endif

@group(#{MOTES_GROUP}) @binding(0) var emitters: texture_2d<f32>;

// The texels of a record. Its size keys follow, then its colour keys, two texels each, and then a
// ribbon's keys of each kind.
const HEADER = 0u;
const QUAD = 1u;
const AXIS = 2u;
const SURFACE = 3u;
const TRANSLATION = 4u;
const ROTATION = 5u;
const SCALE = 6u;
const FADES = 7u;
const FLIPBOOK = 8u;
const ALONG = 9u;
const KEYS = 10u;

// A prepass writes depth a little farther, so that rounding never fails the main pass against it.
const FARTHER: f32 = 0.99999;

struct Instance {
    @location(0) position_size: vec4<f32>,
    @location(1) life_rotation: vec2<f32>,
    @location(2) color: vec4<f32>,
    @location(3) emitter: u32,
#ifdef DETAILED
    @location(4) direction_age: vec4<f32>,
    // A random number, and a ribbon's `along`, `u` and `joined`.
    @location(5) details: vec4<f32>,
#endif
}

// A particle in the world, with its curves applied.
struct Particle {
    position: vec3<f32>,
    size: f32,
    color: vec4<f32>,
    rotation: f32,
    // The rotation of a local-space emitter, as a quaternion.
    frame: vec4<f32>,
    emitter: u32,
    life: f32,
    // These three are zero unless the look is detailed.
    direction: vec3<f32>,
    age: f32,
    random: f32,
}

fn texel(index: u32) -> vec4<f32> {
    return textureLoad(emitters, vec2(index & 1023u, index >> 10u), 0);
}

// Mixes the keys on either side of `life`. A key is `stride` texels: its time, and last its value.
fn sample_keys(first: u32, count: u32, stride: u32, life: f32) -> vec4<f32> {
    if count == 0u {
        return vec4(1.0);
    }
    var before = first;
    var start = texel(first).x;
    for (var key = 1u; key < count; key++) {
        let end = texel(before + stride).x;
        if life < end {
            let t = saturate((life - start) / max(end - start, 1e-9));
            return mix(texel(before + stride - 1u), texel(before + 2u * stride - 1u), t);
        }
        before += stride;
        start = end;
    }
    return texel(before + stride - 1u);
}

fn rotate(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn srgb_to_linear(color: vec3<f32>) -> vec3<f32> {
    return select(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

fn read(instance: Instance) -> Particle {
    let header = texel(instance.emitter + HEADER);
    let size_keys = u32(header.x);
    let keys = instance.emitter + KEYS;
    let life = instance.life_rotation.x;

    var particle: Particle;
    particle.position = instance.position_size.xyz;
    particle.size = instance.position_size.w * sample_keys(keys, size_keys, 1u, life).y;
    particle.color = vec4(srgb_to_linear(instance.color.rgb) * header.z, instance.color.a)
        * sample_keys(keys + size_keys, u32(header.y), 2u, life);
    particle.rotation = instance.life_rotation.y;
    particle.frame = vec4(0.0, 0.0, 0.0, 1.0);
    particle.emitter = instance.emitter;
    particle.life = life;
#ifdef DETAILED
    particle.direction = instance.direction_age.xyz;
    particle.age = instance.direction_age.w;
    particle.random = instance.details.x;
#endif
    if header.w != 0.0 {
        let scale = texel(instance.emitter + SCALE);
        particle.frame = texel(instance.emitter + ROTATION);
        particle.position = rotate(particle.frame, particle.position * scale.xyz)
            + texel(instance.emitter + TRANSLATION).xyz;
        particle.direction = rotate(particle.frame, particle.direction * scale.xyz);
        particle.size *= scale.w;
    }
    return particle;
}

// A corner of the square from -1 to 1, as a triangle strip.
fn corner(vertex: u32) -> vec2<f32> {
    return vec2(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0 - 1.0;
}

// The one safe normalise.
fn direction_or(v: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    let squared = dot(v, v);
    return select(fallback, v * inverseSqrt(squared), squared > 1e-20);
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

fn camera_axes() -> mat3x3<f32> {
    let m = view.world_from_view;
    return mat3x3(normalize(m[0].xyz), normalize(m[1].xyz), normalize(m[2].xyz));
}

// From a point to the eye. In a perspective view its length is the distance.
fn to_eye(point: vec3<f32>) -> vec3<f32> {
    return select(view.world_position - point, view.world_from_view[2].xyz, is_orthographic());
}

// A little nearer the eye, and at the same pixel. What lies on a surface then wins the depth test.
fn lifted(point: vec3<f32>) -> vec3<f32> {
    return point + 2e-3 * to_eye(point);
}

fn to_clip(point: vec3<f32>) -> vec4<f32> {
    return view.clip_from_world * vec4(point, 1.0);
}

// The height of a pixel in world units, at a point.
fn pixel_size(point: vec3<f32>) -> f32 {
    let height = view.clip_from_view[1].y * view.viewport.w / length(view.world_from_view[1].xyz);
    return 2.0 * abs(to_clip(point).w / height);
}
