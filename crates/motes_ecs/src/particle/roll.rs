//! Finds many particles by their keys.

use bevy::prelude::*;
use motes_core::Particles;

use super::sync::Seat;

/// Where each key of a pool is. The dead are mostly among the old, so only those need a table.
pub(super) struct Roll<'a> {
    pool: &'a Particles,
    oldest: u32,
    /// The index of each old key, counted from the oldest. It is empty if they are far apart.
    old: Vec<u32>,
    /// From this index on no key is missing, and `young` is the first of them less the oldest.
    first_young: usize,
    young: u32,
}

impl<'a> Roll<'a> {
    fn new(pool: &'a Particles) -> Self {
        let keys = pool.columns().key;
        let oldest = keys.first().copied().unwrap_or(0);
        let gap = keys.windows(2).rposition(|pair| pair[1].wrapping_sub(pair[0]) != 1);
        let first_young = gap.map_or(0, |before| before + 1);
        let young = keys.get(first_young).map_or(0, |key| key.wrapping_sub(oldest));
        let mut old = Vec::new();
        if young as usize <= 4 * keys.len() {
            old.resize(young as usize, u32::MAX);
            for (index, key) in (0..).zip(&keys[..first_young]) {
                old.get_mut(key.wrapping_sub(oldest) as usize)
                    .into_iter()
                    .for_each(|it| *it = index);
            }
        }
        Self { pool, oldest, old, first_young, young }
    }

    #[inline(always)]
    fn index_of(&self, key: u32) -> Option<usize> {
        let nth = key.wrapping_sub(self.oldest);
        let index = match nth.checked_sub(self.young) {
            Some(since) => self.first_young.saturating_add(since as usize),
            None if self.old.is_empty() => self.pool.index_of(key)?,
            None => self.old[nth as usize] as usize,
        };
        (index < self.pool.len()).then_some(index)
    }
}

/// The rolls of some pools, each with a `T`.
pub(super) struct Rolls<'a, T>(Vec<(Entity, Roll<'a>, T)>);

impl<'a, T> Rolls<'a, T> {
    pub fn new(pools: impl Iterator<Item = (Entity, &'a Particles, T)>) -> Self {
        let mut rolls: Vec<_> =
            pools.map(|(entity, pool, it)| (entity, Roll::new(pool), it)).collect();
        rolls.sort_unstable_by_key(|roll| roll.0);
        Self(rolls)
    }

    #[inline(always)]
    pub fn find(&self, seat: &Seat) -> Option<(&T, usize)> {
        let (_, roll, it) = &self.0[self.0.binary_search_by_key(&seat.pool, |it| it.0).ok()?];
        Some((it, roll.index_of(seat.key)?))
    }
}
