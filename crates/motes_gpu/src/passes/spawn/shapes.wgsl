// Picks a point of an emitter's shape, and the direction in which a particle leaves it.

#define_import_path motes_gpu::shapes

#import motes_gpu::bindings::{tables, vector_in}
#import motes_gpu::constants::{
    BOX, CELLS, CIRCLE, CONE, HEMISPHERE, LATTICE, LINE, POINT, POINTS, RING, SHAPE, SKIN, SPACING_IN_ORDER,
    SPACING_RANDOM, SPHERE, SPREAD, TRIANGLES,
}
#import motes_gpu::math::{Y, Z, direction_or, power, rotate, sin_turns}
#import motes_gpu::random::{circle_at, fraction, random_unit}
#import motes_gpu::records::{Launch, Shape, Span}
#import motes_gpu::skin::{ShapeSample, on_skin, pick_point}

// A birth's place among `count` that are spread along a shape. That is 0 in a stream.
struct Turn {
    nth: u32,
    count: u32,
}

fn still(position: vec3f, heading: vec3f) -> ShapeSample { return ShapeSample(position, heading, vec3(0.0)); }

fn cell_of(shape: Shape, key: u32) -> vec4u { return tables[shape.table.start + key % max(shape.table.count, 1u)]; }

// The first two draws of a birth that is spaced, as in `emission/shape.rs`.
fn spaced(shape: Shape, turn: Turn, is_flat_fan: bool) -> vec2f {
    let count = select(turn.count, shape.period, shape.spacing == SPACING_IN_ORDER);
    if count == 0u {
        return vec2(fraction(turn.nth * 0xc13fa9a9u), fraction(turn.nth * 0x91e10da5u));
    }
    let nth = turn.nth % count;
    let is_round = shape.kind == CIRCLE || shape.kind == RING;
    var along = (f32(nth) + 0.5) / f32(count);
    if is_round && shape.first.y >= 360.0 {
        along = fract(f32(nth) / f32(count) + 0.5);
    } else if (is_round || is_flat_fan || shape.kind == LINE) && count > 1u {
        along = f32(nth) / f32(count - 1u);
    }
    return vec2(along, fraction(nth * 0x9e3779b9u));
}

fn sample_launch(launch: Launch, rng: u32, key: u32, turn: Turn, share: f32) -> ShapeSample {
    var spot = sample_shape(launch.shape, rng, key, turn);
    if launch.shape.kind == SKIN && launch.shape.table.count > 0u {
        spot = on_skin(launch.shape.table.start, rng, share);
    }
    spot.heading = direction_or(launch.direction, spot.heading);
    if launch.spread > 0.0 {
        var draws = vec2(random_unit(rng, SPREAD, 0u), random_unit(rng, SPREAD, 1u));
        if launch.shape.kind == POINT && launch.shape.spacing != SPACING_RANDOM && any(launch.direction != vec3(0.0)) {
            draws = spaced(launch.shape, turn, launch.is_flat);
        }
        spot.heading = strayed(spot.heading, launch.spread / 360.0, launch.is_flat, draws);
    }
    return spot;
}

// A heading that has strayed by at most so many turns.
fn strayed(heading: vec3f, turns: f32, is_flat: bool, draws: vec2f) -> vec3f {
    if is_flat {
        let by = circle_at(turns * (2.0 * draws.x - 1.0));
        return vec3(by.x * heading.xy + by.y * vec2(-heading.y, heading.x), heading.z);
    }
    let half = sin_turns(0.5 * turns);
    let drop = 2.0 * half * half * draws.x;
    // The basis of Duff and others, "Building an Orthonormal Basis, Revisited".
    let side = select(1.0, -1.0, heading.z < 0.0);
    let a = -1.0 / (side + heading.z);
    let b = heading.x * heading.y * a;
    let u = vec3(1.0 + side * heading.x * heading.x * a, side * b, -side * heading.x);
    let v = vec3(b, side + heading.y * heading.y * a, -heading.y);
    let around = circle_at(draws.y);
    return heading * (1.0 - drop) + (u * around.x + v * around.y) * sqrt(max(drop * (2.0 - drop), 0.0));
}

// The fraction of a round shape's area or volume that lies nearer its middle than the birth.
fn depth_in(shape: Shape, dimensions: f32, draw: f32) -> f32 {
    return select(mix(power(1.0 - shape.thickness, dimensions), 1.0, draw), 1.0, shape.is_hollow);
}

