// A stable merge sort of `state.items` rows of `scratch`, by x, then y, then z. Each dispatch
// merges runs of `job.run_length` rows in pairs. A thread finds where its few rows come from by a
// binary search, as in Green et al., "GPU Merge Path", so no two threads wait for each other.

#import motes_gpu::bindings::{job, scratch, state, stride}
#import motes_gpu::constants::{GROUP, MERGED_PER_THREAD}
#import motes_gpu::sort_rows::sorted_row

fn precedes(a: vec4u, b: vec4u) -> bool {
    return a.x < b.x || (a.x == b.x && (a.y < b.y || (a.y == b.y && a.z < b.z)));
}

@compute @workgroup_size(GROUP)
fn merge(@builtin(global_invocation_id) id: vec3u) {
    let width = job.run_length;
    let each = min(2u * width, MERGED_PER_THREAD);
    for (var first = id.x * each; first < state.items; first += stride() * each) {
        let start = first / (2u * width) * (2u * width);
        let middle = min(start + width, state.items);
        let end = min(middle + width, state.items);
        // How far into the left run the merge has come by row `first`.
        var left = start + max(first - start, end - middle) - (end - middle);
        var high = min(first, middle);
        while left < high {
            let guess = (left + high) / 2u;
            if precedes(sorted_row(middle + first - guess - 1u), sorted_row(guess)) { high = guess; } else { left = guess + 1u; }
        }
        var right = middle + first - left;
        var a = sorted_row(left);
        var b = sorted_row(right);
        for (var place = first; place < min(first + each, end); place++) {
            let takes_right = left >= middle || (right < end && precedes(b, a));
            scratch[job.write_at + place] = select(a, b, takes_right);
            left += u32(!takes_right);
            right += u32(takes_right);
            let next = sorted_row(select(left, right, takes_right));
            a = select(next, a, takes_right);
            b = select(b, next, takes_right);
        }
    }
}
