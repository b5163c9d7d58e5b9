// Joins sorted particles into ribbons, as `motes_render` does for the CPU's. A strand is the
// particles of one ribbon, and one thread takes all of it.

#import motes_gpu::batches::{batch_at, drawn_position}
#import motes_gpu::bindings::{job, output, real, row, scratch, state, stride, vector_in}
#import motes_gpu::constants::{BY_STRAND, GROUP, LOOK, NONE}
#import motes_gpu::math::{direction_or, greatest, point_out, shaded_color, size_scale, vector_out}
#import motes_gpu::particle::fetch
#import motes_gpu::prefix_sum::sum_before
#import motes_gpu::query::find_key
#import motes_gpu::random::{hash, random_unit, rng_of}
#import motes_gpu::records::{Strip, StripNoise, StripStyle, load_Strip}
#import motes_gpu::sort_rows::sorted_row

// `layout.rs` in `motes_render` explains these.
const CORNER_REACH: f32 = 1.5;
const MAX_MITER: f32 = 1.5;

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

// Gives each point its distance from the tail, in the word that later holds `along`, and returns the last.
fn measure(first: u32, end: u32) -> f32 {
    var total = 0.0;
    for (var slot = first; slot < end; slot += 2u) {
        total += distance(point_at(slot).position, point_at(max(slot, first + 2u) - 2u).position);
        output[2u * slot + 3u].y = bitcast<u32>(total);
    }
    return total;
}

fn distance_at(slot: u32) -> f32 { return real(output[2u * slot + 3u].y); }

// The point that is so far from the tail. `slot` moves up to the start of its piece.
fn point_along(slot: ptr<function, u32>, end: u32, wanted: f32) -> vec3f {
    while *slot + 4u < end && distance_at(*slot + 2u) < wanted {
        *slot += 2u;
    }
    let part = (wanted - distance_at(*slot)) / max(distance_at(*slot + 2u) - distance_at(*slot), 1e-20);
    return mix(point_at(*slot).position, point_at(*slot + 2u).position, saturate(part));
}

// One node of the noise. Those at the two ends are zero.
fn node(seed: u32, nth: u32, count: u32) -> vec3f {
    let bits = hash(seed + nth);
    let own = vec3f(vec3(bits, bits >> 10u, bits >> 20u) & vec3(1023u)) / 511.5 - 1.0;
    return select(own, vec3(0.0), nth == 0u || nth >= count);
}

fn noise_at(noise: StripNoise, seed: u32, along: f32) -> vec3f {
    var sum = vec3(0.0);
    for (var octave = 0u; octave < 4u; octave++) {
        let count = (noise.bends + 1u) << octave;
        let place = along * f32(count);
        let parts = vec2(fract(place), noise.fraction);
        let t = select(parts, parts * parts * (3.0 - 2.0 * parts), noise.is_smooth);
        for (var later = 0u; later < 2u; later++) {
            let own = hash(seed + 4u * (noise.tick + later) + octave);
            let value = mix(node(own, u32(place), count), node(own, u32(place) + 1u, count), t.x);
            sum += value * select(1.0 - t.y, t.y, later == 1u) / f32(1u << (octave * select(1u, 2u, noise.is_smooth)));
        }
    }
    return sum * noise.strength;
}

// Moves the points across the line between the two ends.
fn bend(first: u32, end: u32, noise: StripNoise, random: f32) {
    let total = max(measure(first, end), 1e-12);
    let line = direction_or(point_at(end - 2u).position - point_at(first).position, vec3(0.0));
    for (var slot = first + 2u; slot + 2u < end; slot += 2u) {
        let offset = noise_at(noise, hash(bitcast<u32>(random)), distance_at(slot) / total);
        let point = point_at(slot);
        output[2u * slot] = row(point.position + offset - line * dot(offset, line), point.size);
    }
}

// Works out each point's direction, and its place along the strip, from `first` up to `end`.
fn lay_out(first: u32, end: u32, style: StripStyle, random: f32) {
    let total = measure(first, end);
    var before = first;
    var after = first;
    var behind = vec3(0.0);
    var widest = 0.0;
    for (var slot = first; slot < end; slot += 2u) {
        widest = max(widest, point_at(slot).size * style.widest);
    }
    for (var slot = first; slot < end; slot += 2u) {
        let point = point_at(slot);
        let ahead = direction_or(point_at(min(slot + 2u, end - 2u)).position - point.position, vec3(0.0));
        let reach = min(CORNER_REACH * widest, min(distance_at(slot), total - distance_at(slot)));
        let chord = point_along(&after, end, distance_at(slot) + reach) - point_along(&before, end, distance_at(slot) - reach);
        var direction = direction_or(chord, direction_or(ahead + behind, behind));
        let cosine = (dot(direction, ahead) + dot(direction, behind)) / max(dot(ahead, ahead) + dot(behind, behind), 1.0);
        if style.lies_flat {
            direction = direction_or(cross(direction, point.direction), vec3(0.0));
        }
        direction /= max(cosine, 1.0 / MAX_MITER);
        direction = select(select(direction, point.direction, style.is_free), style.axis, any(style.axis != vec3(0.0)));
        output[2u * slot + 2u] = row(direction, point.age);
        behind = ahead;
    }
    for (var slot = first; slot < end; slot += 2u) {
        let from_head = total - distance_at(slot);
        let along = saturate(from_head / max(total, 1e-12));
        let u = select(select(along, min(point_at(slot).life, 1.0), style.follows_life), from_head / style.tile, style.tile > 0.0);
        output[2u * slot + 3u] = row(vec3(random, along, u), f32(slot + 2u < end));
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
            let head_up = select(last.direction, strip.head_up, strip.style.is_free && strip.parent == NONE);
            var point = Point(head.xyz, last.size, 0.0, last.color, head_up, 0.0);
            var is_shown = head.w > 0.0 && end > first;
            if has_more {
                let p = fetch(sorted_row(next).w);
                let age = max(p.age - batch.moment.rewind, 0.0);
                let position = point_out(strip.frame, drawn_position(p, batch.moment));
                let up = vector_out(strip.frame, p.up) / max(size_scale(strip.frame), 1e-9);
                let size = p.size * p.swell * abs(p.scale.y) * size_scale(strip.frame);
                point = Point(position, size, age / max(p.lifetime, 1e-30), shaded_color(p.color, p.shade, p.hue), up, age);
                is_shown = p.age >= batch.moment.rewind || (head.w > 0.0 && strip.head_is_ahead);
            }
            if is_shown {
                let turn = select(0.0, greatest(abs(point.direction - last.direction)), strip.style.is_free);
                end += select(2u, 0u, end > first && max(greatest(abs(point.position - last.position)), turn) <= 1e-6);
                put_point(end - 2u, point, batch.record);
                last = point;
            }
        }
        if end > first + 2u {
            draw_in_tail(first, strip.dt);
            let random = random_unit(rng_of(batch.seed, strand.y), LOOK, 0u);
            if strip.style.noise.strength > 0.0 {
                bend(first, end, strip.style.noise, random);
            }
            lay_out(first, end, strip.style, random);
        }
    }
}
