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

    /// The impulses that a contact had.
    #[inline(always)]
    pub fn recall(&self, contact: &Contact) -> Impulse {
        let Ledger { impulses, entries, starts } = &self.last;
        let find = |a: u32, other: u32| {
            let range = starts.get(a as usize..)?.get(..2).filter(|_| other != NEW)?;
            let found =
                entries[range[0] as usize..range[1] as usize].iter().find(|old| old.0 == other);
            Some(impulses.at(found?.1))
        };
        let a = self.indices[contact.a as usize];
        let other = self.indices.get(contact.b as usize).copied().unwrap_or(contact.b);
        let reversed = || find(other, a).map(|old| Impulse { grip: -old.grip, ..old });
        let Impulse { push, grip } = find(a, other).or_else(reversed).unwrap_or_default();
        Impulse { push, grip: grip - contact.normal * grip.dot(contact.normal) }
    }
}