fn sample_shape(shape: Shape, rng: u32, key: u32, turn: Turn) -> ShapeSample {
    var draws = vec4(random_unit(rng, SHAPE, 0u), random_unit(rng, SHAPE, 1u), random_unit(rng, SHAPE, 2u), random_unit(rng, SHAPE, 3u));
    if shape.spacing != SPACING_RANDOM {
        draws = vec4(spaced(shape, turn, false), draws.zw);
    }
    let z = select(2.0 * draws.x - 1.0, draws.x, shape.kind == HEMISPHERE);
    let on_sphere = vec3(circle_at(draws.y) * sqrt(1.0 - z * z), z);
    switch shape.kind {
        case LINE: { return still(shape.first + (shape.second - shape.first) * draws.x, Y); }
        case CIRCLE, RING: {
            let hole = min(shape.second.x, shape.first.x) / max(shape.first.x, 1e-30);
            let depth = select(depth_in(shape, 2.0, draws.z), mix(hole * hole, 1.0, draws.z), shape.kind == RING);
            let heading = rotate(shape.facing, vec3(circle_at(shape.first.y / 360.0 * (draws.x - 0.5)).yx, 0.0));
            let along = rotate(shape.facing, Z) * shape.first.z * (draws.w - 0.5);
            return still(heading * shape.first.x * sqrt(depth) + along, heading);
        }
        case BOX: { return still(in_box(shape, draws, random_unit(rng, SHAPE, 4u)), Y); }
        case LATTICE: {
            let n = vec3u(shape.second);
            let cell = vec3f(vec3(key % n.x, key / n.x / n.z % n.y, key / n.x % n.z));
            return still(((cell + 0.5 + shape.scatter * (draws.xyz - 0.5)) / shape.second - 0.5) * shape.first, Y);
        }
        case SPHERE, HEMISPHERE: {
            let heading = select(on_sphere, on_sphere.xzy, shape.kind == HEMISPHERE);
            return still(heading * shape.first.x * power(depth_in(shape, 3.0, draws.z), 1.0 / 3.0), heading);
        }
        case CONE: { return in_cone(shape, draws); }
        case CELLS: {
            return still(vec3(bitcast<vec2f>(cell_of(shape, key).xy) + (draws.xy - 0.5) * shape.scatter, 0.0), Z);
        }
        case TRIANGLES: { return on_triangles(shape.table, draws.xyz); }
        case POINTS: {
            let nth = select(turn.nth, u32(draws.x * f32(shape.table.count)), shape.spacing == SPACING_RANDOM);
            return still(vector_in(cell_of(shape, nth)) * f32(shape.table.count > 0u), Y);
        }
        default: { return still(vec3(0.0), on_sphere); }
    }
}

fn in_box(shape: Shape, draws: vec4f, depth: f32) -> vec3f {
    let size = shape.first;
    let point = draws.xyz - 0.5;
    if !shape.is_hollow && shape.thickness == 1.0 {
        return point * size;
    }
    let weights = select(vec3f(size > vec3(0.0)), size.yzx * size.zxy, shape.is_hollow);
    let sum = weights.x + weights.y + weights.z;
    let dimensions = max(sum, 1.0);
    let scale = select(power(depth_in(shape, dimensions, depth), 1.0 / dimensions), 1.0, shape.is_hollow);
    let axis = u32(draws.w * sum >= weights.x) + u32(draws.w * sum >= weights.x + weights.y);
    let on_face = select(vec3(-0.5), vec3(0.5), point >= vec3(0.0));
    return select(point, on_face, vec3(0u, 1u, 2u) == vec3(axis)) * size * scale;
}

fn in_cone(shape: Shape, draws: vec4f) -> ShapeSample {
    let radius = shape.first.x;
    let around = circle_at(draws.x);
    let outward = vec3(around.x, 0.0, around.y);
    let depth = depth_in(shape, 2.0, draws.z);
    let half = sin_turns(shape.first.y / 720.0);
    let drop = depth * 2.0 * half * half;
    let heading = outward * sqrt(max(drop * (2.0 - drop), 0.0)) + Y * (1.0 - drop);
    let exponent = select(3.0, 2.0, shape.is_hollow);
    let widening = shape.first.z * max(sin_turns(shape.first.y / 360.0), 0.0);
    let narrow = radius / max(radius + widening, 1e-30);
    var along = draws.w;
    if widening > 0.0 && narrow < 0.999 {
        along = (power(mix(power(narrow, exponent), 1.0, along), 1.0 / exponent) - narrow) / (1.0 - narrow);
    }
    return still(outward * radius * sqrt(depth) + heading * shape.first.z * along, heading);
}

// A triangle is three rows.
fn on_triangles(table: Span, draws: vec3f) -> ShapeSample {
    let point = pick_point(table, 3u, draws);
    let a = vector_in(tables[table.start + 3u * point.face]);
    let b = vector_in(tables[table.start + 3u * point.face + 1u]) - a;
    let c = vector_in(tables[table.start + 3u * point.face + 2u]) - a;
    return still(a + b * point.weights.y + c * point.weights.z, direction_or(cross(b, c), Y));
}
