// The pools of the round that is spawning. `job.list` has their slots.

#define_import_path motes_gpu::rounds

#import motes_gpu::bindings::{job, state}
#import motes_gpu::words::parameters

fn round_slot(nth: u32) -> u32 { return parameters[job.list + nth]; }

const BY_BIRTHS: u32 = 0u;
const BY_PARENTS: u32 = 1u;

// The slot of the round's pool that a newborn or a parent particle is numbered under.
fn owner_of(item: u32, by: u32) -> u32 {
    var low = 0u;
    var high = job.count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        let pool = &state.pools[round_slot(middle)];
        if select(pool.born_start, pool.parents_start, by == BY_PARENTS) <= item {
            low = middle;
        } else {
            high = middle;
        }
    }
    return round_slot(low);
}
