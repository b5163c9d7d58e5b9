//! The `Force` phase of one chunk.

use smallvec::SmallVec;

use super::{
    compile::Op,
    execute::Execution,
    fields::PlacedField,
    integrate::{apply_uniform_forces, drift_early, drop_carried},
    own_drag::apply_own_drag,
    pool_forces::Mover,
};
use crate::{
    collision::{Search, world_box},
    formula::{BLOCK, Machine, Slot},
    modules::{FieldVolume, Force, ForceContext, ForcePass, Start},
    particles::{Bounds, ColumnsMut},
    script::{Call, Inputs},
    step::Phase,
};

/// One force, ready to act on a pool.
struct Acting<'a> {
    force: &'a Force,
    context: ForceContext<'a>,
    volume: Option<&'a FieldVolume>,
    call: Option<(&'a Call, Inputs<'a>)>,
}

fn reads_start(force: &Force, call: Option<&Call>) -> bool {
    force.module().reads_start || call.is_some_and(|call| call.code.reads(Slot::Velocity))
}

impl<'a> Execution<'a> {
    pub(super) fn apply_forces(&self, chunk: &mut ColumnsMut) {
        let is_free = self.mover == Mover::Program;
        drop_carried(chunk, is_free);
        if is_free {
            drift_early(chunk, &self.forces.decay, self.step);
        }
        let (behavior, fields) = (&self.behavior, self.fields_near(chunk));
        let own_reads = |op: &Op| matches!(*op, Op::Force(index) if reads_start(behavior.force(index), behavior.call(index)));
        let field_reads =
            |it: &PlacedField| reads_start(&it.force, it.formulas.as_deref().map(|it| &it.0));
        if behavior.program.update.iter().any(own_reads) || fields.iter().any(|it| field_reads(it))
        {
            Start::with(chunk, is_free.then_some(self.forces.decay.early), |chunk, start| {
                self.change_velocities(chunk, &fields, start);
            });
        } else {
            self.change_velocities(chunk, &fields, &mut Start::default());
        }
    }

    /// Runs the `init` of one of its own forces.
    pub(super) fn init_force(&self, index: usize, newborn: &mut ColumnsMut) {
        let acting = self.own_force(index);
        self.with_arguments(&acting, newborn, &mut Start::default(), |pass, block, _| {
            acting.force.init(&acting.context, pass, block);
        });
    }

    fn change_velocities(
        &self,
        chunk: &mut ColumnsMut,
        fields: &[&'a PlacedField],
        start: &mut Start,
    ) {
        let (step, forces) = (self.step, self.forces);
        apply_uniform_forces(chunk, 0, forces.uniform.acceleration, &forces.decay, step);
        for &op in self.behavior.program.update.iter().take_while(|op| op.phase() == Phase::Force) {
            if let Op::Force(index) = op {
                self.update(&self.own_force(index), chunk, start);
            } else if op == Op::ForceFields {
                for field in fields {
                    let (context, volume, call) =
                        (field.context(step), field.volume.as_ref(), field.call(step));
                    self.update(
                        &Acting { force: &field.force, context, volume, call },
                        chunk,
                        start,
                    );
                }
                if start.drag.iter().any(|&rate| rate > 0.0) {
                    apply_own_drag(chunk, start, forces, self.mover, step);
                }
            }
        }
    }

    fn own_force(&self, index: usize) -> Acting<'a> {
        let behavior = &self.behavior;
        let call = behavior.call(index).and_then(|call| Some((call, behavior.inputs(self.step)?)));
        Acting {
            force: behavior.force(index),
            context: behavior.force_context(index, self.step),
            volume: None,
            call,
        }
    }

    fn update(&self, acting: &Acting, chunk: &mut ColumnsMut, start: &mut Start) {
        self.with_arguments(acting, chunk, start, |pass, block, start| {
            acting.force.update(&acting.context, pass, block, start);
        });
    }

    /// Runs a force's kernel on a whole chunk, or on one block at a time after its formulas.
    fn with_arguments(
        &self,
        acting: &Acting,
        chunk: &mut ColumnsMut,
        start: &mut Start,
        kernel: impl Fn(&ForcePass, &mut ColumnsMut, Start),
    ) {
        let pass = ForcePass::new(
            self.step,
            acting.volume,
            self.forces.gain(&acting.context),
            self.behavior.seed,
        );
        let Some((call, inputs)) = &acting.call else { return kernel(&pass, chunk, start.skip(0)) };
        Machine::with(&call.code, &|input| inputs.get(input), self.step.simd, |machine| {
            for (nth, mut block) in chunk.reborrow().chunks(BLOCK).enumerate() {
                let start = start.skip(nth * BLOCK);
                machine.load(&mut block, self.behavior.seed);
                if call.code.reads(Slot::Velocity) && !start.share.is_empty() {
                    for (axis, velocity) in start.velocity.iter().enumerate() {
                        machine
                            .register(Slot::Velocity, axis)
                            .copy_from_slice(&velocity[..block.len()]);
                    }
                }
                machine.run();
                let mut pass = pass;
                pass.arguments = machine.arguments();
                kernel(&pass, &mut block, start);
            }
        });
    }

    /// The force fields that may act on a chunk, but for those in the sum of uniform forces.
    fn fields_near(&self, chunk: &ColumnsMut) -> SmallVec<[&'a PlacedField; 16]> {
        if !self.forces.has_fields {
            return SmallVec::new();
        }
        let mut search = Search::Nowhere;
        if self.fields.broad_phase.depends_on_place(self.filter) {
            let positions = chunk.position.each_ref().map(|axis| &**axis);
            let Bounds { min, max, .. } = Bounds::of_points(positions, self.step.simd);
            search = Search::Within(world_box(&self.step.pool_pose(), min.into(), max.into()));
        }
        self.fields.query(self.filter, search).filter(|field| !field.is_uniform()).collect()
    }
}
