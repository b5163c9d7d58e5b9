//! Restates each pool's settings as the records that the kernels read.

mod births;
mod forces;
mod nature;
mod rules;

use bevy::prelude::*;
use motes_core::{
    effect::{Space, Value},
    step,
};
use motes_ecs::remote::{Briefing, RemotePools, Surroundings};

use crate::{
    layout::{Columns, Flow, MAX_COUNT, Mode, Pool, Supply, Travel},
    roster::{Roster, Seat, Ticket},
    script::Script,
    seating::{MAX_PLAYS, Turn, Turns},
    tables::Tables,
};

/// The pools that give birth together. The first round's are no sub-emitters.
#[derive(Debug, Default)]
pub struct Round {
    pub slots: Vec<u32>,
    /// The most particles that they emit from.
    pub hosts: u32,
    /// About how many are born.
    pub births: u32,
}

/// What a step's orders come to.
#[derive(Debug, Default)]
pub struct Workload {
    /// The most that there can be.
    pub particles: u32,
    pub balls: u32,
    /// Those that any pool has.
    pub columns: Columns,
    pub modes: Mode,
    pub is_edited: bool,
    /// Those of the balls.
    pub substeps: u32,
    pub rounds: Vec<Round>,
}

fn add(sum: &mut u32, count: u32) {
    *sum = (*sum + count).min(MAX_COUNT);
}

struct Writer<'a> {
    script: &'a mut Script,
    tables: &'a mut Tables,
    around: &'a Surroundings<'a>,
    /// The address of each obstacle that has been written.
    obstacles: Vec<Option<u32>>,
    work: Workload,
}

/// Starts a script with a `Pool` for each slot.
pub fn write(
    script: &mut Script,
    tables: &mut Tables,
    roster: &mut Roster,
    turns: &Turns,
    (pools, around): (&mut RemotePools, &Surroundings),
) -> Workload {
    let rules = turns
        .list
        .iter()
        .filter_map(|turn| Some(pools.get(turn.entity).ok()?.state.settings().collision));
    let substeps =
        rules.filter(|rule| rule.mutual).map(|rule| rules::substeps(&rule)).max().unwrap_or(1);
    let obstacles = vec![None; around.obstacles().len()];
    let mut writer =
        Writer { script, tables, around, obstacles, work: Workload { substeps, ..default() } };

    writer.script.reserve::<Pool>(roster.slots() as usize);
    for slot in (0..roster.slots()).filter(|&slot| roster.at(slot).is_none()) {
        writer.script.set(
            0,
            slot as usize,
            &Flow { flags: (Mode::FRESH, Columns::Plain), ..default() }.alone(),
        );
    }
    for turn in &turns.list {
        let Ok(pool) = pools.get_mut(turn.entity) else { continue };
        let briefing = pool.briefing(around);
        let first_key = pool.state.remote.as_ref().map_or(0, |remote| remote.next_key);
        if let Some(plays) = roster.get(turn.ticket).and_then(|seat| roster.plays_of(seat)) {
            let record = writer.plays(&briefing, roster, plays);
            writer.finish(record, plays.ticket, roster);
        }
        if let Some(seat) = roster.get(turn.ticket) {
            let supply = Supply {
                first_key,
                ..writer.supply(&briefing, turn, &turns.broods, roster.host_of(seat))
            };
            let record = writer.pool(&briefing, turn, supply);
            writer.finish(record, turn.ticket, roster);
        }
    }
    writer.work
}

impl Flow {
    fn alone(self) -> Pool {
        Pool { flow: self, ..default() }
    }
}

