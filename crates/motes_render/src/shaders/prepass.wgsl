// What an opaque surface writes in a prepass, beside its depth.
#define_import_path motes::prepass

#import motes::particle

#ifdef WRITE_MOTION
#import bevy_pbr::prepass_bindings::previous_view_uniforms
#endif

struct Targets {
#ifdef WRITE_NORMAL
    @location(0) normal: vec4<f32>,
#endif
#ifdef WRITE_MOTION
    @location(1) motion: vec2<f32>,
#else ifndef WRITE_NORMAL
    // A struct cannot be empty. No entry point returns this one.
    unused: f32,
#endif
}

fn encode_normal(normal: vec3<f32>) -> vec4<f32> {
    return vec4(normal * 0.5 + 0.5, 1.0);
}

#ifdef WRITE_MOTION
// How far a point has moved over the picture since the last frame, when it was at `last`. The
// picture is 1 wide and 1 high, and y is down.
fn motion(world: vec3<f32>, last: vec3<f32>) -> vec2<f32> {
    let now = particle::view.unjittered_clip_from_world * vec4(world, 1.0);
    let before = previous_view_uniforms.clip_from_world * vec4(last, 1.0);
    // What was behind the camera comes from outside the picture.
    let moved = now.xy / now.w - before.xy / max(before.w, 1e-6);
    return clamp(moved * vec2(0.5, -0.5), vec2(-2.0), vec2(2.0));
}
#endif

// `last` is where the point at `world` was in the last frame.
fn targets(normal: vec3<f32>, world: vec3<f32>, last: vec3<f32>) -> Targets {
    var out: Targets;
#ifdef WRITE_NORMAL
    out.normal = encode_normal(normal);
#endif
#ifdef WRITE_MOTION
    out.motion = motion(world, last);
#endif
    return out;
}
