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
@group(#{MOTES_GROUP}) @binding(1) var<storage> instances: array<vec4<u32>>;
#endif

// The texels of a record. `AXIS` has the look's axis, and in w the offset of the colour's spans.
const AXIS = 0u;
// The three rows of a local-space emitter's pose. If it is opaque, those of the last frame lie just
// before the record. Instances that a look makes itself are in the world, and for them these rows
// take a point to where the emitter's frame had it in the last frame.
const POSE = 1u;
// The effect's time in seconds, modulo an hour, the scale of its `EffectModifiers`, the one factor by
// which the pose scales a size, and the seconds that the effect has played since the last frame.
const EFFECT = 4u;
// Two texels for the look, and four for its material. Each says what its own hold.
const LOOK = 5u;
const MATERIAL = 7u;
// The spans of the size curve, of one texel each. Those of the colour follow, of three each.
const SPANS = 11u;

// The bits of an instance's `record` from this one up say whether x, y and z are mirrored.
const MIRROR_SHIFT = 29u;

// A prepass writes depth a little farther, so that rounding never fails the main pass against it.
const FARTHER: f32 = 0.99999;

struct Instance {
    @location(0) position_size: vec4<f32>,
    @location(1) life_rotation: vec2<f32>,
    @location(2) color: vec4<f32>,
    @location(3) record: u32,
#ifdef DETAILED
    @location(4) direction_age: vec4<f32>,
    // A random number. Then a particle's spin, or its velocity if its direction is a normal. A look
    // that makes its own instances has its own use for those three.
    @location(5) details: vec4<f32>,
#endif
#ifdef VARIED
    @location(6) scale_hue: vec4<f32>,
    @location(7) orientation: vec4<f32>,
    @location(8) shade: vec4<f32>,
    @location(9) attributes: vec4<f32>,
    @location(10) more_attributes: vec4<f32>,
#endif
}

// A particle in the world, with its curves applied.
struct Particle {
    position: vec3<f32>,
    // The size, scaled evenly by the emitter's pose.
    size: f32,
    // Multiplies that along each of its own axes.
    scale: vec3<f32>,
    color: vec4<f32>,
    rotation: f32,
    // The look's axis, which a sprite stands along and a mesh turns about.
    axis: vec3<f32>,
    // -1 for each axis that is mirrored, and 1 for the others.
    mirror: vec3<f32>,
    // How its shape is turned, mirrored and unevenly stretched, once `size` has scaled it.
    frame: mat3x3<f32>,
    record: u32,
    life: f32,
    // These three are zero unless the look is detailed.
    direction: vec3<f32>,
    age: f32,
    random: f32,
    // Those that its emitter declares, if the instance has them.
    attributes: mat2x4<f32>,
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
//
// Lavapipe goes on fetching for a lane that has left the loop, so the index must not move past its span.
fn find_span(first: u32, stride: u32, life: f32) -> Span {
    var index = first;
    loop {
        let end = texel(index).y;
        if !(end >= 0.0 && life >= end && stride * 4096u > index - first) {
            break;
        }
        index += stride;
    }
    let span = texel(index);
    return Span(index, span, saturate((life - span.x) / max(abs(span.y) - span.x, 1e-9)));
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
    return read_posed(instance, record_of(instance) + POSE);
}

// The particle as it was in the last frame, going by its velocity and its spin.
fn read_last(instance: Instance) -> Particle {
    var last = instance;
#ifdef DETAILED
#ifndef STRIP
    let elapsed = texel(record_of(instance) + EFFECT).w;
    let age = instance.direction_age.w;
#ifdef ON_SURFACE
    let velocity = instance.details.yzw;
#else
    let velocity = instance.direction_age.xyz;
    last.life_rotation.y -= instance.details.y * elapsed;
#endif
    last.position_size -= vec4(velocity * elapsed, 0.0);
    last.life_rotation.x *= saturate(1.0 - elapsed / max(age, 1e-9));
    last.direction_age.w = max(age - elapsed, 0.0);
#endif
#endif
    return read_posed(last, record_of(instance) - 3u);
}

fn record_of(instance: Instance) -> u32 {
    return instance.record & ((1u << MIRROR_SHIFT) - 1u);
}

// A pose's rows, as the columns of a matrix that multiplies from the right.
fn pose_at(first: u32) -> mat3x4<f32> {
    return mat3x4(texel(first), texel(first + 1u), texel(first + 2u));
}

// `pose` is the first of the pose's texels.
fn read_posed(instance: Instance, pose: u32) -> Particle {
    let record = record_of(instance);
    let axis = texel(record + AXIS);
    let is_mirrored = ((vec3(instance.record >> MIRROR_SHIFT) & vec3(1u, 2u, 4u)) != vec3(0u));
    let mirror = select(vec3(1.0), vec3(-1.0), is_mirrored);
    let life = instance.life_rotation.x;

    var particle: Particle;
    particle.position = instance.position_size.xyz;
    particle.size = instance.position_size.w * sample_curve(record + SPANS, life);
    particle.scale = vec3(1.0);
    particle.color = vec4(srgb_to_linear(instance.color.rgb), instance.color.a);
#ifdef VARIED
    particle.scale = instance.scale_hue.xyz;
    particle.attributes = mat2x4(instance.attributes, instance.more_attributes);
    // The hue turns about the grey axis, in linear light.
    let shade = instance.shade * (65535.0 / 3000.0);
    let half_turn = radians(instance.scale_hue.w % 360.0) * 0.5;
    let shaded = particle.color.rgb * srgb_to_linear(shade.rgb);
    let turned = rotate(vec4(vec3(0.57735027 * sin(half_turn)), cos(half_turn)), shaded);
    particle.color = vec4(max(turned, vec3(0.0)), particle.color.a * shade.a);
#endif
    particle.color *= sample_gradient(record + u32(axis.w), life);
    particle.axis = axis.xyz;
    particle.rotation = instance.life_rotation.y;
    particle.mirror = mirror;
    particle.frame = mat3x3(mirror.x, 0.0, 0.0, 0.0, mirror.y, 0.0, 0.0, 0.0, mirror.z);
    particle.record = record;
    particle.life = life;
#ifdef DETAILED
    particle.direction = instance.direction_age.xyz;
    particle.age = instance.direction_age.w;
    particle.random = instance.details.x;
#endif
#ifdef LOCAL
    let rows = pose_at(pose);
    particle.position = vec4(particle.position, 1.0) * rows;
    particle.direction = vec4(particle.direction, 0.0) * rows;
#ifdef FLAT_PASS
    // A 2D game leaves the scale of z at 1 or sets it to 0, so a solid takes its depth from x and y.
    let scale = max(length(rows[0].xyz), length(rows[1].xyz));
    let hand = mirror.x * mirror.y * mirror.z;
    let depth = direction_or(cross(rows[0].xyz, rows[1].xyz), vec3(0.0)) * scale * hand;
#else
    let scale = texel(record + EFFECT).z;
    let depth = rows[2].xyz;
#endif
    particle.size *= scale;
    particle.frame = transpose(mat3x3(rows[0].xyz, rows[1].xyz, depth)) * (1.0 / max(scale, 1e-20));
#endif
#ifdef VARIED
    let q = normalize(instance.orientation);
    let turn = mat3x3(rotate(q, vec3(1.0, 0.0, 0.0)), rotate(q, vec3(0.0, 1.0, 0.0)), rotate(q, vec3(0.0, 0.0, 1.0)));
#ifdef LOCAL
    particle.frame = particle.frame * turn;
#else
    particle.frame = turn * particle.frame;
#endif
#endif
    return particle;
}

#ifdef PULLED
// Reads an instance from the storage buffer, as the vertex attributes would give it.
fn pull(nth: u32) -> Instance {
    var instance: Instance;
#ifdef VARIED
    let row = 8u * nth;
    let halves = instances[row + 5u];
    instance.scale_hue = bitcast<vec4<f32>>(instances[row + 4u]);
    instance.orientation = vec4(unpack2x16snorm(halves.x), unpack2x16snorm(halves.y));
    instance.shade = vec4(unpack2x16unorm(halves.z), unpack2x16unorm(halves.w));
    instance.attributes = bitcast<vec4<f32>>(instances[row + 6u]);
    instance.more_attributes = bitcast<vec4<f32>>(instances[row + 7u]);
#else ifdef DETAILED
    let row = 4u * nth;
#else
    let row = 2u * nth;
#endif
#ifdef DETAILED
    instance.direction_age = bitcast<vec4<f32>>(instances[row + 2u]);
    instance.details = bitcast<vec4<f32>>(instances[row + 3u]);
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

// Three more numbers from 0 to 1, made from a particle's own. Each `salt` gives others.
fn randoms(random: f32, salt: u32) -> vec3<f32> {
    var x = (u32(random * 16777216.0) + salt * 0x9e3779b9u) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    x ^= x >> 16u;
    return (vec3<f32>(vec3(x, x >> 10u, x >> 20u) & vec3(1023u)) + 0.5) / 1024.0;
}

// A point's distance along the view.
fn depth_of(point: vec3<f32>) -> f32 {
    return -(view.view_from_world * vec4(point, 1.0)).z;
}

// A pixel's place in the view, from (0, 0) at the top left to (1, 1).
fn to_screen(pixel: vec2<f32>) -> vec2<f32> {
    return (pixel - view.main_pass_viewport.xy) / view.main_pass_viewport.zw;
}

// The reverse, kept within the view.
fn to_pixel(screen: vec2<f32>) -> vec2<f32> {
    let size = view.main_pass_viewport.zw;
    return view.main_pass_viewport.xy + clamp(screen * size, vec2(0.5), size - 0.5);
}

// The same for a point of the world.
fn screen_of(point: vec3<f32>) -> vec2<f32> {
    let clip = to_clip(point);
    return clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5;
}

// `v` normalised, or `fallback` if it is too short to have a direction.
fn direction_or(v: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    let squared = dot(v, v);
    return select(fallback, v * inverseSqrt(squared), squared > 1e-20);
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// The right, up and back of something that faces the camera, in the world.
fn camera_axes() -> mat3x3<f32> {
#ifdef FLAT_PASS
    // A 2D game's sprites stand in the world, however the camera is turned or flipped.
    return mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
#else
    let m = view.world_from_view;
    let back = normalize(m[2].xyz);
    // A mirror's camera has left-handed axes. These stay right-handed and upright, so that a sprite
    // is reflected with the scene: flipped in a wall mirror, and upside down in a lake.
    let is_inverted = dot(cross(m[0].xyz, m[1].xyz), back) < 0.0 && m[1].y < 0.0;
    let up = normalize(m[1].xyz) * select(1.0, -1.0, is_inverted);
    return mat3x3(cross(up, back), up, back);
#endif
}

// -1 if a 2D view shows the mirror image of the world, and otherwise 1.
fn view_hand() -> f32 {
    let m = view.clip_from_world;
    return sign(m[0].x * m[1].y - m[0].y * m[1].x);
}

// The mirrors that a sprite is under. A 2D view has no z to mirror.
fn sprite_mirror(p: Particle) -> vec3<f32> {
#ifdef FLAT_PASS
    return vec3(p.mirror.xy, 1.0);
#else
    return p.mirror;
#endif
}

// What the camera adds to the level of each mipmap.
fn mip_bias() -> f32 {
    return view.mip_bias;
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
    let height = view.clip_from_view[1].y * view.main_pass_viewport.w / length(view.world_from_view[1].xyz);
    return 2.0 * abs(to_clip(point).w / height);
}
