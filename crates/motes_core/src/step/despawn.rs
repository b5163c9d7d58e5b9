//! Removes the dead, keeping the rest in birth order. First [`mark_dead`] marks them, and
//! then [`Removal`] closes each column's ranks.

use crate::{
    ColumnsMut, Particles, SimdLevel,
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

/// Makes room in a pool for [`mark_dead`].
pub fn ready_marks(pool: &mut Particles) {
    pool.dead.resize(pool.len().div_ceil(64), 0);
}

/// Marks the dead in a run that starts at a multiple of 64.
pub fn mark_dead(columns: &mut ColumnsMut, tick: &super::Tick) {
    let groups = columns.age.chunks(64).zip(columns.lifetime.chunks(64));
    dispatch!(tick.simd.get(), simd => for ((ages, lifetimes), dead) in groups.zip(&mut *columns.dead) {
        let mut bits = 0;
        for_lanes!(simd, ages.len(), |lanes| {
            bits |= lanes.dead(lanes.load(ages), lanes.load(lifetimes)) << lanes.start;
        });
        *dead = bits;
    });
}

impl<S: Simd> Lanes<S> {
    /// One bit for each particle that has reached its lifetime.
    #[inline(always)]
    pub(super) fn dead(self, age: Floats<S>, lifetime: Floats<S>) -> u64 {
        // Asking who is alive counts a NaN as dead.
        self.bits(!(age * ROUNDING).simd_lt(lifetime))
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
