//! A spatial hash that finds overlapping spheres.
//!
//! Each sphere is entered in the one cell that holds its centre. Cells are hashed to buckets, and a
//! counting sort puts the entries of each bucket side by side.

use std::ops::Range;

use bevy_math::{IVec3, Vec3A, Vec4};

use super::solver::buffers::clear_for;
use crate::{random::mix, simd::bits_of};

/// How many entries a query tests before it passes on those that overlap, with a bit for each.
const BATCH: usize = 32;

/// A run of entries this long is taken to be a heap of spheres at one place.
const CROWDED: usize = 256;
/// A limited query tests only this many entries of such a run.
const SAMPLED: usize = 48;

/// Limits the results of a query, so that one in a heap stays short.
#[derive(Clone, Copy)]
struct Quota {
    /// The query stops after about this many results.
    max_results: usize,
    /// Where it starts in a crowded run. Queries that differ in this find different spheres.
    start: Option<usize>,
}

impl Quota {
    const UNLIMITED: Self = Self { max_results: usize::MAX, start: None };

    fn new(max_results: usize, seed: u32) -> Self {
        Self { max_results, start: (max_results < usize::MAX).then_some(mix(seed) as usize) }
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    /// The y and z of its cell.
    row: (i32, i32),
    radius: f32,
    index: u32,
}

/// The y and z of the row of cells that a run of entries was looked up for, if there is one.
type Row = Option<(i32, i32)>;

/// The part of a run that a query tests.
#[inline(always)]
fn sample(run: Range<usize>, start: Option<usize>) -> Range<usize> {
    match start {
        Some(start) if run.len() >= CROWDED => {
            let first = run.start + start % (run.len() - SAMPLED + 1);
            first..first + SAMPLED
        }
        _ => run,
    }
}

#[derive(Debug, Default)]
pub(crate) struct SpatialHash {
    /// The spheres, in order of bucket.
    entries: Vec<Entry>,
    /// Their x, y, z and radius, with padding, so that four are tested at once.
    columns: [Vec<f32>; 4],
    /// The index of each bucket's first entry, followed by the number of entries.
    starts: Vec<u32>,
    inverse_cell_size: f32,
    /// The corners of the box of cells that hold any entry.
    min_cell: IVec3,
    max_cell: IVec3,
    /// The radius of the largest sphere.
    max_radius: f32,
}

impl SpatialHash {
    /// Replaces the contents with the given spheres: an index, a centre and a radius for each.
    pub fn fill(&mut self, spheres: impl Iterator<Item = (u32, Vec3A, f32)> + Clone) {
        let (mut count, mut sum, mut largest) = (0usize, 0.0, 0.0f32);
        for (_, _, radius) in spheres.clone() {
            count += 1;
            sum += radius;
            largest = largest.max(radius);
        }
        // The cell size suits the mean sphere. A much larger one searches more cells.
        self.inverse_cell_size =
            1.0 / (2.0 * largest).min(3.0 * sum / count.max(1) as f32).max(1e-6);
        self.max_radius = largest;
        let buckets = (2 * count).next_power_of_two().max(64);
        clear_for(&mut self.starts, buckets + 1);
        self.starts.resize(buckets + 1, 0);
        if self.entries.capacity() < count {
            clear_for(&mut self.entries, count);
        }
        self.entries.resize(count, Entry::default());
        for column in &mut self.columns {
            if column.capacity() < count + 3 {
                clear_for(column, count + 3);
            }
            column.resize(count + 3, 0.0);
        }

        self.min_cell = IVec3::MAX;
        self.max_cell = IVec3::MIN;
        for (_, center, _) in spheres.clone() {
            let cell = self.cell(center);
            self.min_cell = self.min_cell.min(cell);
            self.max_cell = self.max_cell.max(cell);
            let bucket = self.bucket(cell);
            self.starts[bucket] += 1;
        }
        // A prefix sum gives the end of each bucket, and filling it backwards leaves its start.
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        for (index, center, radius) in spheres {
            let cell = self.cell(center);
            let bucket = self.bucket(cell);
            self.starts[bucket] -= 1;
            let place = self.starts[bucket] as usize;
            self.entries[place] = Entry { row: (cell.y, cell.z), radius, index };
            for (column, number) in self.columns.iter_mut().zip(center.extend(radius).to_array()) {
                column[place] = number;
            }
        }
    }

    fn cell(&self, point: Vec3A) -> IVec3 {
        const FAR: f32 = (1 << 29) as f32;
        (point * self.inverse_cell_size)
            .clamp(Vec3A::splat(-FAR), Vec3A::splat(FAR))
            .floor()
            .as_ivec3()
    }

    /// Cells along x have consecutive buckets, so a row of them is one run of entries.
    fn bucket(&self, cell: IVec3) -> usize {
        let row = cell.y.wrapping_mul(0x2f0b_4c47).wrapping_add(cell.z.wrapping_mul(0x6889_f2ad));
        (row >> 8).wrapping_add(cell.x) as usize & (self.starts.len() - 2)
    }

    /// Calls `each` with the index of every sphere that overlaps the given one.
    #[inline]
    pub fn overlapping(&self, center: Vec3A, radius: f32, each: impl FnMut(u32)) {
        self.search(center, radius, self.max_radius, |_| true, Quota::UNLIMITED, each);
    }

