// The scene behind a pixel: its depth, and its colour.
#define_import_path motes::behind

#import motes::{output, particle}

#ifdef MAIN_PASS
#ifdef DEPTH_PREPASS
#import bevy_pbr::{prepass_utils::prepass_depth, view_transformations::depth_ndc_to_view_z}
#endif
#endif

#ifdef READS_SCENE
@group(#{MOTES_GROUP}) @binding(2) var scene_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(3) var scene_sampler: sampler;

// The light of all that has been drawn at a place in the view.
fn color(screen: vec2<f32>) -> vec3<f32> {
    let uv = particle::to_pixel(screen) / vec2<f32>(textureDimensions(scene_texture));
    return output::decode(textureSampleLevel(scene_texture, scene_sampler, uv, 0.0).rgb);
}
#endif

// The distance along the view of the opaque surface at a pixel. With no depth to read, all is far away.
fn depth(pixel: vec2<f32>) -> f32 {
    var distance = 1e12;
#ifdef MAIN_PASS
#ifdef DEPTH_PREPASS
#ifndef WEBGL2
    distance = -depth_ndc_to_view_z(max(prepass_depth(vec4(pixel, 0.0, 0.0), 0u), 1e-12));
#endif
#endif
#endif
    return distance;
}
