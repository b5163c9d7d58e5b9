//! Removes the dead, keeping the rest in birth order. First [`mark_dead`] sets a bit for each, and
//! then a [`Removal`] compacts each column.

use std::{cell::RefCell, slice::ChunksMut};

use super::{storage::Storage, view::ColumnsMut};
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
    columns: ChunksMut<'a, u32>,
    dead: &'a [u64],
    /// One past the youngest of the dead.
    end: usize,
    departed: Departed,
}

thread_local! {
    /// One column's dead, while its survivors are moved.
    static SCRATCH: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

impl<'a> Removal<'a> {
    /// Takes the `count` marked dead out of the storage. Returns one removal for all the columns,
    /// several if each must move more than `most` particles, and none if the dead are the oldest.
    pub(super) fn split(
        storage: &'a mut Storage,
        dead: &'a [u64],
        count: usize,
        departed: Departed,
        most: usize,
    ) -> impl Iterator<Item = Self> {
        let last_word = dead.iter().rposition(|&word| word != 0);
        let end = last_word.map_or(0, |word| word * 64 + dead[word].ilog2() as usize + 1);
        let groups = storage.remove_front(count, if end > most { 2 } else { usize::MAX });
        groups.take_while(move |_| end > count).map(move |columns| Self {
            columns,
            dead,
            end,
            departed,
        })
    }

    /// Removes the dead.
    pub fn run(self, level: SimdLevel) {
        let Self { columns, dead, end, departed } = self;
        let dead = &dead[..end.div_ceil(64)];
        if departed == Departed::Dropped {
            return dispatch!(level.get(), simd => for column in columns {
                compact(simd, &mut column[..end], dead);
            });
        }
        SCRATCH.with_borrow_mut(|scratch| {
            dispatch!(level.get(), simd => for column in columns {
                scratch.clear();
                set_bits(dead).for_each(|index| scratch.push(column[index]));
                compact(simd, &mut column[..end], dead);
                column[..scratch.len()].copy_from_slice(scratch);
            });
        });
    }
}

/// Moves the words whose bit is not set in `dead` to the end, in their order.
#[inline(always)]
fn compact<S: Simd>(simd: S, words: &mut [u32], dead: &[u64]) {
    let (width, end) = (Words::<S>::LEN, words.len());
    let whole = end - end % width;
    let mut first_kept = end;
    for index in (whole..end).rev() {
        words[first_kept - 1] = words[index];
        first_kept -= (!dead[index / 64] >> (index % 64) & 1) as usize;
    }
    for (word, first) in dead.iter().zip((0..whole).step_by(64)).rev() {
        let count = (whole - first).min(64);
        // Reversing round the compress packs the survivors into the high lanes. The junk in
        // the low lanes lands only on words that have been read already.
        let mut bits = (!word).reverse_bits() >> (64 - count);
        for nth in (0..count / width).rev() {
            let (index, alive) = (first + nth * width, bits & ((1 << width) - 1));
            let values = Words::<S>::from_slice(simd, &words[index..index + width]);
            let packed = values.reverse().compress(Mask::<S>::from_bitmask(simd, alive)).reverse();
            packed.store_slice(&mut words[first_kept - width..first_kept]);
            first_kept -= alive.count_ones() as usize;
            bits >>= width;
        }
    }
}
