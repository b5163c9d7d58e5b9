//! All of a pool's columns, in one allocation.
//!
//! The columns lie end to end, `stride` words apart. The dead are nearly always among the oldest, so
//! survivors are compacted toward the young end, and every column creeps along the buffer into the room
//! that the next one has left. The buffer has one column to spare. When the last column reaches its end,
//! that column alone is moved to the front, so a pool copies one column for each generation of particles.
//!
//! ```text
//! | spare | size .. | key .. | x .. | y .. | z .. | age .. | spare |
//!         ^ start                                                  turns = 2
//! ```

use std::mem::take;

use super::attribute::{Attribute, Attributes};

/// The words of a cache line.
const LINE: usize = 16;

#[derive(Debug, Clone)]
pub(super) struct Storage {
    /// It has `column_count + 1` strides.
    words: Vec<u32>,
    stored: Attributes,
    /// For each attribute that is stored, the index of its first column.
    first_columns: [u8; Attribute::ALL.len()],
    column_count: usize,
    /// The most particles that it has room for.
    stride: usize,
    /// How many of the last columns lie before the first.
    turns: usize,
    /// Where the living start, in the column that is at the front.
    start: usize,
    len: usize,
}

impl Storage {
    pub fn new(stored: Attributes) -> Self {
        let (mut first_columns, mut column_count) = ([0; Attribute::ALL.len()], 0);
        for attribute in stored.iter() {
            first_columns[attribute as usize] = column_count as u8;
            column_count += attribute.element().words();
        }
        let words = Vec::new();
        Self { words, stored, first_columns, column_count, stride: 0, turns: 0, start: 0, len: 0 }
    }

    #[inline(always)]
    pub fn stored(&self) -> Attributes {
        self.stored
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        self.words.capacity() * size_of::<u32>()
    }

    /// One word of an attribute, for the `departed` that have just been removed and then for the living.
    /// It is empty if the attribute is not stored.
    #[inline(always)]
    pub fn column(&self, attribute: Attribute, word: usize, departed: usize) -> &[u32] {
        match self.start_of(attribute, word) {
            Some(start) => &self.words[start - departed..start + self.len],
            None => &[],
        }
    }

    /// The same, to change.
    #[inline(always)]
    pub fn column_mut(&mut self, attribute: Attribute, word: usize, departed: usize) -> &mut [u32] {
        match self.start_of(attribute, word) {
            Some(start) => &mut self.words[start - departed..start + self.len],
            None => &mut [],
        }
    }

    /// Every column, in the order of the attributes.
    #[inline(always)]
    pub fn columns_mut(&mut self) -> ColumnCursor<'_> {
        let (turned, rest) = self.words[self.start..].split_at_mut(self.turns * self.stride);
        let before_turned = self.column_count - self.turns;
        ColumnCursor { rest, turned, before_turned, stride: self.stride, len: self.len }
    }

    /// Gives one word of an attribute the values of another's.
    pub fn copy_column(&mut self, source: Attribute, target: Attribute, word: usize) {
        if let Some((from, to)) = self.start_of(source, word).zip(self.start_of(target, word)) {
            self.words.copy_within(from..from + self.len, to);
        }
    }

    /// Stores another set of attributes. The new ones are zero.
    pub fn change_attributes(&mut self, stored: Attributes) {
        self.reallocate(stored, if self.len > 0 { self.stride } else { 0 });
    }

    /// Appends `count` particles, whose values the caller must set.
    pub fn grow(&mut self, count: usize) {
        let needed = self.len + count;
        let stride = || stride_for(needed, self.len.min(4 * count));
        if self.start + needed > 2 * self.stride && self.stride > 4 * stride() {
            self.reallocate(self.stored, stride());
        } else if needed > self.stride {
            self.widen(stride());
        }
        if self.start + needed > 2 * self.stride {
            self.turn();
        }
        self.len = needed;
    }

    /// Takes `count` particles from the front of each column. Returns the columns as they were, in
    /// groups of `together`, for the caller to move the survivors to their ends.
    pub fn remove_front(
        &mut self,
        count: usize,
        together: usize,
    ) -> impl Iterator<Item = std::slice::ChunksMut<'_, u32>> {
        let end = self.words.len().min(self.start + self.column_count * self.stride);
        let (columns, stride) = (&mut self.words[self.start..end], self.stride.max(1));
        self.start += count;
        self.len -= count;
        columns.chunks_mut(stride.saturating_mul(together)).map(move |it| it.chunks_mut(stride))
    }

    #[inline(always)]
    fn start_of(&self, attribute: Attribute, word: usize) -> Option<usize> {
        let place = usize::from(self.first_columns[attribute as usize]) + word + self.turns;
        let place = place.checked_sub(self.column_count).unwrap_or(place);
        self.stored.contains(attribute).then_some(self.start + place * self.stride)
    }

    /// Moves the column that is at the back to the front.
    fn turn(&mut self) {
        let last = self.start + (self.column_count - 1) * self.stride;
        self.start -= self.stride;
        self.words.copy_within(last..last + self.len, self.start);
        self.turns = (self.turns + 1) % self.column_count;
    }

    /// Spreads the columns out in place, since a large buffer grows without a copy or new pages.
    fn widen(&mut self, stride: usize) {
        let size = (self.column_count + 1) * stride;
        self.words.reserve_exact(size - self.words.len());
        self.words.resize(size, 0);
        for place in (1..self.column_count).rev() {
            let old = self.start + place * self.stride;
            self.words.copy_within(old..old + self.len, self.start + place * stride);
        }
        self.stride = stride;
    }

    fn reallocate(&mut self, stored: Attributes, stride: usize) {
        let mut new = Self { stride, len: self.len, ..Self::new(stored) };
        new.words = vec![0; (new.column_count + 1) * stride];
        for (attribute, word) in stored.words().filter(|(it, _)| self.stored.contains(*it)) {
            new.column_mut(attribute, word, 0).copy_from_slice(self.column(attribute, word, 0));
        }
        *self = new;
    }
}

