//! Drag that differs from particle to particle: that of a formula, or of a force field with a shape.

use super::pool_forces::{Mover, PoolForces};
use crate::{
    modules::{Decay, Start},
    particles::{ColumnsMut, set_vector_at, vector_at},
    step::StepContext,
};

/// Solves each particle's step again with its own drag added to its pool's drag. The change
/// of its velocity since `before` gives the acceleration that the forces came to.
pub(super) fn apply_own_drag(
    columns: &mut ColumnsMut,
    before: &Start,
    forces: &PoolForces,
    mover: Mover,
    step: &StepContext,
) {
    let (dt, drag, gain) = (step.dt as f32, forces.uniform.drag, forces.decay.gain);
    // Most particles in a field have its full drag, and live through the whole step.
    let mut last = ((0.0, dt), forces.decay, forces.decay);
    for index in 0..columns.len() {
        let rate = before.drag[index];
        if rate <= 0.0 {
            continue;
        }
        let (start, time) = (vector_at(&before.velocity, index), dt * before.share[index]);
        if last.0 != (rate, time) {
            last = ((rate, time), Decay::new(drag, time), Decay::new(drag + rate, time));
        }
        let (_, without, with) = last;
        let change = ((columns.velocity_of(index) - start) / gain - start * rate) * with.gain;
        // `Op::Integrate` knows only the pool's drag, so this gives it what it needs to be right.
        columns.set_velocity(index, start + change * (gain / without.gain));
        if mover == Mover::Program {
            let moved = change * (with.late - without.late);
            columns.set_position(index, columns.position_of(index) + moved);
            if !columns.previous[0].is_empty() {
                let drifted = vector_at(&columns.previous, index) + moved;
                set_vector_at(&mut columns.previous, index, drifted);
            }
        }
    }
}
