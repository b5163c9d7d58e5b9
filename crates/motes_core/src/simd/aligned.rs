//! A column that starts at a cache line. A vector that straddles two is several times slower to store.

use std::ops::{Deref, DerefMut};

use super::lanes::WIDEST;

#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([f32; WIDEST]);

/// A whole number of the widest vectors.
#[derive(Debug, Default)]
pub(crate) struct Aligned(Vec<Line>);

impl Aligned {
    /// Makes it the shortest that holds `len` numbers. Those that it gains are zero.
    pub fn fit(&mut self, len: usize) {
        self.0.resize(len.div_ceil(WIDEST), Line([0.0; WIDEST]));
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
