//! The kernels of the `Age` stage.

use crate::{
    particles::{ColumnsMut, death::SHRUNK},
    simd::*,
    step::StepContext,
};

/// Adds the step to each particle's age, or to a newborn's its share of the step.
pub(super) fn age(columns: &mut ColumnsMut, step: &StepContext) {
    let (dt, first_new) = (step.dt as f32, columns.first_new());
    let ages = &mut columns.age[..first_new];
    dispatch!(step.simd.get(), simd => for_lanes!(simd, ages.len(), |lanes| {
        lanes.store(ages, lanes.load(ages) + dt);
    }));
    age_newborn(columns, dt);
}

pub(super) fn age_newborn(columns: &mut ColumnsMut, dt: f32) {
    let first_new = columns.first_new();
    for (age, born) in columns.age[first_new..].iter_mut().zip(&*columns.newborn) {
        *age += dt * born.share;
    }
}

/// Multiplies sizes by `growth` a second, and ends the life of what has shrunk below `min_size`.
pub(super) fn grow(columns: &mut ColumnsMut, growth: f32, min_size: f32, step: &StepContext) {
    let (dt, first_new) = (step.dt as f32, columns.first_new());
    let whole_step = libm::powf(growth, dt);
    let (old, new) = columns.size.split_at_mut(first_new);
    for size in old {
        *size = (*size * whole_step).min(1e9);
    }
    for (size, born) in new.iter_mut().zip(&*columns.newborn) {
        *size = (*size * libm::powf(growth, dt * born.share)).min(1e9);
    }
    for (size, lifetime) in columns.size.iter().zip(&mut *columns.lifetime) {
        if *size < min_size && *lifetime >= 0.0 {
            *lifetime = SHRUNK;
        }
    }
}
