//! Vectors of particles, for kernels that are written once and run at any SIMD width.
//!
//! Every width must give the same bits. So kernels use only IEEE add, subtract, multiply, divide,
//! square root, floor and compare: no fused multiply-add, no approximate reciprocal, no sum across
//! lanes, and [`min`] and [`max`] from here, since the instructions differ on NaN and ±0.
//!
//! Everything that a kernel calls must be `#[inline(always)]`, or it is compiled without
//! the wider instructions.

mod aligned;
pub(crate) mod eight;
mod picks;

use std::ops::{Add, Mul, Sub};

pub(crate) use aligned::Aligned;
use bevy_math::{Affine3A, Mat3A, Vec3};
use fearless_simd::Level;
pub(crate) use fearless_simd::{dispatch, prelude::*};
pub(crate) use picks::{Picks, Run};

/// Which vector instructions the kernels use. Results are the same at every level.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bevy_reflect::Reflect)]
#[non_exhaustive]
pub enum SimdLevel {
    /// The widest that this processor has, found at run time.
    #[default]
    Widest,
    /// Only what the build's target guarantees, such as SSE2.
    Baseline,
    /// On x86, at most SSE4.2. Elsewhere, the widest.
    Sse4,
    /// On x86, at most AVX2. Elsewhere, the widest.
    Avx2,
}

impl SimdLevel {
    pub(crate) fn get(self) -> Level {
        match self {
            Self::Baseline => Level::baseline(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse4 => Level::new().as_sse4_2().map_or_else(Level::new, |it| it.level()),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => Level::new().as_avx2().map_or_else(Level::new, |it| it.level()),
            _ => Level::new(),
        }
    }
}

pub(crate) type Floats<S> = <S as Simd>::f32s;
pub(crate) type Words<S> = <S as Simd>::u32s;
pub(crate) type Mask<S> = <S as Simd>::mask32s;

/// The most particles that a vector holds, on any processor.
pub(crate) const WIDEST: usize = 16;

/// One vector's worth of consecutive particles. The last of a column may be part full.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd> {
    pub simd: S,
    pub start: usize,
    pub count: usize,
}

/// Runs a body over `0..len`, a vector at a time. The body is written out twice, so that the
/// whole vectors pay nothing for the last, partial one.
macro_rules! for_lanes {
    ($simd:expr, $len:expr, |$lanes:ident| $body:block) => {{
        let (len, width) = ($len, $crate::simd::width($simd));
        let whole = len - len % width;
        for start in (0..whole).step_by(width) {
            let $lanes = $crate::simd::Lanes { simd: $simd, start, count: width };
            $body
        }
        if whole < len {
            let $lanes = $crate::simd::Lanes { simd: $simd, start: whole, count: len - whole };
            $body
        }
    }};
}
pub(crate) use for_lanes;

/// How many particles a vector holds.
#[inline(always)]
pub(crate) fn width<S: Simd>(_: S) -> usize {
    Floats::<S>::LEN
}

impl<S: Simd> Lanes<S> {
    /// Lanes past the end repeat the last particle, so they hold nothing a real one could not.
    #[inline(always)]
    fn read<V: SimdBase<S>>(self, column: &[V::Element]) -> V {
        let end = self.start + self.count;
        if self.count == V::LEN {
            V::from_slice(self.simd, &column[self.start..end])
        } else if self.start > 0 {
            let last = V::from_slice(self.simd, &column[end - V::LEN..end]);
            last.compress_merge(self.in_last::<V>(), V::splat(self.simd, column[end - 1]))
        } else {
            V::from_fn(self.simd, |lane| column[lane.min(end - 1)])
        }
    }

    /// Its particles, in the whole vector that ends with them.
    #[inline(always)]
    fn in_last<V: SimdBase<S>>(self) -> V::Mask {
        V::Mask::from_bitmask(self.simd, ((1 << self.count) - 1) << (V::LEN - self.count))
    }

    #[inline(always)]
    pub fn load(self, column: &[f32]) -> Floats<S> {
        self.read(column)
    }

    #[inline(always)]
    pub fn load_words(self, column: &[u32]) -> Words<S> {
        self.read(column)
    }

    #[inline(always)]
    pub fn store(self, column: &mut [f32], value: Floats<S>) {
        let (end, width) = (self.start + self.count, width(self.simd));
        if self.count < width && self.start > 0 {
            let last = &mut column[end - width..end];
            let old = Floats::<S>::from_slice(self.simd, last);
            return value.expand_merge(self.in_last::<Floats<S>>(), old).store_slice(last);
        }
        let (out, values) = (&mut column[self.start..end], value.as_slice());
        // Copies of fixed lengths, since one of any length would be a call.
        for length in [16, 8, 4, 2, 1] {
            if self.count & length != 0 && length <= values.len() {
                let part = self.count & !(2 * length - 1);
                out[part..part + length].copy_from_slice(&values[part..part + length]);
            }
        }
    }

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

    /// One bit for each real lane of `mask`.
    #[inline(always)]
    pub fn bits(self, mask: Mask<S>) -> u64 {
        mask.to_bitmask() & ((1 << self.count) - 1)
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::<S>::splat(simd, value)
}

/// There, the instructions are exactly [`min`] and [`max`].
const IS_X86: bool =
    cfg!(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"));

/// `a` if it is less than `b`, otherwise `b`.
#[inline(always)]
pub(crate) fn min<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    if IS_X86 { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// `a` if it is greater than `b`, otherwise `b`.
#[inline(always)]
pub(crate) fn max<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    if IS_X86 { a.max(b) } else { a.simd_gt(b).select(a, b) }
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

/// The places of the bits that are set, in order.
pub(crate) fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    let each = |(index, &word): (usize, &u64)| bits_of(word).map(move |bit| 64 * index + bit);
    words.iter().enumerate().flat_map(each)
}

/// The same, in one word.
#[inline(always)]
pub(crate) fn bits_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
