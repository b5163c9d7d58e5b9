// A mesh for each particle, scaled by its size and turned by its rotation.
#import motes::{output, particle, particle::Instance, solid}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat) color: vec3<f32>,
    @location(3) @interpolate(flat) material: vec4<f32>,
}

@vertex
fn vertex(
    instance: Instance,
    @location(6) position: vec3<f32>,
    @location(7) normal: vec3<f32>,
) -> Varyings {
    let p = particle::read(instance);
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
    let turn = vec4(axis * sin(0.5 * angle), cos(0.5 * angle));

    var out: Varyings;
    out.world = p.position + particle::rotate(p.frame, particle::rotate(turn, position)) * p.size;
    out.normal = particle::rotate(p.frame, particle::rotate(turn, normal));
    out.clip = solid::to_clip(out.world);
    out.color = p.color.rgb;
    out.material = solid::material_of(p.record);
    return out;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let surface = solid::Surface(in.world, normalize(in.normal), in.color, in.material);
#ifdef FLAT_PASS
    return vec4(output::encode(output::tonemap(solid::shade_flat(surface))), 1.0);
#else ifdef MAIN_PASS
    return vec4(solid::shade(surface, in.clip), 1.0);
#else
    return vec4(surface.normal * 0.5 + 0.5, 1.0);
#endif
}
