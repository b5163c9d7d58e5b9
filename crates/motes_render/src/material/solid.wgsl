// Lights surfaces: with Bevy's lights in 3D, and with one fixed lamp in 2D.
#define_import_path motes::solid

#import motes::particle

#ifdef MAIN_PASS
#import bevy_pbr::{mesh_types, pbr_functions, pbr_types}
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::{
    lighting::perceptualRoughnessToRoughness,
    mesh_view_bindings::screen_space_ambient_occlusion_texture,
    ssao_utils::ssao_multibounce,
}
#endif
#endif

// A point on a solid.
struct Surface {
    world: vec3<f32>,
    normal: vec3<f32>,
    color: vec3<f32>,
    // Roughness, metallic, reflectance and emission.
    material: vec4<f32>,
}

// An emitter's `Surface::material`.
fn material_of(record: u32) -> vec4<f32> {
    return particle::texel(record + particle::LOOK + 1u);
}

// The light that leaves a surface in 2D, where a view has no lights. It is as if there were a lamp
// above and a little in front, over a dim floor.
fn light_flat(surface: Surface) -> vec3<f32> {
    let roughness = surface.material.x;
    let metallic = surface.material.y;
    let base = surface.color;
    let lamp = normalize(vec3(0.0, 0.95, 0.3));
    let mirrored = reflect(vec3(0.0, 0.0, -1.0), surface.normal);
    let gloss = 2.0 / max(pow(roughness, 3.0), 2e-3);
    let near_lamp = saturate(dot(mirrored, lamp) * 0.5 + 0.5);

    let matte = base * (0.2 + 0.8 * saturate(dot(surface.normal, normalize(lamp + vec3(0.0, 0.0, 0.6)))));
    let metal = base * (0.03 + 0.75 * pow(near_lamp, 2.2)) * (0.35 + 0.65 * surface.normal.z);
    let highlight = pow(near_lamp, gloss) * mix(surface.material.z * (1.0 - roughness), 1.0, metallic);
    return mix(matte, metal, metallic) + highlight;
}

#ifdef MAIN_PASS
fn pbr_input(surface: Surface, emissive: vec4<f32>, occlusion: f32, frag_coord: vec4<f32>) -> pbr_types::PbrInput {
    var pbr = pbr_types::pbr_input_new();
    pbr.material.base_color = vec4(surface.color, 1.0);
    pbr.material.perceptual_roughness = surface.material.x;
    pbr.material.metallic = surface.material.y;
    pbr.material.reflectance = vec3(surface.material.z);
    pbr.material.emissive = emissive;
    pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.flags = mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT;
    pbr.frag_coord = frag_coord;
    pbr.world_position = vec4(surface.world, 1.0);
    pbr.world_normal = surface.normal;
    pbr.N = surface.normal;
    pbr.is_orthographic = particle::is_orthographic();
    pbr.V = normalize(particle::to_eye(surface.world));
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    // Specular occlusion is from Lagarde and de Rousiers, "Moving Frostbite to PBR" (2014).
    let open = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(frag_coord.xy), 0).r;
    let falloff = exp2(-16.0 * perceptualRoughnessToRoughness(surface.material.x) - 1.0);
    pbr.diffuse_occlusion = min(ssao_multibounce(open, surface.color), vec3(1.0));
    pbr.specular_occlusion = saturate(pow(max(dot(pbr.N, pbr.V), 1e-4) + open, falloff) - 1.0 + open);
#endif
    pbr.diffuse_occlusion = min(pbr.diffuse_occlusion, vec3(occlusion));
    return pbr;
}

// The light that leaves a surface, in the scene's lights.
fn light(surface: Surface, emissive: vec4<f32>, occlusion: f32, frag_coord: vec4<f32>) -> vec3<f32> {
    return pbr_functions::apply_pbr_lighting(pbr_input(surface, emissive, occlusion, frag_coord)).rgb;
}

// The same for a plain surface, with fog and tonemapping.
fn shade(surface: Surface, frag_coord: vec4<f32>) -> vec3<f32> {
    let pbr = pbr_input(surface, vec4(surface.color * surface.material.w, 0.0), 1.0, frag_coord);
    return pbr_functions::main_pass_post_lighting_processing(pbr, pbr_functions::apply_pbr_lighting(pbr)).rgb;
}
#endif
