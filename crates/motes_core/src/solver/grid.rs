//! Finds balls that overlap, through a hashed grid filled by a counting sort.

use bevy_math::{IVec3, Vec3A};

/// How many finds are gathered before they are handed over.
const NOTED: usize = 16;

/// A run with this many entries is a heap of balls at one place.
const CROWDED: usize = 256;

/// Keeps a search in a heap short. Each starts at another place, so that they find different balls.
#[derive(Clone, Copy)]
struct Quota {
    most: usize,
    start: usize,
}

impl Quota {
    const ALL: Self = Self { most: usize::MAX, start: 0 };
}

#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    center: Vec3A,
    cell: IVec3,
    reach: f32,
    index: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    /// In order of slot.
    entries: Vec<Entry>,
    /// Where each slot's entries start, and then where the last ends.
    starts: Vec<u32>,
    cells_a_unit: f32,
    /// The cells that hold anything lie between these.
    corners: (IVec3, IVec3),
    pub max_reach: f32,
}

impl Grid {
    /// Takes each ball's index, centre and reach.
    pub fn fill(&mut self, balls: impl Iterator<Item = (u32, Vec3A, f32)> + Clone) {
        let (count, sum, most) = (balls.clone())
            .fold((0usize, 0.0, 0.0f32), |(count, sum, most), (_, _, reach)| {
                (count + 1, sum + reach, most.max(reach))
            });
        // Cells suit the usual ball. A much larger one looks through more of them.
        self.cells_a_unit = 1.0 / (2.0 * most).min(3.0 * sum / count.max(1) as f32).max(1e-6);
        self.max_reach = most;
        self.starts.clear();
        self.starts.resize((2 * count).next_power_of_two().max(64) + 1, 0);
        self.entries.resize(count, Entry::default());

        self.corners = (IVec3::MAX, IVec3::MIN);
        for (_, center, _) in balls.clone() {
            let cell = self.cell(center);
            self.corners = (self.corners.0.min(cell), self.corners.1.max(cell));
            let slot = self.slot(cell);
            self.starts[slot] += 1;
        }
        self.starts.iter_mut().fold(0, |sum, end| {
            *end += sum;
            *end
        });
        for (index, center, reach) in balls {
            let cell = self.cell(center);
            let slot = self.slot(cell);
            self.starts[slot] -= 1;
            self.entries[self.starts[slot] as usize] = Entry { center, cell, reach, index };
        }
    }

    fn cell(&self, point: Vec3A) -> IVec3 {
        const FAR: f32 = (1 << 20) as f32;
        (point * self.cells_a_unit).clamp(Vec3A::splat(-FAR), Vec3A::splat(FAR)).floor().as_ivec3()
    }

    /// Cells along x have consecutive slots, so a row of them is one run of entries.
    fn slot(&self, cell: IVec3) -> usize {
        let row = cell.y.wrapping_mul(0x2f0b_4c47).wrapping_add(cell.z.wrapping_mul(0x6889_f2ad));
        (row >> 8).wrapping_add(cell.x) as usize & (self.starts.len() - 2)
    }

    /// Calls `each` with the index and reach of every ball that comes within `reach` of `center`,
    /// among those whose own reach is at most `others`.
    #[inline]
    pub fn near(&self, center: Vec3A, reach: f32, others: f32, each: impl FnMut(u32, f32)) {
        self.search((center, reach), others, |entry| entry.reach <= others, Quota::ALL, each);
    }

