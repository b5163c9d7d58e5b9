//! Tells the game what the GPU has reported, and frees the slots of pools that have run empty.

use bevy::prelude::*;
use motes_core::{Particles, Rgba8, step};
use motes_ecs::{Meter, ParticleDied, ParticleHit, remote::RemotePools};

use crate::{
    engine::Engine,
    layout::NoteKind,
    report::Note,
    roster::{Role, Roster, Ticket},
};

pub fn deliver(
    engine: ResMut<Engine>,
    mut pools: RemotePools,
    (mut hits, mut deaths): (MessageWriter<ParticleHit>, MessageWriter<ParticleDied>),
    mut meter: ResMut<Meter>,
) {
    let engine = engine.into_inner();
    engine.hear_reports();
    let Engine { roster, reports, memory, .. } = engine;
    roster.vacate_strays(|entity| pools.get(entity).ok()?.state.gpu_slot());

    // Threads leave their notes in no order.
    reports.notes.sort_by_key(|(ticket, note)| (ticket.slot, note.key));
    for (ticket, note) in reports.notes.drain(..) {
        let Some(pool) = roster.get(ticket).and_then(|seat| pools.get_mut(seat.entity).ok()) else {
            continue;
        };
        let (position, speed, normal) = (note.vector(0), note.number(3), note.vector(4));
        let collider =
            Entity::try_from_bits(u64::from(note.words[7]) | u64::from(note.words[8]) << 32);
        let source = pool.source_of(note.key);
        match collider {
            Some(collider) if note.is(NoteKind::Hit) => {
                _ = hits.write(source.hit(position, normal, speed, collider))
            }
            _ => _ = deaths.write(source.died(position, speed, collider.zip(Some(normal)))),
        }
    }
    if let Some(lamps) = reports.lamps.take() {
        hand_over_lamps(lamps, roster, &mut pools);
    }

    let dropped = mirror_counts(roster, &mut pools);
    meter.dropped = meter.dropped.saturating_add(dropped);
    if dropped > 0 && memory.as_ref().is_some_and(|memory| memory.is_at_limit) {
        warn_once!(
            "the GPU's effects together fill the device's largest buffer, so births are dropped"
        );
    }
    free_idle_slots(roster, &mut pools);
    memory.take_if(|_| roster.slots() == 0);
}

/// Returns how many births were dropped.
fn mirror_counts(roster: &mut Roster, pools: &mut RemotePools) -> u64 {
    let mut dropped_in_all = 0;
    for slot in 0..roster.slots() {
        let Some(seat) = roster.at_mut(slot).filter(|seat| seat.role == Role::Particles) else {
            continue;
        };
        let (Some((census, _)), Ok(mut pool)) = (seat.heard, pools.get_mut(seat.entity)) else {
            continue;
        };
        let told = std::mem::replace(&mut seat.told, census);
        let (born, dropped) =
            (census.born.wrapping_sub(told.born), census.dropped.wrapping_sub(told.dropped));
        step::mirror(&mut pool.particles, born.into(), dropped.into(), census.live as usize);
        dropped_in_all += u64::from(dropped);
        if let Some(remote) = &mut pool.state.remote {
            (remote.bounds, remote.next_key) = (census.bounds(), census.next_key);
            if census.live == 0 && !remote.lamps.is_empty() {
                remote.lamps = default();
            }
        }
    }
    dropped_in_all
}

/// Hosts go first, so that a whole family can leave on one report.
fn free_idle_slots(roster: &mut Roster, pools: &mut RemotePools) {
    let empty = roster.seats().filter(|seat| !seat.is_emitting && seat.since_report().0 == 0);
    let mut empty: Vec<(usize, Ticket)> = empty.map(|seat| (seat.round, seat.ticket)).collect();
    empty.sort_by_key(|&(round, _)| round);
    for (_, ticket) in empty {
        let Some(seat) = roster.get(ticket).filter(|seat| roster.is_idle(seat)) else { continue };
        if let (Role::Particles, Ok(mut pool)) = (seat.role, pools.get_mut(seat.entity)) {
            pool.state.remote.iter_mut().for_each(|remote| remote.slot = None);
        }
        roster.vacate(ticket.slot);
    }
}

fn hand_over_lamps(mut lamps: Vec<(Ticket, Note)>, roster: &Roster, pools: &mut RemotePools) {
    lamps.sort_by_key(|(ticket, note)| (ticket.slot, note.key));
    for own in lamps.chunk_by(|a, b| a.0 == b.0) {
        if let Some(mut pool) =
            roster.get(own[0].0).and_then(|seat| pools.get_mut(seat.entity).ok())
            && let Some(remote) = &mut pool.state.remote
        {
            remote.lamps = copy_lamps(own);
        }
    }
}

fn copy_lamps(lamps: &[(Ticket, Note)]) -> Particles {
    let mut copy = step::blank_copy(lamps.iter().map(|(_, note)| note.key), default());
    let mut columns = copy.columns_mut();
    for (index, (_, note)) in lamps.iter().enumerate() {
        columns.set_position(index, note.vector(0));
        columns.set_velocity(index, note.vector(4));
        (columns.age[index], columns.lifetime[index]) = (note.number(3), note.number(7));
        columns.color[index] = Rgba8(note.words[8].to_le_bytes());
    }
    copy
}
