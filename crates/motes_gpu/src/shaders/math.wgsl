// Vectors, poses and colours, as `motes_core` computes them.

#define_import_path motes_gpu::math

#import motes_gpu::records::Pose

const TAU: f32 = 6.2831853;
const X: vec3f = vec3(1.0, 0.0, 0.0);
const Y: vec3f = vec3(0.0, 1.0, 0.0);
const Z: vec3f = vec3(0.0, 0.0, 1.0);
const IDENTITY: Pose = Pose(vec3(0.0), vec4(0.0, 0.0, 0.0, 1.0), vec3(1.0), vec3(0.0));

fn greatest(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }

// Normalises a vector, and gives `fallback` if it is too short for that.
fn direction_or(v: vec3f, fallback: vec3f) -> vec3f {
    let size = length(v);
    return select(fallback, v / max(size, 1e-12), size > 1e-12);
}

// Shortens a vector to a length.
fn at_most(v: vec3f, limit: f32) -> vec3f { return v * min(limit / max(length(v), 1e-12), 1.0); }

// A direction in 32 bits, on an unfolded octahedron. The axes are exact.
fn pack_direction(v: vec3f) -> u32 {
    let n = v / max(abs(v.x) + abs(v.y) + abs(v.z), 1e-12);
    let folded = (1.0 - abs(n.yx)) * select(vec2(-1.0), vec2(1.0), n.xy >= vec2(0.0));
    return pack2x16snorm(select(n.xy, folded, n.z < 0.0));
}

fn unpack_direction(word: u32) -> vec3f {
    let n = unpack2x16snorm(word);
    let z = 1.0 - abs(n.x) - abs(n.y);
    return normalize(vec3(n - max(-z, 0.0) * sign(n), z));
}

// Maps a number to an integer, so that the integers compare as the numbers do.
fn ordered(number: f32) -> u32 {
    let bits = bitcast<u32>(number);
    return bits ^ (u32(i32(bits) >> 31u) | 0x80000000u);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
fn unrotate(q: vec4f, v: vec3f) -> vec3f { return rotate(vec4(-q.xyz, q.w), v); }

// The product of two quaternions.
fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// The shortest rotation that takes +y to a direction.
fn turn_up_to(up: vec3f) -> vec4f {
    return select(normalize(vec4(cross(Y, up), 1.0 + up.y)), vec4(0.0, 0.0, 1.0, 0.0), up.y < -0.9999997);
}

// These map from a pose's frame to the world.
fn size_scale(pose: Pose) -> f32 {
    let size = abs(pose.scale);
    return min(max(size.x, size.y), max(min(size.x, size.y), size.z));
}
fn vector_out(pose: Pose, v: vec3f) -> vec3f {
    let lean = vec3(pose.shear.x * v.y + pose.shear.y * v.z, pose.shear.z * v.z, 0.0);
    return rotate(pose.rotation, pose.scale * v + lean);
}
fn point_out(pose: Pose, p: vec3f) -> vec3f { return vector_out(pose, p) + pose.translation; }

// This maps from the world to a pose's frame. An axis that is scaled to nothing maps to zero.
fn vector_into(pose: Pose, v: vec3f) -> vec3f {
    let u = unrotate(pose.rotation, v);
    let unscale = select(vec3(0.0), 1.0 / pose.scale, abs(pose.scale) > vec3(1e-9));
    let z = u.z * unscale.z;
    let y = (u.y - pose.shear.z * z) * unscale.y;
    return vec3((u.x - pose.shear.x * y - pose.shear.y * z) * unscale.x, y, z);
}

fn point_into(pose: Pose, p: vec3f) -> vec3f { return vector_into(pose, p - pose.translation); }

// The rotation that takes the axes to three orthonormal ones, by Shepperd's method: each row is the
// quaternion times four times one of its parts, and the one with the largest part is the most precise.
fn rotation_of(x: vec3f, y: vec3f, z: vec3f) -> vec4f {
    var best = vec4(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z);
    if best.w < 1.0 {
        if x.x >= y.y && x.x >= z.z {
            best = vec4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, best.x);
        } else if y.y >= z.z {
            best = vec4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, best.y);
        } else {
            best = vec4(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, best.z);
        }
    }
    return normalize(best);
}

