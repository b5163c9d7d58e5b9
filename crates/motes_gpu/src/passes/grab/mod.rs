//! `Grab`, for a particle on the GPU. It sets the particle's velocity before the forces act.

use bevy::prelude::*;
use motes_ecs::{GpuPools, Grab, Surroundings};

use crate::{commands::PassBuilder, kernels::Kernel, layout::Job};

pub type Grabs<'w, 's> = Query<'w, 's, (Entity, &'static Grab)>;

pub fn record(
    pass: &mut PassBuilder,
    grabs: &Grabs,
    pools: &mut GpuPools,
    around: &Surroundings,
    job: Job,
) {
    let mut job = Job { list: pass.reserve::<u32>(0), count: 0, ..job };
    for (entity, grab) in grabs {
        let Ok(pool) = pools.get_mut(entity) else { continue };
        let Some(slot) = pool.state.gpu_slot() else { continue };
        if pool.is_active() && grab.target.is_finite() {
            let step = pool.inputs(around).step;
            let target = step.pool_pose().to_local().transform_point3(grab.target);
            pass.list([slot, grab.key]);
            pass.push(target.extend(Grab::PULL / step.dt as f32));
            job.count += 1;
        }
    }
    if job.count > 0 {
        pass.dispatch(Kernel::PullGrabbed, job.count, job);
    }
}
