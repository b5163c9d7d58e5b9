//! A pool's forces, in the order of its program.

use motes_core::{
    modules::{self, FieldVolume, ForceContext, Table},
    program::{InitOp, Op},
};
use motes_ecs::StepInputs;

use super::writer::ParameterWriter;
use crate::layout::{Force, Forces, Span};

impl ParameterWriter<'_> {
    pub(super) fn forces(&mut self, inputs: &StepInputs) -> Forces {
        let (behavior, step) = (inputs.emitter.behavior(), inputs.step);
        let mut first_steering = 0;
        for &op in &behavior.program.update {
            match op {
                Op::Force(index) => self.add_own_force(index, inputs),
                Op::ForceFields => {
                    for field in inputs.fields() {
                        self.add_force(&field.force, &field.context(step), field.volume, inputs);
                    }
                    first_steering = self.forces.len() as u32;
                }
                Op::UniformForces | Op::LimitSpeed | Op::Integrate | Op::Collide | Op::Kill => {}
                Op::Age | Op::Grow | Op::MarkDead => {}
            }
        }
        let update = self.take_forces();
        for &op in &behavior.program.init {
            match op {
                InitOp::Force(index) => self.add_own_force(index, inputs),
                // `init_particle` does these for every pool.
                InitOp::Launch | InitOp::Lifetime | InitOp::Size | InitOp::Color => {}
                InitOp::Rotation | InitOp::Spin => {}
            }
        }
        let max_speed = behavior.max_speed * step.pool_scale().max(1e-12);
        let scale = step.force_pose().scale;
        Forces { update, first_steering, init: self.take_forces(), max_speed, scale }
    }

    fn add_own_force(&mut self, index: usize, inputs: &StepInputs) {
        let behavior = inputs.emitter.behavior();
        let context = behavior.force_context(index, inputs.step);
        self.add_force(&behavior.forces[index], &context, None, inputs);
    }

    fn add_force(
        &mut self,
        force: &modules::Force,
        context: &ForceContext,
        volume: Option<FieldVolume>,
        inputs: &StepInputs,
    ) {
        let Some(params) = self.pass.push_with(|words| force.write_params(context, words)) else {
            return;
        };
        let table = match force.table() {
            None => 0,
            Some(Table::Noise(pattern)) => self.tables.noise(pattern),
            Some(Table::Pixels(picture)) => self.tables.pixels(picture),
        };
        self.forces.push(Force {
            module_index: force.module_index() as u32,
            params,
            table,
            volume: volume.map(|volume| self.pass.push(volume)),
            gain: inputs.forces.gain(context),
        });
    }

    fn take_forces(&mut self) -> Span {
        self.pass.list(self.forces.drain(..))
    }
}
