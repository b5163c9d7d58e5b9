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

#ifdef PULLED
@group(#{MOTES_GROUP}) @binding(3) var<storage> instances: array<vec4<u32>>;
#endif

// The texels of a record. `AXIS` has the look's axis, and in w the offset of the colour's spans.
const AXIS = 0u;
// The pose of a local-space emitter. The w of `SCALE` scales sizes.
const TRANSLATION = 1u;
const ROTATION = 2u;
const SCALE = 3u;
const SHEAR = 4u;
// The effect's time in seconds, modulo an hour, and the scale of its `EffectModifiers`.
const EFFECT = 5u;
// One texel for the look, and three for its material. Each says what its own hold.
const LOOK = 6u;
const MATERIAL = 7u;
// The spans of the size curve, of one texel each. Those of the colour follow, of three each.
const SPANS = 10u;

// A prepass writes depth a little farther, so that rounding never fails the main pass against it.
const FARTHER: f32 = 0.99999;

struct Instance {
    @location(0) position_size: vec4<f32>,
    @location(1) life_rotation: vec2<f32>,
    @location(2) color: vec4<f32>,
    @location(3) record: u32,
#ifdef DETAILED
    @location(4) direction_age: vec4<f32>,
    // A random number, and three that a look which makes its own instances can use.
    @location(5) details: vec4<f32>,
#endif
}

// A particle in the world, with its curves applied.
struct Particle {
    position: vec3<f32>,
    size: f32,
    color: vec4<f32>,
    rotation: f32,
    // The look's axis, which a sprite stands along and a mesh turns about.
    axis: vec3<f32>,
    // The rotation of a local-space emitter, as a quaternion.
    frame: vec4<f32>,
    record: u32,
    life: f32,
    // These three are zero unless the look is detailed.
    direction: vec3<f32>,
    age: f32,
    random: f32,
}

fn texel(index: u32) -> vec4<f32> {
    return textureLoad(emitters, vec2(index & 1023u, index >> 10u), 0);
}

struct Span {
    index: u32,
    texel: vec4<f32>,
    // How far through the span, from 0 to 1.
    t: f32,
}

// The span of a curve that holds `life`. A span starts with its two times, and the last one's end is
// negated. The search is bounded, so that a bad record cannot hang the GPU.
fn find_span(first: u32, stride: u32, life: f32) -> Span {
    var index = first;
    var span: vec4<f32>;
    loop {
        span = texel(index);
        continuing {
            index += stride;
            break if !(span.y >= 0.0 && life >= span.y && stride * 4096u > index - first);
        }
    }
    return Span(index - stride, span, saturate((life - span.x) / max(abs(span.y) - span.x, 1e-9)));
}

fn sample_curve(first: u32, life: f32) -> f32 {
    let span = find_span(first, 1u, life);
    return mix(span.texel.z, span.texel.w, span.t);
}

fn sample_gradient(first: u32, life: f32) -> vec4<f32> {
    let span = find_span(first, 3u, life);
    return mix(texel(span.index + 1u), texel(span.index + 2u), span.t);
}

// Rotates `v` by the unit quaternion `q`.
fn rotate(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn srgb_to_linear(color: vec3<f32>) -> vec3<f32> {
    return select(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

// Applies the emitter's curves and pose to an instance.
fn read(instance: Instance) -> Particle {
    let axis = texel(instance.record + AXIS);
    let life = instance.life_rotation.x;

    var particle: Particle;
    particle.position = instance.position_size.xyz;
    particle.size = instance.position_size.w * sample_curve(instance.record + SPANS, life);
    particle.color = vec4(srgb_to_linear(instance.color.rgb), instance.color.a)
        * sample_gradient(instance.record + u32(axis.w), life);
    particle.axis = axis.xyz;
    particle.rotation = instance.life_rotation.y;
    particle.frame = vec4(0.0, 0.0, 0.0, 1.0);
    particle.record = instance.record;
    particle.life = life;
#ifdef DETAILED
    particle.direction = instance.direction_age.xyz;
    particle.age = instance.direction_age.w;
    particle.random = instance.details.x;
#endif
#ifdef LOCAL
    let scale = texel(instance.record + SCALE);
    particle.frame = texel(instance.record + ROTATION);
    let shear = texel(instance.record + SHEAR);
    let stretch = mat3x3(vec3(scale.x, 0.0, 0.0), vec3(shear.x, scale.y, 0.0), vec3(shear.yz, scale.z));
    particle.position = rotate(particle.frame, stretch * particle.position)
        + texel(instance.record + TRANSLATION).xyz;
    particle.direction = rotate(particle.frame, stretch * particle.direction);
    particle.size *= scale.w;
#endif
    return particle;
}

#ifdef PULLED
// Reads an instance from the storage buffer, as the vertex attributes would give it.
fn pull(nth: u32) -> Instance {
    var instance: Instance;
#ifdef DETAILED
    let row = 4u * nth;
    instance.direction_age = bitcast<vec4<f32>>(instances[row + 2u]);
    instance.details = bitcast<vec4<f32>>(instances[row + 3u]);
#else
    let row = 2u * nth;
#endif
    let second = instances[row + 1u];
    instance.position_size = bitcast<vec4<f32>>(instances[row]);
    instance.life_rotation = bitcast<vec2<f32>>(second.xy);
    instance.color = unpack4x8unorm(second.z);
    instance.record = second.w;
    return instance;
}
#endif

// A corner of the square from -1 to 1, as a triangle strip.
fn corner(vertex: u32) -> vec2<f32> {
    return vec2(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0 - 1.0;
}

// `v` normalised, or `fallback` if it is too short to have a direction.
fn direction_or(v: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    let squared = dot(v, v);
    return select(fallback, v * inverseSqrt(squared), squared > 1e-20);
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// The camera's right, up and back, in the world.
fn camera_axes() -> mat3x3<f32> {
    let m = view.world_from_view;
    return mat3x3(normalize(m[0].xyz), normalize(m[1].xyz), normalize(m[2].xyz));
}

// The vector from a point to the eye. In a perspective view its length is the distance.
fn to_eye(point: vec3<f32>) -> vec3<f32> {
    return select(view.world_position - point, view.world_from_view[2].xyz, is_orthographic());
}

// A point moved a little toward the eye, so that what lies on a surface wins the depth test.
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
