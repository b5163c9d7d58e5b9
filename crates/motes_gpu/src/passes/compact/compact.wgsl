// The kernels that place the pools in the next arena, and those that make prefix sums.

#import motes_gpu::bindings::{dead_mask, job, scratch, state, stride}
#import motes_gpu::constants::{GROUP, MASK_BLOCK_WORDS}
#import motes_gpu::dead_mask::{live_before, next_count}
#import motes_gpu::prefix_sum::{part_of, saturating_add, scan_group}

// The particles and the extra rows that a pool has in the next arena.
fn next_size(slot: u32) -> vec2u { return next_count(slot) * vec2(1u, state.pools[slot].extra.width); }

// Gives each pool its start in the next arena, and that of its extra rows.
@compute @workgroup_size(GROUP)
fn place_pools(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.slots);
    var own = vec2(0u);
    for (var slot = part.x; slot < part.y; slot++) {
        own += next_size(slot);
    }
    let sums = scan_group(thread, own.x);
    let extra_sums = scan_group(thread, own.y);
    var starts = vec2(sums.x, extra_sums.x);
    for (var slot = part.x; slot < part.y; slot++) {
        state.pools[slot].next_start = starts.x;
        state.pools[slot].next_extra_start = starts.y;
        starts += next_size(slot);
    }
    if thread == 0u {
        state.next_first_new = sums.y;
        // No more of the current arena's rows are taken in this step.
        atomicStore(&state.extra_used, extra_sums.y);
    }
}

// Sums the bits within each block of the dead mask.
@compute @workgroup_size(GROUP)
fn count_dead(@builtin(global_invocation_id) id: vec3u) {
    for (var block = id.x; block <= state.next_first_new >> 10u; block += stride()) {
        var sum = 0u;
        for (var word = block * MASK_BLOCK_WORDS; word < block * MASK_BLOCK_WORDS + 32u; word++) {
            dead_mask[word + 32u] = sum;
            sum += countOneBits(dead_mask[word]);
        }
        dead_mask[block * MASK_BLOCK_WORDS + 64u] = sum;
    }
}

// Sums the blocks of the dead mask, and updates each pool's counters.
@compute @workgroup_size(GROUP)
fn finish_step(@builtin(local_invocation_index) thread: u32) {
    let blocks = part_of(thread, (state.next_first_new >> 10u) + 1u);
    var own = 0u;
    for (var block = blocks.x; block < blocks.y; block++) {
        own += dead_mask[block * MASK_BLOCK_WORDS + 64u];
    }
    var sum = scan_group(thread, own).x;
    for (var block = blocks.x; block < blocks.y; block++) {
        let count = dead_mask[block * MASK_BLOCK_WORDS + 64u];
        dead_mask[block * MASK_BLOCK_WORDS + 64u] = sum;
        sum += count;
    }
    storageBarrier();

    for (var slot = thread; slot < job.slots; slot += GROUP) {
        let pool = &state.pools[slot];
        pool.count = next_count(slot);
        pool.start = pool.next_start;
        pool.extra.start = pool.next_extra_start;
        pool.live = live_before(pool.start + pool.count, slot);
        for (var nth = 0; nth < 7; nth++) {
            atomicStore(&pool.bounds[nth], 0u);
        }
    }
    if thread == 0u {
        state.first_new = state.next_first_new;
    }
}

// These two kernels make the prefix sum that `sum_before` reads.
@compute @workgroup_size(GROUP)
fn scan_blocks(@builtin(global_invocation_id) id: vec3u) {
    for (var block = id.x; block <= state.items / 32u; block += stride()) {
        var sum = 0u;
        for (var item = block * 32u; item < min(block * 32u + 32u, state.items + 1u); item++) {
            scratch[job.write_at + item].y = sum;
            sum = saturating_add(sum, select(0u, scratch[job.write_at + item].x, item < state.items));
        }
        scratch[job.write_at + block * 32u].w = sum;
    }
}

@compute @workgroup_size(GROUP)
fn scan_totals(@builtin(local_invocation_index) thread: u32) {
    let blocks = part_of(thread, state.items / 32u + 1u);
    var own = 0u;
    for (var block = blocks.x; block < blocks.y; block++) {
        own = saturating_add(own, scratch[job.write_at + block * 32u].w);
    }
    var sum = scan_group(thread, own).x;
    for (var block = blocks.x; block < blocks.y; block++) {
        scratch[job.write_at + block * 32u].z = sum;
        sum = saturating_add(sum, scratch[job.write_at + block * 32u].w);
    }
}
