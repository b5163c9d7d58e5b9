//! Removes the dead, keeping the rest in birth order. First [`Scan`] marks them, and then
//! [`Removal`] closes each column's ranks.

use crate::{
    Particles, SimdLevel,
    pool::{Column, slot},
    simd::*,
};

/// Ages are sums of rounded steps. This margin lets a life of 1 s end at 1 s, not a step later.
const ROUNDING: f32 = 1.0 + 1e-5;

/// How many particles will reach their lifetime in this step.
pub(super) fn dying(pool: &Particles, tick: &super::Tick) -> usize {
    let (columns, dt) = (pool.columns(), tick.dt as f32);
    let lives = columns.age.iter().zip(columns.lifetime);
    lives.filter(|&(age, lifetime)| (age + dt) * ROUNDING >= *lifetime).count()
}

/// The search of a run of particles for the dead.
pub struct Scan<'a> {
    age: &'a [f32],
    lifetime: &'a [f32],
    dead: &'a mut [u64],
}

impl<'a> Scan<'a> {
    /// Cuts a pool into runs of about `size` particles.
    pub fn of(pool: &'a mut Particles, size: usize) -> impl Iterator<Item = Self> {
        let words = size.div_ceil(64);
        pool.dead.clear();
        pool.dead.resize(pool.len().div_ceil(64), 0);
        let [ages, lifetimes] = [slot::AGE, slot::LIFETIME].map(|slot| pool.columns[slot].get());
        (ages.chunks(words * 64).zip(lifetimes.chunks(words * 64)))
            .zip(pool.dead.chunks_mut(words))
            .map(|((age, lifetime), dead)| Self { age, lifetime, dead })
    }

    /// Marks the dead.
    pub fn run(self, level: SimdLevel) {
        dispatch!(level.get(), simd => self.run_with(simd));
    }

    #[inline(always)]
    fn run_with<S: Simd>(self, simd: S) {
        let groups = self.age.chunks(64).zip(self.lifetime.chunks(64));
        for ((ages, lifetimes), dead) in groups.zip(self.dead) {
            let mut bits = 0;
            for_lanes!(simd, ages.len(), |lanes| {
                // Asking who is alive counts a NaN as dead.
                let alive = (lanes.load(ages) * ROUNDING).simd_lt(lanes.load(lifetimes));
                bits |= lanes.bits(!alive) << lanes.start;
            });
            *dead = bits;
        }
    }
}

/// The removal of the marked dead from some of a pool's columns.
pub struct Removal<'a> {
    columns: &'a mut [Column],
    dead: &'a [u64],
    /// One past the youngest of the dead.
    end: usize,
}

impl<'a> Removal<'a> {
    /// Whether the scan marked particle `index`.
    pub fn is_dead(pool: &Particles, index: usize) -> bool {
        pool.dead.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// The particles that the scan marked.
    pub fn dead(pool: &Particles) -> impl Iterator<Item = usize> {
        set_bits(&pool.dead)
    }

    /// Counts a scanned pool's dead, and shares its columns among removals. A pool of more than
    /// `size` particles gets several.
    pub fn of(pool: &'a mut Particles, size: usize) -> impl Iterator<Item = Self> {
        let count: usize = pool.dead.iter().map(|word| word.count_ones() as usize).sum();
        if count > 0 && count == pool.len() {
            pool.clear();
        } else {
            pool.tally.died += count as u64;
        }
        let dead = &pool.dead[..];
        let end = (dead.iter().rposition(|&word| word != 0))
            .map_or(0, |word| word * 64 + dead[word].ilog2() as usize + 1);
        let columns = &mut pool.columns[..if end > 0 { slot::COUNT } else { 0 }];
        let together = if end > size { 2 } else { slot::COUNT };
        columns.chunks_mut(together).map(move |columns| Self { columns, dead, end })
    }

    /// Removes the dead.
    pub fn run(self, level: SimdLevel) {
        dispatch!(level.get(), simd => {
            for column in self.columns.iter_mut().filter(|column| column.in_use) {
                column.remove(simd, self.dead, self.end);
            }
        });
    }
}
