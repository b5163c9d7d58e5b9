// Drags particles toward their targets. `job.list` has a slot, a key, a target and a gain for each.

#import motes_gpu::bindings::{job, stride}
#import motes_gpu::constants::{GROUP, NONE}
#import motes_gpu::particle::{fetch_plain, store_plain}
#import motes_gpu::query::find_key
#import motes_gpu::words::{load_u32, load_vec4f}

const GRAB_WORDS: u32 = 6u;

@compute @workgroup_size(GROUP)
fn pull_grabbed(@builtin(global_invocation_id) id: vec3u) {
    for (var nth = id.x; nth < job.count; nth += stride()) {
        let at = job.list + nth * GRAB_WORDS;
        let index = find_key(load_u32(at), load_u32(at + 1u));
        if index != NONE {
            let pull = load_vec4f(at + 2u);
            var p = fetch_plain(index);
            p.velocity = (pull.xyz - p.position) * pull.w;
            store_plain(index, p);
        }
    }
}
