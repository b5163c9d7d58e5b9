//! Wandering about a home: one-dimensional gradient noise, different for each particle and axis.

use super::Tick;
use crate::{
    ColumnsMut,
    effect::force::Wander,
    random::{Channel, MIX},
    simd::*,
};

#[derive(Clone, Copy)]
enum Goal {
    /// Stand on the path now.
    Place,
    /// Take the velocity that reaches the path by the end of the step.
    Steer,
}

/// Puts newborn particles on their paths.
pub(super) fn place(
    wander: &Wander,
    seed: u32,
    offset: f64,
    columns: &mut ColumnsMut,
    tick: &Tick,
) {
    dispatch!(tick.simd.get(), simd => follow(simd, Goal::Place, wander, seed, offset, columns, tick));
}

/// Keeps particles on their paths.
pub(super) fn steer(
    wander: &Wander,
    seed: u32,
    offset: f64,
    columns: &mut ColumnsMut,
    tick: &Tick,
) {
    dispatch!(tick.simd.get(), simd => follow(simd, Goal::Steer, wander, seed, offset, columns, tick));
}

#[inline(always)]
fn follow<S: Simd>(
    simd: S,
    goal: Goal,
    wander: &Wander,
    seed: u32,
    phase_offset: f64,
    columns: &mut ColumnsMut,
    tick: &Tick,
) {
    let phase = (tick.time + tick.dt) * f64::from(wander.change) + phase_offset;
    for axis in (0..3).filter(|&axis| wander.extent[axis] > 0.0) {
        let salt = Channel::Wander.salt(axis as u32);
        for_lanes!(simd, columns.len(), |lanes| {
            let path = mix::<S>(mix::<S>(mix::<S>(lanes.load_words(columns.key)) ^ seed) + salt);
            let offset = gradient_noise(simd, path, phase) * wander.extent[axis];
            let target = lanes.load(columns.home[axis]) + offset;
            match goal {
                Goal::Place => lanes.store(columns.position[axis], target),
                Goal::Steer => {
                    let velocity = (target - lanes.load(columns.position[axis])) / tick.dt as f32;
                    lanes.store(columns.velocity[axis], velocity);
                }
            }
        });
    }
}

/// From -1 to 1. Each path starts at its own point in a cell, so no two pass home together.
#[inline(always)]
fn gradient_noise<S: Simd>(simd: S, path: Words<S>, phase: f64) -> Floats<S> {
    let along = unit::<S>(path) + (phase - phase.floor()) as f32;
    let carry = along.simd_ge(1.0);
    let t = carry.select(along - 1.0, along);
    let cell = Words::<S>::splat(simd, phase.floor() as i64 as u32);
    let cell = carry.select(cell + 1, cell);
    let leaving = (unit::<S>(mix::<S>(mix::<S>(cell) ^ path)) - 0.5) * t;
    let arriving = (unit::<S>(mix::<S>(mix::<S>(cell + 1) ^ path)) - 0.5) * (t - 1.0);
    let blend = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    (leaving + (arriving - leaving) * blend) * 4.0
}

#[inline(always)]
fn unit<S: Simd>(word: Words<S>) -> Floats<S> {
    (word >> 8).bitcast::<S::i32s>().to_float::<Floats<S>>() * (1.0 / (1 << 24) as f32)
}

/// [`crate::random::mix`] in each lane.
#[inline(always)]
fn mix<S: Simd>(mut x: Words<S>) -> Words<S> {
    let (shifts, factors) = MIX;
    x = (x ^ (x >> shifts[0])) * factors[0];
    x = (x ^ (x >> shifts[1])) * factors[1];
    x ^ (x >> shifts[2])
}
