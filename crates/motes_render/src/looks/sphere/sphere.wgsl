// A sphere is one quad that faces the eye. Each pixel finds where its ray meets the sphere.
#import motes::{output, particle, particle::Instance, prepass, solid, varyings}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) center: vec3<f32>,
    // The offset from the centre, across the quad.
    @location(1) across: vec3<f32>,
    @location(2) @interpolate(flat) color_radius: vec4<f32>,
    @location(3) @interpolate(flat) material: vec4<f32>,
    // The opacity of its shadow, in 2D.
    @location(4) @interpolate(flat) shadow: f32,
#ifdef WRITE_MOTION
    // Its centre and its radius in the last frame.
    @location(5) @interpolate(flat) last: vec4<f32>,
#endif
}

@vertex
fn vertex(instance: Instance, @builtin(vertex_index) index: u32) -> Varyings {
    let p = particle::read(instance);
    // It stays round, and takes the greatest of its scales.
    let scale = max(abs(p.scale.x), max(abs(p.scale.y), abs(p.scale.z)));
    let radius = 0.5 * p.size * scale;
    var out: Varyings;
    out.color_radius = vec4(p.color.rgb, radius);
    out.material = solid::material_of(p.record);

    let camera = particle::camera_axes();
    let to_eye = particle::to_eye(p.position);
    let toward = particle::direction_or(to_eye, camera[2]);
    let right = particle::direction_or(cross(camera[1], toward), camera[0]);

    // The quad must cover the cone of rays that graze the sphere. At the centre's distance d, that
    // cone's radius is r / sqrt(1 - r² / d²). From inside the sphere there is no cone.
    var half = radius;
    if !particle::is_orthographic() {
        let open = 1.0 - radius * radius / max(dot(to_eye, to_eye), 1e-20);
        half = select(0.0, radius * inverseSqrt(open), open > 1e-3);
    }
    half += sign(half) * particle::pixel_size(p.position);
    var corner = particle::corner(index) * half;
#ifdef FLAT_PASS
    out.shadow = particle::texel(p.record + particle::LOOK).x;
    if out.shadow > 0.0 {
        corner = vec2(corner.x * 1.2, corner.y + min(corner.y, 0.0) * 0.9);
    }
#endif
#ifdef WRITE_MOTION
    let last = particle::read_last(instance);
    out.last = vec4(last.position, 0.5 * last.size * scale);
#endif
    out.center = p.position;
    out.across = right * corner.x + cross(toward, right) * corner.y;
    out.clip = varyings::to_clip(p.position + out.across);
    return out;
}

// Where a pixel's ray meets the sphere, or passes nearest to it.
struct Hit {
    surface: solid::Surface,
    // How much of the pixel the sphere covers.
    coverage: f32,
    depth: f32,
}

fn intersect(in: Varyings) -> Hit {
    let radius = in.color_radius.w;
    let toward = normalize(particle::to_eye(in.center + in.across));
    let nearest = in.across - toward * dot(in.across, toward);
    let miss = length(nearest);
    let pixel = max(length(vec2(dpdx(miss), dpdy(miss))), 1e-9);
    let normal = particle::direction_or(
        nearest + toward * sqrt(max(radius * radius - miss * miss, 0.0)),
        toward,
    );
    let world = in.center + normal * radius;
    let clip = particle::to_clip(world);
    let depth = select(1.0, min(clip.z / clip.w, 1.0), clip.w > 0.0);
    let surface = solid::Surface(world, normal, in.color_radius.rgb, in.material);
    return Hit(surface, saturate((radius - miss) / pixel + 0.5), depth);
}

#ifdef FLAT_PASS

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let hit = intersect(in);
    let light = solid::light_flat(hit.surface) + hit.surface.color * hit.surface.material.w;

    // The shadow is a blurred disc, 0.7 radii below the centre.
    let below = in.across / max(in.color_radius.w, 1e-9) + particle::camera_axes()[1] * 0.7;
    let shadow = in.shadow * (1.0 - smoothstep(0.2, 1.2, length(below)));
    return vec4(output::encode(output::tonemap(light)) * hit.coverage, mix(shadow, 1.0, hit.coverage));
}

#else

struct Fragment {
    @builtin(frag_depth) depth: f32,
#ifdef MAIN_PASS
    @location(0) color: vec4<f32>,
#else ifdef WRITE_NORMAL
    @location(0) normal: vec4<f32>,
#endif
#ifdef WRITE_MOTION
    @location(1) motion: vec2<f32>,
#endif
}

@fragment
fn fragment(in: Varyings) -> Fragment {
    let hit = intersect(in);
    var out: Fragment;
    out.depth = hit.depth;
    var least_coverage = 0.5;

#ifdef MAIN_PASS
    out.color = vec4(solid::shade(hit.surface, vec4(in.clip.xy, hit.depth, in.clip.w)), 1.0);
#ifdef MULTISAMPLED
    out.color.a = hit.coverage;
    least_coverage = 0.01;
#endif
#else ifndef SHADOW_PASS
#ifdef MULTISAMPLED
    // A prepass leaves out the edge, whose other samples belong to what is behind.
    least_coverage = 0.99;
#else
    // It must not take a pixel that rounding keeps from the main pass.
    least_coverage = 0.51;
#endif
    out.depth *= particle::FARTHER;
#endif
#ifdef WRITE_NORMAL
    out.normal = prepass::encode_normal(hit.surface.normal);
#endif
#ifdef WRITE_MOTION
    out.motion = prepass::motion(hit.surface.world, in.last.xyz + hit.surface.normal * in.last.w);
#endif

    if hit.coverage < least_coverage {
        discard;
    }
    return out;
}

#endif
