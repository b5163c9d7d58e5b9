//! Moves free particles, by position Verlet with exact drag.
//!
//! A particle drifts for the first part of a step at its old velocity, takes the forces where it then
//! is, and drifts for the rest at its new velocity. [`Decay`] divides the step between the two, so that
//! the path is exact under any steady acceleration and drag. Under other forces it is of second order,
//! and an orbit keeps its energy.

use bevy_math::Vec3;

use super::age::age_newborn;
use crate::{
    modules::{Decay, UniformForces},
    particles::{Bounds, BoundsLanes, ColumnsMut, dead_lanes, is_dead, set_vector_at},
    simd::*,
    step::StepContext,
};

/// What is added to the two drifts of a step before they are rounded, in units of a position's last bit.
///
/// Far from the origin, a slow particle moves by less than that bit in a step, and would stand still.
/// These run evenly through -½ to ½ from step to step, so that it takes as many whole bits as it should.
pub fn dither(step: &StepContext) -> [f32; 2] {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    // Casts stand for `round` and `fract`, which would be calls.
    let turns = (step.time / step.dt.max(1e-12) + 0.5) as i64 as f64 * GOLDEN;
    let centered = |turns: f64| (turns - turns as i64 as f64 - 0.5) as f32;
    [centered(turns), centered(turns + 0.5)]
}

/// Moves positions by velocities for some seconds. The dither never moves one against its velocity.
#[inline(always)]
fn drift<S: Simd>(from: Vec3s<S>, velocity: Vec3s<S>, seconds: f32, dither: f32) -> Vec3s<S> {
    #[inline(always)]
    fn axis<S: Simd>(from: Floats<S>, way: Floats<S>, dither: f32) -> Floats<S> {
        let power_of_two: Floats<S> = (from.bitcast::<Words<S>>() & 0xff80_0000).bitcast();
        let dithered = way + power_of_two * (dither * f32::EPSILON);
        (dithered * way).simd_le(0.0).select(from, from + dithered)
    }
    let way = velocity.times(seconds);
    Vec3s {
        x: axis::<S>(from.x, way.x, dither),
        y: axis::<S>(from.y, way.y, dither),
        z: axis::<S>(from.z, way.z, dither),
    }
}

/// Forgets the velocity that motion modules gave in the last step. Only a free particle has had it added.
pub(super) fn drop_carried(columns: &mut ColumnsMut, is_free: bool) {
    let Some((velocity, carried)) = columns.carried() else { return };
    for (velocity, carried) in velocity.iter_mut().zip(carried) {
        if is_free {
            velocity.iter_mut().zip(&**carried).for_each(|(own, carried)| *own -= carried);
        }
        carried.fill(0.0);
    }
}

/// Adds what they have given in this one, for collisions, drawing and formulas to see.
pub(super) fn add_carried(columns: &mut ColumnsMut) {
    let Some((velocity, carried)) = columns.carried() else { return };
    for (velocity, carried) in velocity.iter_mut().zip(carried) {
        velocity.iter_mut().zip(&**carried).for_each(|(own, carried)| *own += carried);
    }
}

/// Takes the first drift, before the forces. A newborn waits for them where it was born.
pub(super) fn drift_early(columns: &mut ColumnsMut, decay: &Decay, step: &StepContext) {
    let (len, [dither, _]) = (columns.first_new(), dither(step));
    let keeps_path = !columns.previous[0].is_empty();
    dispatch!(step.simd.get(), simd => for_lanes!(simd, len, |lanes| {
        let from = lanes.load3(&columns.position);
        let to = drift(from, lanes.load3(&columns.velocity), decay.early, dither);
        lanes.store3(&mut columns.position, to);
        if keeps_path {
            lanes.store3(&mut columns.previous, to - from);
        }
    }));
    if keeps_path {
        for axis in &mut columns.previous {
            axis[len..].fill(0.0);
        }
    }
}

/// Applies gravity, wind and drag to the particles from index `first` on.
pub(super) fn apply_uniform_forces(
    columns: &mut ColumnsMut,
    first: usize,
    acceleration: Vec3,
    decay: &Decay,
    step: &StepContext,
) {
    let len = columns.len();
    let [x, y, z] = &mut columns.velocity;
    let mut velocities = [&mut x[first..len], &mut y[first..len], &mut z[first..len]];
    dispatch!(step.simd.get(), simd => for_lanes!(simd, len - first, |lanes| {
        let velocity = decay.velocity(lanes.load3(&velocities), acceleration);
        lanes.store3(&mut velocities, velocity);
    }));
}

