//! Writes the `Pool` record of every slot, with which a step's parameters start.

use bevy::prelude::*;
use motes_core::{
    effect::{Space, Value},
    step,
};
use motes_ecs::remote::{Briefing, RemotePools};

use super::{
    collision,
    writer::{ParameterWriter, add_count},
};
use crate::{
    allocator::{
        plan::{MAX_SPAWN_EVENTS, PoolDispatch, StepPlan},
        slots::{PoolHandle, Slot, SlotAllocator},
    },
    layout::{Columns, Emission, EmitterMotion, Integration, Pool, PoolFlags},
};

impl ParameterWriter<'_> {
    /// Writes the parameters of a step, and adds up its workload.
    pub fn write_pools(
        &mut self,
        slots: &mut SlotAllocator,
        plan: &StepPlan,
        pools: &mut RemotePools,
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
            let integration =
                Integration { flags: (PoolFlags::RESET, Columns::Plain), ..default() };
            self.pass.set(0, index as usize, &Pool { integration, ..default() });
        }
        for dispatch in &plan.pools {
            let Ok(pool) = pools.get_mut(dispatch.entity) else { continue };
            let briefing = pool.briefing(self.around);
            let first_key = pool.state.remote.as_ref().map_or(0, |remote| remote.next_key);
            if let Some(events) =
                slots.get(dispatch.handle).and_then(|it| slots.spawn_events_of(it))
            {
                let record = self.spawn_event_pool(&briefing, slots.parent_of(events));
                self.finish(record, events.handle, slots);
            }
            if let Some(slot) = slots.get(dispatch.handle) {
                let emission =
                    self.emission(&briefing, dispatch, &plan.batches, slots.parent_of(slot));
                let record = self.pool(&briefing, dispatch, Emission { first_key, ..emission });
                self.finish(record, dispatch.handle, slots);
            }
        }
    }

    fn pool(&mut self, briefing: &Briefing, dispatch: &PoolDispatch, emission: Emission) -> Pool {
        let Briefing { source, tick, steady, .. } = *briefing;
        let (settings, dt) = (source.settings(), tick.dt as f32);
        let (forces, collision) = (self.forces(briefing), self.collision(briefing));
        let (rule, collides) = (settings.collision, collision.colliders.count > 0);
        let wanders = source.wander(tick).is_some();
        let reports_deaths = rule.report_deaths && briefing.is_heard;

        let feels_more = forces.list.count > 0 || wanders || settings.max_speed.is_finite();
        let flags = [
            (PoolFlags::FORCED, feels_more || briefing.owes_distance || rule.mutual),
            (PoolFlags::SWEPT, (collides && !rule.mutual) || collision.kill_zones.count > 0),
            (PoolFlags::SOLVED, rule.mutual),
            (PoolFlags::WANDERS, wanders),
            (PoolFlags::REPLACES, settings.keep_alive.count > 0),
            (PoolFlags::REPORTS_DEATHS, reports_deaths),
        ];
        let rotates = settings.rotation != Value::ZERO || settings.spin != Value::ZERO;
        let has_origins = briefing.heritage.is_some() || source.has_origins();
        let columns = [
            (Columns::WithDetail, rotates || has_origins || briefing.is_ribbon || reports_deaths),
            (Columns::WithPath, collides || briefing.owes_distance),
            (Columns::WithHome, wanders || briefing.needs_up || rule.mutual),
            (Columns::WithHit, collides && (briefing.owes_hits || reports_deaths)),
        ];
        let flags = flags.into_iter().filter_map(|(flag, on)| on.then_some(flag)).collect();
        let columns = columns.into_iter().filter_map(|(columns, on)| on.then_some(columns)).max();

        let (kept, gain) = steady.decay(tick.dt);
        let integration = Integration {
            flags: (flags, columns.unwrap_or_default()),
            dt,
            acceleration: steady.acceleration,
            drag: steady.drag,
            kept,
            gain: gain as f32,
            growth: settings.growth.powf(dt),
            min_size: if settings.growth == 1.0 { 0.0 } else { settings.min_size },
        };
        let (measured, given) = match tick.travel {
            step::Travel::Measured(factor) => (factor / dt.max(1e-12), Vec3::ZERO),
            step::Travel::Given(velocity) => (0.0, velocity),
        };
        let is_local = tick.space == Space::Local;
        let motion = EmitterMotion {
            start: tick.from.into(),
            end: tick.to.into(),
            is_local,
            measured,
            given,
            scale: tick.scale,
        };
        Pool { integration, motion, forces, collision, emission, init: self.init(source, dispatch) }
    }

    /// The pool of a sub-emitter's spawn events, which stand still and only age.
    fn spawn_event_pool(&mut self, briefing: &Briefing, parent: Option<&Slot>) -> Pool {
        let link = parent.and_then(|parent| self.link(briefing, parent));
        let flags = (PoolFlags::STILL, Columns::WithPath);
        Pool {
            integration: Integration {
                flags,
                dt: briefing.tick.dt as f32,
                growth: 1.0,
                ..default()
            },
            emission: Emission { link, capacity: MAX_SPAWN_EVENTS, ..default() },
            ..default()
        }
    }

    /// Writes a pool's record, and adds the pool to the workload.
    fn finish(&mut self, mut pool: Pool, handle: PoolHandle, slots: &mut SlotAllocator) {
        let parents = slots.max_parents(handle);
        let Some(slot) = slots.get_mut(handle) else { return };
        let is_active = pool.integration.dt > 0.0;
        let (flags, columns) = &mut pool.integration.flags;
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