    #[inline(always)]
    fn search(
        &self,
        (center, reach): (Vec3A, f32),
        others: f32,
        is_wanted: impl Fn(&Entry) -> bool,
        Quota { mut most, start }: Quota,
        mut each: impl FnMut(u32, f32),
    ) {
        // Most entries fail, and no branch could guess which. So each is noted, and kept if it passes.
        let (mut noted, mut count) = ([(0, 0.0); NOTED], 0);
        let mut test = |run: &[Entry], row: Option<(i32, i32)>| {
            for entry in run {
                let apart = reach + entry.reach;
                let is_in_row = row.is_none_or(|(y, z)| (entry.cell.y == y) & (entry.cell.z == z));
                let is_near = entry.center.distance_squared(center) < apart * apart;
                noted[count % NOTED] = (entry.index, entry.reach);
                count += usize::from(is_in_row & is_near & is_wanted(entry));
                if count == NOTED {
                    noted.iter().for_each(|&(index, reach)| each(index, reach));
                    (count, most) = (0, most.saturating_sub(NOTED));
                }
                if most == 0 {
                    return;
                }
            }
        };
        self.for_each_run(center, reach + others, |run, row| match run.len() {
            ..CROWDED => test(run, row),
            len => [&run[start % len..], &run[..start % len]]
                .into_iter()
                .for_each(|part| test(part, row)),
        });
        noted[..count].iter().for_each(|&(index, reach)| each(index, reach));
    }

    /// Hands over the entries that may be within a distance, each run with the y and z of its row.
    /// Other rows can share a row's slots.
    #[inline(always)]
    fn for_each_run(
        &self,
        center: Vec3A,
        distance: f32,
        mut each: impl FnMut(&[Entry], Option<(i32, i32)>),
    ) {
        let low = self.cell(center - distance).max(self.corners.0);
        let high = self.cell(center + distance).min(self.corners.1);
        if self.entries.is_empty() || low.cmpgt(high).any() {
            return;
        }
        if (high - low + 1).as_vec3().element_product() > self.entries.len().max(32) as f32 {
            return each(&self.entries, None);
        }
        let slots = self.starts.len() - 1;
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                let first = self.slot(IVec3::new(low.x, y, z));
                let end = first + (high.x - low.x) as usize + 1;
                let run = |from: usize, to: usize| {
                    &self.entries[self.starts[from] as usize..self.starts[to] as usize]
                };
                each(run(first, end.min(slots)), Some((y, z)));
                if end > slots {
                    each(run(0, end - slots), Some((y, z)));
                }
            }
        }
    }

    /// Calls `each` with the balls that overlap ball `index`, so that over all of them each pair
    /// comes once: from its larger ball. It stops after about `most`.
    #[inline]
    pub fn pairs_of(
        &self,
        index: u32,
        center: Vec3A,
        reach: f32,
        most: usize,
        mut each: impl FnMut(u32),
    ) {
        let is_lesser =
            |other: &Entry| (other.reach < reach) | (other.reach == reach) & (other.index > index);
        self.search(
            (center, reach),
            reach,
            is_lesser,
            Quota { most, start: crate::mix(index) as usize },
            |other, _| each(other),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Channel, Dice};

    #[test]
    fn it_finds_the_pairs_that_brute_force_finds() {
        let balls: Vec<(u32, Vec3A, f32)> = (0..1500)
            .map(|index| {
                let draw = |draw| Dice::new(1, index).centered(Channel::Shape, draw);
                let reach = [0.2, 0.2, 0.5 + draw(3), if index % 100 == 3 { 6.0 } else { 0.0 }];
                (index, Vec3A::new(draw(0), draw(1), draw(2)) * 20.0, reach[index as usize % 4])
            })
            .collect();
        let mut grid = Grid::default();
        grid.fill(balls.iter().copied());
        let (mut found, mut expected) = (Vec::new(), Vec::new());
        for &(a, center, reach) in &balls {
            grid.pairs_of(a, center, reach, usize::MAX, |b| found.push((a.min(b), a.max(b))));
            let touching = balls.iter().filter(|b| b.0 > a && b.1.distance(center) < reach + b.2);
            expected.extend(touching.map(|b| (a, b.0)));
        }
        found.sort();
        assert!(expected.len() > 1000);
        assert_eq!(found, expected);
    }
}
