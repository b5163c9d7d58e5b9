// The rows that are sorted.

#define_import_path motes_gpu::sort_rows

#import motes_gpu::bindings::{job, scratch}

// A row of the sort's input, or of its result once it has run.
fn sorted_row(nth: u32) -> vec4u { return scratch[job.read_at + nth]; }
