// Joins sorted particles into ribbons, as `motes_render` does for the CPU's. A strand is the
// particles of one ribbon, and one thread takes all of it.

#import motes_gpu::batches::{batch_at, drawn_position}
#import motes_gpu::bindings::{job, output, real, row, scratch, state, stride, vector_in}
#import motes_gpu::constants::{BY_STRAND, GROUP, LOOK, NONE}
#import motes_gpu::math::{Y, direction_or, greatest, point_out, shaded_color, size_scale, vector_out}
#import motes_gpu::particle::fetch
#import motes_gpu::prefix_sum::sum_before
#import motes_gpu::query::find_key
#import motes_gpu::random::{random_unit, rng_of}
#import motes_gpu::records::{Strip, load_Strip}
#import motes_gpu::sort_rows::sorted_row

struct Point {
    position: vec3f,
    size: f32,
    life: f32,
    color: u32,
    direction: vec3f,
    age: f32,
}

fn put_point(slot: u32, point: Point, record: u32) {
    output[2u * slot] = row(point.position, point.size);
    output[2u * slot + 1u] = vec4(bitcast<u32>(point.life), 0u, point.color, record);
    output[2u * slot + 2u] = row(point.direction, point.age);
    output[2u * slot + 3u] = vec4(0u);
}

fn point_at(slot: u32) -> Point {
    let a = output[2u * slot];
    let b = output[2u * slot + 1u];
    let c = output[2u * slot + 2u];
    return Point(vector_in(a), real(a.w), real(b.x), b.z, vector_in(c), real(c.w));
}

// Writes 1 for the first particle of each strand, for the prefix sum.
@compute @workgroup_size(GROUP)
fn mark_strands(@builtin(global_invocation_id) id: vec3u) {
    for (var item = id.x; item < state.items; item += stride()) {
        let own = sorted_row(item);
        let is_first = item == 0u || any(sorted_row(item - 1u).xy != own.xy);
        scratch[job.write_at + item].x = u32(is_first && own.y != NONE && batch_at(own.x).sequence == BY_STRAND);
    }
}

// Where the strand's next particle would be born, and in w whether that is known.
fn head_of(strip: Strip, strand: u32) -> vec4f {
    if strip.parent == NONE {
        return vec4(strip.head, f32(strand == strip.open_strand));
    }
    let index = find_key(strip.parent, strand);
    let p = fetch(index);
    let position = point_out(strip.parent_frame, drawn_position(p, strip.parent_moment));
    return vec4(position, f32(index != NONE && p.age < strip.parent_ends));
}

// Works out each point's direction, and its place along the strip, from `first` up to `end`.
fn lay_out(first: u32, end: u32, strip: Strip, random: f32) {
    var total = 0.0;
    for (var slot = first + 2u; slot < end; slot += 2u) {
        total += distance(point_at(slot).position, point_at(slot - 2u).position);
    }
    var from_head = total;
    var behind = vec3(0.0);
    for (var slot = first; slot < end; slot += 2u) {
        let point = point_at(slot);
        let piece = point_at(min(slot + 2u, end - 2u)).position - point.position;
        let ahead = direction_or(piece, vec3(0.0));
        var direction = direction_or(ahead + behind, behind);
        if strip.style.lies_flat {
            direction = direction_or(cross(direction, point.direction), vec3(0.0));
        }
        let along = saturate(from_head / max(total, 1e-12));
        let u = select(select(along, min(point.life, 1.0), strip.style.follows_life), from_head / strip.style.tile, strip.style.tile > 0.0);
        output[2u * slot + 2u] = row(select(direction, strip.style.axis, any(strip.style.axis != vec3(0.0))), point.age);
        output[2u * slot + 3u] = row(vec3(random, along, u), f32(slot + 2u < end));
        from_head -= length(piece);
        behind = ahead;
    }
}

// Slides the tail toward its neighbour as it nears its end, so that a strip shortens smoothly.
fn draw_in_tail(first: u32, dt: f32) {
    let tail = point_at(first);
    let next = point_at(first + 2u);
    let part = 1.0 - (tail.age / max(tail.life, 1e-20) - tail.age - dt) / (tail.age - next.age);
    if part > 0.0 && tail.age > next.age {
        output[2u * first] = row(mix(tail.position, next.position, min(part, 0.99)), tail.size);
    }
}

@compute @workgroup_size(GROUP)
fn trace_strands(@builtin(global_invocation_id) id: vec3u) {
    for (var item = id.x; item < state.items; item += stride()) {
        if scratch[job.write_at + item].x == 0u {
            continue;
        }
        let strand = sorted_row(item).xy;
        let batch = batch_at(strand.x);
        let strip = load_Strip(batch.strip);
        let starts = output[strand.x];
        let first = starts.x + 2u * (item - starts.z + sum_before(item) - sum_before(starts.z));
        let head = head_of(strip, strand.y);

        // Each particle has a place, and so has the head. Those that are not needed stay empty.
        var end = first;
        var last = Point();
        var has_more = true;
        for (var next = item; has_more && first + 2u * (next - item) < job.limit; next++) {
            has_more = next < state.items && all(sorted_row(next).xy == strand);
            put_point(first + 2u * (next - item), Point(), batch.record);
            var point = Point(head.xyz, last.size, 0.0, last.color, last.direction, 0.0);
            var is_shown = head.w > 0.0 && end > first;
            if has_more {
                let p = fetch(sorted_row(next).w);
                let age = max(p.age - batch.moment.rewind, 0.0);
                let position = point_out(strip.frame, drawn_position(p, batch.moment));
                let up = direction_or(vector_out(strip.frame, p.up), Y);
                let size = p.size * p.swell * abs(p.scale.y) * size_scale(strip.frame);
                point = Point(position, size, age / max(p.lifetime, 1e-30), shaded_color(p.color, p.shade, p.hue), up, age);
                is_shown = p.age >= batch.moment.rewind || (head.w > 0.0 && strip.head_is_ahead);
            }
            if is_shown {
                end += select(2u, 0u, end > first && greatest(abs(point.position - last.position)) <= 1e-6);
                put_point(end - 2u, point, batch.record);
                last = point;
            }
        }
        if end > first + 2u {
            draw_in_tail(first, strip.dt);
            lay_out(first, end, strip, random_unit(rng_of(batch.seed, strand.y), LOOK, 0u));
        }
    }
}
