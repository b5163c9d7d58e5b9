//! What a pool works out about its forces once in a step.

use super::{behavior::Behavior, fields::ForceFields};
use crate::{
    collision::{Filter, Search},
    modules::{Decay, Force, ForceContext, UniformForces},
    step::{Space, StepContext},
};

/// What moves a pool's particles.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mover {
    /// Each moves by itself, in `Op::Integrate`.
    #[default]
    Program,
    /// They act on each other, so their island's solver moves them.
    Solver,
}

/// What a pool works out about its forces once in a step.
#[derive(Debug, Clone, Copy, Default)]
pub struct PoolForces {
    /// The sum of its own uniform forces and of its force fields'.
    pub uniform: UniformForces,
    /// What its drag does in a whole step.
    pub decay: Decay,
    /// Whether any other force field may act on it.
    pub has_fields: bool,
}

impl PoolForces {
    /// Sums the forces on a pool.
    pub fn of(
        behavior: &Behavior,
        fields: &ForceFields,
        filter: Filter,
        step: &StepContext,
    ) -> Self {
        let mut sum = Self::default();
        let mut add = |force: &Force, context: ForceContext| {
            let UniformForces { acceleration, drag } = force.uniform(&context);
            sum.uniform.acceleration += acceleration * context.scale;
            sum.uniform.drag += drag;
        };
        for (index, force) in behavior.forces.iter().enumerate() {
            if behavior.call(index).is_none() {
                add(force, behavior.force_context(index, step));
            }
        }
        if !fields.broad_phase.is_empty() {
            sum.has_fields = fields.broad_phase.depends_on_place(filter);
            for field in fields.query(filter, Search::Nowhere) {
                if field.is_uniform() {
                    add(&field.force, field.context(step));
                } else {
                    sum.has_fields = true;
                }
            }
        }
        if step.space == Space::Local {
            sum.uniform.acceleration =
                step.force_pose().to_local().transform_vector3(sum.uniform.acceleration);
        }
        sum.decay = Decay::new(sum.uniform.drag, step.dt as f32);
        sum
    }

    /// The velocity that a unit of a force's acceleration gives. It follows the uniform forces, and
    /// gives only as much as their drag leaves by the end of the step.
    pub fn gain(&self, context: &ForceContext) -> f32 {
        self.decay.gain * context.scale
    }

    /// Whether the drag takes so much in one step that a particle's velocity does not tell where it was.
    pub fn hides_path(&self) -> bool {
        self.decay.kept < 0.75
    }
}
