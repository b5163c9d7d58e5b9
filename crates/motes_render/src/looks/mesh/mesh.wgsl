// A mesh for each particle, scaled by its size and turned by its rotation.
#import motes::{output, particle, particle::{Instance, Particle}, prepass, solid}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat) color: vec3<f32>,
    @location(3) @interpolate(flat) material: vec4<f32>,
#ifdef EITHER_WINDING
    // -1 if a mirror has reversed the winding of its triangles, and otherwise 1.
    @location(4) @interpolate(flat) winding: f32,
#endif
#ifdef WRITE_MOTION
    // Where `world` was in the last frame.
    @location(5) last: vec3<f32>,
#endif
}

// The particle's own rotation, as a quaternion.
fn turn_of(p: Particle) -> vec4<f32> {
#ifdef TUMBLING
    // The particle's random number is cut into three of 8 bits each. Two pick an axis evenly over
    // the sphere, by its height and its longitude, and the third is the angle at birth.
    let random = fract(p.random * vec3(1.0, 256.0, 65536.0)) * vec3(2.0, 6.2831853, 6.2831853);
    let height = random.x - 1.0;
    let axis = vec3(vec2(cos(random.y), sin(random.y)) * sqrt(1.0 - height * height), height);
    let angle = p.rotation + random.z;
#else
    let axis = p.axis;
    let angle = p.rotation;
#endif
    return vec4(axis * sin(0.5 * angle), cos(0.5 * angle));
}

fn place(p: Particle, turn: vec4<f32>, position: vec3<f32>) -> vec3<f32> {
    return p.position + p.frame * particle::rotate(turn, position * abs(p.scale)) * p.size;
}

@vertex
fn vertex(
    instance: Instance,
    @location(12) position: vec3<f32>,
    @location(13) normal: vec3<f32>,
) -> Varyings {
    let p = particle::read(instance);
    let turn = turn_of(p);
    let hand = p.mirror.x * p.mirror.y * p.mirror.z;

    var out: Varyings;
    out.world = place(p, turn, position);
    // Normals go by the cofactors, which are the inverse transpose times the determinant.
    let m = p.frame;
    let cofactors = mat3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let own = particle::rotate(turn, normal * abs(p.scale.yzx * p.scale.zxy));
    out.normal = particle::direction_or(cofactors * own * hand, normal);
    out.clip = solid::to_clip(out.world);
    out.color = p.color.rgb;
    out.material = solid::material_of(p.record);
#ifdef EITHER_WINDING
    out.winding = hand;
#ifdef FLAT_PASS
    out.winding *= particle::view_hand();
#endif
#endif
#ifdef WRITE_MOTION
    let last = particle::read_last(instance);
    out.last = place(last, turn_of(last), position);
#endif
    return out;
}

fn surface_of(in: Varyings, is_front: bool) -> solid::Surface {
#ifdef EITHER_WINDING
    if is_front != (in.winding > 0.0) {
        discard;
    }
#endif
    return solid::Surface(in.world, normalize(in.normal), in.color, in.material);
}

@fragment
#ifdef FLAT_PASS
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return vec4(output::encode(output::tonemap(solid::shade_flat(surface_of(in, is_front)))), 1.0);
}
#else ifdef MAIN_PASS
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return vec4(solid::shade(surface_of(in, is_front), in.clip), 1.0);
}
#else ifdef NO_TARGET
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) {
    _ = surface_of(in, is_front);
}
#else
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> prepass::Targets {
    let normal = surface_of(in, is_front).normal;
#ifdef WRITE_MOTION
    return prepass::targets(normal, in.world, in.last);
#else
    return prepass::targets(normal, in.world, in.world);
#endif
}
#endif
