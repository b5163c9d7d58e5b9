//! Which pool has which of the GPU's slots, and what the CPU knows about each.

use std::collections::BTreeSet;

use bevy::prelude::*;
use motes_ecs::FallbackReason;

use crate::layout::{
    SLOT_MASK,
    fields::{Fields, PACKING},
    state::Counters,
};

/// Names a pool on the GPU. It does not name a later pool in the same slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PoolHandle {
    /// The index of its slot.
    pub index: u32,
    /// No other pool has had this number.
    pub serial: u64,
}

/// What a pool holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Particles,
    /// The births, deaths or hits that a sub-emitter is emitting from. See `sub_emitters.wgsl`.
    SpawnEvents,
}

/// How much has been recorded for a pool.
#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    pub steps: u64,
    /// The births that the CPU has timed. Those of a sub-emitter are timed on the GPU.
    pub births: u64,
    /// The `births` of its share of the budget.
    pub budgeted: u64,
}

/// The largest of a pool's allowances since the latest readback. The pool may have used any of them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Allowances {
    peak: u32,
    /// The last step in which the peak may have been used.
    peak_step: u64,
    since_peak: u32,
}

impl Allowances {
    /// Adds a step's allowance, and returns the largest that can have been used after `known_step`.
    pub fn peak(&mut self, allowance: u32, step: u64, known_step: u64) -> u32 {
        if known_step >= self.peak_step {
            *self = Self { peak: self.since_peak, peak_step: step, since_peak: 0 };
        }
        if allowance >= self.peak {
            *self = Self { peak: allowance, peak_step: step, since_peak: 0 };
        } else {
            self.since_peak = self.since_peak.max(allowance);
        }
        self.peak
    }
}

/// A pool's counters as they were read back, and how far the pool had come at that point.
#[derive(Debug, Clone, Copy, Default)]
pub struct Snapshot {
    pub counters: Counters,
    pub progress: Progress,
}

/// A slot that is in use.
#[derive(Debug)]
pub struct Slot {
    pub handle: PoolHandle,
    /// The emitter.
    pub entity: Entity,
    pub role: Role,
    /// Pools spawn in rounds, and each is in a later round than its parent.
    pub round: usize,
    /// The pool that it emits from. That is the pool of its spawn events, if it has one.
    pub parent: Option<PoolHandle>,
    /// The optional fields that it stores.
    pub fields: Fields,
    pub is_emitting: bool,
    /// The most particles that it can have, including those that died in the last step.
    pub max_count: u32,
    pub allowances: Allowances,
    /// The live particles that the budget counts it as having, which is about how many it has.
    pub counted: u64,
    /// Whether its particles hit each other.
    pub has_balls: bool,
    /// Whether it has ever reported hits or deaths.
    pub has_reported: bool,
    /// Why its effect must move to the CPU, until that effect has been marked.
    pub refusal: Option<FallbackReason>,
    pub progress: Progress,
    /// The latest readback.
    pub snapshot: Option<Snapshot>,
    /// The counters that have been added to the emitter's tally.
    pub delivered: Counters,
}

impl Slot {
    /// How many particles it had at the latest readback.
    pub fn known_count(&self) -> u32 {
        self.snapshot.map_or(0, |snapshot| snapshot.counters.count)
    }

    /// What has been recorded since the latest readback.
    pub fn since_readback(&self) -> Progress {
        let then = self.snapshot.unwrap_or_default().progress;
        Progress {
            steps: self.progress.steps - then.steps,
            births: self.progress.births - then.births,
            ..default()
        }
    }
}

/// The most room that the particles of freed pools take. They stay in the arena until a step drops them.
#[derive(Debug, Default)]
pub struct Leftovers {
    pub particles: u64,
    pub extra_rows: u64,
}

#[derive(Resource, Default)]
pub struct SlotAllocator {
    /// Those of the pools that have been freed since the last step.
    pub leftovers: Leftovers,
    slots: Vec<Option<Slot>>,
    /// The empty entries of `slots`. The lowest is taken first, which keeps the list short.
    free: BTreeSet<u32>,
    last_serial: u64,
}

