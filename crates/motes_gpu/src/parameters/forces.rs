//! A pool's forces, in the order of its program.

use motes_core::{
    modules::{self, FieldVolume, ForceContext, Table},
    program::{InitOp, Op},
    script::{Call, Inputs},
    step::StepContext,
};
use motes_ecs::StepInputs;

use super::{
    tree::Tree,
    writer::{FieldsKey, ParameterWriter},
};
use crate::layout::{Force, Forces, PoolFlags, Span};

impl ParameterWriter<'_> {
    pub(super) fn forces(&mut self, inputs: &StepInputs) -> Forces {
        let (behavior, step) = (inputs.emitter.behavior(), inputs.step);
        let mut first_steering = 0;
        for &op in &behavior.program.update {
            match op {
                Op::Force(index) => self.add_own_force(index, inputs),
                Op::ForceFields => first_steering = self.scratch.forces.len() as u32,
                Op::UniformForces | Op::LimitSpeed | Op::Integrate | Op::Collide | Op::Kill => {}
                Op::Age | Op::OnHit | Op::OnStep | Op::Grow | Op::MarkDead => {}
            }
        }
        let update = self.take_forces();
        for &op in &behavior.program.init {
            match op {
                InitOp::Force(index) => self.add_own_force(index, inputs),
                // `init_particle` does these for every pool.
                InitOp::Launch | InitOp::Lifetime | InitOp::Size | InitOp::Color => {}
                InitOp::Rotation | InitOp::Spin | InitOp::OnBirth => {}
            }
        }
        let max_speed = behavior.max_speed * step.pool_scale().max(1e-12);
        let scale = step.force_pose().scale;
        let (init, layers) = (self.take_forces(), inputs.filter.layers);
        let mut fields = None;
        if inputs.forces.has_fields {
            fields = self.fields(Some(inputs.filter.effect), step).root_for(layers);
        }
        Forces { update, first_steering, fields, layers, init, max_speed, scale }
    }

    fn add_own_force(&mut self, index: usize, inputs: &StepInputs) {
        let behavior = inputs.emitter.behavior();
        let context = behavior.force_context(index, inputs.step);
        let call =
            behavior.call(index).and_then(|call| Some((call, behavior.inputs(inputs.step)?)));
        let record = self.force(behavior.force(index), &context, None, call);
        self.scratch.forces.extend(record);
    }

    /// The tree of an effect's force fields and then the scene's, or with `None` of the scene's alone.
    /// It leaves out those that are in each pool's sum of uniform forces.
    fn fields(&mut self, effect: Option<u64>, step: &StepContext) -> Tree {
        let key = FieldsKey::new(effect, step, self.around.fields().have_formulas());
        if let Some(&tree) = self.scratch.fields.get(&key) {
            return tree;
        }
        let rest = if effect.is_some() { self.fields(None, step) } else { Tree::default() };
        let fields = self.around.fields().owned_by(effect);
        for (field, proxy) in fields.filter(|(field, _)| !field.is_uniform()) {
            if let Some(record) =
                self.force(&field.force, &field.context(step), field.volume, field.call(step))
            {
                self.scratch.tree.add(self.pass.push(record), proxy);
            }
        }
        let tree = self.scratch.tree.finish(self.pass, rest);
        self.scratch.fields.insert(key, tree);
        tree
    }

    /// Writes a force's parameters, and returns its record if it acts in this step.
    fn force(
        &mut self,
        force: &modules::Force,
        context: &ForceContext,
        volume: Option<FieldVolume>,
        call: Option<(&Call, Inputs)>,
    ) -> Option<Force> {
        let params = self.pass.push_with(|words| force.write_params(context, words))?;
        let table = match force.table() {
            None => 0,
            Some(Table::Noise(pattern)) => self.tables.noise(pattern),
            Some(Table::Pixels(picture)) => self.tables.pixels(picture),
        };
        if call.is_some() {
            self.work.flags |= PoolFlags::CALLS;
        }
        Some(Force {
            module_index: force.module_index() as u32,
            params,
            table,
            volume: volume.map(|volume| self.pass.push(volume)),
            script: call.map(|(call, inputs)| self.script(&call.code, &inputs)),
            scale: context.scale,
        })
    }

    fn take_forces(&mut self) -> Span {
        self.pass.list(self.scratch.forces.drain(..))
    }
}
