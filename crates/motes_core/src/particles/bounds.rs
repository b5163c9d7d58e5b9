//! The box that holds a pool's particles.

use std::ops::Range;

use bevy_math::Vec3;

use super::view::Columns;
use crate::simd::*;

/// The box round some particles over the last step, in their pool's frame. NaNs are left out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The least x, y and z of their centres.
    pub min: Vec3,
    /// The greatest x, y and z of their centres.
    pub max: Vec3,
    /// The greatest size.
    pub size: f32,
}

impl Default for Bounds {
    /// The bounds of no particles.
    fn default() -> Self {
        Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY, size: 0.0 }
    }
}

impl Bounds {
    /// Measures the particles in `range`, which have just taken a step of `dt`, and are drawn
    /// stretched over `streak` seconds of their velocity.
    pub fn of(
        columns: &Columns,
        range: Range<usize>,
        dt: f32,
        streak: f32,
        level: SimdLevel,
    ) -> Self {
        dispatch!(level.get(), simd => measure(simd, columns, range, dt, streak))
    }

    /// Measures some vectors. The size is 0.
    pub(crate) fn of_points(points: [&[f32]; 3], level: SimdLevel) -> Self {
        dispatch!(level.get(), simd => {
            let mut bounds = BoundsLanes::new(simd);
            for_lanes!(simd, points[0].len(), |lanes| {
                let point = lanes.load3(&points);
                bounds.add(point, point, splat(simd, 0.0));
            });
            bounds.finish()
        })
    }

    /// Whether it holds no particle.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The same box, moved.
    pub fn shifted(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset, ..self }
    }

    /// Grows to hold `other` too.
    pub fn merge(&mut self, other: Self) {
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.size = self.size.max(other.size);
    }
}

/// [`Bounds`] while they are gathered, one set for each lane.
pub(crate) struct BoundsLanes<S: Simd> {
    low: Vec3s<S>,
    high: Vec3s<S>,
    size: Floats<S>,
}

impl<S: Simd> BoundsLanes<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let Bounds { min, max, size } = Bounds::default();
        Self {
            low: Vec3s::splat(simd, min),
            high: Vec3s::splat(simd, max),
            size: splat(simd, size),
        }
    }

    /// Takes in the stretch along which each particle is drawn until the next step.
    #[inline(always)]
    pub fn add(&mut self, position: Vec3s<S>, before: Vec3s<S>, size: Floats<S>) {
        let Self { low, high, .. } = *self;
        self.low = before.least(position).least(low);
        self.high = before.greatest(position).greatest(high);
        self.size = max(size, self.size);
    }

    #[inline(always)]
    pub fn finish(self) -> Bounds {
        let Self { low, high, size } = self;
        Bounds {
            min: Vec3::new(low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()),
            max: Vec3::new(high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()),
            size: size.reduce_max(),
        }
    }
}

#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    columns: &Columns,
    range: Range<usize>,
    dt: f32,
    streak: f32,
) -> Bounds {
    let position = columns.position.map(|axis| &axis[range.clone()]);
    let velocity = columns.velocity.map(|axis| &axis[range.clone()]);
    let kept = !columns.previous[0].is_empty();
    let previous = kept.then(|| columns.previous.map(|axis| &axis[range.clone()]));
    let sizes = &columns.size[range];
    let mut bounds = BoundsLanes::new(simd);
    for_lanes!(simd, sizes.len(), |lanes| {
        let at = lanes.load3(&position);
        let before = match &previous {
            Some(previous) => lanes.load3(previous),
            None => at - lanes.load3(&velocity).times(dt),
        };
        bounds.add(at, before, lanes.load(sizes));
        if streak != 0.0 {
            let back = lanes.load3(&velocity).times(streak);
            bounds.add(at - back, before - back, lanes.load(sizes));
        }
    });
    bounds.finish()
}
