//! The direction that a particle faces, which outlasts its velocity.

use super::{
    slices::{set_vector_at, vector_at},
    view::ColumnsMut,
};

/// A particle that is slower than this has stopped.
const STOPPED: f32 = 1e-4;
/// The length of a stopped particle's heading, which is too short to be drawn as a streak.
const TRACE: f32 = 1e-5;

/// Sets each heading to its particle's velocity at the end of the step, if the pool stores headings.
/// One that has stopped, or whose index `is_stuck` to a collider, keeps the direction that it had.
pub(crate) fn follow_velocity(columns: &mut ColumnsMut, is_stuck: impl Fn(usize) -> bool) {
    for index in 0..columns.heading[0].len() {
        let mut heading = columns.velocity_of(index);
        if heading.length_squared() < STOPPED * STOPPED || is_stuck(index) {
            heading = vector_at(&columns.heading, index).normalize_or_zero() * TRACE;
        }
        set_vector_at(&mut columns.heading, index, heading);
    }
}
