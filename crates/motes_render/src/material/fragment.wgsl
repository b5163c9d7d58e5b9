// The entry point of the sprite material. A custom shader's text is put before this file, so the
// names here start with `motes_`.
#import motes::{
    paint as motes_paint,
    particle as motes_particle,
    prepass as motes_prepass,
    varyings as motes_varyings,
}

#ifdef CUSTOM
fn texture_at(uv: vec2<f32>) -> vec4<f32> {
    return motes_paint::repeated(uv);
}
#endif

fn motes_color(in: motes_varyings::Varyings) -> vec4<f32> {
#ifdef CUSTOM
    let own = motes_paint::shape(in, vec4(1.0));
#ifdef VARIED
    let low = in.attributes;
    let high = in.more_attributes;
#else
    let low = vec4(0.0);
    let high = low;
#endif
    let color = shade(Sprite(
        motes_paint::uv_of(in),
        in.color,
        vec4(own.color.rgb, own.color.a * own.mask),
        in.world,
        in.life_age.x,
        in.life_age.y,
        in.random_time.x,
        in.random_time.y,
        array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w),
    ));
    let bounded = clamp(color, vec4(0.0), vec4(vec3(6e4), 1.0));
    return motes_paint::finish(in, motes_paint::Shade(bounded, 1.0));
#else
    return motes_paint::finish(in, motes_paint::shape(in, in.color));
#endif
}

#ifdef NO_TARGET
@fragment
fn motes_fragment(in: motes_varyings::Varyings) {
    _ = motes_color(in);
}
#else ifdef DEPTH_PASS
@fragment
fn motes_fragment(in: motes_varyings::Varyings) -> motes_prepass::Targets {
    _ = motes_color(in);
    let normal = motes_particle::camera_axes()[2];
#ifdef WRITE_MOTION
    return motes_prepass::targets(normal, in.world, in.last);
#else
    return motes_prepass::targets(normal, vec3(0.0), vec3(0.0));
#endif
}
#else
@fragment
fn motes_fragment(in: motes_varyings::Varyings) -> @location(0) vec4<f32> {
    return motes_color(in);
}
#endif