    /// Like [`overlapping`](Self::overlapping), but it stops after about `max_results`, and `seed`
    /// chooses which of a heap it finds. Returns how many spheres it tested.
    #[inline]
    pub fn some_overlapping(
        &self,
        seed: u32,
        center: Vec3A,
        radius: f32,
        max_results: usize,
        each: impl FnMut(u32),
    ) -> usize {
        self.search(center, radius, self.max_radius, |_| true, Quota::new(max_results, seed), each)
    }

    /// Calls `each` with the wanted spheres that overlap the given one, and returns how many it
    /// tested. It passes over those with a radius above `largest`.
    #[inline(always)]
    fn search(
        &self,
        center: Vec3A,
        radius: f32,
        largest: f32,
        is_wanted: impl Fn(&Entry) -> bool,
        Quota { mut max_results, start }: Quota,
        mut each: impl FnMut(u32),
    ) -> usize {
        let mut tests = 0;
        self.for_each_run(
            center,
            radius + largest,
            start,
            #[inline(always)]
            |run, row| {
                for first in run.clone().step_by(BATCH) {
                    if max_results == 0 {
                        return;
                    }
                    let count = BATCH.min(run.end - first);
                    tests += count;
                    for nth in bits_of(self.overlaps(first, count, center, radius, largest)) {
                        let entry = &self.entries[first + nth];
                        if row.is_none_or(|row| entry.row == row) & is_wanted(entry) {
                            each(entry.index);
                            max_results = max_results.saturating_sub(1);
                        }
                    }
                }
            },
        );
        tests
    }

    /// A bit for each of some entries that overlaps a sphere, and has a radius of at most `largest`.
    #[inline(always)]
    fn overlaps(
        &self,
        first: usize,
        count: usize,
        center: Vec3A,
        radius: f32,
        largest: f32,
    ) -> u64 {
        let fours =
            |nth: usize| self.columns[nth][first..][..count.next_multiple_of(4)].as_chunks().0;
        let (xs, ys, zs, radii) = (fours(0), fours(1), fours(2), fours(3));
        let mut bits = 0;
        for nth in 0..xs.len() {
            let x = Vec4::from_array(xs[nth]) - center.x;
            let y = Vec4::from_array(ys[nth]) - center.y;
            let z = Vec4::from_array(zs[nth]) - center.z;
            let own = Vec4::from_array(radii[nth]);
            let is_near = (x * x + y * y + z * z).cmplt((own + radius) * (own + radius));
            bits |= u64::from((is_near & own.cmple(Vec4::splat(largest))).bitmask()) << (4 * nth);
        }
        bits & ((1 << count) - 1)
    }

    /// Calls `each` with the runs of entries whose centres may be within `distance` of `center`.
    ///
    /// Rows of cells can share buckets, so a run comes with the y and z of the row that is meant.
    /// If there are more cells to visit than entries, all the entries come as one run, with no row.
    #[inline(always)]
    fn for_each_run(
        &self,
        center: Vec3A,
        distance: f32,
        start: Option<usize>,
        mut each: impl FnMut(Range<usize>, Row),
    ) {
        let low = self.cell(center - distance).max(self.min_cell);
        let high = self.cell(center + distance).min(self.max_cell);
        if self.entries.is_empty() || low.cmpgt(high).any() {
            return;
        }
        if (high - low + 1).as_vec3().element_product() > self.entries.len().max(32) as f32 {
            return each(0..self.entries.len(), None);
        }
        let buckets = self.starts.len() - 1;
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                let first = self.bucket(IVec3::new(low.x, y, z));
                let end = first + (high.x - low.x) as usize + 1;
                let run =
                    |from: usize, to: usize| self.starts[from] as usize..self.starts[to] as usize;
                each(sample(run(first, end.min(buckets)), start), Some((y, z)));
                if end > buckets {
                    each(sample(run(0, end - buckets), start), Some((y, z)));
                }
            }
        }
    }

    /// Calls `each` with the smaller spheres that overlap sphere `index`, and stops after about
    /// `max_results`. Ties go by index, so querying every sphere reports each pair once. Returns how
    /// many spheres it tested.
    #[inline]
    pub fn pairs_of(
        &self,
        index: u32,
        center: Vec3A,
        radius: f32,
        max_results: usize,
        each: impl FnMut(u32),
    ) -> usize {
        let is_smaller = |other: &Entry| (other.radius < radius) | (other.index > index);
        self.search(center, radius, radius, is_smaller, Quota::new(max_results, index), each)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Channel, Rng};

    #[test]
    fn it_finds_the_pairs_that_brute_force_finds() {
        let spheres: Vec<(u32, Vec3A, f32)> = (0..1500)
            .map(|index| {
                let draw = |draw| Rng::new(1, index).centered(Channel::Shape, draw);
                let radius = [0.2, 0.2, 0.5 + draw(3), if index % 100 == 3 { 6.0 } else { 0.0 }];
                (index, Vec3A::new(draw(0), draw(1), draw(2)) * 20.0, radius[index as usize % 4])
            })
            .collect();
        let mut grid = SpatialHash::default();
        grid.fill(spheres.iter().copied());
        let (mut found, mut expected) = (Vec::new(), Vec::new());
        for &(a, center, radius) in &spheres {
            grid.pairs_of(a, center, radius, usize::MAX, |b| found.push((a.min(b), a.max(b))));
            let touching =
                spheres.iter().filter(|b| b.0 > a && b.1.distance(center) < radius + b.2);
            expected.extend(touching.map(|b| (a, b.0)));
        }
        found.sort();
        assert!(expected.len() > 1000);
        assert_eq!(found, expected);
    }
}
