//! The operations on numbers that every formula comes down to. `machine.wgsl` has the same.
//!
//! Each has a finite result for any finite operands, unless that overflows.

use super::spline::Spline;
use crate::{
    random::{mix_lanes, unit_lanes},
    simd::{math::*, *},
};

crate::codes! {
    pub fn codes;

    /// What an instruction does to its operands a, b and c.
    enum Operation as "op_{}" {
        Add, Subtract, Multiply, MultiplyAdd, Divide, Min, Max, Abs, Floor, Sqrt, SinTurns, Exp2, Log2,
        Atan2, Less, Equal, Select, Limit, Random, Noise, Curve
    }
}

/// A divisor this small counts as zero, and the quotient is then zero.
const TINY: f32 = 1e-30;

/// What an operation reads besides its operands.
#[derive(Clone, Copy)]
pub(super) struct Extra<'a, S: Simd> {
    /// Each lane's random generator.
    pub rng: Words<S>,
    pub spline: &'a Spline,
}

/// A comparison gives 1 or 0.
#[inline(always)]
pub(super) fn apply<S: Simd>(
    op: Operation,
    [a, b, c]: [Floats<S>; 3],
    extra: Extra<S>,
) -> Floats<S> {
    let (zero, one) = (splat(a.token(), 0.0), splat(a.token(), 1.0));
    match op {
        Operation::Add => a + b,
        Operation::Subtract => a - b,
        Operation::Multiply => a * b,
        Operation::MultiplyAdd => a * b + c,
        Operation::Divide => b.abs().simd_gt(TINY).select(a / b, zero),
        Operation::Min => min(a, b),
        Operation::Max => max(a, b),
        Operation::Abs => a.abs(),
        Operation::Floor => a.floor(),
        Operation::Sqrt => max(a, zero).sqrt(),
        Operation::SinTurns => sin_turns::<S>(a),
        Operation::Exp2 => exp2::<S>(a),
        Operation::Log2 => log2::<S>(a),
        Operation::Atan2 => atan2::<S>(a, b),
        Operation::Less => a.simd_lt(b).select(one, zero),
        Operation::Equal => a.simd_eq(b).select(one, zero),
        Operation::Select => c.simd_eq(0.0).select(a, b),
        // Every result passes through this. It takes a NaN for zero.
        Operation::Limit => min(max(a.simd_eq(a).select(a, zero), b), c),
        Operation::Random => {
            unit_lanes::<S>(mix_lanes::<S>(extra.rng + mix_lanes::<S>(bits::<S>(a))))
        }
        Operation::Noise => noise::<S>([a, b, c]),
        Operation::Curve => extra.spline.sample_lanes::<S>(a),
    }
}

/// The bits of a number. They are the same for both zeros and for every NaN.
#[inline(always)]
fn bits<S: Simd>(number: Floats<S>) -> Words<S> {
    number.abs().simd_gt(0.0).select(number, splat(number.token(), 0.0)).bitcast::<Words<S>>()
}

/// Gradient noise, within ±1, with features about a unit apart.
#[inline(always)]
fn noise<S: Simd>(point: [Floats<S>; 3]) -> Floats<S> {
    const PRIMES: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d];
    let simd = point[0].token();
    let (mut cell, mut within, mut weights) = (Words::<S>::splat(simd, 0), point, point);
    for axis in 0..3 {
        // Each axis has its corners, where such noise is zero, somewhere else.
        let at = point[axis] + [0.37, 0.21, 0.68][axis];
        let at = min(max(at, splat(simd, -1e9)), splat(simd, 1e9));
        let t = at - at.floor();
        cell += at.floor().to_int::<S::i32s>().bitcast::<Words<S>>() * PRIMES[axis];
        (within[axis], weights[axis]) = (t, t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
    }
    let mut sum = splat(simd, 0.0);
    for corner in 0..8u32 {
        let far = [corner & 1, corner >> 1 & 1, corner >> 2];
        let offset = (0..3).fold(0u32, |sum, axis| sum.wrapping_add(far[axis] * PRIMES[axis]));
        let hash = mix_lanes::<S>(cell + offset);
        let (mut slope, mut weight) = (splat(simd, 0.0), splat(simd, 1.0));
        for axis in 0..3 {
            let gradient = unit_lanes::<S>(hash << (8 * axis as u32)) * 2.0 - 1.0;
            slope += gradient * (within[axis] - far[axis] as f32);
            weight *= if far[axis] == 1 { weights[axis] } else { -weights[axis] + 1.0 };
        }
        sum += slope * weight;
    }
    min(max(sum * 1.5, splat(simd, -1.0)), splat(simd, 1.0))
}

/// [`apply`] to single numbers.
pub(super) fn apply_one(op: Operation, [a, b, c]: [f32; 3], rng: u32, spline: &Spline) -> f32 {
    dispatch!(SimdLevel::Baseline.get(), simd => apply_first(simd, op, [a, b, c], rng, spline))
}

#[inline(always)]
fn apply_first<S: Simd>(
    simd: S,
    op: Operation,
    [a, b, c]: [f32; 3],
    rng: u32,
    spline: &Spline,
) -> f32 {
    let extra = Extra::<S> { rng: Words::<S>::splat(simd, rng), spline };
    apply(op, [splat(simd, a), splat(simd, b), splat(simd, c)], extra)[0]
}
