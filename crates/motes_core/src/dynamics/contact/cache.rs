//! The contact cache, which finds the impulses that a contact had in the last step, for warm
//! starting.

use bevy_math::Vec3;

use super::{
    constraint::Impulse,
    graph::{ContactGraph, ContactId},
};
use crate::dynamics::solver::buffers::clear_for;

#[derive(Debug, Clone, Copy)]
struct Entry {
    /// The index of the other ball, or the key of a collider's piece.
    other: u32,
    id: ContactId,
}

/// One step's contacts, with an index by ball.
#[derive(Debug, Default)]
pub(super) struct ContactTable {
    pub graph: ContactGraph,
    /// An entry for each contact, in order of its body `a`.
    entries: Vec<Entry>,
    /// The index of each ball's first entry, followed by the number of entries.
    starts: Vec<u32>,
}

impl ContactTable {
    /// Empties the index, and makes room in it. The graph is cleared by itself.
    pub fn clear_index(&mut self, balls: usize, contacts: usize) {
        clear_for(&mut self.entries, contacts);
        clear_for(&mut self.starts, balls + 1);
    }

    /// Indexes a contact of the graph. Calls must come in order of `ball`.
    #[inline]
    pub fn record(&mut self, ball: u32, other: u32, id: ContactId) {
        while self.starts.len() <= ball as usize {
            self.starts.push(self.entries.len() as u32);
        }
        self.entries.push(Entry { other, id });
    }

    /// Completes the index, after the last contact.
    pub fn close(&mut self, ball_count: usize) {
        self.starts.resize(ball_count + 1, self.entries.len() as u32);
    }

    /// The contacts whose body `a` is this ball. An index that is not a ball's has none.
    #[inline(always)]
    fn entries_of(&self, ball: u32) -> &[Entry] {
        match self.starts.get(ball as usize..) {
            Some(&[start, end, ..]) => &self.entries[start as usize..end as usize],
            _ => &[],
        }
    }

    pub fn validate(&self, ball_count: usize) {
        assert_eq!(self.starts.len().saturating_sub(1), ball_count, "each ball is indexed");
        assert!(self.starts.is_sorted(), "contacts are in order of ball");
        assert_eq!(self.starts.last().map_or(0, |&end| end as usize), self.entries.len());
    }
}

/// The last step's contacts, which the narrow phase reads before they are replaced.
#[derive(Clone, Copy)]
pub(super) struct ContactCache<'a> {
    pub previous: &'a ContactTable,
    /// For each ball of this step, its index in the last. That of a new ball is beyond them all.
    pub old_indices: &'a [u32],
}

impl<'a> ContactCache<'a> {
    /// Starts to look up the contacts whose body `a` is this ball.
    #[inline(always)]
    pub fn cursor(self, ball: u32) -> CacheCursor<'a> {
        let old_index = self.old_indices[ball as usize];
        CacheCursor {
            cache: self,
            old_index,
            entries: self.previous.entries_of(old_index),
            next: 0,
        }
    }
}

/// Looks up the cached contacts of one ball.
pub(super) struct CacheCursor<'a> {
    cache: ContactCache<'a>,
    old_index: u32,
    entries: &'a [Entry],
    /// The entry to try first, since contacts mostly come in the same order in each step.
    next: usize,
}

impl CacheCursor<'_> {
    /// The impulse that the contact with `b` had in the last step, or zero if the contact is new. The friction
    /// is projected onto the contact's new plane.
    #[inline(always)]
    pub fn impulse(&mut self, b: u32, new_normal: Vec3) -> Impulse {
        let ContactCache { previous, old_indices } = self.cache;
        // The key of a collider's piece is beyond every ball's index, and is the same in each step.
        let other = old_indices.get(b as usize).copied().unwrap_or(b);
        let found = match self.entries.get(self.next) {
            Some(entry) if entry.other == other => Some(self.next),
            _ => self.entries.iter().position(|entry| entry.other == other),
        };
        let Impulse { normal, tangent } = if let Some(index) = found {
            self.next = index + 1;
            previous.graph.impulse(self.entries[index].id)
        } else {
            // The two balls may have had the opposite roles.
            let entries = previous.entries_of(other);
            let reversed = entries.iter().find(|entry| entry.other == self.old_index);
            let old = reversed.map(|entry| previous.graph.impulse(entry.id)).unwrap_or_default();
            Impulse { normal: old.normal, tangent: -old.tangent }
        };
        Impulse { normal, tangent: tangent - new_normal * tangent.dot(new_normal) }
    }
}
