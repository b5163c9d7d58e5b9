// Spheres and meshes. A sphere is one square, on which each pixel finds where its ray meets it.
#import motes::{particle, particle::Instance, output}

#ifdef MAIN_PASS
#import bevy_pbr::{mesh_types, pbr_functions, pbr_types}
#endif

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    // A point on a mesh, or a sphere's centre.
    @location(0) world: vec3<f32>,
    // A mesh's normal, or the offset from a sphere's centre across its square.
    @location(1) across: vec3<f32>,
    @location(2) @interpolate(flat) color_radius: vec4<f32>,
    // Roughness, metallic, reflectance and emission.
    @location(3) @interpolate(flat) material: vec4<f32>,
    // How dark its shadow is, in 2D.
    @location(4) @interpolate(flat) shadow: f32,
}

@vertex
fn vertex(
    instance: Instance,
#ifdef MESH
    @location(6) position: vec3<f32>,
    @location(7) normal: vec3<f32>,
#else
    @builtin(vertex_index) index: u32,
#endif
) -> Varyings {
    let p = particle::read(instance);
    let radius = 0.5 * p.size;
    var out: Varyings;
    out.color_radius = vec4(p.color.rgb, radius);
    out.material = particle::texel(instance.emitter + particle::SURFACE);

#ifdef MESH
#ifdef TUMBLING
    // The random number has digits enough for three.
    let dice = fract(p.random * vec3(1.0, 256.0, 65536.0)) * vec3(2.0, 6.2831853, 6.2831853);
    let height = dice.x - 1.0;
    let axis = vec3(vec2(cos(dice.y), sin(dice.y)) * sqrt(1.0 - height * height), height);
    let angle = p.rotation + dice.z;
#else
    let axis = particle::texel(instance.emitter + particle::AXIS).xyz;
    let angle = p.rotation;
#endif
    let turn = vec4(axis * sin(0.5 * angle), cos(0.5 * angle));
    out.world = p.position + particle::rotate(p.frame, particle::rotate(turn, position)) * p.size;
    out.across = particle::rotate(p.frame, particle::rotate(turn, normal));
    out.clip = particle::to_clip(out.world);
#else
    let camera = particle::camera_axes();
    let to_eye = particle::to_eye(p.position);
    let toward = particle::direction_or(to_eye, camera[2]);
    let right = particle::direction_or(cross(camera[1], toward), camera[0]);

    // The square cuts the cone of rays that graze the sphere. From inside, there is no cone.
    var half = radius;
    if !particle::is_orthographic() {
        let open = 1.0 - radius * radius / max(dot(to_eye, to_eye), 1e-20);
        half = select(0.0, radius * inverseSqrt(open), open > 1e-3);
    }
    half += sign(half) * particle::pixel_size(p.position);
    var corner = particle::corner(index) * half;
#ifdef FLAT_PASS
    out.shadow = 0.4 * particle::texel(instance.emitter + particle::QUAD).w;
    if out.shadow > 0.0 {
        corner = vec2(corner.x * 1.2, corner.y + min(corner.y, 0.0) * 0.9);
    }
#endif
    out.world = p.position;
    out.across = right * corner.x + cross(toward, right) * corner.y;
    out.clip = particle::to_clip(p.position + out.across);
#endif

#ifdef SHADOW_PASS
    // What lies before a directional light's near plane still casts a shadow.
    if particle::is_orthographic() {
        out.clip.z = min(out.clip.z, 1.0);
    }
#else ifdef DEPTH_PASS
    out.clip.z *= particle::FARTHER;
#endif
    return out;
}

struct Surface {
    world: vec3<f32>,
    normal: vec3<f32>,
    // How much of the pixel it covers.
    coverage: f32,
    depth: f32,
}

fn surface(in: Varyings) -> Surface {
#ifdef MESH
    return Surface(in.world, normalize(in.across), 1.0, in.clip.z);
#else
    let radius = in.color_radius.w;
    let toward = normalize(particle::to_eye(in.world + in.across));
    let nearest = in.across - toward * dot(in.across, toward);
    let miss = length(nearest);
    let pixel = max(length(vec2(dpdx(miss), dpdy(miss))), 1e-9);
    let normal = particle::direction_or(
        nearest + toward * sqrt(max(radius * radius - miss * miss, 0.0)),
        toward,
    );
    let world = in.world + normal * radius;
    let clip = particle::to_clip(world);
    let depth = select(1.0, min(clip.z / clip.w, 1.0), clip.w > 0.0);
    return Surface(world, normal, saturate((radius - miss) / pixel + 0.5), depth);
#endif
}

