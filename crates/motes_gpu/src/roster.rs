//! Which pool has which of the GPU's slots, and what the CPU knows about each.

use std::collections::BTreeSet;

use bevy::prelude::*;

use crate::{
    layout::{Columns, SLOT_MASK},
    report::Census,
};

/// Names a seat, and no later one in the same slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub slot: u32,
    pub serial: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Particles,
    /// The plays of a sub-emitter. See `family.wgsl`.
    Plays,
}

/// How far a pool has come.
#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    pub steps: u64,
    /// The births that the CPU has timed.
    pub births: u64,
}

#[derive(Debug)]
pub struct Seat {
    pub ticket: Ticket,
    pub entity: Entity,
    pub role: Role,
    /// Pools give birth in rounds, each after its host's.
    pub round: usize,
    /// The pool that it emits from.
    pub host: Option<Ticket>,
    /// It only rises, since the live particles may need what they have.
    pub columns: Columns,
    pub is_emitting: bool,
    /// The most particles that it can have, the last step's dead included.
    pub most: u32,
    pub progress: Progress,
    /// The last report, and how far the pool had come by then.
    pub heard: Option<(Census, Progress)>,
    /// The report that the game has been told of.
    pub told: Census,
}

impl Seat {
    /// How many it had at the last report, and how far it has come since.
    pub fn since_report(&self) -> (u32, Progress) {
        let (census, then) = self.heard.unwrap_or_default();
        let (steps, births) =
            (self.progress.steps - then.steps, self.progress.births - then.births);
        (census.count, Progress { steps, births })
    }
}

#[derive(Default)]
pub struct Roster {
    seats: Vec<Option<Seat>>,
    /// The lowest is taken first, so that the slots in use stay few.
    vacant: BTreeSet<u32>,
    serials: u64,
}

impl Roster {
    /// One more than the highest slot in use.
    pub fn slots(&self) -> u32 {
        self.seats.len() as u32
    }

    pub fn seats(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().flatten()
    }

    pub fn at(&self, slot: u32) -> Option<&Seat> {
        self.seats.get(slot as usize)?.as_ref()
    }

    pub fn at_mut(&mut self, slot: u32) -> Option<&mut Seat> {
        self.seats.get_mut(slot as usize)?.as_mut()
    }

    pub fn get(&self, ticket: Ticket) -> Option<&Seat> {
        self.at(ticket.slot).filter(|seat| seat.ticket == ticket)
    }

    pub fn get_mut(&mut self, ticket: Ticket) -> Option<&mut Seat> {
        self.at_mut(ticket.slot).filter(|seat| seat.ticket == ticket)
    }

    pub fn host_of(&self, seat: &Seat) -> Option<&Seat> {
        self.get(seat.host?)
    }

    /// The seat that keeps a sub-emitter's plays.
    pub fn plays_of(&self, seat: &Seat) -> Option<&Seat> {
        self.host_of(seat).filter(|host| host.role == Role::Plays)
    }

    /// `None` if every slot is taken.
    pub fn seat(&mut self, entity: Entity, role: Role) -> Option<Ticket> {
        let slot =
            self.vacant.pop_first().or(Some(self.slots())).filter(|&slot| slot < SLOT_MASK)?;
        self.serials += 1;
        let ticket = Ticket { slot, serial: self.serials };
        self.seats.resize_with(self.seats.len().max(slot as usize + 1), || None);
        self.seats[slot as usize] = Some(Seat {
            ticket,
            entity,
            role,
            round: 0,
            host: None,
            columns: Columns::Plain,
            is_emitting: false,
            most: 0,
            progress: default(),
            heard: None,
            told: default(),
        });
        Some(ticket)
    }

    /// Frees a slot, and that of its plays. The next step drops their particles.
    pub fn vacate(&mut self, slot: u32) {
        let Some(seat) = self.seats.get_mut(slot as usize).and_then(Option::take) else { return };
        self.vacant.insert(slot);
        if let Some(plays) = self.plays_of(&seat) {
            self.vacate(plays.ticket.slot);
        }
        while self.seats.pop_if(|last| last.is_none()).is_some() {
            self.vacant.pop_last();
        }
    }

    /// Frees the slots whose emitter has been despawned or has started again.
    pub fn vacate_strays(&mut self, slot_of: impl Fn(Entity) -> Option<u32>) {
        for slot in 0..self.slots() {
            let is_stray =
                |seat: &Seat| seat.role == Role::Particles && slot_of(seat.entity) != Some(slot);
            if self.at(slot).is_some_and(is_stray) {
                self.vacate(slot);
            }
        }
    }

    /// Whether a pool was empty at the last report, and nothing can have been born in it since.
    pub fn is_idle(&self, seat: &Seat) -> bool {
        let (count, since) = seat.since_report();
        seat.heard.is_some()
            && count == 0
            && since.births == 0
            && !seat.is_emitting
            && self.host_of(seat).is_none()
    }
}
