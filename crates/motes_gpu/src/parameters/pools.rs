//! Writes the `Pool` record of every slot, with which a step's parameters start.

use bevy::prelude::*;
use motes_core::{lowered, particles::Attribute, program::Op, step::EmitterVelocity};
use motes_ecs::{GpuPools, StepInputs};

use super::{
    collision,
    writer::{ParameterWriter, add_count},
};
use crate::{
    allocator::{
        plan::{MAX_SPAWN_EVENTS, PoolDispatch, StepPlan},
        slots::{PoolHandle, Slot, SlotAllocator},
    },
    layout::{Columns, Emission, EmitterMotion, Integration, Pool, PoolFlags, PoolMode},
};

impl ParameterWriter<'_> {
    /// Writes the parameters of a step, and adds up its workload.
    pub fn write_pools(
        &mut self,
        slots: &mut SlotAllocator,
        plan: &StepPlan,
        pools: &mut GpuPools,
    ) {
        for dispatch in &plan.pools {
            let Ok(pool) = pools.get(dispatch.entity) else { continue };
            let rule = pool.state.settings().collision;
            if rule.mutual {
                self.work.substeps = self.work.substeps.max(collision::substeps(&rule));
            }
        }

        let address = self.pass.reserve::<Pool>(slots.end() as usize);
        debug_assert_eq!(address, 0, "the kernels look for the pools at the start");
        for index in (0..slots.end()).filter(|&index| slots.at(index).is_none()) {
            let integration = Integration {
                flags: PoolMode { flags: PoolFlags::RESET, columns: Columns::Plain },
                ..default()
            };
            self.pass.set(0, index as usize, &Pool { integration, ..default() });
        }
        for dispatch in &plan.pools {
            let Ok(pool) = pools.get_mut(dispatch.entity) else { continue };
            let inputs = pool.inputs(self.around);
            let first_key = pool.state.gpu.as_ref().map_or(0, |gpu| gpu.next_key);
            if let Some(events) =
                slots.get(dispatch.handle).and_then(|it| slots.spawn_events_of(it))
            {
                let record = self.spawn_event_pool(&inputs, slots.parent_of(events));
                self.finish(record, events.handle, slots);
            }
            if let Some(slot) = slots.get(dispatch.handle) {
                let emission =
                    self.emission(&inputs, dispatch, &plan.batches, slots.parent_of(slot));
                let record = self.pool(&inputs, dispatch, Emission { first_key, ..emission });
                self.finish(record, dispatch.handle, slots);
            }
        }
    }

    fn pool(&mut self, inputs: &StepInputs, dispatch: &PoolDispatch, emission: Emission) -> Pool {
        let StepInputs { emitter, step, attributes, .. } = *inputs;
        let (behavior, uniform, dt) = (emitter.behavior(), inputs.forces.uniform, step.dt as f32);
        let (forces, collision) = (self.forces(inputs), self.collision(inputs));
        let (rule, collides) = (behavior.collision, collision.colliders.count > 0);
        let reports_deaths = rule.report_deaths && inputs.may_report;

        let mut flags = PoolFlags::empty();
        for op in &behavior.program.update {
            flags |= match op {
                // The `advance` kernel does these for every pool.
                Op::UniformForces | Op::Integrate | Op::Age | Op::Grow | Op::MarkDead => continue,
                Op::Force(_) | Op::ForceFields if forces.update.count == 0 => continue,
                Op::Force(_) | Op::ForceFields | Op::LimitSpeed => PoolFlags::FORCED,
                Op::Collide if rule.mutual => PoolFlags::FORCED | PoolFlags::SOLVED,
                Op::Collide if !collides => continue,
                Op::Collide | Op::Kill => PoolFlags::SWEPT,
            };
        }
        if inputs.requires_distance {
            flags |= PoolFlags::FORCED;
        }
        flags.set(PoolFlags::WANDERS, attributes.contains(Attribute::Home));
        flags.set(PoolFlags::REPLACES, emitter.settings().keep_alive.count > 0);
        flags.set(PoolFlags::REPORTS_DEATHS, reports_deaths);

        let stores = |attribute| attributes.contains(attribute);
        let has_origins = inputs.parent.is_some() || emitter.spawner().has_origins();
        let columns = [
            (
                Columns::WithDetail,
                stores(Attribute::Rotation)
                    || has_origins
                    || stores(Attribute::Strand)
                    || reports_deaths,
            ),
            (Columns::WithPath, collides || inputs.requires_distance),
            (Columns::WithHome, stores(Attribute::Home) || stores(Attribute::Up) || rule.mutual),
            (Columns::WithHit, collides && (inputs.requires_hits || reports_deaths)),
        ];
        let columns = columns.into_iter().filter_map(|(columns, on)| on.then_some(columns)).max();

        let (kept, gain) = uniform.decay(step.dt);
        let integration = Integration {
            flags: PoolMode { flags, columns: columns.unwrap_or_default() },
            dt,
            acceleration: uniform.acceleration,
            drag: uniform.drag,
            kept,
            gain: gain as f32,
            growth: behavior.growth.powf(dt),
            min_size: if behavior.growth == 1.0 { 0.0 } else { behavior.min_size },
        };
        let (measured, given) = match step.emitter_velocity {
            EmitterVelocity::Measured(factor) => (factor / dt.max(1e-12), Vec3::ZERO),
            EmitterVelocity::Given(velocity) => (0.0, velocity),
        };
        let is_local = lowered::is_local(step.space);
        let motion = EmitterMotion {
            start: step.from.into(),
            end: step.to.into(),
            is_local,
            measured,
            given,
            scale: step.scale,
        };
        Pool {
            integration,
            motion,
            forces,
            collision,
            emission,
            init: self.init(emitter, dispatch),
        }
    }

    /// The pool of a sub-emitter's spawn events, which stand still and only age.
    fn spawn_event_pool(&mut self, inputs: &StepInputs, parent: Option<&Slot>) -> Pool {
        let link = parent.and_then(|parent| self.link(inputs, parent));
        let flags = PoolMode { flags: PoolFlags::STILL, columns: Columns::WithPath };
        Pool {
            integration: Integration { flags, dt: inputs.step.dt as f32, growth: 1.0, ..default() },
            emission: Emission { link, capacity: MAX_SPAWN_EVENTS, ..default() },
            ..default()
        }
    }

    /// Writes a pool's record, and adds the pool to the workload.
    fn finish(&mut self, mut pool: Pool, handle: PoolHandle, slots: &mut SlotAllocator) {
        let parents = slots.max_parents(handle);
        let Some(slot) = slots.get_mut(handle) else { return };
        let is_active = pool.integration.dt > 0.0;
        let PoolMode { flags, columns } = &mut pool.integration.flags;
        flags.set(PoolFlags::ACTIVE, is_active);
        flags.set(PoolFlags::RESET, is_active && slot.progress.steps == 1);
        slot.columns = slot.columns.max(*columns);
        *columns = slot.columns;

        let work = &mut *self.work;
        add_count(&mut work.particles, slot.max_count);
        work.columns = work.columns.max(slot.columns);
        work.is_edited |= !pool.init.edits.is_empty();
        if is_active {
            work.flags |= *flags;
            if flags.contains(PoolFlags::SOLVED) {
                add_count(&mut work.balls, slot.max_count);
            }
        }
        if is_active && (slot.round == 0 || pool.emission.link.is_some()) {
            work.rounds.resize_with(work.rounds.len().max(slot.round + 1), default);
            let round = &mut work.rounds[slot.round];
            round.slots.push(handle.index);
            add_count(&mut round.parents, parents);
            let is_timed = slot.round == 0 && pool.emission.keep_alive.population == 0;
            let births = if is_timed { pool.emission.listed } else { slot.max_count / 16 };
            add_count(&mut round.births, births);
        }
        self.pass.set(0, handle.index as usize, &pool);
    }
}
