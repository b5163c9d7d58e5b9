//! Vectors of particles, for kernels that are written once and run at any SIMD width.
//!
//! Every width must give the same bits. So kernels use only IEEE add, subtract, multiply, divide,
//! square root, floor and compare: no fused multiply-add, no approximate reciprocal, no sum across
//! lanes, and `min` and `max` from here, since the instructions differ on NaN and ±0.
//!
//! Everything that a kernel calls must be `#[inline(always)]`, or it is compiled without
//! the wider instructions.

mod aligned;
mod bits;
pub(crate) mod eight;
mod generic;
mod lanes;
mod level;
pub(crate) mod math;
mod picks;
mod vector;

pub(crate) use fearless_simd::{dispatch, prelude::*};

pub use self::level::SimdLevel;
pub(crate) use self::{
    aligned::Aligned,
    bits::{bits_of, set_bits},
    generic::VectorMath,
    lanes::{Floats, Lanes, Mask, WIDEST, Words, for_lanes, max, min, splat, width},
    picks::{Picks, Run},
    vector::Vec3s,
};
