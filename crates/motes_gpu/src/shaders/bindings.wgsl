// The buffers that every kernel shares. Binding 1, the parameters, is in `words.wgsl`.

#define_import_path motes_gpu::bindings

#import motes_gpu::records::{ExtraRows, Job}

@group(0) @binding(0) var<uniform> job: Job;
// Noise, vector fields, cells and triangles.
@group(0) @binding(2) var<storage, read> tables: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> state: State;
// The current arena: every pool's particles, by slot and then by birth, with no gaps. Those that
// died in the last step are still there. This step's newborn follow them all. See `particle.wgsl`.
@group(0) @binding(4) var<storage, read_write> particles: array<vec4u>;
// A bit for each particle that has died. See `dead_mask.wgsl`.
@group(0) @binding(5) var<storage, read_write> dead_mask: array<u32>;
// The next arena's particles, the instances to draw, or the report that is read back.
@group(0) @binding(6) var<storage, read_write> output: array<vec4u>;
// The next arena's dead mask, and after it the buckets of the balls' grid.
@group(0) @binding(7) var<storage, read_write> next_dead_mask: array<atomic<u32>>;
// Working memory for prefix sums, the sort and the balls. In a step the queue of events follows it.
@group(0) @binding(8) var<storage, read_write> scratch: array<vec4u>;

// `layout/state.rs` reads this struct and the one that follows.
struct State {
    // The index of this step's first newborn, which is the number of particles from the last step.
    first_new: u32,
    // The number of particles with this step's newborn.
    total: u32,
    // Where the newborn of this round start.
    round_start: u32,
    // How many things the next kernels work on.
    items: u32,
    next_first_new: u32,
    // The extra rows of the current arena that are in use.
    extra_used: atomic<u32>,
    balls: atomic<u32>,
    // The bits of the greatest distance at which a ball looks for neighbours.
    longest_reach: atomic<u32>,
    // The hits and deaths that have entered the queue, that have left it, and that are in the report.
    events_pushed: atomic<u32>,
    events_taken: u32,
    events_reported: u32,
    pools: array<Counters>,
}

// What is counted for one pool.
struct Counters {
    // Its particles from the last step, including those that died in it.
    start: u32,
    count: u32,
    live: u32,
    // Their extra rows, and where those were before this step's change of fields.
    extra: ExtraRows,
    old_extra: ExtraRows,
    // Where the extra rows of its newborn start, and where all of its own do in the next arena.
    born_extra_start: u32,
    next_extra_start: u32,
    // Its newborn in this step.
    born_start: u32,
    born: u32,
    // Where it starts in the next arena.
    next_start: u32,
    // Its range of the round's parent particles.
    parents_start: u32,
    parents: u32,
    // The key of this step's first newborn, and of the next step's.
    first_key: u32,
    next_key: u32,
    // Seconds into this step, and into the next, before `keep_alive` may give birth.
    wait: f32,
    next_wait: f32,
    // The particles that will die in the next step.
    dying: atomic<u32>,
    born_in_all: u32,
    dropped_in_all: u32,
    // The births and events that a buffer has had no room for.
    overflowed: atomic<u32>,
    // The births that its capacity allowed in its last step, and how many of those wait for memory.
    demand: u32,
    waiting: u32,
    // Whether it holds spawn events whose births wait in this step.
    is_held: u32,
    // It changes whenever the slot passes to another pool.
    generation: u32,
    // Its events that are in the queue.
    unreported: atomic<u32>,
    // The greatest -x, -y, -z, x, y, z and size, as `ordered` has them.
    bounds: array<atomic<u32>, 7>,
}

fn has(flags: u32, wanted: u32) -> bool { return (flags & wanted) != 0u; }

// A kernel's threads loop over its items in steps of this, so the CPU need only estimate their
// number.
fn stride() -> u32 { return job.threads; }

// These convert between numbers and the rows of a buffer.
fn row(vector: vec3f, last: f32) -> vec4u { return bitcast<vec4u>(vec4(vector, last)); }
fn row_with(vector: vec3f, last: u32) -> vec4u { return vec4(bitcast<vec3u>(vector), last); }
fn vector_in(row: vec4u) -> vec3f { return bitcast<vec3f>(row.xyz); }
fn real(word: u32) -> f32 { return bitcast<f32>(word); }
