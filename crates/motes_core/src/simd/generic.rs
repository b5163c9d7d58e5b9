//! Arithmetic that is written once, for a single vector and for one in each lane.

use std::ops::{Add, Div, Mul, Neg, Sub};

use bevy_math::Vec3A;
use fearless_simd::prelude::*;

use super::{
    lanes::{Floats, max, min, splat},
    vector::Vec3s,
};

/// A [`Vec3A`] or a [`Vec3s`].
pub(crate) trait VectorMath:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Self::Number, Output = Self>
{
    type Number: Copy
        + Neg<Output = Self::Number>
        + Sub<Output = Self::Number>
        + Div<Output = Self::Number>
        + Add<f32, Output = Self::Number>
        + Mul<f32, Output = Self::Number>;

    fn dot(self, other: Self) -> Self::Number;
    fn length(self) -> Self::Number;
    fn at_most(number: Self::Number, limit: f32) -> Self::Number;
    fn at_least(number: Self::Number, limit: f32) -> Self::Number;
}

impl VectorMath for Vec3A {
    type Number = f32;

    #[inline(always)]
    fn dot(self, other: Self) -> f32 {
        Vec3A::dot(self, other)
    }

    #[inline(always)]
    fn length(self) -> f32 {
        Vec3A::length(self)
    }

    #[inline(always)]
    fn at_most(number: f32, limit: f32) -> f32 {
        number.min(limit)
    }

    #[inline(always)]
    fn at_least(number: f32, limit: f32) -> f32 {
        number.max(limit)
    }
}

impl<S: Simd> VectorMath for Vec3s<S> {
    type Number = Floats<S>;

    #[inline(always)]
    fn dot(self, other: Self) -> Floats<S> {
        Vec3s::dot(self, other)
    }

    #[inline(always)]
    fn length(self) -> Floats<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    fn at_most(number: Floats<S>, limit: f32) -> Floats<S> {
        min(number, splat(number.token(), limit))
    }

    #[inline(always)]
    fn at_least(number: Floats<S>, limit: f32) -> Floats<S> {
        max(number, splat(number.token(), limit))
    }
}
