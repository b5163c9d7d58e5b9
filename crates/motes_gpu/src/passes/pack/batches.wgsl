// What the kernels that pack instances share. `job.list` has the frame's batches.

#define_import_path motes_gpu::batches

#import motes_gpu::bindings::job
#import motes_gpu::particle::{Particle, stores_previous}
#import motes_gpu::records::{Batch, Batch_WORDS, load_Batch}

fn batch_at(nth: u32) -> Batch { return load_Batch(job.list + nth * Batch_WORDS); }

// Where a particle was `rewind` seconds ago, within the last step, which lasted `dt`.
fn drawn_position(p: Particle, rewind: f32, dt: f32) -> vec3f {
    if stores_previous(p) && p.age > 0.0 {
        return p.position + (p.previous - p.position) * min(rewind / min(dt, p.age), 1.0);
    }
    return p.position - p.velocity * min(rewind, p.age);
}
