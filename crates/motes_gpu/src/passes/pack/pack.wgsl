// Packs particles into the instances that `motes_render` draws.
//
// `output` starts with a row for each batch, and one for their end. It has the batch's first
// instance slot, its first item among those that are packed as they lie, and its first among those
// that are sorted. A row for each cut follows, with the slot that it falls at. Instance slots, of two rows each, go from `job.base` to `job.limit`.

#import motes_gpu::batches::{batch_at, drawn_position}
#import motes_gpu::bindings::{has, job, output, row, scratch, state, stride}
#import motes_gpu::constants::{BY_DEPTH, BY_STRAND, DEAD, GROUP, IN_WORLD, LOOK, NONE, YOUNGEST_FIRST}
#import motes_gpu::integrate::ROUNDING
#import motes_gpu::math::{Y, compose, direction_or, ordered, sin_turns}
#import motes_gpu::particle::{fetch, fetch_extra, fetch_plain, place_of}
#import motes_gpu::prefix_sum::{part_of, scan_group, sum_before}
#import motes_gpu::random::{random_unit, rng_of}
#import motes_gpu::records::{Batch, Cut_WORDS, load_Cut}
#import motes_gpu::scripts::turning_signs
#import motes_gpu::sort_rows::sorted_row

const FIRST_PLAIN: u32 = 1u;
const FIRST_SORTED: u32 = 2u;

// The batch that an item is in, by the `FIRST_PLAIN` or the `FIRST_SORTED` of the batches' rows.
fn batch_of(item: u32, by: u32) -> u32 {
    var low = 0u;
    var high = job.count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if output[middle][by] <= item { low = middle; } else { high = middle; }
    }
    return low;
}

// How many of a batch's particles are packed as they lie, and how many are sorted.
fn items_in(batch: Batch) -> vec2u {
    let is_sorted = batch.sequence == BY_DEPTH || batch.sequence == BY_STRAND;
    return vec2(u32(!is_sorted), u32(is_sorted)) * state.pools[batch.slot].count;
}

@compute @workgroup_size(GROUP)
fn list_batches(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.count);
    var own = vec2(0u);
    for (var nth = part.x; nth < part.y; nth++) {
        own += items_in(batch_at(nth));
    }
    let plain = scan_group(thread, own.x);
    let sorted = scan_group(thread, own.y);
    var sums = vec2(plain.x, sorted.x);
    for (var nth = part.x; nth < part.y; nth++) {
        output[nth] = vec4(0u, sums.x, min(sums.y, job.sort_limit), 0u);
        sums += items_in(batch_at(nth));
    }
    if thread == 0u {
        state.items = min(sorted.y, job.sort_limit);
        output[job.count] = vec4(0u, plain.y, state.items, 0u);
    }
}

// Writes the rows to sort: the batch's group, two words of key, and the particle's index. The key is its
// depth and its batch, or its strand and its age. A ribbon's dead sort to the end of its batch.
@compute @workgroup_size(GROUP)
fn write_keys(@builtin(global_invocation_id) id: vec3u) {
    for (var item = id.x; item < state.items; item += stride()) {
        let nth = batch_of(item, FIRST_SORTED);
        let batch = batch_at(nth);
        let index = state.pools[batch.slot].start + item - output[nth].z;
        let p = fetch(index);
        var key = vec2(ordered(dot(drawn_position(p, batch.moment) + batch.shift, batch.back) + batch.depth_offset), nth);
        if batch.sequence == BY_STRAND {
            key = select(vec2(min(p.strand, NONE - 1u), ~ordered(p.age)), vec2(NONE), has(p.flags, DEAD));
        }
        scratch[job.write_at + item] = vec4(batch.group, key, index);
    }
}

// The instance slots that a batch takes. Those that died in the last step may still be seen, but not
// in a ribbon. Each strand of a ribbon has one more point, for its head.
fn slots_for(nth: u32) -> u32 {
    let batch = batch_at(nth);
    var points = select(state.pools[batch.slot].count, state.pools[batch.slot].live, batch.sequence == BY_STRAND);
    if batch.sequence == BY_DEPTH || batch.sequence == BY_STRAND {
        points = min(points, output[nth + 1u].z - output[nth].z);
    }
    if batch.sequence == BY_STRAND {
        points += sum_before(output[nth + 1u].z) - sum_before(output[nth].z);
    }
    return points * batch.slots_each;
}

@compute @workgroup_size(GROUP)
fn place_batches(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.count);
    var own = 0u;
    for (var nth = part.x; nth < part.y; nth++) {
        own += slots_for(nth);
    }
    var sums = scan_group(thread, own) + job.base;
    for (var nth = part.x; nth < part.y; nth++) {
        output[nth].x = min(sums.x, job.limit);
        sums.x += slots_for(nth);
    }
    if thread == 0u {
        output[job.count].x = min(sums.y, job.limit);
    }
}

