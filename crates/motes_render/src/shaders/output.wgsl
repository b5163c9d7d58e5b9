// What a view does to a colour on its way to the target.
#define_import_path motes::output

#ifdef FLAT_PASS
#import bevy_sprite::mesh2d_view_bindings::view
#else ifdef MAIN_PASS
#import bevy_pbr::mesh_view_bindings::view
#endif
#ifdef TONEMAP_IN_SHADER
#import bevy_core_pipeline::tonemapping::tone_mapping
#endif
#import bevy_render::color_operations::{linear_to_srgb, linear_rgb_to_oklab}

// Tonemaps light, on a camera that has no HDR target to do so later.
fn tonemap(light: vec3<f32>) -> vec3<f32> {
#ifdef TONEMAP_IN_SHADER
    return tone_mapping(vec4(light, 1.0), view.color_grading).rgb;
#else
    return light;
#endif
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
