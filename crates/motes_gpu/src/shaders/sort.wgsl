// A stable merge sort of `state.items` rows of `scratch`, by x, then y, then z. Each pass merges
// runs of `job.turn` rows in pairs. A thread finds where its few rows come from by a binary search,
// as in Green et al., "GPU Merge Path", so no two threads wait for each other.

fn precedes(a: vec4u, b: vec4u) -> bool {
    return a.x < b.x || (a.x == b.x && (a.y < b.y || (a.y == b.y && a.z < b.z)));
}

fn entry(nth: u32) -> vec4u { return scratch[job.read_at + nth]; }

@compute @workgroup_size(GROUP)
fn merge(@builtin(global_invocation_id) id: vec3u) {
    let width = job.turn;
    let each = min(2u * width, MERGED);
    for (var first = id.x * each; first < state.items; first += stride() * each) {
        let start = first / (2u * width) * (2u * width);
        let middle = min(start + width, state.items);
        let end = min(middle + width, state.items);
        // How far into the left run the merge has come by row `first`.
        var left = start + max(first - start, end - middle) - (end - middle);
        var high = min(first, middle);
        while left < high {
            let guess = (left + high) / 2u;
            if precedes(entry(middle + first - guess - 1u), entry(guess)) { high = guess; } else { left = guess + 1u; }
        }
        var right = middle + first - left;
        var a = entry(left);
        var b = entry(right);
        for (var place = first; place < min(first + each, end); place++) {
            let takes_right = left >= middle || (right < end && precedes(b, a));
            scratch[job.write_at + place] = select(a, b, takes_right);
            left += u32(!takes_right);
            right += u32(takes_right);
            let next = entry(select(left, right, takes_right));
            a = select(next, a, takes_right);
            b = select(b, next, takes_right);
        }
    }
}
