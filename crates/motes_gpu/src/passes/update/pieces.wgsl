// The convex pieces of a collider, in its own frame: which of them are near a path, and how far one is.

#define_import_path motes_gpu::pieces

#import motes_gpu::bindings::{tables, vector_in}
#import motes_gpu::constants::{CONTAINER, MESH, NONE, PLANE}
#import motes_gpu::math::{Y, direction_or, greatest}
#import motes_gpu::records::Collider

// How far a search for the pieces near a path has come.
struct PieceSearch {
    // In a mesh, the next row of its tree, and how many triangles of a leaf start there.
    row: u32,
    triangles: u32,
    // In any other shape, a bit for each piece that is left.
    bits: u32,
    // The path in the mesh's unscaled frame, and what its boxes are grown by.
    start: vec3f,
    per_way: vec3f,
    margin: vec3f,
}

fn begin_search(collider: Collider, start: vec3f, path: vec3f, reach: f32) -> PieceSearch {
    var search = PieceSearch(collider.tree.start, 0u, 0u, start, path, vec3(reach));
    let low = min(start, start + path) - reach;
    let high = max(start, start + path) + reach;
    if collider.kind == MESH {
        let way = path / collider.half;
        search.start /= collider.half;
        search.per_way = 1.0 / select(vec3(1e-18), way, abs(way) > vec3(1e-18));
        search.margin /= abs(collider.half);
    } else if collider.kind == PLANE {
        search.bits = u32(low.y <= 0.0);
    } else if collider.kind == CONTAINER {
        search.bits = dot(vec3u(low <= -collider.half), vec3(1u, 2u, 4u)) | dot(vec3u(high >= collider.half), vec3(8u, 16u, 32u));
    } else {
        search.bits = u32(all(low <= collider.half + collider.radius) && all(high >= -collider.half - collider.radius));
    }
    return search;
}

// The next piece, or `NONE`. A triangle goes by its first row: see `TriangleRows`.
fn next_piece(collider: Collider, search: ptr<function, PieceSearch>) -> u32 {
    while search.triangles == 0u && search.row < collider.tree.start + collider.tree.count {
        let low = tables[search.row];
        let high = tables[search.row + 1u];
        let a = (vector_in(low) - (search.start + search.margin)) * search.per_way;
        let b = (vector_in(high) - (search.start - search.margin)) * search.per_way;
        let is_near = max(greatest(min(a, b)), 0.0) <= min(-greatest(-max(a, b)), 1.0);
        search.triangles = select(0u, high.w, is_near);
        search.row += select(low.w, 2u, is_near);
    }
    if search.triangles > 0u {
        search.triangles -= 1u;
        search.row += 3u;
        return search.row - 3u;
    }
    let piece = select(firstTrailingBit(search.bits), NONE, search.bits == 0u);
    search.bits &= search.bits - 1u;
    return piece;
}

fn corners_of(collider: Collider, row: u32) -> mat3x3f {
    let scale = collider.half;
    return mat3x3f(vector_in(tables[row]) * scale, vector_in(tables[row + 1u]) * scale, vector_in(tables[row + 2u]) * scale);
}

// From the nearest point of a segment to a point.
fn offset_from(a: vec3f, b: vec3f, point: vec3f) -> vec3f {
    return point - a - (b - a) * saturate(dot(point - a, b - a) / max(dot(b - a, b - a), 1e-30));
}

fn shorter(a: vec3f, b: vec3f) -> vec3f { return select(b, a, dot(a, a) <= dot(b, b)); }

// As `triangle_distance` in `collision/triangles.rs`.
fn distance_to_triangle(corners: mat3x3f, point: vec3f) -> vec4f {
    let a = corners[0];
    let b = corners[1];
    let c = corners[2];
    let face = direction_or(cross(b - a, c - a), Y);
    let sides = vec3(dot(cross(b - a, point - a), face), dot(cross(c - b, point - b), face), dot(cross(a - c, point - c), face));
    if all(sides >= vec3(0.0)) {
        let height = dot(point - a, face);
        return vec4(face * select(-1.0, 1.0, height >= 0.0), abs(height));
    }
    let offset = shorter(offset_from(a, b, point), shorter(offset_from(b, c, point), offset_from(c, a, point)));
    return vec4(direction_or(offset, face), length(offset));
}

fn axis_of(nth: u32) -> vec3f { return vec3f(vec3(0u, 1u, 2u) == vec3(nth)); }

// The outward direction from a convex piece of a collider to a point, and in w the distance.
fn distance_to(collider: Collider, piece: u32, point: vec3f) -> vec4f {
    if collider.kind == MESH {
        return distance_to_triangle(corners_of(collider, piece), point);
    } else if collider.kind == PLANE {
        return vec4(Y, point.y);
    } else if collider.kind == CONTAINER {
        let inward = axis_of(piece % 3u) * select(-1.0, 1.0, piece < 3u);
        return vec4(inward, dot(collider.half, abs(inward)) + dot(point, inward));
    }
    let outside = point - clamp(point, -collider.half, collider.half);
    if length(outside) > 1e-12 {
        return vec4(outside / length(outside), length(outside) - collider.radius);
    }
    var depth = abs(point) - collider.half;
    // A point of a 2D effect must leave by a side, however thin the box is.
    depth.z = select(depth.z, -1e30, point.z == 0.0);
    let axis = axis_of(select(select(2u, 1u, depth.y >= depth.z), 0u, depth.x >= greatest(depth)));
    return vec4(axis * select(-1.0, 1.0, dot(point, axis) >= 0.0), greatest(depth) - collider.radius);
}

// The same for a point of a path. One with no z is never pushed along z: see `nearest_surface` in
// `collision/path.rs`. What it does not touch is far away.
fn nearest_surface(collider: Collider, piece: u32, on_path: vec3f, path: vec3f) -> vec4f {
    var point = on_path;
    var nearest: vec4f;
    loop {
        nearest = distance_to(collider, piece, point);
        if path.z != 0.0 || point.z == 0.0 || !(abs(nearest.z) > 0.999 && nearest.w < 0.0) {
            break;
        }
        point.z = 0.0;
    }
    nearest.w = select(nearest.w, 1e30, path.z == 0.0 && abs(nearest.z) > 0.999 && point.z == 0.0);
    return nearest;
}