// Writes the `rank`th instance of a batch's group. With `is_plain` it reads no extra rows.
fn pack_one(nth: u32, rank: u32, index: u32, is_plain: bool) {
    let batch = batch_at(nth);
    let slot = output[batch.group].x + rank * batch.slots_each;
    var p = fetch_plain(index);
    if !is_plain {
        fetch_extra(place_of(index, p.slot), &p);
    }
    if slot + batch.slots_each > job.limit {
        return;
    }
    // These are the rules of `Moment::draw`.
    let moment = batch.moment;
    let age = p.age - moment.rewind;
    let life = age / max(abs(p.lifetime), 1e-30);
    let is_born = age >= -1e-6;
    let is_alive = is_born && life < 1.0 / ROUNDING;
    let was_missed = is_born && age < moment.shutter / ROUNDING - 1e-6;
    let will_be_missed = moment.shutter + 1e-6 >= moment.rewind && !is_born && p.age * ROUNDING >= abs(p.lifetime);
    let is_seen = abs(p.lifetime) > 1e-30 && (is_alive || was_missed || will_be_missed) && !has(p.flags, IN_WORLD);
    output[2u * slot] = row(drawn_position(p, moment) + batch.shift, select(0.0, p.size * p.swell, is_seen));
    let changing = vec2(select(0.5, life, is_alive), p.rotation - p.spin * moment.rewind);
    output[2u * slot + 1u] = vec4(bitcast<vec2u>(changing), p.color, batch.record | p.mirror);
    if batch.slots_each > 1u {
        output[2u * slot + 2u] = row(select(p.heading, direction_or(p.up, Y), batch.lies_flat), max(age, 0.0));
        let motion = select(vec3(p.spin, 0.0, 0.0), p.velocity, batch.lies_flat);
        output[2u * slot + 3u] = bitcast<vec4u>(vec4(random_unit(rng_of(batch.seed, p.key), LOOK, 0u), motion));
    }
    if !is_plain && batch.slots_each > 2u {
        // These are the rest of a `VariedInstance`.
        let turned = p.angular_velocity * turning_signs(p.mirror) * -moment.rewind / 720.0;
        let back = vec4(direction_or(turned, Y) * sin_turns(length(turned)), sin_turns(length(turned) + 0.25));
        let turn = compose(p.orientation, back);
        let shade = p.shade * (3000.0 / 65535.0);
        output[2u * slot + 4u] = row(p.scale, p.hue);
        output[2u * slot + 5u] = vec4(pack2x16snorm(turn.xy), pack2x16snorm(turn.zw), pack2x16unorm(shade.xy), pack2x16unorm(shade.zw));
        output[2u * slot + 6u] = bitcast<vec4u>(p.custom);
        output[2u * slot + 7u] = bitcast<vec4u>(p.more_custom);
    }
}

fn pack_items(first: u32, is_plain: bool) {
    for (var item = first; item < output[job.count].y; item += stride()) {
        let nth = batch_of(item, FIRST_PLAIN);
        let batch = batch_at(nth);
        let rank = item - output[nth].y;
        let index = state.pools[batch.slot].start + rank;
        pack_one(nth, select(rank, state.pools[batch.slot].count - 1u - rank, batch.sequence == YOUNGEST_FIRST), index, is_plain);
    }
}

@compute @workgroup_size(GROUP)
fn pack(@builtin(global_invocation_id) id: vec3u) { pack_items(id.x, false); }

@compute @workgroup_size(GROUP)
fn pack_plain(@builtin(global_invocation_id) id: vec3u) { pack_items(id.x, true); }

@compute @workgroup_size(GROUP)
fn pack_sorted(@builtin(global_invocation_id) id: vec3u) {
    for (var item = id.x; item < state.items; item += stride()) {
        let own = sorted_row(item);
        if batch_at(own.x).sequence == BY_DEPTH {
            pack_one(own.z, item - output[own.x].z, own.w, false);
        }
    }
    for (var nth = id.x; nth < job.cut_count; nth += stride()) {
        let cut = load_Cut(job.cuts + nth * Cut_WORDS);
        var low = output[cut.first].z;
        var high = output[cut.end].z;
        while low < high {
            let middle = (low + high) / 2u;
            if sorted_row(middle).y < ordered(cut.depth) { low = middle + 1u; } else { high = middle; }
        }
        let slot = output[cut.first].x + (low - output[cut.first].z) * batch_at(cut.first).slots_each;
        output[job.count + 1u + nth] = vec4(min(slot, output[cut.end].x), 0u, 0u, 0u);
    }
}