impl SlotAllocator {
    /// One more than the highest index in use.
    pub fn end(&self) -> u32 {
        self.slots.len() as u32
    }

    /// The slots in use, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.slots.iter_mut().flatten()
    }

    pub fn at(&self, index: u32) -> Option<&Slot> {
        self.slots.get(index as usize)?.as_ref()
    }

    pub fn get(&self, handle: PoolHandle) -> Option<&Slot> {
        self.at(handle.index).filter(|slot| slot.handle == handle)
    }

    pub fn get_mut(&mut self, handle: PoolHandle) -> Option<&mut Slot> {
        self.slots.get_mut(handle.index as usize)?.as_mut().filter(|slot| slot.handle == handle)
    }

    pub fn parent_of(&self, slot: &Slot) -> Option<&Slot> {
        self.get(slot.parent?)
    }

    /// The most particles that a pool can have to emit from.
    pub fn max_parents(&self, handle: PoolHandle) -> u32 {
        let parent = self.get(handle).and_then(|slot| self.parent_of(slot));
        parent.map_or(0, |parent| parent.max_count)
    }

    /// The slot that holds a sub-emitter's spawn events.
    pub fn spawn_events_of(&self, slot: &Slot) -> Option<&Slot> {
        self.parent_of(slot).filter(|parent| parent.role == Role::SpawnEvents)
    }

    /// Returns `None` if every slot is taken.
    pub fn allocate(&mut self, entity: Entity, role: Role) -> Option<PoolHandle> {
        let index = self.free.pop_first().unwrap_or(self.end());
        if index >= SLOT_MASK {
            return None;
        }
        if index == self.end() {
            self.slots.push(None);
        }
        debug_assert!(self.at(index).is_none(), "slot {index} is both free and in use");
        self.last_serial += 1;
        let handle = PoolHandle { index, serial: self.last_serial };
        self.slots[index as usize] = Some(Slot {
            handle,
            entity,
            role,
            round: 0,
            parent: None,
            fields: default(),
            is_emitting: false,
            max_count: 0,
            allowances: default(),
            counted: 0,
            has_balls: false,
            has_reported: false,
            refusal: None,
            progress: default(),
            snapshot: None,
            delivered: default(),
        });
        Some(handle)
    }

    /// Frees a slot, and that of its spawn events. The next step drops their particles.
    pub fn free(&mut self, index: u32) {
        let Some(slot) = self.slots.get_mut(index as usize).and_then(Option::take) else { return };
        self.free.insert(index);
        if !self.is_idle(&slot) {
            let count = u64::from(slot.max_count);
            self.leftovers.particles += count;
            self.leftovers.extra_rows += count * u64::from(PACKING.width(slot.fields));
        }
        if let Some(events) = self.spawn_events_of(&slot) {
            self.free(events.handle.index);
        }
        while self.slots.pop_if(|last| last.is_none()).is_some() {
            let last_free = self.free.pop_last();
            debug_assert_eq!(last_free, Some(self.end()));
        }
    }

    /// Frees the slots whose emitter has been despawned or has started again. `index_of` gives the
    /// slot that an emitter says it has.
    pub fn free_orphans(&mut self, index_of: impl Fn(Entity) -> Option<u32>) {
        for index in 0..self.end() {
            let Some(slot) = self.at(index) else { continue };
            if slot.role == Role::Particles && index_of(slot.entity) != Some(index) {
                self.free(index);
            }
        }
    }

    /// Whether a pool was empty at the latest readback, with no event left to report, and nothing can have
    /// been born in it since.
    pub fn is_idle(&self, slot: &Slot) -> bool {
        slot.snapshot.is_some_and(|snapshot| snapshot.counters.unreported == 0)
            && slot.refusal.is_none()
            && slot.known_count() == 0
            && slot.since_readback().births == 0
            && !slot.is_emitting
            && self.parent_of(slot).is_none()
    }
}