/// It is an odd number of cache lines, so that the columns do not compete for the same sets of a cache.
fn stride_for(needed: usize, expected_growth: usize) -> usize {
    (needed + expected_growth.max(needed / 16)).next_multiple_of(LINE) | LINE
}

/// Lends the columns out, one after another.
pub(super) struct ColumnCursor<'a> {
    rest: &'a mut [u32],
    /// The last columns, which lie at the front.
    turned: &'a mut [u32],
    before_turned: usize,
    stride: usize,
    len: usize,
}

impl<'a> ColumnCursor<'a> {
    /// The next column. The caller must take no more than there are.
    #[inline(always)]
    pub fn take(&mut self) -> &'a mut [u32] {
        if self.before_turned == 0 {
            self.rest = take(&mut self.turned);
        }
        self.before_turned = self.before_turned.wrapping_sub(1);
        &mut split_off_front(&mut self.rest, self.stride)[..self.len]
    }
}

/// Removes up to `count` items from the front of a slice, and returns them.
#[inline(always)]
pub(super) fn split_off_front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (count, front) = (count.min(slice.len()), take(slice));
    let (front, back) = front.split_at_mut(count);
    *slice = back;
    front
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        particles::{Departed, Particles},
        random::mix,
        simd::SimdLevel,
    };

    /// What the test keeps in one word of a particle.
    fn value(key: u32, attribute: Attribute, word: usize) -> u32 {
        if attribute == Attribute::Key {
            key
        } else {
            key << 8 | (attribute as u32) << 2 | word as u32
        }
    }

    #[test]
    fn columns_act_as_vecs_that_are_pushed_to_and_retained() {
        for level in [SimdLevel::Widest, SimdLevel::Baseline] {
            let (mut pool, mut model, mut next_key) = (Particles::default(), Vec::new(), 0);
            let (mut turns, mut strides) = (Vec::new(), Vec::new());
            for round in 0..2000 {
                let births = if round == 100 { 3000 } else { mix(round) % 70 };
                pool.append(births as usize, next_key);
                model.extend(next_key..next_key + births);
                next_key += births;
                let first_new = if round % 500 == 0 {
                    pool.store_if(Attribute::Scale, round % 1000 == 0);
                    0
                } else {
                    model.len() - births as usize
                };
                for (attribute, word) in pool.stored().words() {
                    let column = &mut pool.words_mut(attribute, word)[first_new..];
                    for (own, &key) in column.iter_mut().zip(&model[first_new..]) {
                        *own = value(key, attribute, word);
                    }
                }

                let dies = |key: u32| mix(key ^ round) % 100 < [0, 3, 50, 80][round as usize % 4];
                pool.dead = vec![0; model.len().div_ceil(64)];
                for (index, _) in model.iter().enumerate().filter(|(_, key)| dies(**key)) {
                    pool.dead[index / 64] |= 1 << (index % 64);
                }
                let mut drawn: Vec<u32> = model.extract_if(.., |key| dies(*key)).collect();
                pool.keeps = if round % 3 == 0 { Departed::Dropped } else { Departed::Kept };
                pool.removals(40).for_each(|removal| removal.run(level));
                drawn.retain(|_| pool.keeps == Departed::Kept);
                drawn.extend(&model);

                let (mut storage, departed) = (pool.storage.clone(), pool.departed);
                let mut cursor = storage.columns_mut();
                for (attribute, word) in pool.stored().words() {
                    let expected =
                        Vec::from_iter(drawn.iter().map(|&it| value(it, attribute, word)));
                    assert_eq!(pool.storage.column(attribute, word, departed), expected, "{round}");
                    assert_eq!(cursor.take(), &expected[departed..], "{round}");
                }
                turns.push(storage.turns);
                strides.push(storage.stride);
            }
            assert!(
                (0..10).all(|turn| turns.contains(&turn)),
                "every column has been at the front"
            );
            assert!(strides[100] >= 3000 && strides[1999] < 1000, "a burst's memory is given back");
        }
    }
}
