//! Moves particles by their velocity.

use bevy_math::Vec3;

use super::age::age_newborn;
use crate::{
    modules::{UniformForces, VelocityUpdate},
    particles::{Bounds, BoundsLanes, ColumnsMut, dead_lanes, is_dead, set_vector_at},
    simd::*,
    step::StepContext,
};

/// A particle that ends a time `dt` with velocity `v` has moved by `v * factor + offset`.
///
/// That is `v dt - a dt² / 2`, where `a` is the uniform acceleration less the drag. It is
/// exact under gravity alone, and at terminal velocity. A drag too strong for the step
/// scales the correction down, which keeps it bounded.
#[derive(Clone, Copy)]
struct PositionUpdate {
    factor: f32,
    offset: Vec3,
}

impl PositionUpdate {
    fn new(uniform: &UniformForces, dt: f32) -> Self {
        let half_square = 0.5 * dt * dt / (uniform.drag * dt).max(1.0);
        Self {
            factor: dt + uniform.drag * half_square,
            offset: -uniform.acceleration * half_square,
        }
    }
}

/// The velocity with which a particle that `integrate` moves for a step stays where it is.
pub(super) fn rest_velocity(uniform: &UniformForces, step: &StepContext) -> Vec3 {
    let PositionUpdate { factor, offset } = PositionUpdate::new(uniform, step.dt as f32);
    -offset / factor.max(f32::MIN_POSITIVE)
}

/// The neighbours of `Op::Integrate` that share its loop. A large pool waits on memory, and one loop
/// that asks for all of its columns at once waits less.
#[derive(Clone, Copy, Default)]
pub(super) struct Fused {
    /// `Op::UniformForces`, if it comes just before.
    pub velocity_update: Option<VelocityUpdate>,
    /// `Op::Age` and `Op::MarkDead`, if they come just after.
    pub ages_and_marks: bool,
}

/// Moves and turns a chunk through one step, and returns its bounds.
pub(super) fn integrate(
    columns: &mut ColumnsMut,
    uniform: &UniformForces,
    step: &StepContext,
    fused: Fused,
) -> Bounds {
    let (dt, first_new) = (step.dt as f32, columns.first_new());
    columns.save_previous();
    let mut bounds = dispatch!(step.simd.get(), simd => advance(simd, columns, uniform, dt, fused));

    // A newborn has lived only its share of the step. So it keeps only that share of what the
    // forces did, users' systems included, and no step shows as a band in a stream.
    for index in first_new..columns.len() {
        let born = columns.newborn[index - first_new];
        let velocity = born.velocity + (columns.velocity_of(index) - born.velocity) * born.share;
        let PositionUpdate { factor, offset } = PositionUpdate::new(uniform, dt * born.share);
        columns.set_velocity(index, velocity);
        let (from, size) = (columns.position_of(index), columns.size[index]);
        let to = from + velocity * factor + offset;
        columns.set_position(index, to);
        bounds.merge(Bounds { min: from.min(to), max: from.max(to), size });
        if let Some(rotation) = columns.rotation.get_mut(index) {
            *rotation += columns.spin[index] * dt * born.share;
        }
    }
    if fused.ages_and_marks {
        age_newborn(columns, dt);
        for index in first_new..columns.len() {
            let is_dead = is_dead(columns.age[index], columns.lifetime[index]);
            columns.dead[index / 64] |= u64::from(is_dead) << (index % 64);
        }
    }
    bounds
}

/// Works out where a chunk that has been moved came from, to within rounding.
pub(super) fn recover_previous(
    columns: &mut ColumnsMut,
    uniform: &UniformForces,
    step: &StepContext,
) {
    for index in 0..columns.len() {
        let update = PositionUpdate::new(uniform, step.dt as f32 * columns.share_of(index));
        let moved = columns.velocity_of(index) * update.factor + update.offset;
        let previous = columns.position_of(index) - moved;
        set_vector_at(&mut columns.previous, index, previous);
    }
}

/// Moves the particles that were born before this step.
#[inline(always)]
fn advance<S: Simd>(
    simd: S,
    columns: &mut ColumnsMut,
    uniform: &UniformForces,
    dt: f32,
    fused: Fused,
) -> Bounds {
    let PositionUpdate { factor, offset } = PositionUpdate::new(uniform, dt);
    let len = columns.first_new();
    if let Some(update) = fused.velocity_update {
        update.apply(simd, columns, len);
    }
    if fused.ages_and_marks {
        columns.dead.fill(0);
    }
    // Cut to one length, the columns share a check of bounds and stay in registers.
    let [x, y, z] = &mut columns.position;
    let mut positions = [&mut x[..len], &mut y[..len], &mut z[..len]];
    let [x, y, z] = &mut columns.velocity;
    let mut velocities = [&mut x[..len], &mut y[..len], &mut z[..len]];
    let (ages, lifetimes) = (&mut columns.age[..len], &columns.lifetime[..len]);
    let sizes = &columns.size[..len];
    let mut bounds = BoundsLanes::new(simd);
    for_lanes!(simd, len, |lanes| {
        let (from, mut velocity) = (lanes.load3(&positions), lanes.load3(&velocities));
        if let Some(update) = fused.velocity_update {
            velocity = update.of(velocity);
            lanes.store3(&mut velocities, velocity);
        }
        let to = from + velocity.times(factor).plus(offset);
        bounds.add(to, to - velocity.times(dt), lanes.load(sizes));
        lanes.store3(&mut positions, to);
        if fused.ages_and_marks {
            let age = lanes.load(ages) + dt;
            lanes.store(ages, age);
            let dead = dead_lanes(lanes, age, lanes.load(lifetimes));
            columns.dead[lanes.start / 64] |= dead << (lanes.start % 64);
        }
    });
    for_lanes!(simd, len.min(columns.rotation.len()), |lanes| {
        use std::f32::consts::TAU;
        let angle = lanes.load(columns.rotation) + lanes.load(columns.spin) * dt;
        // Whole turns are dropped, so that an old particle's angle stays precise.
        lanes.store(columns.rotation, angle - (angle * (1.0 / TAU) + 0.5).floor() * TAU);
    });
    bounds.finish()
}
