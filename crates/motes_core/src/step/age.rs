//! Ages particles.

use super::Tick;
use crate::{ColumnsMut, Particles, simd::*};

/// Adds the step to each particle's age, or to a newborn's its share of the step.
pub fn age(columns: &mut ColumnsMut, tick: &Tick) {
    let dt = tick.dt as f32;
    let elders = columns.elders();
    let (elders, newborn) = columns.age.split_at_mut(elders);
    dispatch!(tick.simd.get(), simd => add(simd, elders, dt));
    for (age, born) in newborn.iter_mut().zip(&*columns.newborn) {
        *age += dt * born.share;
    }
}

/// Makes a pool's newborn particles like the rest, once they have aged.
pub fn end_step(pool: &mut Particles) {
    // A large burst leaves behind records that steady emission will not need again.
    let in_use = pool.newborn.len();
    pool.newborn.clear();
    if pool.newborn.capacity() > 8 * in_use.max(1024) {
        pool.newborn.shrink_to(2 * in_use);
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, ages: &mut [f32], dt: f32) {
    for_lanes!(simd, ages.len(), |lanes| {
        lanes.store(ages, lanes.load(ages) + dt);
    });
}

/// Applies an emitter's `growth`, and ends the life of what has shrunk below its `min_size`.
pub fn grow(columns: &mut ColumnsMut, emitter: &crate::effect::Emitter, tick: &Tick) {
    let factor = libm::powf(emitter.growth, tick.dt as f32);
    for (size, lifetime) in columns.size.iter_mut().zip(&mut *columns.lifetime) {
        *size = (*size * factor).min(1e9);
        if *size < emitter.min_size {
            *lifetime = 0.0;
        }
    }
}
