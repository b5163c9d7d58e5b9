// The dead mask has a bit for each particle, with a prefix sum over the bits. It has a block for
// each 1,024 particles: 32 words of bits, 32 words with the number of bits set before each of those
// in the block, and one word with the number set before the block.

#define_import_path motes_gpu::dead_mask

#import motes_gpu::bindings::{dead_mask, has, state}
#import motes_gpu::constants::{ACTIVE, HOLDS_DEAD, MASK_BLOCK_WORDS}
#import motes_gpu::pool::integration_of

// The word of the mask that has a particle's bit.
fn mask_word(index: u32) -> u32 { return (index >> 10u) * MASK_BLOCK_WORDS + ((index >> 5u) & 31u); }

// How many particles before an index of the arena are dead.
fn dead_before(index: u32) -> u32 {
    let word = mask_word(index);
    let earlier = dead_mask[word] & ((1u << (index & 31u)) - 1u);
    return dead_mask[(index >> 10u) * MASK_BLOCK_WORDS + 64u] + dead_mask[word + 32u] + countOneBits(earlier);
}

// How many of a pool's live particles come before an index. That must not be a newborn's.
fn live_before(index: u32, slot: u32) -> u32 {
    let start = state.pools[slot].start;
    return index - start - (dead_before(index) - dead_before(start));
}

// Whether a pool has only dead that have not been drawn, and so keeps them through this step.
fn holds_dead(slot: u32) -> bool {
    return has(integration_of(slot).flags, HOLDS_DEAD) && state.pools[slot].live + state.pools[slot].born == 0u;
}

// How many particles a pool has after this step. A paused pool keeps its dead, so that its sub-
// emitters see them when it goes on.
fn next_count(slot: u32) -> u32 {
    let pool = &state.pools[slot];
    return select(pool.count, pool.live + pool.born, has(integration_of(slot).flags, ACTIVE) && !holds_dead(slot));
}
