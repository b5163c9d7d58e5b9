//! The order of the phases in a step.

use super::{
    bodies::Bodies,
    constraint_set::ConstraintSet,
    context::{SolverContext, Substep},
};

/// Takes the bodies through one step, with one pass over each set in each substep.
///
/// The sets finish in reverse order, so a set sees the last corrections of those listed after it.
pub(crate) fn solve(
    bodies: &mut Bodies,
    sets: &mut [&mut dyn ConstraintSet],
    step: &SolverContext,
) {
    for set in sets.iter_mut() {
        set.prepare(bodies, step);
    }
    for index in 0..step.substeps {
        let substep = Substep { index, count: step.substeps };
        bodies.integrate_velocities(substep);
        for set in sets.iter_mut() {
            set.warm_start(bodies, step);
        }
        for set in sets.iter_mut() {
            set.solve_velocities(bodies, step);
        }
        for set in sets.iter_mut() {
            set.solve_continuous(bodies, step, substep);
        }
        bodies.integrate_positions(step.h);
        for set in sets.iter_mut() {
            set.solve_substep(bodies, step, substep);
        }
        for set in sets.iter_mut() {
            set.relax(bodies, step);
        }
    }
    for set in sets.iter_mut().rev() {
        set.finish(bodies, step);
    }
}
