//! Loads and stores a fixed number of a column's values, from a run or from anywhere.

use fearless_simd::prelude::*;

/// Which `N` numbers of a column to load or store.
pub(crate) trait Picks<const N: usize>: Copy {
    fn read(self, column: &[f32]) -> [f32; N];

    fn store(self, column: &mut [f32], values: [f32; N]);

    #[inline(always)]
    fn load<S: Simd, V: SimdFrom<[f32; N], S>>(self, simd: S, column: &[f32]) -> V {
        V::simd_from(simd, self.read(column))
    }
}

/// Those from an index on.
#[derive(Clone, Copy)]
pub(crate) struct Run(pub usize);

impl<const N: usize> Picks<N> for Run {
    #[inline(always)]
    fn read(self, column: &[f32]) -> [f32; N] {
        let mut values = [0.0; N];
        values.copy_from_slice(&column[self.0..self.0 + N]);
        values
    }

    #[inline(always)]
    fn store(self, column: &mut [f32], values: [f32; N]) {
        column[self.0..self.0 + N].copy_from_slice(&values);
    }
}

impl<const N: usize> Picks<N> for [u32; N] {
    #[inline(always)]
    fn read(self, column: &[f32]) -> [f32; N] {
        let mut values = [0.0; N];
        for lane in 0..N {
            values[lane] = column[self[lane] as usize];
        }
        values
    }

    #[inline(always)]
    fn store(self, column: &mut [f32], values: [f32; N]) {
        for lane in 0..N {
            column[self[lane] as usize] = values[lane];
        }
    }
}
