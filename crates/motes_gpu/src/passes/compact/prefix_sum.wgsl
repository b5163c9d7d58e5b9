// Prefix sums. A thread sums each block of 32 items, and then one workgroup sums the blocks.

#define_import_path motes_gpu::prefix_sum

#import motes_gpu::bindings::{job, scratch}
#import motes_gpu::constants::{GROUP, MAX_COUNT}

var<workgroup> group_values: array<u32, GROUP>;

// Counts saturate, so that an absurd number of births cannot wrap round to a small one.
fn saturating_add(a: u32, b: u32) -> u32 { return min(a + b, MAX_COUNT); }

// The range of `count` items that one thread of a single workgroup takes.
fn part_of(thread: u32, count: u32) -> vec2u {
    let each = (count + GROUP - 1u) / GROUP;
    return min(vec2(thread, thread + 1u) * each, vec2(count));
}

// The sum of the earlier threads' values, and that of all. Every thread of the workgroup must call
// it.
fn scan_group(thread: u32, own: u32) -> vec2u {
    workgroupBarrier();
    group_values[thread] = own;
    workgroupBarrier();
    var sums = vec2(0u);
    for (var other = 0u; other < GROUP; other++) {
        sums.x = select(sums.x, sums.y, other == thread);
        sums.y = saturating_add(sums.y, group_values[other]);
    }
    return sums;
}

// The sum of the counts before an item, after `scan_blocks` and `scan_totals` have run.
//
// `scratch` has a row for each of `state.items` items, from `job.write_at`. x is the item's count,
// and y the sum before it in its block. A block's first row also has the sum before the block in z,
// and the block's own sum in w.
fn sum_before(item: u32) -> u32 {
    return saturating_add(scratch[job.write_at + item].y, scratch[job.write_at + (item & ~31u)].z);
}