/// The neighbours of `Op::Integrate` that share its loop. A large pool waits on memory, and one loop
/// that asks for all of its columns at once waits less.
#[derive(Clone, Copy, Default)]
pub(super) struct Fused {
    /// `Op::UniformForces`, if it comes just before.
    pub forces: bool,
    /// `Op::Age` and `Op::MarkDead`, if they come just after.
    pub ages_and_marks: bool,
}

/// Takes the second drift, turns the particles, and returns their bounds.
pub(super) fn integrate(
    columns: &mut ColumnsMut,
    uniform: &UniformForces,
    decay: &Decay,
    step: &StepContext,
    fused: Fused,
) -> Bounds {
    let (dt, first_new) = (step.dt as f32, columns.first_new());
    if fused.forces && first_new < columns.len() {
        apply_uniform_forces(columns, first_new, uniform.acceleration, decay, step);
    }
    let mut bounds = dispatch!(step.simd.get(), simd => {
        advance(simd, columns, uniform.acceleration, decay, step, fused)
    });

    if first_new < columns.len() {
        bounds.merge(dispatch!(step.simd.get(), simd => advance_newborn(simd, columns, uniform.drag, decay, dt)));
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

/// A newborn has lived only its share of the step. So it keeps only that part of what the forces did,
/// users' systems included, and no step shows as a band in a stream.
#[inline(always)]
fn advance_newborn<S: Simd>(
    simd: S,
    columns: &mut ColumnsMut,
    drag: f32,
    decay: &Decay,
    dt: f32,
) -> Bounds {
    let (mut newborn, mut bounds) = (columns.newborn_alone(), BoundsLanes::new(simd));
    for start in (0..newborn.len()).step_by(width(simd)) {
        let lanes = Lanes { simd, start, count: width(simd).min(newborn.len() - start) };
        let born = |lane: usize| &newborn.newborn[start + lane.min(lanes.count - 1)];
        let time = Floats::<S>::from_fn(simd, |lane| born(lane).share) * dt;
        let first = Vec3s::<S> {
            x: Floats::<S>::from_fn(simd, |lane| born(lane).velocity.x),
            y: Floats::<S>::from_fn(simd, |lane| born(lane).velocity.y),
            z: Floats::<S>::from_fn(simd, |lane| born(lane).velocity.z),
        };
        let [gain, late] = Decay::gain_and_late::<S>(drag, time);
        let velocity = first + (lanes.load3(&newborn.velocity) - first) * (gain / decay.gain);
        let from = lanes.load3(&newborn.position);
        let to = from + (first * (time - late) + velocity * late);
        lanes.store3(&mut newborn.velocity, velocity);
        lanes.store3(&mut newborn.position, to);
        bounds.add(to, from, lanes.load(newborn.size));
        if !newborn.rotation.is_empty() {
            lanes.store(
                newborn.rotation,
                lanes.load(newborn.rotation) + lanes.load(newborn.spin) * time,
            );
        }
    }
    bounds.finish()
}

/// Works out where a chunk that has been moved came from, as if only uniform forces had acted.
pub(super) fn recover_previous(
    columns: &mut ColumnsMut,
    uniform: &UniformForces,
    step: &StepContext,
) {
    let first_new = columns.first_new();
    for index in 0..columns.len() {
        let decay = Decay::new(uniform.drag, step.dt as f32 * columns.share_of(index));
        let end = columns.velocity_of(index);
        let start = match index.checked_sub(first_new) {
            Some(nth) => columns.newborn[nth].velocity,
            None => (end - uniform.acceleration * decay.gain) / decay.kept.max(1e-3),
        };
        let previous = columns.position_of(index) - (start * decay.early + end * decay.late);
        set_vector_at(&mut columns.previous, index, previous);
    }
}

/// Moves the particles that were born before this step.
#[inline(always)]
fn advance<S: Simd>(
    simd: S,
    columns: &mut ColumnsMut,
    acceleration: Vec3,
    decay: &Decay,
    step: &StepContext,
    fused: Fused,
) -> Bounds {
    let (dt, len, decay) = (step.dt as f32, columns.first_new(), *decay);
    let [early_dither, late_dither] = dither(step);
    // The path starts at a particle's position less its first drift, so one that a game's system has
    // moved since then is not swept along the way.
    for (previous, position) in columns.previous.iter_mut().zip(&columns.position) {
        for_lanes!(simd, previous.len(), |lanes| {
            lanes.store(previous, lanes.load(position) - lanes.load(previous));
        });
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
        let (mut from, mut velocity) = (lanes.load3(&positions), lanes.load3(&velocities));
        if fused.forces {
            from = drift(from, velocity, decay.early, early_dither);
            velocity = decay.velocity(velocity, acceleration);
            lanes.store3(&mut velocities, velocity);
        }
        let to = drift(from, velocity, decay.late, late_dither);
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