#ifdef FLAT_PASS

// A 2D view has no lights. This is a lamp above and a little in front, over a dim floor.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let s = surface(in);
    let lamp = normalize(vec3(0.0, 0.95, 0.3));
    let base = in.color_radius.rgb;
    let mirrored = reflect(vec3(0.0, 0.0, -1.0), s.normal);
    let gloss = 2.0 / max(pow(in.material.x, 3.0), 2e-3);
    let near_lamp = saturate(dot(mirrored, lamp) * 0.5 + 0.5);

    let matte = base * (0.2 + 0.8 * saturate(dot(s.normal, normalize(lamp + vec3(0.0, 0.0, 0.6)))));
    let metal = base * (0.03 + 0.75 * pow(near_lamp, 2.2)) * (0.35 + 0.65 * s.normal.z);
    let highlight = pow(near_lamp, gloss) * mix(in.material.z * (1.0 - in.material.x), 1.0, in.material.y);
    let light = mix(matte, metal, in.material.y) + highlight + base * in.material.w;

    // A blurred disc, 0.7 radii below.
    let below = in.across / max(in.color_radius.w, 1e-9) + particle::camera_axes()[1] * 0.7;
    let shadow = in.shadow * (1.0 - smoothstep(0.2, 1.2, length(below)));
    return vec4(output::encode(output::tonemap(light)) * s.coverage, mix(shadow, 1.0, s.coverage));
}

#else

#ifdef MAIN_PASS
fn lit(in: Varyings, s: Surface) -> vec3<f32> {
    var pbr = pbr_types::pbr_input_new();
    pbr.material.base_color = vec4(in.color_radius.rgb, 1.0);
    pbr.material.perceptual_roughness = in.material.x;
    pbr.material.metallic = in.material.y;
    pbr.material.reflectance = vec3(in.material.z);
    pbr.material.emissive = vec4(in.color_radius.rgb * in.material.w, 0.0);
    pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.flags = mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT;
    pbr.frag_coord = vec4(in.clip.xy, s.depth, in.clip.w);
    pbr.world_position = vec4(s.world, 1.0);
    pbr.world_normal = s.normal;
    pbr.N = s.normal;
    pbr.is_orthographic = particle::is_orthographic();
    pbr.V = normalize(particle::to_eye(s.world));
    let light = pbr_functions::apply_pbr_lighting(pbr);
    return pbr_functions::main_pass_post_lighting_processing(pbr, light).rgb;
}
#endif

struct Fragment {
#ifdef SPHERE
    @builtin(frag_depth) depth: f32,
#else ifdef DEPTH_PASS
#ifndef WRITE_NORMAL
    // This shader is not run, but a struct needs a member.
    @builtin(frag_depth) depth: f32,
#endif
#endif
#ifdef MAIN_PASS
    @location(0) color: vec4<f32>,
#else ifdef WRITE_NORMAL
    @location(0) normal: vec4<f32>,
#endif
}

@fragment
fn fragment(in: Varyings) -> Fragment {
    let s = surface(in);
    var out: Fragment;
    var depth = s.depth;
    // The least coverage that is drawn.
    var least = 0.5;

#ifdef MAIN_PASS
    out.color = vec4(lit(in, s), 1.0);
#ifdef MULTISAMPLED
    out.color.a = s.coverage;
    least = 0.01;
#endif
#else ifndef SHADOW_PASS
    // A prepass leaves out the edge, whose other samples belong to what is behind.
    least = 0.99;
    depth *= particle::FARTHER;
#endif
#ifdef WRITE_NORMAL
    out.normal = vec4(s.normal * 0.5 + 0.5, 1.0);
#endif

#ifdef SPHERE
    out.depth = depth;
    if s.coverage < least {
        discard;
    }
#endif
    return out;
}

#endif
