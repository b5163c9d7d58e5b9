// What a view does to a colour on its way to the target.
#define_import_path motes::output

#ifdef FLAT_PASS
#import bevy_sprite::mesh2d_view_bindings::view
#else ifdef MAIN_PASS
#import bevy_pbr::mesh_view_bindings::view
#endif
#ifdef TONEMAP_IN_SHADER
#import bevy_core_pipeline::tonemapping::{screen_space_dither, tone_mapping}
#endif
#import bevy_render::color_operations::{linear_to_srgb, linear_rgb_to_oklab, oklab_to_linear_rgb, srgb_to_linear}

// Tonemaps light, on a camera that has no HDR target to do so later.
fn tonemap(light: vec3<f32>) -> vec3<f32> {
#ifdef TONEMAP_IN_SHADER
    return tone_mapping(vec4(light, 1.0), view.color_grading).rgb;
#else
    return light;
#endif
}

// Hides the bands of a smooth gradient there, as Bevy does on its meshes.
fn dither(color: vec3<f32>, pixel: vec2<f32>) -> vec3<f32> {
    var out = color;
#ifdef TONEMAP_IN_SHADER
#ifdef DEBAND_DITHER
    out = pow(max(pow(abs(out), vec3(1.0 / 2.2)) + screen_space_dither(pixel), vec3(0.0)), vec3(2.2));
#endif
#endif
    return out;
}

// Converts to the colour space that the camera blends in.
fn encode(color: vec3<f32>) -> vec3<f32> {
#ifdef SRGB_OUTPUT
    return linear_to_srgb(color);
#else ifdef OKLAB_OUTPUT
    return linear_rgb_to_oklab(color);
#else
    return color;
#endif
}

fn decode(color: vec3<f32>) -> vec3<f32> {
#ifdef SRGB_OUTPUT
    return srgb_to_linear(color);
#else ifdef OKLAB_OUTPUT
    return oklab_to_linear_rgb(color);
#else
    return color;
#endif
}
