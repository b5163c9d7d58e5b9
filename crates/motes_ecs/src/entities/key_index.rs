//! Finds many particles by their keys.

use bevy::prelude::*;
use motes_core::particles::Particles;

use super::particle::ParticleRef;
use crate::jobs::recycle;

/// Entities are looked up this many at a time. Their particles are all over the columns, and a loop
/// that only fetches them can wait for many at once.
pub(super) const BATCH: usize = 256;
/// Updating an entity costs about as much as a simple pass over this many particles.
pub(super) const ENTITY_COST: usize = 16;

/// Where each key of a pool is. The dead are mostly among the old, so only those need a table.
struct KeyIndex<'a> {
    pool: &'a Particles,
    oldest: u32,
    /// Where its part of the table starts, which has the index of each old key, counted from the
    /// oldest. It has none if they are far apart.
    old: Option<usize>,
    /// From this index on no key is missing, and `young` is the first of them less the oldest.
    first_young: usize,
    young: u32,
}

impl<'a> KeyIndex<'a> {
    fn new(pool: &'a Particles, table: &mut Vec<u32>) -> Self {
        let keys = pool.columns().key;
        let oldest = keys.first().copied().unwrap_or(0);
        let gap = keys.windows(2).rposition(|pair| pair[1].wrapping_sub(pair[0]) != 1);
        let first_young = gap.map_or(0, |before| before + 1);
        let young = keys.get(first_young).map_or(0, |key| key.wrapping_sub(oldest));
        let old = (young as usize <= 4 * keys.len()).then_some(table.len());
        if let Some(start) = old {
            table.resize(start + young as usize, u32::MAX);
            let old = &mut table[start..];
            for (index, key) in (0..).zip(&keys[..first_young]) {
                if let Some(entry) = old.get_mut(key.wrapping_sub(oldest) as usize) {
                    *entry = index;
                }
            }
        }
        Self { pool, oldest, old, first_young, young }
    }

    #[inline(always)]
    fn index_of(&self, key: u32, table: &[u32]) -> Option<usize> {
        let nth = key.wrapping_sub(self.oldest);
        let index = match (nth.checked_sub(self.young), self.old) {
            (Some(since), _) => self.first_young.saturating_add(since as usize),
            (None, Some(start)) => table[start + nth as usize] as usize,
            (None, None) => self.pool.index_of(key)?,
        };
        (index < self.pool.len()).then_some(index)
    }
}

/// The key indices of some pools, each with a `T`.
pub(crate) struct KeyIndices<'a, T> {
    all: Vec<(Entity, KeyIndex<'a>, T)>,
    table: Vec<u32>,
}

impl<T> Default for KeyIndices<'_, T> {
    fn default() -> Self {
        Self { all: Vec::new(), table: Vec::new() }
    }
}

impl<T> KeyIndices<'_, T> {
    /// The key indices of other pools, in the same memory.
    pub fn refilled<'b, U>(
        self,
        pools: impl Iterator<Item = (Entity, &'b Particles, U)>,
    ) -> KeyIndices<'b, U> {
        let (mut all, mut table) = (recycle(self.all), recycle(self.table));
        all.extend(pools.map(|(entity, pool, it)| (entity, KeyIndex::new(pool, &mut table), it)));
        all.sort_unstable_by_key(|(pool, ..)| *pool);
        KeyIndices { all, table }
    }

    /// Its memory alone, to keep.
    pub fn emptied<U>(self) -> KeyIndices<'static, U> {
        self.refilled(std::iter::empty())
    }

    /// Finds each of at most [`BATCH`] references.
    #[inline(always)]
    pub(super) fn find_each(&self, references: &[ParticleRef]) -> [Option<(&T, usize)>; BATCH] {
        let mut found = [None; BATCH];
        found
            .iter_mut()
            .zip(references)
            .for_each(|(found, reference)| *found = self.find(reference));
        found
    }

    #[inline(always)]
    pub(super) fn find(&self, reference: &ParticleRef) -> Option<(&T, usize)> {
        let (_, keys, it) =
            &self.all[self.all.binary_search_by_key(&reference.pool, |it| it.0).ok()?];
        Some((it, keys.index_of(reference.key, &self.table)?))
    }
}
