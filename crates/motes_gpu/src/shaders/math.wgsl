// Poses, directions and random values, as `motes_core` has them.

const TAU = 6.2831853;
const X = vec3(1.0, 0.0, 0.0);
const Y = vec3(0.0, 1.0, 0.0);
const Z = vec3(0.0, 0.0, 1.0);
const IDENTITY = Pose(vec3(0.0), vec4(0.0, 0.0, 0.0, 1.0), vec3(1.0));

fn greatest(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }

// The one safe normalise.
fn direction_or(v: vec3f, fallback: vec3f) -> vec3f {
    let size = length(v);
    return select(fallback, v / max(size, 1e-12), size > 1e-12);
}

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

// These compare as the numbers do.
fn ordered(number: f32) -> u32 {
    let bits = bitcast<u32>(number);
    return bits ^ (u32(i32(bits) >> 31u) | 0x80000000u);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
fn unrotate(q: vec4f, v: vec3f) -> vec3f { return rotate(vec4(-q.xyz, q.w), v); }

fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// The shortest turn that takes +y to a direction.
fn turn_up_to(up: vec3f) -> vec4f {
    return select(normalize(vec4(cross(Y, up), 1.0 + up.y)), vec4(0.0, 0.0, 1.0, 0.0), up.y < -0.9999997);
}

fn size_scale(pose: Pose) -> f32 { return greatest(abs(pose.scale)); }
fn vector_out(pose: Pose, v: vec3f) -> vec3f { return rotate(pose.rotation, pose.scale * v); }
fn point_out(pose: Pose, p: vec3f) -> vec3f { return vector_out(pose, p) + pose.translation; }

// An axis that is scaled to nothing maps to zero.
fn vector_into(pose: Pose, v: vec3f) -> vec3f {
    return select(vec3(0.0), unrotate(pose.rotation, v) / pose.scale, abs(pose.scale) > vec3(1e-9));
}

fn point_into(pose: Pose, p: vec3f) -> vec3f { return vector_into(pose, p - pose.translation); }

fn between(a: Pose, b: Pose, t: f32) -> Pose {
    let near = b.rotation * select(-1.0, 1.0, dot(a.rotation, b.rotation) >= 0.0);
    let rotation = select(normalize(mix(a.rotation, near, t)), a.rotation, all(a.rotation == b.rotation));
    return Pose(a.translation + (b.translation - a.translation) * t, rotation, a.scale + (b.scale - a.scale) * t);
}

fn mapped(map: Map, p: vec3f) -> vec3f { return map.x * p.x + map.y * p.y + map.z * p.z + map.translation; }

// The frame of a pool's positions and velocities.
fn frame_of(travel: Travel) -> Pose {
    if travel.is_local {
        return travel.end;
    }
    return IDENTITY;
}

// How far a point of the emitter's frame moves in the world in this step, and how fast.
fn shift_of(travel: Travel, point: vec3f) -> vec3f { return point_out(travel.end, point) - point_out(travel.start, point); }
fn velocity_of(travel: Travel, point: vec3f) -> vec3f { return shift_of(travel, point) * travel.measured + travel.given; }

// How far a particle would move in the world in a whole step.
fn drift_of(p: Particle, travel: Travel, dt: f32) -> vec3f {
    let own = p.velocity * dt;
    return select(own, vector_out(travel.end, own) + shift_of(travel, p.position), travel.is_local);
}

fn scramble(word: u32) -> u32 {
    var x = (word ^ (word >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// All the random values of one particle.
fn dice_of(seed: u32, lineage: u32) -> u32 { return scramble(scramble(lineage) ^ seed); }
fn roll(dice: u32, channel: u32, draw: u32) -> u32 { return scramble(dice + (channel * 8u + draw + 1u) * 0x9e3779b9u); }
fn fraction(word: u32) -> f32 { return f32(word >> 8u) / 16777216.0; }
fn unit(dice: u32, channel: u32, draw: u32) -> f32 { return fraction(roll(dice, channel, draw)); }

fn on_circle(dice: u32, channel: u32, draw: u32) -> vec2f {
    // WGSL promises an accurate sine only from -π to π.
    let angle = TAU * (unit(dice, channel, draw) - 0.5);
    return -vec2(cos(angle), sin(angle));
}

fn on_sphere(dice: u32, channel: u32) -> vec3f {
    let z = 2.0 * unit(dice, channel, 0u) - 1.0;
    return vec3(on_circle(dice, channel, 1u) * sqrt(1.0 - z * z), z);
}

fn draw_value(value: Value, dice: u32, channel: u32) -> f32 {
    var amount = unit(dice, channel, 0u);
    if value.is_normal {
        amount = sqrt(max(-2.0 * log(1.0 - amount), 0.0)) * on_circle(dice, channel, 1u).x;
    }
    return value.base + value.spread * amount;
}

fn power(base: f32, exponent: f32) -> f32 { return select(0.0, pow(base, exponent), base > 0.0); }

fn times_color(a: u32, b: u32) -> u32 { return pack4x8unorm(unpack4x8unorm(a) * unpack4x8unorm(b)); }
