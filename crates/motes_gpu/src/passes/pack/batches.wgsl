// What the kernels that pack instances share. `job.list` has the frame's batches.

#define_import_path motes_gpu::batches

#import motes_gpu::bindings::job
#import motes_gpu::particle::{Particle, stores_previous}
#import motes_gpu::records::{Batch, Batch_WORDS, Moment, load_Batch}

fn batch_at(nth: u32) -> Batch { return load_Batch(job.list + nth * Batch_WORDS); }

// Where a particle is drawn, as `Moment::position_of` has it.
fn drawn_position(p: Particle, moment: Moment) -> vec3f {
    var position = p.position - p.velocity * min(moment.rewind, p.age);
    if stores_previous(p) && p.age > 0.0 {
        position = p.position + (p.previous - p.position) * min(moment.rewind / min(moment.dt, p.age), 1.0);
    }
    if all(moment.lead == vec3(0.0)) {
        return position;
    }
    let age = p.age - moment.rewind;
    let level = dot(p.velocity, moment.lead) / max(dot(p.velocity, p.velocity), 1e-20);
    let own = p.velocity * max(min(level, moment.lag + min(age, 0.0)), 0.0);
    return position + mix(own, moment.lead, select(0.0, saturate(1.0 - age / max(moment.reach, 1e-20)), moment.reach > 0.0));
}
