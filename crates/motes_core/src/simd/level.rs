//! Which vector instructions are used.

use fearless_simd::Level;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
use fearless_simd::prelude::*;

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
    #[inline]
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
