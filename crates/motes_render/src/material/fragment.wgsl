// The material's entry point. A custom shader's text is put before this file, so the names here start with
// `motes_`, and it calls no built-in function that the shader may have hidden.
#import motes::{
    behind as motes_behind,
    extras as motes_extras,
    maps as motes_maps,
    paint as motes_paint,
    particle as motes_particle,
    prepass as motes_prepass,
    textures as motes_textures,
    varyings as motes_varyings,
}

#ifdef CUSTOM
fn texture_at(uv: vec2<f32>) -> vec4<f32> {
    return motes_textures::repeated(uv);
}

// All of a `Sprite` that a vertex and a pixel have alike.
fn motes_sprite(in: motes_varyings::Varyings) -> Sprite {
    var sprite: Sprite;
    sprite.uv = motes_maps::uv_of(in);
    sprite.color = in.color;
    sprite.texel = vec4(1.0);
    sprite.position = in.world;
    sprite.life = in.life.x;
    sprite.age = in.life.y;
    sprite.random = in.own.x;
    sprite.time = in.own.y;
    sprite.center = in.center_size.xyz;
    sprite.size = in.center_size.w;
    sprite.normal = motes_particle::direction_or(in.normal.xyz, vec3(0.0));
    sprite.toward_camera = motes_particle::direction_or(motes_particle::to_eye(in.world), vec3(0.0));
    sprite.screen = motes_particle::screen_of(in.world);
    sprite.depth = motes_particle::depth_of(in.world);
#ifdef VARIED
    let low = in.attributes;
    let high = in.more_attributes;
    sprite.attributes = array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
#endif
#ifdef USES_VALUES
    let a = motes_maps::extra(in, motes_extras::VALUES);
    let b = motes_maps::extra(in, motes_extras::VALUES + 1u);
    let c = motes_maps::extra(in, motes_extras::VALUES + 2u);
    let d = motes_maps::extra(in, motes_extras::VALUES + 3u);
    sprite.values = array(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w);
    sprite.colors = array(
        motes_maps::extra(in, motes_extras::COLORS),
        motes_maps::extra(in, motes_extras::COLORS + 1u),
        motes_maps::extra(in, motes_extras::COLORS + 2u),
        motes_maps::extra(in, motes_extras::COLORS + 3u),
    );
#endif
    return sprite;
}
#endif

#ifdef USES_TEXTURES
fn sample_texture(nth: u32, uv: vec2<f32>) -> vec4<f32> {
    return motes_textures::custom(nth, uv);
}
#endif

#ifdef USES_SCENE_COLOR
fn scene_color(screen: vec2<f32>) -> vec3<f32> {
    return motes_behind::color(screen);
}
#endif

#ifdef USES_SCENE_DEPTH
fn scene_depth(screen: vec2<f32>) -> f32 {
    return motes_behind::depth(motes_particle::to_pixel(screen));
}
#endif

#ifdef MOVES_VERTICES
// A look's entry point passes each vertex through this.
fn motes_moved(vertex: motes_varyings::Varyings) -> motes_varyings::Varyings {
    return motes_varyings::moved(vertex, move_vertex(motes_sprite(vertex)));
}
#endif

fn motes_pixel(in: motes_varyings::Varyings, is_front: bool) -> motes_paint::Pixel {
#ifdef CUSTOM
    var pixel = motes_paint::begin(in, is_front, vec4(1.0));
    var sprite = motes_sprite(in);
    sprite.texel = vec4(pixel.color.rgb, pixel.color.a * pixel.mask);
    sprite.normal = pixel.normal;
    sprite.screen = motes_particle::to_screen(in.clip.xy);
    pixel.color = clamp(shade(sprite), vec4(0.0), vec4(vec3(6e4), 1.0));
    pixel.mask = 1.0;
    return pixel;
#else
    return motes_paint::begin(in, is_front, in.color);
#endif
}

#ifdef NO_TARGET
@fragment
fn motes_fragment(in: motes_varyings::Varyings, @builtin(front_facing) is_front: bool) {
    _ = motes_paint::finish(in, motes_pixel(in, is_front));
}
#else ifdef DEPTH_PASS
@fragment
fn motes_fragment(in: motes_varyings::Varyings, @builtin(front_facing) is_front: bool) -> motes_prepass::Targets {
    let pixel = motes_pixel(in, is_front);
    _ = motes_paint::finish(in, pixel);
    let normal = motes_particle::direction_or(pixel.normal, motes_particle::camera_axes()[2]);
#ifdef WRITE_MOTION
    return motes_prepass::targets(normal, in.world, in.last);
#else
    return motes_prepass::targets(normal, vec3(0.0), vec3(0.0));
#endif
}
#else
@fragment
fn motes_fragment(in: motes_varyings::Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return motes_paint::finish(in, motes_pixel(in, is_front));
}
#endif
