//! The kernel of `max_speed`.

use crate::{particles::ColumnsMut, simd::*, step::StepContext};

/// Slows each particle that is faster than `limit`, keeping its direction.
pub(super) fn limit_speed(columns: &mut ColumnsMut, limit: f32, step: &StepContext) {
    let limit = limit * step.pool_scale();
    dispatch!(step.simd.get(), simd => for_lanes!(simd, columns.len(), |lanes| {
        let velocity = lanes.load3(&columns.velocity);
        let speed = max(velocity.dot(velocity).sqrt(), splat(simd, 1e-12));
        let kept = min(splat(simd, limit) / speed, splat(simd, 1.0));
        lanes.store3(&mut columns.velocity, velocity * kept);
    }));
}
