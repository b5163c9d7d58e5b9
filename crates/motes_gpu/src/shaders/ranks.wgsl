// Prefix sums. One thread sums each block of 32, and then one group sums the blocks.

var<workgroup> shares: array<u32, GROUP>;

// Counts saturate, so that an absurd number of births cannot wrap round to a small one.
fn plus(a: u32, b: u32) -> u32 { return min(a + b, MAX_COUNT); }

// The items, of `count`, that one thread of a lone group takes.
fn part_of(thread: u32, count: u32) -> vec2u {
    let each = (count + GROUP - 1u) / GROUP;
    return min(vec2(thread, thread + 1u) * each, vec2(count));
}

// The sum of the earlier threads' numbers, and that of all.
fn sum_group(thread: u32, own: u32) -> vec2u {
    workgroupBarrier();
    shares[thread] = own;
    workgroupBarrier();
    var sums = vec2(0u);
    for (var other = 0u; other < GROUP; other++) {
        sums.x = select(sums.x, sums.y, other == thread);
        sums.y = plus(sums.y, shares[other]);
    }
    return sums;
}

// `marks` has a block for each 1,024 particles: 32 words of bits, the bits before each word in the
// block, and the bits before the block.
fn mark_word(index: u32) -> u32 { return (index >> 10u) * MARK_BLOCK + ((index >> 5u) & 31u); }

fn dead_before(index: u32) -> u32 {
    let word = mark_word(index);
    let earlier = marks[word] & ((1u << (index & 31u)) - 1u);
    return marks[(index >> 10u) * MARK_BLOCK + 64u] + marks[word + 32u] + countOneBits(earlier);
}

// How many of its pool's live particles are older than an elder.
fn rank_of(index: u32, slot: u32) -> u32 {
    let start = state.pools[slot].start;
    return index - start - (dead_before(index) - dead_before(start));
}

@compute @workgroup_size(GROUP)
fn rank_blocks(@builtin(global_invocation_id) id: vec3u) {
    for (var block = id.x; block <= state.next_elders >> 10u; block += stride()) {
        var sum = 0u;
        for (var word = block * MARK_BLOCK; word < block * MARK_BLOCK + 32u; word++) {
            marks[word + 32u] = sum;
            sum += countOneBits(marks[word]);
        }
        marks[block * MARK_BLOCK + 64u] = sum;
    }
}

// Ends the step.
@compute @workgroup_size(GROUP)
fn rank_all(@builtin(local_invocation_index) thread: u32) {
    let blocks = part_of(thread, (state.next_elders >> 10u) + 1u);
    var own = 0u;
    for (var block = blocks.x; block < blocks.y; block++) {
        own += marks[block * MARK_BLOCK + 64u];
    }
    var sum = sum_group(thread, own).x;
    for (var block = blocks.x; block < blocks.y; block++) {
        let count = marks[block * MARK_BLOCK + 64u];
        marks[block * MARK_BLOCK + 64u] = sum;
        sum += count;
    }
    storageBarrier();

    for (var slot = thread; slot < job.slots; slot += GROUP) {
        let pool = &state.pools[slot];
        pool.count = carried_by(slot);
        pool.start = pool.next_start;
        pool.live = rank_of(pool.start + pool.count, slot);
        for (var nth = 0; nth < 7; nth++) {
            atomicStore(&pool.bounds[nth], 0u);
        }
    }
    if thread == 0u {
        state.elders = state.next_elders;
    }
}

// Any other counts are summed in `scratch`, from `job.write_at`, for `state.items` items. x is an
// item's count, and y the sum before it in its block. A block's first row also has the sum before the
// block in z, and its own in w.
fn sum_before(item: u32) -> u32 {
    return plus(scratch[job.write_at + item].y, scratch[job.write_at + (item & ~31u)].z);
}

@compute @workgroup_size(GROUP)
fn sum_blocks(@builtin(global_invocation_id) id: vec3u) {
    for (var block = id.x; block <= state.items / 32u; block += stride()) {
        var sum = 0u;
        for (var item = block * 32u; item < min(block * 32u + 32u, state.items + 1u); item++) {
            scratch[job.write_at + item].y = sum;
            sum = plus(sum, select(0u, scratch[job.write_at + item].x, item < state.items));
        }
        scratch[job.write_at + block * 32u].w = sum;
    }
}

@compute @workgroup_size(GROUP)
fn sum_all(@builtin(local_invocation_index) thread: u32) {
    let blocks = part_of(thread, state.items / 32u + 1u);
    var own = 0u;
    for (var block = blocks.x; block < blocks.y; block++) {
        own = plus(own, scratch[job.write_at + block * 32u].w);
    }
    var sum = sum_group(thread, own).x;
    for (var block = blocks.x; block < blocks.y; block++) {
        scratch[job.write_at + block * 32u].z = sum;
        sum = plus(sum, scratch[job.write_at + block * 32u].w);
    }
}
