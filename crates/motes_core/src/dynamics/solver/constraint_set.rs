//! The interface between the solver and one kind of constraint.

use super::{
    bodies::Bodies,
    context::{SolverContext, Substep},
};

/// All of an island's constraints of one kind.
///
/// The methods are the phases of a step, in order. A set that works with impulses implements
/// `warm_start`, `solve_velocities` and `relax`. One that corrects positions, as XPBD does,
/// implements `solve_substep`. To add a set, implement this and list it in `Island::step`.
pub(crate) trait ConstraintSet {
    /// Builds the constraints, once in each step. It may add kinematic bodies.
    fn prepare(&mut self, bodies: &mut Bodies, step: &SolverContext);

    /// Applies the impulses of the last substep again, after the forces have been applied.
    fn warm_start(&mut self, _bodies: &mut Bodies, _step: &SolverContext) {}

    /// Corrects velocities, before positions are integrated.
    fn solve_velocities(&mut self, _bodies: &mut Bodies, _step: &SolverContext) {}

    /// Sweeps the paths that the bodies are about to take, and turns those that hit something.
    fn solve_continuous(&mut self, _bodies: &mut Bodies, _step: &SolverContext, _substep: Substep) {
    }

    /// Corrects positions after they are integrated, and changes velocities to match.
    fn solve_substep(&mut self, _bodies: &mut Bodies, _step: &SolverContext, _substep: Substep) {}

    /// Removes the velocity that `solve_velocities` added only to correct an error of position.
    fn relax(&mut self, _bodies: &mut Bodies, _step: &SolverContext) {}

    /// Writes out the results, once in each step.
    fn finish(&mut self, bodies: &mut Bodies, step: &SolverContext);
}
