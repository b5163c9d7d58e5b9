//! The box that holds a pool's particles.

use bevy_math::Vec3;

use crate::{Particles, SimdLevel, simd::*};

/// The extremes of some particles, in their pool's frame. NaNs are left out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The least x, y and z of their centres.
    pub min: Vec3,
    /// The greatest x, y and z of their centres.
    pub max: Vec3,
    /// The greatest size.
    pub size: f32,
}

impl Bounds {
    /// The bounds of no particles.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY, size: 0.0 };

    /// Measures the particles in `range` where they stood `rewind` seconds ago.
    pub fn of(
        pool: &Particles,
        range: std::ops::Range<usize>,
        rewind: f32,
        level: SimdLevel,
    ) -> Self {
        dispatch!(level.get(), simd => measure(simd, pool, range, rewind))
    }

    /// The bounds of both.
    pub fn merge(&self, other: &Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            size: self.size.max(other.size),
        }
    }
}

#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    pool: &Particles,
    range: std::ops::Range<usize>,
    rewind: f32,
) -> Bounds {
    let columns = pool.columns();
    let position = columns.position.map(|axis| &axis[range.clone()]);
    let velocity = columns.velocity.map(|axis| &axis[range.clone()]);
    let sizes = &columns.size[range];
    let mut low = Vec3s::splat(simd, Bounds::EMPTY.min);
    let mut high = Vec3s::splat(simd, Bounds::EMPTY.max);
    let mut size = splat(simd, 0.0);
    for_lanes!(simd, sizes.len(), |lanes| {
        let at = lanes.load3(&position) - lanes.load3(&velocity).times(rewind);
        low = Vec3s { x: min(at.x, low.x), y: min(at.y, low.y), z: min(at.z, low.z) };
        high = Vec3s { x: max(at.x, high.x), y: max(at.y, high.y), z: max(at.z, high.z) };
        size = max(lanes.load(sizes), size);
    });
    Bounds {
        min: Vec3::new(low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()),
        max: Vec3::new(high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()),
        size: size.reduce_max(),
    }
}
