//! Lists the births of the pools on the GPU, so that they share the budget with the CPU's.

use motes_core::emission::SpawnInputs;

use super::{budget::Census, runner::RunningPoolItem};
use crate::scene::Viewers;

/// Counts a GPU pool's particles, and lists the births that the CPU can time. Returns the room that
/// it claims for them.
pub(super) fn list(pool: &mut RunningPoolItem, census: &mut Census, viewers: &Viewers) -> usize {
    let Some(emitter) = &mut pool.emitter else { return 0 };
    let Some(mut gpu) = emitter.gpu.take() else { return 0 };
    let share = &mut gpu.share;
    share.begin(emitter.priority);
    if gpu.slot.is_none() {
        (share.counted, share.uncounted) = (0, 0);
    }
    census.count(emitter.priority, share.counted);

    let mut claim = 0;
    if pool.step.is_active() {
        let inputs = SpawnInputs {
            emitting: emitter.is_emitting && pool.sub_emitter.is_none(),
            emission: emitter.emission_factor,
            viewers: &viewers.0,
            parent: None,
            population: None,
        };
        let (step, particles) = (&pool.step.context, &mut pool.particles);
        share.keep_alive = emitter.list_births(step, &inputs, particles, &mut share.batches);
        claim = share.claim(emitter.settings().max_particles());
        gpu.has_strays |= pool.sub_emitter.is_some() || emitter.spawner().has_origins();
    }
    emitter.gpu = Some(gpu);
    claim
}
