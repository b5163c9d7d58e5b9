//! A 3D vector in each lane.

use std::ops::{Add, Mul, Sub};

use bevy_math::{Affine3A, Mat3A, Vec3};
use fearless_simd::prelude::*;

use super::{eight, lanes::*};

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn load3(self, [x, y, z]: &[impl AsRef<[f32]>; 3]) -> Vec3s<S> {
        Vec3s { x: self.load(x.as_ref()), y: self.load(y.as_ref()), z: self.load(z.as_ref()) }
    }

    #[inline(always)]
    pub fn store3(self, [x, y, z]: &mut [impl AsMut<[f32]>; 3], value: Vec3s<S>) {
        self.store(x.as_mut(), value.x);
        self.store(y.as_mut(), value.y);
        self.store(z.as_mut(), value.z);
    }
}

/// A 3D vector in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Vec3s<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vec3s<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    /// From the first three numbers of a row for each lane.
    #[inline(always)]
    pub fn from_rows(simd: S, rows: &[[f32; 4]; WIDEST]) -> Self {
        let mut axes = [[0.0; WIDEST]; 3];
        for (nth, rows) in
            rows.as_chunks().0.iter().enumerate().take(width(simd).div_ceil(eight::LANES))
        {
            for (axis, column) in axes.iter_mut().zip(eight::to_columns(simd, *rows)) {
                column.store_slice(&mut axis[nth * eight::LANES..][..eight::LANES]);
            }
        }
        Lanes { simd, start: 0, count: width(simd) }.load3(&axes)
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The one safe normalise: the direction and the length. A zero vector has zero direction.
    #[inline(always)]
    pub fn direction_and_length(self) -> (Self, Floats<S>) {
        let length = self.dot(self).sqrt();
        let simd = length.token();
        (self * (splat(simd, 1.0) / max(length, splat(simd, 1e-12))), length)
    }

    /// `a` in the lanes where `mask` is set, and `b` in the others.
    #[inline(always)]
    pub fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
        Self { x: mask.select(a.x, b.x), y: mask.select(a.y, b.y), z: mask.select(a.z, b.z) }
    }

    /// Zero in the lanes outside the mask.
    #[inline(always)]
    pub fn masked(self, mask: Mask<S>) -> Self {
        Self::select(mask, self, Self::splat(self.x.token(), Vec3::ZERO))
    }

    /// [`min`] on each axis.
    #[inline(always)]
    pub fn least(self, other: Self) -> Self {
        Self { x: min(self.x, other.x), y: min(self.y, other.y), z: min(self.z, other.z) }
    }

    /// [`max`] on each axis.
    #[inline(always)]
    pub fn greatest(self, other: Self) -> Self {
        Self { x: max(self.x, other.x), y: max(self.y, other.y), z: max(self.z, other.z) }
    }

    #[inline(always)]
    pub fn times(self, scale: f32) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }

    #[inline(always)]
    pub fn times_each(self, scale: Vec3) -> Self {
        Self { x: self.x * scale.x, y: self.y * scale.y, z: self.z * scale.z }
    }

    #[inline(always)]
    pub fn plus(self, offset: Vec3) -> Self {
        Self { x: self.x + offset.x, y: self.y + offset.y, z: self.z + offset.z }
    }

    #[inline(always)]
    pub fn mapped(self, matrix: &Mat3A) -> Self {
        let simd = self.x.token();
        Self::splat(simd, matrix.x_axis.into()) * self.x
            + Self::splat(simd, matrix.y_axis.into()) * self.y
            + Self::splat(simd, matrix.z_axis.into()) * self.z
    }

    #[inline(always)]
    pub fn transformed(self, affine: &Affine3A) -> Self {
        self.mapped(&affine.matrix3).plus(affine.translation.into())
    }
}

impl<S: Simd> Add for Vec3s<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vec3s<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vec3s<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Floats<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}
