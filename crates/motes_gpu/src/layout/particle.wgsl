// Reads and writes particles.
//
// An arena starts with a column of `job.capacity` rows for each plain row. Then come `job.extra_rows`
// rows, in which each pool has a range for the extra rows of its particles, and another for those
// of its newborn.
//
// `particle.rs` appends what depends on the attribute table: `Particle`, `PLAIN_ROWS`, `fetch_plain`,
// `store_plain` and `output_plain`, the same three for the extra rows, `key_at` and `tag_at`. A field
// that a pool does not store is fetched with its initial value. Until a newborn is first aged, its
// `age` is the fraction of the step that it lives through.

#define_import_path motes_gpu::particle

#import motes_gpu::bindings::{job, output, particles, state}
#import motes_gpu::constants::SLOT_MASK
#import motes_gpu::records::ExtraRows

// Where one particle's extra rows start in its arena, and which fields they hold.
struct ExtraPlace {
    first: u32,
    fields: vec2u,
}

// The place of a range's `nth` particle. One for which the arena has no room stores nothing.
fn place_in(range: ExtraRows, nth: u32) -> ExtraPlace {
    let offset = range.start + nth * range.width;
    let fits = offset + range.width <= job.extra_rows;
    return ExtraPlace(PLAIN_ROWS * job.capacity + offset, vec2(range.fields_low, range.fields_high) * u32(fits));
}

// The place of the particle at an index of the current arena.
fn place_of(index: u32, slot: u32) -> ExtraPlace {
    let pool = &state.pools[slot];
    var range = pool.extra;
    if index < state.first_new {
        return place_in(range, index - pool.start);
    }
    range.start = pool.born_extra_start;
    return place_in(range, index - pool.born_start);
}

fn slot_at(index: u32) -> u32 { return tag_at(index) & SLOT_MASK; }
fn flags_at(index: u32) -> u32 { return tag_at(index) & ~SLOT_MASK; }

fn fetch(index: u32) -> Particle {
    var p = fetch_plain(index);
    fetch_extra(place_of(index, p.slot), &p);
    return p;
}

fn store(index: u32, p: Particle) {
    store_plain(index, p);
    store_extra(place_of(index, p.slot), p);
}

