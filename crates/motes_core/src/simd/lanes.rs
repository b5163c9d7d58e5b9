//! A column, one vector at a time.

use fearless_simd::prelude::*;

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
        } else if self.count == 1 {
            // A stream mostly bears one particle in a step.
            V::splat(self.simd, column[0])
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
