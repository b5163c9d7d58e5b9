//! The storage of particles: one column for each attribute.

mod column;
mod view;

use bevy_color::{Color, ColorToPacked, Srgba};
use bevy_ecs::component::Component;
use bevy_math::Vec3;

pub(crate) use column::Column;
pub use view::{Columns, ColumnsMut};

/// A particle's colour: sRGB and straight alpha, a byte each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Rgba8(pub [u8; 4]);

impl Rgba8 {
    pub(crate) fn times(self, other: Self) -> Self {
        let channel = |i: usize| ((u32::from(self.0[i]) * u32::from(other.0[i]) + 127) / 255) as u8;
        Self(std::array::from_fn(channel))
    }
}

impl Default for Rgba8 {
    fn default() -> Self {
        Self([255; 4])
    }
}

impl From<Color> for Rgba8 {
    fn from(color: Color) -> Self {
        Self(color.to_srgba().to_u8_array())
    }
}

impl From<Rgba8> for Color {
    #[inline]
    fn from(color: Rgba8) -> Self {
        Srgba::from_u8_array(color.0).into()
    }
}

/// How many particles a pool has seen since it last started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those born.
    pub born: u64,
    /// Those that have died.
    pub died: u64,
    /// Those not born because the pool was at its capacity.
    pub dropped: u64,
}

/// The columns of a pool, by their place in [`Particles::columns`].
pub(crate) mod slot {
    use std::ops::Range;

    pub const ALWAYS: Range<usize> = 0..10;
    pub const KEY: usize = 9;
    pub const COLOR: Range<usize> = 10..11;
    pub const ROTATION: Range<usize> = 11..13;
    pub const HOME: Range<usize> = 13..16;
    pub const PREVIOUS: Range<usize> = 16..19;
    /// What seeds a particle's random values, in place of its key.
    pub const LINEAGE: Range<usize> = 19..20;
    /// Which ribbon it belongs to.
    pub const STRAND: Range<usize> = 20..21;
    /// How far it has flown.
    pub const TRAVEL: Range<usize> = 21..22;
    /// The emitter's +y at its birth.
    pub const UP: Range<usize> = 22..25;
    pub const COUNT: usize = 25;
}

/// A particle born during this step, which has only part of the step left to live through.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Newborn {
    /// The fraction of the step that is left after its birth.
    pub share: f32,
    /// Its velocity at birth.
    pub velocity: Vec3,
    /// Which of its emitter's sites it is born at.
    pub site: u32,
    /// What seeds its random values.
    pub lineage: u32,
}

impl Newborn {
    /// It is born at the emitter itself.
    pub const NO_SITE: u32 = u32::MAX;
}

/// An emitter's live particles: one column for each attribute, oldest first.
///
/// Read them with [`columns`](Self::columns), and change them with
/// [`columns_mut`](Self::columns_mut) from a system between two stages. The columns of an emitter
/// that runs on the GPU are empty, and only [`live`](Self::live) and [`tally`](Self::tally) tell of
/// its particles.
#[derive(Component, Debug, Clone)]
pub struct Particles {
    pub(crate) columns: [Column; slot::COUNT],
    /// The colour of every particle, while there is no colour column.
    pub(crate) shared_color: Rgba8,
    /// The last particles of the columns, from `Spawn` to `Age`.
    pub(crate) newborn: Vec<Newborn>,
    /// One bit for each particle that `Despawn` is removing.
    pub(crate) dead: Vec<u64>,
    /// Each velocity before the `Force` stage, in a pool that the solver moves.
    pub(crate) before_forces: Vec<Vec3>,
    pub(crate) tally: Tally,
    /// How many were alive on the GPU, when it last told.
    pub(crate) remote: usize,
    /// `None` once the columns have been handed out to be changed.
    pub(crate) bounds: Option<crate::step::Bounds>,
}

impl Default for Particles {
    fn default() -> Self {
        let mut pool = Self {
            columns: Default::default(),
            shared_color: Rgba8::default(),
            newborn: Vec::new(),
            dead: Vec::new(),
            before_forces: Vec::new(),
            tally: Tally::default(),
            remote: 0,
            bounds: None,
        };
        pool.use_columns(slot::ALWAYS, 0);
        pool
    }
}

