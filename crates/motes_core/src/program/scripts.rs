//! Runs an emitter's own code on a chunk: for its births, for its hits and for its step.

use super::{execute::Execution, init::Initializer};
use crate::{
    emission::Given,
    formula::{BLOCK, Code, Machine, Slot},
    particles::{ColumnsMut, set_vector_at},
};

impl Execution<'_> {
    /// Calls `each` with the machine and each block, which it is left to load.
    fn in_blocks(
        &self,
        code: &Code,
        chunk: &mut ColumnsMut,
        mut each: impl FnMut(&mut Machine, &mut ColumnsMut),
    ) {
        let Some(inputs) = self.behavior.inputs(self.step) else { return };
        Machine::with(code, &|input| inputs.get(input), self.step.simd, |machine| {
            chunk.reborrow().chunks(BLOCK).for_each(|mut block| each(machine, &mut block));
        });
    }

    pub(super) fn launch(&self, values: &Initializer, newborn: &mut ColumnsMut) {
        let Some(launch) = self.behavior.launch(self.step) else { return };
        values.record_origins(newborn, self.behavior.variations.inherited);
        let Some(code) = self.behavior.scripts.and_then(|scripts| scripts.launch.as_ref()) else {
            return values.launch(newborn, launch, Given::default(), self.step);
        };
        self.in_blocks(code, newborn, |machine, block| {
            machine.load(block, self.behavior.seed);
            machine.run();
            values.launch(
                block,
                launch,
                Given { bits: code.given(), arguments: machine.arguments() },
                self.step,
            );
        });
    }

    /// The code sees each particle in the frame that it was born in, which may be a burst's or a parent's.
    pub(super) fn on_birth(&self, values: &Initializer, newborn: &mut ColumnsMut) {
        let Some(code) = self.behavior.scripts.and_then(|scripts| scripts.birth.as_ref()) else {
            return;
        };
        let moves = code.writes(Slot::Position) || code.writes(Slot::Velocity);
        let is_placed = moves
            || [Slot::Position, Slot::Velocity, Slot::World].into_iter().any(|it| code.reads(it));
        let pool = self.step.pool_pose();
        let mut before = [Default::default(); BLOCK];
        self.in_blocks(code, newborn, |machine, block| {
            machine.load(block, self.behavior.seed);
            if code.reads(Slot::SizeFactor) {
                for (factor, born) in
                    machine.register(Slot::SizeFactor, 0).iter_mut().zip(&*block.newborn)
                {
                    *factor = values.size_factor(born);
                }
            }
            for index in (0..block.len()).filter(|_| is_placed) {
                let (position, velocity) = (block.position_of(index), block.velocity_of(index));
                let (pose, _) = values.frame_of(&block.newborn[index], self.step);
                let to_own = pose.to_local();
                before[index] = (
                    to_own.transform_vector3(position - pose.translation),
                    to_own.transform_vector3(velocity),
                );
                machine.set_vector(Slot::Position, 0, index, before[index].0);
                machine.set_vector(Slot::Velocity, 0, index, before[index].1);
                machine.set_vector(Slot::World, 0, index, pool.point(position));
                machine.set_vector(Slot::World, 3, index, pool.vector(velocity));
            }
            machine.run();
            for index in (0..block.len()).filter(|_| moves) {
                let ((pose, _), (old_position, old_velocity)) =
                    (values.frame_of(&block.newborn[index], self.step), before[index]);
                let position = block.position_of(index)
                    + pose.vector(machine.vector(Slot::Position, 0, index) - old_position);
                let velocity = block.velocity_of(index)
                    + pose.vector(machine.vector(Slot::Velocity, 0, index) - old_velocity);
                machine.set_vector(Slot::Position, 0, index, position);
                machine.set_vector(Slot::Velocity, 0, index, velocity);
                block.set_position(index, position);
                block.set_velocity(index, velocity);
                block.newborn[index].velocity = velocity;
                if !block.heading[0].is_empty() {
                    set_vector_at(&mut block.heading, index, velocity);
                }
            }
            machine.store(block);
        });
    }

    /// The pool's hits must be in order.
    pub(super) fn on_hit(&self, chunk: &mut ColumnsMut) {
        let code = self.behavior.scripts.and_then(|scripts| scripts.hit.as_ref());
        let Some((code, hits)) = code.zip(self.hits) else { return };
        self.in_blocks(code, chunk, |machine, block| {
            let found = hits.last_of_each(block.key);
            if found.is_empty() {
                return;
            }
            machine.load(block, self.behavior.seed);
            (0..3).for_each(|axis| machine.register(Slot::Normal, axis).fill(0.0));
            for (index, hit) in found {
                machine.set_vector(Slot::Normal, 0, index, hit.normal);
                machine.register(Slot::HitSpeed, 0)[index] = hit.speed;
            }
            machine.run();
            machine.store(block);
        });
    }

    pub(super) fn on_step(&self, chunk: &mut ColumnsMut) {
        let Some(code) = self.behavior.scripts.and_then(|scripts| scripts.step.as_ref()) else {
            return;
        };
        self.in_blocks(code, chunk, |machine, block| {
            machine.load(block, self.behavior.seed);
            machine.run();
            machine.store(block);
        });
    }
}
