// Places the vertices of a mesh for each particle, scaled by its size and turned by its rotation.
//
// The look's first texel has the axis that it stands along or the seconds of its streak, and in w the least
// random number of the particles that have this mesh. The greatest is in the z of `varyings::MORE`.
#define_import_path motes::mesh

#import motes::{extras, particle, particle::{Instance, Particle}, solid, varyings, varyings::Varyings}

struct Vertex {
    @location(12) position: vec3<f32>,
#ifdef MESH_NORMALS
    @location(13) normal: vec3<f32>,
#endif
#ifdef MESH_UVS
    @location(14) uv: vec2<f32>,
#endif
#ifdef MESH_COLORS
    @location(15) color: vec4<f32>,
#endif
}

// The particle's own rotation, as a quaternion.
fn turn_of(p: Particle) -> vec4<f32> {
#ifdef TUMBLING
    // The particle's random number is cut into three of 8 bits each. Two pick an axis evenly over
    // the sphere, by its height and its longitude, and the third is the angle at birth.
    let random = fract(p.random * vec3(1.0, 256.0, 65536.0)) * vec3(2.0, 6.2831853, 6.2831853);
    let height = random.x - 1.0;
    let axis = vec3(vec2(cos(random.y), sin(random.y)) * sqrt(1.0 - height * height), height);
    let angle = p.rotation + random.z;
#else
    let axis = p.axis;
    let angle = p.rotation;
#endif
    return vec4(axis * sin(0.5 * angle), cos(0.5 * angle));
}

fn matrix_of(q: vec4<f32>) -> mat3x3<f32> {
    return mat3x3(particle::rotate(q, vec3(1.0, 0.0, 0.0)), particle::rotate(q, vec3(0.0, 1.0, 0.0)), particle::rotate(q, vec3(0.0, 0.0, 1.0)));
}

fn scaling(by: vec3<f32>) -> mat3x3<f32> {
    return mat3x3(by.x, 0.0, 0.0, 0.0, by.y, 0.0, 0.0, 0.0, by.z);
}

// The shortest turn that points the particle's axis in a direction, after its mirror.
fn pointed(p: Particle, direction: vec3<f32>) -> mat3x3<f32> {
    let axis = p.axis * p.mirror;
    let halfway = particle::direction_or(axis + particle::direction_or(direction, axis), cross(axis, normalize(vec3(0.31, 0.57, 0.76))));
    return matrix_of(normalize(vec4(cross(axis, halfway), dot(axis, halfway)))) * scaling(p.mirror);
}

// What takes the mesh's own axes to the world's, before its size and its streak.
fn axes_of(p: Particle) -> mat3x3<f32> {
#ifdef STREAK
    let frame = pointed(p, p.direction);
#else ifdef ON_SURFACE
    let frame = pointed(p, p.direction);
#else ifdef FACES_CAMERA
    var facing = particle::camera_axes();
    let upright = particle::texel(p.record + particle::LOOK).xyz;
    if any(upright != vec3(0.0)) {
        let right = particle::direction_or(cross(upright, particle::to_eye(p.position)), facing[0]);
        facing = mat3x3(right, upright, cross(right, upright));
    }
    let frame = facing * scaling(p.mirror);
#else
    let frame = p.frame;
#endif
    return frame * matrix_of(turn_of(p)) * scaling(abs(p.scale));
}

fn place(p: Particle, axes: mat3x3<f32>, position: vec3<f32>) -> vec3<f32> {
    var world = p.position + axes * position * p.size;
#ifdef STREAK
    // Its tail is drawn back along its path.
    let seconds = min(particle::texel(p.record + particle::LOOK).x, p.age);
    world -= p.direction * select(0.0, seconds, p.size > 0.0) * saturate(0.5 - dot(position, p.axis));
#endif
    return world;
}

// Normals go by the cofactors, which are the inverse transpose times the determinant.
fn turned_normal(m: mat3x3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let cofactors = mat3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * normal * select(1.0, -1.0, dot(cofactors[0], m[0]) < 0.0);
}

fn describe(instance: Instance, vertex: Vertex) -> Varyings {
    var p = particle::read(instance);
#ifdef PICKED
    let pick = particle::randoms(p.random, 9u).x;
    if pick < particle::texel(p.record + particle::LOOK).w || pick >= varyings::material_texel(p, varyings::MORE).z {
        var hidden: Varyings;
        hidden.clip = vec4(2.0, 2.0, 2.0, 1.0);
        return hidden;
    }
#endif
    var position = vertex.position;
    var normal = vec3(0.0, 1.0, 0.0);
    var at = vec2(0.0);
#ifdef MESH_NORMALS
    normal = vertex.normal;
#endif
#ifdef MESH_UVS
    at = (vertex.uv - 0.5) * vec2(2.0, -2.0);
#endif
#ifdef MESH_COLORS
    p.color *= vertex.color;
#endif
#ifdef EXTRAS
    let rows = particle::pose_at(varyings::extras_of(p) + extras::PLACE);
    position = vec4(position, 1.0) * rows;
    normal = turned_normal(transpose(mat3x3(rows[0].xyz, rows[1].xyz, rows[2].xyz)), normal);
#endif

    let axes = axes_of(p);
    normal = particle::direction_or(turned_normal(axes, normal), normal);
    var out = varyings::describe(p, place(p, axes, position), at, normal, 1.0);
    out.normal.w = p.mirror.x * p.mirror.y * p.mirror.z;
#ifdef FLAT_PASS
    out.normal.w *= particle::view_hand();
#endif
#ifdef WRITE_MOTION
    let last = particle::read_last(instance);
    out.last = place(last, axes_of(last), position);
#else
    out.surface = solid::material_of(p.record);
#endif
    return out;
}
