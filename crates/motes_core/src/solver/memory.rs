//! The last step's contacts, whose impulses start this step's.

use super::{
    contacts::Contact,
    impulses::{Impulse, Impulses, Place},
};

const NEW: u32 = u32::MAX;

/// A step's contacts, and what finds each again.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub impulses: Impulses,
    /// In order of first body. Each has the second's index, or a hash of an obstacle's piece.
    pub entries: Vec<(u32, Place)>,
    /// Where each ball's entries start.
    pub starts: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Memory {
    last: Ledger,
    ids: Vec<u64>,
    /// The index that each of this step's balls had then.
    indices: Vec<u32>,
}

impl Memory {
    /// Takes the ledger of the step that has ended, and returns whether the balls are the same.
    pub fn turn_over(&mut self, ledger: &mut Ledger, ids: &[u64]) -> bool {
        std::mem::swap(&mut self.last, ledger);
        ledger.entries.clear();
        ledger.starts.clear();
        let is_same = self.ids == ids;
        let mut old = (0..).zip(&self.ids).peekable();
        self.indices.clear();
        self.indices.extend(ids.iter().map(|id| {
            while old.next_if(|(_, old)| *old < id).is_some() {}
            old.next_if(|(_, old)| *old == id).map_or(NEW, |(index, _)| index)
        }));
        self.ids.clear();
        self.ids.extend(ids);
        is_same
    }

    /// The contacts that had this ball first.
    #[inline(always)]
    pub fn of(&self, ball: u32) -> Recollection<'_> {
        let then = self.indices[ball as usize];
        Recollection { memory: self, then, entries: self.entries(then), next: 0 }
    }

    #[inline(always)]
    fn entries(&self, then: u32) -> &[(u32, Place)] {
        match self.last.starts.get(then as usize..) {
            Some(&[start, end, ..]) => &self.last.entries[start as usize..end as usize],
            _ => &[],
        }
    }
}

pub(super) struct Recollection<'a> {
    memory: &'a Memory,
    /// The ball's index in the last step.
    then: u32,
    entries: &'a [(u32, Place)],
    /// Contacts mostly come in the same order, so this entry is tried first.
    next: usize,
}

impl Recollection<'_> {
    /// The impulses that a contact had.
    #[inline(always)]
    pub fn recall(&mut self, contact: &Contact) -> Impulse {
        let (Memory { last, indices, .. }, entries) = (self.memory, self.entries);
        let other = indices.get(contact.b as usize).copied().unwrap_or(contact.b);
        let nth = match entries.get(self.next) {
            Some(entry) if entry.0 == other => Some(self.next),
            _ => entries.iter().position(|entry| entry.0 == other),
        };
        let Impulse { push, grip } = match nth {
            Some(nth) => {
                self.next = nth + 1;
                last.impulses.at(entries[nth].1)
            }
            None => {
                let reversed = self.memory.entries(other).iter().find(|entry| entry.0 == self.then);
                let old = reversed.map(|entry| last.impulses.at(entry.1)).unwrap_or_default();
                Impulse { grip: -old.grip, ..old }
            }
        };
        Impulse { push, grip: grip - contact.normal * grip.dot(contact.normal) }
    }
}
