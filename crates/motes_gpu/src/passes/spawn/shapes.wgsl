// Picks a point of an emitter's shape, and the direction in which a particle leaves it.

#define_import_path motes_gpu::shapes

#import motes_gpu::bindings::{real, tables, vector_in}
#import motes_gpu::constants::{BOX, CELLS, CIRCLE, CONE, LATTICE, LINE, NONE, SHAPE, SPHERE, TRIANGLES}
#import motes_gpu::math::{Y, Z, direction_or, power, rotate}
#import motes_gpu::random::{on_circle, on_sphere, random_unit}
#import motes_gpu::records::{Shape, Span}

struct ShapeSample {
    position: vec3f,
    heading: vec3f,
}

fn centered(rng: u32) -> vec3f {
    return vec3(random_unit(rng, SHAPE, 0u), random_unit(rng, SHAPE, 1u), random_unit(rng, SHAPE, 2u)) - 0.5;
}

fn cell_of(shape: Shape, key: u32) -> vec4u { return tables[shape.table.start + key % max(shape.table.count, 1u)]; }

fn sample_shape(shape: Shape, rng: u32, key: u32) -> ShapeSample {
    // The fraction of a round shape's area or volume that lies nearer its middle than the birth.
    let depth = select(random_unit(rng, SHAPE, 2u), 1.0, shape.is_hollow);
    switch shape.kind {
        case LINE: { return ShapeSample(shape.start + shape.size * random_unit(rng, SHAPE, 0u), Y); }
        case CIRCLE: {
            let angle = shape.angle * centered(rng).x;
            let heading = rotate(shape.facing, vec3(sin(angle), cos(angle), 0.0));
            return ShapeSample(heading * shape.radius * sqrt(depth), heading);
        }
        case BOX: { return ShapeSample(in_box(shape, rng), Y); }
        case LATTICE: {
            let n = vec3u(shape.start);
            let cell = vec3f(vec3(key % n.x, key / n.x / n.z % n.y, key / n.x % n.z));
            return ShapeSample(((cell + 0.5 + shape.scatter * centered(rng)) / shape.start - 0.5) * shape.size, Y);
        }
        case SPHERE: {
            let heading = on_sphere(rng, SHAPE);
            return ShapeSample(heading * shape.radius * power(depth, 1.0 / 3.0), heading);
        }
        case CONE: { return in_cone(shape, rng, depth); }
        case CELLS: {
            return ShapeSample(vec3(bitcast<vec2f>(cell_of(shape, key).xy) + centered(rng).xy * shape.scatter, 0.0), Z);
        }
        case TRIANGLES: { return on_triangles(shape.table, rng); }
        default: { return ShapeSample(vec3(0.0), on_sphere(rng, SHAPE)); }
    }
}

fn in_box(shape: Shape, rng: u32) -> vec3f {
    let areas = shape.size.yzx * shape.size.zxy;
    let pick = random_unit(rng, SHAPE, 3u) * (areas.x + areas.y + areas.z);
    let axis = u32(pick >= areas.x) + u32(pick >= areas.x + areas.y);
    let point = centered(rng);
    let on_face = select(vec3(-0.5), vec3(0.5), point >= vec3(0.0));
    return select(point, on_face, vec3(0u, 1u, 2u) == vec3(select(NONE, axis, shape.is_hollow))) * shape.size;
}

fn in_cone(shape: Shape, rng: u32, depth: f32) -> ShapeSample {
    let around = on_circle(rng, SHAPE, 0u);
    let outward = vec3(around.x, 0.0, around.y);
    // `angle` is 1 - cos of the cone's angle. `size.x` is its length, and `size.y` how much it widens.
    let drop = depth * shape.angle;
    let heading = outward * sqrt(max(drop * (2.0 - drop), 0.0)) + Y * (1.0 - drop);
    let exponent = select(3.0, 2.0, shape.is_hollow);
    let narrow = shape.radius / max(shape.radius + shape.size.y, 1e-30);
    var along = random_unit(rng, SHAPE, 3u);
    if shape.size.y > 0.0 && narrow < 0.999 {
        along = (power(mix(power(narrow, exponent), 1.0, along), 1.0 / exponent) - narrow) / (1.0 - narrow);
    }
    return ShapeSample(outward * shape.radius * sqrt(depth) + heading * shape.size.x * along, heading);
}

// A triangle is three rows. The first ends with the fraction of the whole area that lies in it and
// in all before it.
fn on_triangles(table: Span, rng: u32) -> ShapeSample {
    let pick = random_unit(rng, SHAPE, 0u);
    var low = 0u;
    var high = max(table.count / 3u, 1u) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if real(tables[table.start + 3u * middle].w) <= pick { low = middle + 1u; } else { high = middle; }
    }
    let a = vector_in(tables[table.start + 3u * low]);
    let b = vector_in(tables[table.start + 3u * low + 1u]) - a;
    let c = vector_in(tables[table.start + 3u * low + 2u]) - a;
    var at = vec2(random_unit(rng, SHAPE, 1u), random_unit(rng, SHAPE, 2u));
    at = select(at, 1.0 - at, at.x + at.y > 1.0);
    return ShapeSample(a + b * at.x + c * at.y, direction_or(cross(b, c), Y));
}
