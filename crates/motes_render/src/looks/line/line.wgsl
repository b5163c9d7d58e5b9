// A line is a thin quad that faces the camera, and is at least one pixel wide.
#import motes::{particle, output, prepass}

#ifdef DISTANCE_FOG
#import bevy_pbr::{mesh_view_bindings::{fog, view}, pbr_functions::apply_fog}
#endif

struct Line {
    @location(0) start_width: vec4<f32>,
    @location(1) end: vec3<f32>,
    @location(2) color: vec4<f32>,
#ifdef WRITE_MOTION
#ifdef DETAILED
    @location(3) last_start_width: vec4<f32>,
    @location(4) last_end: vec3<f32>,
#endif
#endif
}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(flat) color: vec3<f32>,
    @location(1) world: vec3<f32>,
    // Where `world` was in the last frame.
    @location(2) last: vec3<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Line) -> Varyings {
    let start = instance.start_width.xyz;
    let end = instance.end;
    let corner = particle::corner(index);
    let at = select(start, end, corner.x > 0.0);
    let across = particle::direction_or(cross(end - start, particle::to_eye(at)), vec3(0.0));
    let width = max(instance.start_width.w, particle::pixel_size(at));

    var out: Varyings;
    out.world = at + across * (0.5 * width * corner.y);
    out.last = out.world;
#ifdef WRITE_MOTION
#ifdef DETAILED
    out.last += select(instance.last_start_width.xyz, instance.last_end, corner.x > 0.0) - at;
#endif
#endif
    out.clip = particle::to_clip(out.world);
#ifdef DEPTH_PASS
    out.clip.z *= particle::FARTHER;
#endif
    out.color = particle::srgb_to_linear(instance.color.rgb);
    return out;
}

@fragment
#ifdef NO_TARGET
fn fragment() {}
#else ifdef DEPTH_PASS
fn fragment(in: Varyings) -> prepass::Targets {
    return prepass::targets(particle::camera_axes()[2], in.world, in.last);
}
#else
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    var light = in.color;
#ifdef DISTANCE_FOG
    light = apply_fog(fog, vec4(light, 1.0), in.world, view.world_position, in.clip.xy).rgb;
#endif
    return vec4(output::encode(output::tonemap(light)), 1.0);
}
#endif
