// The textures that a look can have, by the slots of `bindings.rs`.
#define_import_path motes::textures

#ifdef TEXTURE
@group(#{MOTES_GROUP}) @binding(4) var base_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(5) var base_sampler: sampler;
#endif
#ifdef NORMAL_MAP
@group(#{MOTES_GROUP}) @binding(6) var normal_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(7) var normal_sampler: sampler;
#endif
#ifdef MASK_MAP
@group(#{MOTES_GROUP}) @binding(8) var mask_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(9) var mask_sampler: sampler;
#endif
#ifdef EROSION_MAP
@group(#{MOTES_GROUP}) @binding(10) var erosion_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(11) var erosion_sampler: sampler;
#endif
#ifdef DISTORTION_MAP
@group(#{MOTES_GROUP}) @binding(12) var distortion_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(13) var distortion_sampler: sampler;
#endif
#ifdef METALLIC_ROUGHNESS_MAP
@group(#{MOTES_GROUP}) @binding(14) var metallic_roughness_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(15) var metallic_roughness_sampler: sampler;
#endif
#ifdef EMISSIVE_MAP
@group(#{MOTES_GROUP}) @binding(16) var emissive_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(17) var emissive_sampler: sampler;
#endif
#ifdef OCCLUSION_MAP
@group(#{MOTES_GROUP}) @binding(18) var occlusion_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(19) var occlusion_sampler: sampler;
#endif
#ifdef FIRST_TEXTURE
@group(#{MOTES_GROUP}) @binding(20) var first_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(21) var first_sampler: sampler;
#endif
#ifdef SECOND_TEXTURE
@group(#{MOTES_GROUP}) @binding(22) var second_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(23) var second_sampler: sampler;
#endif
#ifdef THIRD_TEXTURE
@group(#{MOTES_GROUP}) @binding(24) var third_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(25) var third_sampler: sampler;
#endif
#ifdef FOURTH_TEXTURE
@group(#{MOTES_GROUP}) @binding(26) var fourth_texture: texture_2d<f32>;
@group(#{MOTES_GROUP}) @binding(27) var fourth_sampler: sampler;
#endif

// The look's own texture at its full size, repeated.
fn repeated(uv: vec2<f32>) -> vec4<f32> {
#ifdef TEXTURE
    return textureSampleLevel(base_texture, base_sampler, fract(uv), 0.0);
#else
    return vec4(1.0);
#endif
}

// How much of the look's `uv` a pixel covers. A custom shader may sample where derivatives cannot be
// taken, so its mipmaps go by this.
var<private> footprint: f32 = 0.0;

fn sample_custom(image: texture_2d<f32>, filtering: sampler, uv: vec2<f32>) -> vec4<f32> {
    let size = vec2<f32>(textureDimensions(image));
    return textureSampleLevel(image, filtering, uv, log2(max(footprint * max(size.x, size.y), 1.0)));
}

fn custom(nth: u32, uv: vec2<f32>) -> vec4<f32> {
#ifdef FIRST_TEXTURE
    if nth == 0u { return sample_custom(first_texture, first_sampler, uv); }
#endif
#ifdef SECOND_TEXTURE
    if nth == 1u { return sample_custom(second_texture, second_sampler, uv); }
#endif
#ifdef THIRD_TEXTURE
    if nth == 2u { return sample_custom(third_texture, third_sampler, uv); }
#endif
#ifdef FOURTH_TEXTURE
    if nth == 3u { return sample_custom(fourth_texture, fourth_sampler, uv); }
#endif
    return vec4(1.0);
}