impl Particles {
    /// How many are alive, on either back end. The GPU's count is a few frames old.
    pub fn live(&self) -> usize {
        self.len() + self.remote
    }

    /// How many are in the columns.
    #[inline]
    pub fn len(&self) -> usize {
        self.columns[slot::KEY].get::<u32>().len()
    }

    /// Whether the columns are empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The index of the live particle with this key.
    #[inline]
    pub fn index_of(&self, key: u32) -> Option<usize> {
        // Keys rise with birth order, though they may wrap.
        let keys: &[u32] = self.columns[slot::KEY].get();
        let oldest = *keys.first()?;
        let nth = |key: u32| key.wrapping_sub(oldest) as usize;
        // Most particles have lost no younger neighbour, and are just here.
        let least = (keys.len() - 1).saturating_sub(nth(*keys.last()?).checked_sub(nth(key))?);
        if keys[least] == key {
            return Some(least);
        }
        let possible = keys.get(least..=nth(key).min(keys.len() - 1))?;
        Some(least + possible.binary_search_by_key(&nth(key), |&key| nth(key)).ok()?)
    }

    /// How many have been born, have died and have been dropped.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Gives the pool a colour column, if its emitter's colours did not need one.
    pub fn use_colors(&mut self) {
        self.use_columns(slot::COLOR, bytemuck::cast(self.shared_color));
    }

    /// Gives the pool rotation and spin columns, if its emitter did not need them.
    pub fn use_rotation(&mut self) {
        self.use_columns(slot::ROTATION, 0);
    }

    /// The bytes of memory that the pool holds, spare room included.
    pub fn memory(&self) -> usize {
        self.columns.iter().map(Column::bytes).sum::<usize>()
            + self.newborn.capacity() * size_of::<Newborn>()
            + self.before_forces.capacity() * size_of::<Vec3>()
            + self.dead.capacity() * size_of::<u64>()
    }

    /// A hash of every bit of every particle, for checking that two runs agree.
    pub fn state_hash(&self) -> u64 {
        // FNV-1a, a word at a time.
        let words = self.columns.iter().flat_map(Column::get::<u32>);
        words.fold(0xcbf2_9ce4_8422_2325, |hash, &word| {
            (hash ^ u64::from(word)).wrapping_mul(0x0100_0000_01b3)
        })
    }

    /// Gives the pool a lineage column. Until then, each particle's lineage is its key.
    pub(crate) fn use_lineage(&mut self) {
        if !self.columns[slot::LINEAGE.start].in_use {
            self.columns[slot::LINEAGE.start] = self.columns[slot::KEY].clone();
        }
    }

    pub(crate) fn lineage_of(&self, index: usize) -> u32 {
        let own = self.columns[slot::LINEAGE.start].get::<u32>().get(index);
        *own.unwrap_or(&self.columns[slot::KEY].get()[index])
    }

    /// Starts using some columns, with `word` for the particles that are alive already.
    pub(crate) fn use_columns(&mut self, slots: std::ops::Range<usize>, word: u32) {
        let len = self.len();
        for slot in slots {
            let column = &mut self.columns[slot];
            if !std::mem::replace(&mut column.in_use, true) {
                column.grow(len, word, slot);
            }
        }
    }

    pub(crate) fn drop_columns(&mut self, slots: std::ops::Range<usize>) {
        self.columns[slots].fill(Column::default());
    }

    /// Appends `count` particles, all zero but for their colour.
    pub(crate) fn grow(&mut self, count: usize) {
        for (slot, column) in self.columns.iter_mut().enumerate().filter(|(_, c)| c.in_use) {
            let is_color = slot::COLOR.contains(&slot);
            column.grow(count, if is_color { bytemuck::cast(self.shared_color) } else { 0 }, slot);
        }
        self.tally.born += count as u64;
    }

    /// Removes every particle, and frees their memory.
    pub(crate) fn clear(&mut self) {
        self.tally.died += self.len() as u64;
        self.columns.iter_mut().for_each(Column::clear);
        self.newborn = Vec::new();
        self.dead = Vec::new();
        self.before_forces = Vec::new();
    }
}
