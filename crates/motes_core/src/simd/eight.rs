//! Eight things at a time, from anywhere in memory. A solver's packets have this width on every
//! processor, so that its order of work, and with that its result, is the same.

use std::ops::{Add, Mul, Sub};

use bevy_math::{Vec3A, Vec3Swizzles};
use fearless_simd::{f32x4, f32x8, prelude::*};

use super::picks::Picks;

pub(crate) const LANES: usize = 8;

/// A number in each lane, as it is stored.
pub(crate) type Stored = [f32; LANES];

/// Turns eight rows of four numbers into four columns.
#[inline(always)]
pub(crate) fn to_columns<S: Simd>(simd: S, rows: [[f32; 4]; LANES]) -> [f32x8<S>; 4] {
    #[inline(always)]
    fn pair<S: Simd>(simd: S, a: [f32; 4], b: [f32; 4]) -> f32x8<S> {
        f32x4::simd_from(simd, a).combine(f32x4::simd_from(simd, b))
    }
    let low = pair(simd, rows[0], rows[1]).deinterleave(pair(simd, rows[2], rows[3]));
    let high = pair(simd, rows[4], rows[5]).deinterleave(pair(simd, rows[6], rows[7]));
    let ((x, z), (y, w)) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
    [x, y, z, w]
}

/// The inverse of [`to_columns`].
#[inline(always)]
pub(crate) fn to_rows<S: Simd>([x, y, z, w]: [f32x8<S>; 4]) -> [[f32; 4]; LANES] {
    let (even, odd) = (x.interleave(z), y.interleave(w));
    let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    bytemuck::cast([low.0.to_array(), low.1.to_array(), high.0.to_array(), high.1.to_array()])
}

/// A 3D vector in each of eight lanes.
#[derive(Clone, Copy)]
pub(crate) struct Vec3x8<S: Simd>(pub f32x8<S>, pub f32x8<S>, pub f32x8<S>);

impl<S: Simd> Vec3x8<S> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[Stored; 3]) -> Self {
        Self((*x).simd_into(simd), (*y).simd_into(simd), (*z).simd_into(simd))
    }

    #[inline(always)]
    pub fn pick(simd: S, at: impl Picks<LANES>, [x, y, z]: [&[f32]; 3]) -> Self {
        Self(at.load(simd, x), at.load(simd, y), at.load(simd, z))
    }

    #[inline(always)]
    pub fn stored(self) -> [Stored; 3] {
        [self.0.to_array(), self.1.to_array(), self.2.to_array()]
    }

    #[inline(always)]
    pub fn gather(simd: S, vector: impl Fn(usize) -> Vec3A) -> Self {
        let mut rows = [[0.0; 4]; LANES];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = vector(lane).xyzz().to_array();
        }
        let [x, y, z, _] = to_columns(simd, rows);
        Self(x, y, z)
    }

    #[inline(always)]
    pub fn vectors(self) -> [Vec3A; LANES] {
        to_rows([self.0, self.1, self.2, self.2]).map(|row| Vec3A::from_vec4(row.into()))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }
}

impl<S: Simd> Add for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<S: Simd> Sub for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: f32x8<S>) -> Self {
        Self(self.0 * scale, self.1 * scale, self.2 * scale)
    }
}