impl Writer<'_> {
    fn pool(&mut self, briefing: &Briefing, turn: &Turn, supply: Supply) -> Pool {
        let Briefing { source, tick, steady, .. } = *briefing;
        let (settings, dt) = (source.settings(), tick.dt as f32);
        let (forces, rules) = (self.forces(briefing), self.rules(briefing));
        let (collision, collides) = (settings.collision, rules.obstacles.count > 0);
        let wanders = source.wander(tick).is_some();
        let reports_deaths = collision.report_deaths && briefing.is_heard;

        let feels_more = forces.list.count > 0 || wanders || settings.max_speed.is_finite();
        let modes = [
            (Mode::FORCED, feels_more || briefing.owes_distance || collision.mutual),
            (Mode::SWEPT, (collides && !collision.mutual) || rules.kill_zones.count > 0),
            (Mode::SOLVED, collision.mutual),
            (Mode::WANDERS, wanders),
            (Mode::REPLACES, settings.keep_alive.count > 0),
            (Mode::REPORTS_DEATHS, reports_deaths),
        ];
        let turns = settings.rotation != Value::ZERO || settings.spin != Value::ZERO;
        let has_origins = briefing.heritage.is_some() || source.has_origins();
        let columns = [
            (Columns::WithDetail, turns || has_origins || briefing.is_ribbon || reports_deaths),
            (Columns::WithPath, collides || briefing.owes_distance),
            (Columns::WithHome, wanders || briefing.needs_up || collision.mutual),
            (Columns::WithHit, collides && (briefing.owes_hits || reports_deaths)),
        ];
        let mode = modes.into_iter().filter_map(|(mode, on)| on.then_some(mode)).collect();
        let columns = columns.into_iter().filter_map(|(columns, on)| on.then_some(columns)).max();

        let (kept, gain) = steady.decay(tick.dt);
        let flow = Flow {
            flags: (mode, columns.unwrap_or_default()),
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
        let travel = Travel {
            start: tick.from.into(),
            end: tick.to.into(),
            is_local,
            measured,
            given,
            scale: tick.scale,
        };
        Pool { flow, travel, forces, rules, supply, nature: self.nature(source, turn) }
    }

    /// The pool of a sub-emitter's plays.
    fn plays(&mut self, briefing: &Briefing, roster: &Roster, seat: &Seat) -> Pool {
        let link = roster.host_of(seat).and_then(|host| self.link(briefing, host));
        let flags = (Mode::STILL, Columns::WithPath);
        let flow = Flow { flags, dt: briefing.tick.dt as f32, growth: 1.0, ..default() };
        Pool { supply: Supply { link, capacity: MAX_PLAYS, ..default() }, ..flow.alone() }
    }

    /// Writes a pool's record, and counts it in.
    fn finish(&mut self, mut pool: Pool, ticket: Ticket, roster: &mut Roster) {
        let hosts =
            roster.get(ticket).and_then(|seat| roster.host_of(seat)).map_or(0, |host| host.most);
        let Some(seat) = roster.get_mut(ticket) else { return };
        let (is_active, (mode, columns)) = (pool.flow.dt > 0.0, &mut pool.flow.flags);
        mode.set(Mode::ACTIVE, is_active);
        mode.set(Mode::FRESH, is_active && seat.progress.steps == 1);
        seat.columns = seat.columns.max(*columns);
        *columns = seat.columns;

        let work = &mut self.work;
        add(&mut work.particles, seat.most);
        work.columns = work.columns.max(seat.columns);
        work.is_edited |= !pool.nature.edits.is_empty();
        if is_active {
            work.modes |= *mode;
            add(&mut work.balls, if mode.contains(Mode::SOLVED) { seat.most } else { 0 });
        }
        if is_active && (seat.round == 0 || pool.supply.link.is_some()) {
            work.rounds.resize_with(work.rounds.len().max(seat.round + 1), default);
            let round = &mut work.rounds[seat.round];
            round.slots.push(ticket.slot);
            add(&mut round.hosts, hosts);
            let is_timed = seat.round == 0 && pool.supply.top_up.population == 0;
            add(&mut round.births, if is_timed { pool.supply.listed } else { seat.most / 16 });
        }
        self.script.set(0, ticket.slot as usize, &pool);
    }
}
