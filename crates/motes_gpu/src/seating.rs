//! The start of a step: gives a slot to each pool that may have particles, and works out how many.
//!
//! The true counts are on the GPU, and are heard of late. So memory is sized by the most that a pool
//! can have: its last count, and all that may have been born since.

use std::ops::Range;

use bevy::prelude::*;
use motes_core::{
    effect::Parent,
    step::{self, Brood, Edits, TopUp},
};
use motes_ecs::remote::{Briefing, RemotePoolItem, RemotePools, Surroundings};

use crate::{
    layout::MAX_COUNT,
    roster::{Role, Roster, Seat, Ticket},
};

/// More plays than this do not run at once in one sub-emitter.
pub const MAX_PLAYS: u32 = 1 << 18;

/// Memory is set aside for a parent particle that flies so many units in a step.
const STRIDE: f32 = 2.0;

/// A seated pool's part in a step.
pub struct Turn {
    pub entity: Entity,
    pub ticket: Ticket,
    /// Its part of [`Turns::broods`].
    pub broods: Range<usize>,
    /// How many births those have.
    pub listed: u32,
    pub top_up: TopUp,
    pub edits: Edits,
}

#[derive(Default)]
pub struct Turns {
    pub list: Vec<Turn>,
    pub broods: Vec<Brood>,
    /// Each pool on the GPU, with its generation and its parent.
    queue: Vec<(usize, Entity, Option<Entity>)>,
}

impl Turns {
    pub fn take(&mut self, roster: &mut Roster, pools: &mut RemotePools, around: &Surroundings) {
        roster.vacate_strays(|entity| pools.get(entity).ok()?.state.gpu_slot());
        self.list.clear();
        self.broods.clear();
        self.queue.clear();
        let remote = pools.iter_mut().filter(|pool| pool.state.remote.is_some());
        self.queue.extend(remote.map(|pool| (pool.generation(), pool.entity, pool.parent())));
        self.queue.sort_by_key(|&(generation, ..)| generation);

        for nth in 0..self.queue.len() {
            let (_, entity, parent) = self.queue[nth];
            let parent = parent.and_then(|parent| {
                Some(roster.at(pools.get(parent).ok()?.state.gpu_slot()?)?.ticket)
            });
            let Ok(mut pool) = pools.get_mut(entity) else { continue };
            if let Some(turn) = self.seat(roster, &mut pool, parent.is_some(), around) {
                let briefing = pool.briefing(around);
                join_family(roster, turn.ticket, parent, &briefing, pool.generation());
                let hosts = roster
                    .get(turn.ticket)
                    .and_then(|seat| roster.host_of(seat))
                    .map_or(0, |host| host.most);
                if let Some(seat) = roster.get_mut(turn.ticket) {
                    seat.is_emitting = pool.is_emitting();
                    advance(seat, &turn, hosts, &briefing);
                }
                self.list.push(turn);
            }
        }
    }

    /// `None` for a pool that has no slot, and needs none.
    fn seat(
        &mut self,
        roster: &mut Roster,
        pool: &mut RemotePoolItem,
        has_host: bool,
        around: &Surroundings,
    ) -> Option<Turn> {
        let edits = pool.state.source.take_edits();
        if edits.reborn {
            pool.state.gpu_slot().into_iter().for_each(|slot| roster.vacate(slot));
            pool.state.remote = Some(default());
            step::mirror(&mut pool.particles, 0, 0, 0);
        }
        let first = self.broods.len();
        let top_up = pool.list_births(around, &mut self.broods);
        let broods = first..self.broods.len();
        let listed = self.broods[first..]
            .iter()
            .fold(0, |sum: u64, brood| sum.saturating_add(brood.run.count));
        let listed = listed.min(MAX_COUNT.into()) as u32;

        let (entity, may_bear) =
            (pool.entity, listed > 0 || top_up.population > 0 || (has_host && pool.is_active()));
        let remote = pool.state.remote.as_mut()?;
        if remote.slot.is_none() && may_bear {
            remote.slot = Some(roster.seat(entity, Role::Particles)?.slot);
        }
        Some(Turn {
            entity,
            ticket: roster.at(remote.slot?)?.ticket,
            broods,
            listed,
            top_up,
            edits,
        })
    }
}

/// Gives a sub-emitter its host: its parent, or its plays, whose host is the parent.
fn join_family(
    roster: &mut Roster,
    own: Ticket,
    parent: Option<Ticket>,
    briefing: &Briefing,
    generation: usize,
) {
    let Some(seat) = roster.get(own) else { return };
    let (entity, mut plays) = (seat.entity, roster.plays_of(seat).map(|plays| plays.ticket));
    let rule = briefing.heritage.map(|heritage| heritage.rule);
    let is_active = briefing.tick.dt > 0.0;
    let mut host = parent;
    if matches!(rule, None | Some(Parent::Along(_))) {
        plays.into_iter().for_each(|plays| roster.vacate(plays.slot));
    } else {
        plays = plays.or_else(|| {
            parent.filter(|_| is_active).and_then(|_| roster.seat(entity, Role::Plays))
        });
        let parents = parent.and_then(|parent| roster.get(parent)).map_or(0, |parent| parent.most);
        if let Some(seat) = plays.and_then(|plays| roster.get_mut(plays)) {
            seat.progress.steps += u64::from(is_active);
            let (count, since) = seat.since_report();
            let each =
                if matches!(rule, Some(Parent::OnHit(_))) { since.steps.min(4) as u32 } else { 1 };
            seat.most = count.saturating_add(parents.saturating_mul(each)).min(2 * MAX_PLAYS);
            (seat.host, seat.round) = (parent, (2 * generation).saturating_sub(1));
        }
        host = plays;
    }
    if let Some(seat) = roster.get_mut(own) {
        (seat.host, seat.round) = (host, 2 * generation);
    }
}

/// Counts the step, and works out the most that the pool can have after it.
fn advance(seat: &mut Seat, turn: &Turn, hosts: u32, briefing: &Briefing) {
    let (settings, dt) = (briefing.source.settings(), briefing.tick.dt as f32);
    if dt == 0.0 {
        return;
    }
    seat.progress.steps += 1;
    seat.progress.births += u64::from(turn.listed) + u64::from(turn.top_up.population > 0);
    let (count, since) = seat.since_report();

    let (steps, time) = (since.steps as f32, since.steps as f32 * dt);
    let shots = |every: f32, times: u32| (time / every).ceil().min(times as f32);
    let fired: f32 =
        settings.bursts.iter().map(|it| it.count as f32 * shots(it.every, it.times)).sum();
    let each =
        fired + (settings.rate * time).ceil() + (settings.per_distance * STRIDE * steps).ceil();
    let inherited = hosts as f32 * each * briefing.source.emitting_cells() as f32;
    // A population's dead are kept for a step beside those that replace them.
    let kept = u64::from(count).max(2 * turn.top_up.population);
    let most = kept.saturating_add(since.births).saturating_add(inherited as u64);
    // A capacity that has just been lowered does not yet hold.
    let limit = (2 * u64::from(settings.capacity)).max(seat.most.into());
    seat.most = most.min(limit).min(MAX_COUNT.into()) as u32;
}
