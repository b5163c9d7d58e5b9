//! Removes the dead, keeping the rest in birth order. First [`mark_dead`] sets a bit for each, and
//! then a [`Removal`] compacts each column.

use std::cell::RefCell;

use super::{column::Column, view::ColumnsMut};
use crate::simd::*;

/// Ages are sums of rounded steps. This margin lets a life of 1 s end at 1 s, not a step later.
pub(super) const ROUNDING: f32 = 1.0 + 1e-5;

/// Whether a particle has reached its lifetime. A NaN counts as dead.
#[inline(always)]
pub(crate) fn is_dead(age: f32, lifetime: f32) -> bool {
    let is_alive = age * ROUNDING < lifetime;
    !is_alive
}

/// [`is_dead`], as one bit for each lane.
#[inline(always)]
pub(crate) fn dead_lanes<S: Simd>(lanes: Lanes<S>, age: Floats<S>, lifetime: Floats<S>) -> u64 {
    lanes.bits(!(age * ROUNDING).simd_lt(lifetime))
}

/// Marks the dead in a chunk that starts at a multiple of 64.
pub(crate) fn mark_dead(columns: &mut ColumnsMut, level: SimdLevel) {
    let groups = columns.age.chunks(64).zip(columns.lifetime.chunks(64));
    dispatch!(level.get(), simd => for ((ages, lifetimes), dead) in groups.zip(&mut *columns.dead) {
        let mut bits = 0;
        for_lanes!(simd, ages.len(), |lanes| {
            bits |= dead_lanes(lanes, lanes.load(ages), lanes.load(lifetimes)) << lanes.start;
        });
        *dead = bits;
    });
}

/// What becomes of the values of the dead.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Departed {
    /// Nothing will draw them.
    #[default]
    Dropped,
    /// They stay until the next step, since drawing shows a moment at which some were still alive.
    Kept,
}

/// The removal of the marked dead from some of a pool's columns.
pub struct Removal<'a> {
    columns: &'a mut [Column],
    dead: &'a [u64],
    /// How many they are.
    count: usize,
    /// One past the youngest of the dead.
    end: usize,
    departed: Departed,
}

thread_local! {
    /// One column's dead, while its survivors are moved.
    static SCRATCH: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

impl<'a> Removal<'a> {
    /// One removal for all the columns, or several if each must move more than `most` particles.
    pub(super) fn split(
        columns: &'a mut [Column],
        dead: &'a [u64],
        count: usize,
        departed: Departed,
        most: usize,
    ) -> impl Iterator<Item = Self> {
        let last_word = dead.iter().rposition(|&word| word != 0);
        let end = last_word.map_or(0, |word| word * 64 + dead[word].ilog2() as usize + 1);
        let together = if end > most && end > count { 2 } else { usize::MAX };
        let columns = if end > 0 { columns } else { &mut [] };
        columns.chunks_mut(together).map(move |columns| Self {
            columns,
            dead,
            count,
            end,
            departed,
        })
    }

    /// Removes the dead.
    pub fn run(self, level: SimdLevel) {
        let Self { columns, dead, count, end, departed } = self;
        let columns = columns.iter_mut().filter(|it| !it.get::<u32>().is_empty());
        if end == count {
            columns.for_each(|column| column.remove_oldest(count));
        } else if departed == Departed::Dropped {
            dispatch!(level.get(), simd => for column in columns {
                column.remove(simd, dead, end);
            });
        } else {
            SCRATCH.with_borrow_mut(|scratch| {
                dispatch!(level.get(), simd => for column in columns {
                    column.remove_keeping(simd, dead, end, scratch);
                });
            });
        }
    }
}
