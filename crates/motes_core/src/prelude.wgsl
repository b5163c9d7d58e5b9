// What a custom shader is given, beside `texture_at`.

struct Sprite {
    // From (0, 0) at a sprite's top left to (1, 1). On a ribbon x runs along it, as its `uv` says.
    uv: vec2f,
    // The particle's colour, in linear light, with its gradient, tint and brightness.
    color: vec4f,
    // The sprite's shape or texture at this pixel.
    texel: vec4f,
    // This pixel's place in the world.
    position: vec3f,
    // The fraction of its life that the particle has lived.
    life: f32,
    // Seconds since it was born.
    age: f32,
    // From 0 to 1, and different for each particle, or for each ribbon.
    random: f32,
    // Seconds since the effect started, modulo an hour.
    time: f32,
    // The numbers of its emitter's `attributes`, in their order. On a ribbon they are 0.
    attributes: array<f32, 8>,
    // The look's `values`, and its `colors` in linear light.
    values: array<f32, 16>,
    colors: array<vec4f, 4>,
    // The particle's own place in the world, and its size.
    center: vec3f,
    size: f32,
    // The way that the surface faces here, in the world.
    normal: vec3f,
    // From here toward the camera.
    toward_camera: vec3f,
    // This pixel's place in the view, from (0, 0) at the top left to (1, 1), and its distance along the view.
    screen: vec2f,
    depth: f32,
}

fn motes_corner(cell: vec3f) -> f32 {
    let at = bitcast<vec3u>(vec3i(cell));
    var x = (at.x * 0x9e3779b9u) ^ (at.y * 0x85ebca6bu) ^ (at.z * 0xc2b2ae35u);
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return f32(x >> 8u) / 16777216.0;
}

fn motes_face(cell: vec3f, t: vec2f) -> f32 {
    let low = mix(motes_corner(cell), motes_corner(cell + vec3(1.0, 0.0, 0.0)), t.x);
    let high = mix(motes_corner(cell + vec3(0.0, 1.0, 0.0)), motes_corner(cell + vec3(1.0, 1.0, 0.0)), t.x);
    return mix(low, high, t.y);
}

// Smooth noise from 0 to 1, with features about one unit apart.
fn noise_at(point: vec3f) -> f32 {
    let cell = floor(point);
    let t = smoothstep(vec3(0.0), vec3(1.0), point - cell);
    return mix(motes_face(cell, t.xy), motes_face(cell + vec3(0.0, 0.0, 1.0), t.xy), t.z);
}
