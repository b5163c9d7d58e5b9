//! Writes the `Pool` record of every slot, with which a step's parameters start.

use bevy::prelude::*;
use motes_core::{
    lowered,
    modules::Decay,
    particles::{Attribute, Attributes},
    program::{Edits, Op, dither},
    step::EmitterVelocity,
};
use motes_ecs::{GpuPools, StepInputs};

use super::writer::{ParameterWriter, add_count};
use crate::{
    allocator::{
        plan::{MAX_SPAWN_EVENTS, PoolDispatch, StepPlan},
        slots::{PoolHandle, Slot, SlotAllocator},
    },
    layout::{
        EditFlags, Emission, EmitterMotion, ExtraRows, Integration, Pool, PoolFlags,
        fields::{Fields, GpuField, PACKING},
    },
};

impl ParameterWriter<'_> {
    /// Writes the parameters of a step, and adds up its workload.
    pub fn write_pools(
        &mut self,
        slots: &mut SlotAllocator,
        plan: &StepPlan,
        pools: &mut GpuPools,
    ) {
        self.choose_substeps(slots, plan, pools);

        let address = self.pass.reserve::<Pool>(slots.end() as usize);
        debug_assert_eq!(address, 0, "the kernels look for the pools at the start");
        for index in (0..slots.end()).filter(|&index| slots.at(index).is_none()) {
            let integration = Integration { flags: PoolFlags::RESET, ..default() };
            self.pass.set(0, index as usize, &Pool { integration, ..default() });
        }
        for dispatch in &plan.pools {
            let Ok(pool) = pools.get_mut(dispatch.entity) else { continue };
            let inputs = pool.inputs(self.around);
            let first_key = pool.state.gpu.as_ref().map_or(0, |gpu| gpu.next_key);
            if let Some(events) =
                slots.get(dispatch.handle).and_then(|it| slots.spawn_events_of(it))
            {
                let record = self.spawn_event_pool(&inputs, dispatch, slots.parent_of(events));
                let mut fields =
                    Fields::from(Attributes::from(Attribute::Seed) | Attribute::Orientation);
                let inherits =
                    inputs.emitter.behavior().variations.inherited.iter().any(Option::is_some);
                fields
                    .add_if(Attributes::from(Attribute::Custom) | Attribute::MoreCustom, inherits);
                self.finish(record, fields, events.handle, slots);
            }
            if let Some(slot) = slots.get(dispatch.handle) {
                let emission =
                    self.emission(&inputs, dispatch, &plan.batches, slots.parent_of(slot));
                let record = self.pool(&inputs, dispatch, Emission { first_key, ..emission });
                let fields = needed_fields(&inputs, &record);
                self.finish(record, fields, dispatch.handle, slots);
            }
        }
    }

    fn pool(&mut self, inputs: &StepInputs, dispatch: &PoolDispatch, emission: Emission) -> Pool {
        let StepInputs { emitter, step, .. } = *inputs;
        let (behavior, uniform, dt) = (emitter.behavior(), inputs.forces.uniform, step.dt as f32);
        let (forces, collision) = (self.forces(inputs), self.collision(inputs));
        let (rule, collides) = (behavior.collision, collision.colliders.is_some());
        let reports_deaths = rule.report_deaths && inputs.may_report;

        let mut flags = PoolFlags::empty();
        for op in &behavior.program.update {
            flags |= match op {
                // The `advance` kernel does these for every pool.
                Op::UniformForces | Op::Integrate | Op::Age | Op::Grow | Op::MarkDead => continue,
                Op::Force(_) if forces.update.count == 0 => continue,
                Op::ForceFields if forces.fields.is_none() => continue,
                Op::Force(_) | Op::ForceFields | Op::LimitSpeed => PoolFlags::FORCED,
                Op::Collide if rule.mutual => PoolFlags::FORCED | PoolFlags::SOLVED,
                Op::Collide if !collides => continue,
                Op::Collide | Op::Kill => PoolFlags::SWEPT,
                Op::OnHit | Op::OnStep => PoolFlags::SCRIPTED,
            };
        }
        if inputs.requires_distance || inputs.attributes.contains(Attribute::Carried) {
            flags |= PoolFlags::FORCED;
        }
        flags.set(PoolFlags::REPLACES, emitter.settings().keep_alive.count > 0);
        flags.set(PoolFlags::REPORTS_DEATHS, reports_deaths);
        flags.set(PoolFlags::HAS_CHILDREN, inputs.requires_hits);
        // A sub-emitter would see the same deaths again.
        flags.set(PoolFlags::HOLDS_DEAD, step.is_catching_up && !inputs.requires_hits);

        let Decay { kept, gain, early, late } = inputs.forces.decay;
        let [early_dither, late_dither] = dither(step);
        let grows = behavior.program.update.contains(&Op::Grow);
        let integration = Integration {
            flags,
            dt,
            acceleration: uniform.acceleration,
            drag: uniform.drag,
            kept,
            gain,
            early,
            late,
            early_dither,
            late_dither,
            growth: if grows { behavior.growth.powf(dt) } else { 1.0 },
            min_size: if grows { behavior.min_size } else { 0.0 },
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
            init: self.init(inputs, dispatch),
            scripts: self.scripts(inputs),
            extra: default(),
        }
    }

    /// The pool of a sub-emitter's spawn events, which stand still and only age.
    fn spawn_event_pool(
        &mut self,
        inputs: &StepInputs,
        dispatch: &PoolDispatch,
        parent: Option<&Slot>,
    ) -> Pool {
        let link = parent.and_then(|parent| self.link(inputs, parent));
        let flags = PoolFlags::STILL;
        Pool {
            integration: Integration { flags, dt: inputs.step.dt as f32, growth: 1.0, ..default() },
            emission: Emission { link, capacity: MAX_SPAWN_EVENTS, ..default() },
            init: self.edits(Edits { shift: dispatch.edits.shift, ..default() }),
            ..default()
        }
    }

    /// Writes a pool's record, and adds the pool to the workload.
    fn finish(
        &mut self,
        mut pool: Pool,
        needed: Fields,
        handle: PoolHandle,
        slots: &mut SlotAllocator,
    ) {
        let parents = slots.max_parents(handle);
        let Some(slot) = slots.get_mut(handle) else { return };
        let is_active = pool.integration.dt > 0.0;
        let flags = &mut pool.integration.flags;
        flags.set(PoolFlags::ACTIVE, is_active);
        flags.set(PoolFlags::RESET, is_active && slot.progress.steps == 1);
        let flags = *flags;

        let work = &mut *self.work;
        add_count(&mut work.particles, slot.max_count);
        let old = slot.fields;
        slot.fields = PACKING.to_store(old, needed);
        // A paused pool is drawn as its last step left it, so it gives up nothing.
        slot.fields.add_if(old, !is_active);
        let ([fields_low, fields_high], width) = (slot.fields.halves(), PACKING.width(slot.fields));
        pool.extra = ExtraRows { start: 0, width, fields_low, fields_high };
        work.extra_rows += u64::from(slot.max_count) * u64::from(width);
        if slot.fields != old && !flags.contains(PoolFlags::RESET) {
            // The arena holds both the old rows and the new for this step.
            work.extra_rows += u64::from(slot.max_count) * u64::from(PACKING.width(old));
            pool.init.edits |= EditFlags::NEW_FIELDS;
        }
        work.is_edited |= !pool.init.edits.is_empty();
        if is_active {
            work.flags |= flags;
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

/// What a pool's program and look need stored, and what its collisions and sub-emitters add to that.
fn needed_fields(inputs: &StepInputs, pool: &Pool) -> Fields {
    use GpuField::{Ball, HitCollider, HitEvent, HitLeaving, HitNormal, HitPosition, HitSpeed};
    let flags = pool.integration.flags;
    let (collides, is_solved) =
        (pool.collision.colliders.is_some(), flags.contains(PoolFlags::SOLVED));
    let has_origins = inputs.parent.is_some() || inputs.emitter.spawner().has_origins();
    let takes_color = inputs.parent.and_then(|it| it.rule.inheritance()).is_some_and(|it| it.color);
    let acts_on_hits = collides && inputs.emitter.behavior().program.update.contains(&Op::OnHit);
    let keeps_hits = collides
        && (acts_on_hits || inputs.requires_hits || flags.contains(PoolFlags::REPORTS_DEATHS));

    let mut fields = Fields::from(inputs.attributes);
    let reports_attributes =
        collides && pool.collision.reports_hits && inputs.attributes.contains(Attribute::Custom);
    fields.add_if(HitEvent, reports_attributes);
    fields.add_if(Attribute::Seed, has_origins);
    fields.add_if(Attribute::Tint, takes_color);
    fields.add_if(Attribute::Previous, collides || is_solved || inputs.forces.hides_path());
    fields.add_if(Attribute::Distance, inputs.requires_distance);
    fields.add_if(Ball, is_solved);
    fields.add_if(HitSpeed, acts_on_hits);
    for field in [HitPosition, HitNormal, HitLeaving, HitCollider] {
        fields.add_if(field, keeps_hits);
    }
    fields
}
