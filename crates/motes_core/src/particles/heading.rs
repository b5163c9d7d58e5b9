//! The direction that a particle faces, which outlasts its velocity.

use super::view::ColumnsMut;
use crate::simd::*;

/// A particle that is slower than this has stopped.
const STOPPED: f32 = 1e-4;
/// The length of a stopped particle's heading, which is too short to be drawn as a streak.
const TRACE: f32 = 1e-5;

/// Sets each heading to its particle's velocity at the end of the step, if the pool stores headings.
/// One that has stopped, or has its bit in `stuck`, keeps the direction that it had.
pub(crate) fn follow_velocity(columns: &mut ColumnsMut, stuck: &[u64], level: SimdLevel) {
    if columns.heading[0].is_empty() {
        return;
    }
    dispatch!(level.get(), simd => follow(simd, columns, stuck));
}

#[inline(always)]
fn follow<S: Simd>(simd: S, columns: &mut ColumnsMut, stuck: &[u64]) {
    for_lanes!(simd, columns.len(), |lanes| {
        let mut heading = lanes.load3(&columns.velocity);
        let is_stuck = stuck.get(lanes.start / 64).map_or(0, |word| word >> (lanes.start % 64));
        let is_slow = heading.dot(heading).simd_lt(STOPPED * STOPPED);
        let has_stopped = is_slow | Mask::<S>::from_bitmask(simd, is_stuck);
        if lanes.bits(has_stopped) != 0 {
            let trace = lanes.load3(&columns.heading).direction_and_length().0.times(TRACE);
            heading = Vec3s::select(has_stopped, trace, heading);
        }
        lanes.store3(&mut columns.heading, heading);
    });
}