// A pose as seen from `outer`'s frame. An axis that is scaled to nothing there is taken to be unscaled.
fn relative_to(pose: Pose, outer: Pose) -> Pose {
    let translation = point_into(outer, pose.translation);
    let is_solid = abs(outer.scale) > vec3(1e-9);
    let is_even = all(outer.scale == outer.scale.xxx) && all(outer.shear == vec3(0.0)) && all(pose.shear == vec3(0.0));
    if is_even || !all(is_solid) {
        let rotation = compose(vec4(-outer.rotation.xyz, outer.rotation.w), pose.rotation);
        return Pose(translation, rotation, select(vec3(1.0), pose.scale / outer.scale, is_solid), vec3(0.0));
    }
    // The QR factors of the map with these columns, by Gram-Schmidt.
    let a = vector_into(outer, vector_out(pose, X));
    let b = vector_into(outer, vector_out(pose, Y));
    let c = vector_into(outer, vector_out(pose, Z));
    let x = direction_or(a, direction_or(cross(b, c), X));
    let any_across = direction_or(cross(x, Y), Z);
    let across = direction_or(cross(x, b), direction_or(c - x * dot(x, c), any_across));
    let z = direction_or(across - x * dot(x, across), any_across);
    let y = cross(z, x);
    return Pose(translation, rotation_of(x, y, z), vec3(dot(x, a), dot(y, b), dot(z, c)), vec3(dot(x, b), dot(x, c), dot(y, c)));
}

// Interpolates between two poses.
fn between(a: Pose, b: Pose, t: f32) -> Pose {
    let near = b.rotation * select(-1.0, 1.0, dot(a.rotation, b.rotation) >= 0.0);
    let rotation = select(normalize(mix(a.rotation, near, t)), a.rotation, all(a.rotation == b.rotation));
    let translation = a.translation + (b.translation - a.translation) * t;
    // A flip to the mirror image has no way between, so it happens at once.
    if any(a.scale * b.scale < vec3(0.0)) {
        let is_late = t >= 0.5;
        return Pose(translation, select(a.rotation, b.rotation, is_late), select(a.scale, b.scale, is_late), select(a.shear, b.shear, is_late));
    }
    return Pose(translation, rotation, a.scale + (b.scale - a.scale) * t, a.shear + (b.shear - a.shear) * t);
}

// The sine of so many whole turns, as `simd/math.rs` has it. WGSL's own may be wrong by 5e-4.
fn sin_turns(turns: f32) -> f32 {
    let quarters = floor(turns * 4.0 + 0.5);
    let x = (turns - quarters * 0.25) * TAU;
    let z = x * x;
    let sine = x * (1.0 + z * (-0.16666655 + z * (8.332161e-3 - z * 1.9515296e-4)));
    let cosine = 1.0 + z * (-0.5 + z * (4.1666646e-2 + z * (-1.3887316e-3 + z * 2.4433157e-5)));
    let quadrant = quarters - floor(quarters * 0.25) * 4.0;
    return select(sine, cosine, abs(quadrant - 2.0) == 1.0) * select(1.0, -1.0, quadrant >= 2.0);
}

// 1 - exp(-z) for z of 0 or more, which stays precise where z is small.
fn decayed(z: f32) -> f32 {
    let small = min(z, 0.1);
    let series = small * (1.0 - small * (0.5 - small * (1.0 / 6.0 - small * (1.0 / 24.0 - small / 120.0))));
    return select(1.0 - exp(-min(z, 80.0)), series, z < 0.1);
}

// A colour with a particle's shade and hue, as `Columns::shaded_color_of` has it.
fn shaded_color(color: u32, shade: vec4f, hue: f32) -> u32 {
    if all(shade == vec4(1.0)) && hue == 0.0 {
        return color;
    }
    let own = unpack4x8unorm(color) * shade;
    let turn = vec4(vec3(0.57735027 * sin_turns(hue / 720.0)), sin_turns(hue / 720.0 + 0.25));
    return pack4x8unorm(vec4(from_light(rotate(turn, to_light(own.rgb))), own.a));
}

fn to_light(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

fn from_light(light: vec3f) -> vec3f {
    return select(1.055 * pow(max(light, vec3(1e-9)), vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
}

// A colour times a factor in linear light.
fn times_light(color: u32, factor: vec4f) -> u32 {
    let own = unpack4x8unorm(color);
    return pack4x8unorm(vec4(from_light(to_light(own.rgb) * factor.rgb), own.a * factor.a));
}

fn power(base: f32, exponent: f32) -> f32 { return select(0.0, pow(base, exponent), base > 0.0); }

fn times_color(a: u32, b: u32) -> u32 { return pack4x8unorm(unpack4x8unorm(a) * unpack4x8unorm(b)); }
