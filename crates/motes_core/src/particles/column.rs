//! One word of an attribute, for every particle, in birth order.
//!
//! The dead are nearly always among the oldest. So survivors are compacted toward the young end,
//! which moves only those older than the youngest dead, and the live range creeps along its
//! buffer. When it reaches the end it slides back to the start. The room that the dead leave can hold
//! their last values, to be drawn until the next step.

use bytemuck::Pod;

use crate::simd::*;

#[derive(Debug, Clone, Default)]
pub(crate) struct Column {
    words: Vec<u32>,
    /// Where the live range starts.
    start: usize,
}

impl Column {
    #[inline(always)]
    pub fn get<T: Pod>(&self) -> &[T] {
        self.get_with(0)
    }

    /// The same, after the `departed` that [`remove_keeping`](Self::remove_keeping) has just removed.
    #[inline(always)]
    pub fn get_with<T: Pod>(&self, departed: usize) -> &[T] {
        bytemuck::cast_slice(&self.words[self.start - departed..])
    }

    #[inline(always)]
    pub fn get_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.words[self.start..])
    }

    /// Adds a number to each float, and to the `departed` before them.
    pub fn add(&mut self, number: f32, departed: usize) {
        for value in bytemuck::cast_slice_mut::<_, f32>(&mut self.words[self.start - departed..]) {
            *value += number;
        }
    }

    pub fn bytes(&self) -> usize {
        self.words.capacity() * size_of::<u32>()
    }

    /// Appends `count` copies of `word`. Columns with a different `stagger` keep different spare
    /// room, so that they do not all slide in the same step.
    pub fn grow(&mut self, count: usize, word: u32, stagger: usize) {
        if self.words.len() + count > self.words.capacity() {
            self.words.drain(..self.start);
            let needed = self.words.len() + count;
            // Where lives are short, a sixth would be used up in a step or two.
            let turnover =
                if std::mem::take(&mut self.start) > 0 { needed.min(8 * count) } else { 0 };
            let spare = turnover.max(needed / 6) + needed * stagger / 128 + 16;
            if self.words.capacity() < needed + spare / 2 {
                self.words.reserve_exact(count + spare);
            } else if self.words.capacity() > 4 * (needed + spare) {
                self.words.shrink_to(needed + spare);
            }
        }
        self.words.resize(self.words.len() + count, word);
    }

    /// Removes the particles whose bit is set in `dead`, all of which are before `end`.
    #[inline(always)]
    pub fn remove<S: Simd>(&mut self, simd: S, dead: &[u64], end: usize) {
        let width = Words::<S>::LEN;
        let words = &mut self.words[self.start..];
        let whole = end - end % width;
        let mut first_kept = end;
        for index in (whole..end).rev() {
            if dead[index / 64] >> (index % 64) & 1 == 0 {
                first_kept -= 1;
                words[first_kept] = words[index];
            }
        }
        for (word, first) in dead.iter().zip((0..whole).step_by(64)).rev() {
            let count = (whole - first).min(64);
            // Reversing round the compress packs the survivors into the high lanes. The junk in
            // the low lanes lands only on words that have been read already.
            let mut bits = (!word).reverse_bits() >> (64 - count);
            for nth in (0..count / width).rev() {
                let (index, alive) = (first + nth * width, bits & ((1 << width) - 1));
                let values = Words::<S>::from_slice(simd, &words[index..index + width]);
                let packed =
                    values.reverse().compress(Mask::<S>::from_bitmask(simd, alive)).reverse();
                packed.store_slice(&mut words[first_kept - width..first_kept]);
                first_kept -= alive.count_ones() as usize;
                bits >>= width;
            }
        }
        self.start += first_kept;
    }

    /// Does the same, and leaves the dead just before the living.
    #[inline(always)]
    pub fn remove_keeping<S: Simd>(
        &mut self,
        simd: S,
        dead: &[u64],
        end: usize,
        scratch: &mut Vec<u32>,
    ) {
        let first = self.start;
        scratch.clear();
        set_bits(&dead[..end.div_ceil(64)])
            .for_each(|index| scratch.push(self.words[first + index]));
        self.remove(simd, dead, end);
        self.words[first..self.start].copy_from_slice(scratch);
    }

    /// Removes the oldest `count` particles, which stay just before the living.
    pub fn remove_oldest(&mut self, count: usize) {
        self.start += count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{random::mix, simd::SimdLevel};

    #[test]
    fn a_column_acts_as_a_vec_that_is_pushed_to_and_retained() {
        for level in [SimdLevel::Widest, SimdLevel::Baseline] {
            let (mut column, mut model) = (Column::default(), Vec::new());
            for round in 0..400 {
                for _ in 0..mix(round) % 70 {
                    let word = mix(round ^ (model.len() as u32) << 10);
                    column.grow(1, word, 3);
                    model.push(word);
                }
                let dies = |word: u32| mix(word ^ round) % 100 < [0, 3, 50, 97][round as usize % 4];
                let mut dead = vec![0; model.len().div_ceil(64)];
                let mut end = 0;
                for (index, _) in model.iter().enumerate().filter(|(_, word)| dies(**word)) {
                    dead[index / 64] |= 1 << (index % 64);
                    end = index + 1;
                }
                let departed: Vec<u32> = model.extract_if(.., |word| dies(*word)).collect();
                if round % 3 == 0 {
                    dispatch!(level.get(), simd => column.remove(simd, &dead, end));
                } else {
                    dispatch!(level.get(), simd => column.remove_keeping(simd, &dead, end, &mut Vec::new()));
                    assert_eq!(column.get_with::<u32>(departed.len())[..departed.len()], departed);
                }
                assert_eq!(column.get::<u32>(), model, "round {round} at {level:?}");
            }
        }
    }
}
