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
        for &op in &behavior.program.update {
            if let Op::Force(index) = op {
                self.add_force(
                    &behavior.forces[index],
                    &behavior.force_context(index, step),
                    None,
                    inputs,
                );
            } else if op == Op::ForceFields {
                for field in inputs.fields() {
                    self.add_force(&field.force, &field.context(step), field.volume, inputs);
                }
            }
        }
        let update = self.take_forces();
        for &op in &behavior.program.init {
            if let InitOp::Force(index) = op {
                self.add_force(
                    &behavior.forces[index],
                    &behavior.force_context(index, step),
                    None,
                    inputs,
                );
            }
        }
        let max_speed = behavior.max_speed * step.pool_scale().max(1e-12);
        Forces { update, init: self.take_forces(), max_speed }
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
