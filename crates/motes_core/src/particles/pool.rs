//! A pool of particles.

use bevy_ecs::component::Component;
use bevy_math::Vec3;

use super::{
    attribute::{Attribute, Attributes, COLUMN_COUNT, Initial, Presence},
    bounds::Bounds,
    color::Rgba8,
    column::Column,
    removal::{self, Departed, EVICTED, Removal},
    view::{Columns, ColumnsMut, Newborn},
};
use crate::{simd::set_bits, step::StepContext};

/// The seconds of a life that is only a flash.
const FLASH: f32 = 0.25;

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

/// An emitter's live particles: one column for each attribute, oldest first.
///
/// Read them with [`columns`](Self::columns), and change them with
/// [`columns_mut`](Self::columns_mut) from a system between two stages. The columns of an emitter
/// that runs on the GPU are empty, and only [`live`](Self::live) and [`tally`](Self::tally) tell of
/// its particles.
#[derive(Component, Debug, Clone)]
#[component(clone_behavior = Ignore)]
pub struct Particles {
    columns: [Column; COLUMN_COUNT],
    /// The columns of the other attributes are empty.
    stored: Attributes,
    /// The colour of every particle, while there is no colour column.
    pub(crate) shared_color: Rgba8,
    /// The last particles of the columns, from `Spawn` to `Age`.
    pub(crate) newborn: Vec<Newborn>,
    /// One bit for each particle that `Despawn` is removing.
    dead: Vec<u64>,
    keeps: Departed,
    /// How many of the last step's dead lie before the living in each column.
    departed: usize,
    /// Each velocity before the `Force` stage, in a pool that the solver moves.
    pub(crate) before_forces: Vec<Vec3>,
    pub(crate) tally: Tally,
    /// How many were alive on the GPU, at its last readback.
    live_on_gpu: usize,
    /// What `Integrate` measured as it moved them. `None` once they may have changed since.
    pub(crate) bounds: Option<Bounds>,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            columns: std::array::from_fn(|_| Column::default()),
            stored: Attributes::ALWAYS,
            shared_color: Rgba8::default(),
            newborn: Vec::new(),
            dead: Vec::new(),
            keeps: Departed::Dropped,
            departed: 0,
            before_forces: Vec::new(),
            tally: Tally::default(),
            live_on_gpu: 0,
            bounds: None,
        }
    }
}

impl Particles {
    /// How many are alive, on either back end. The GPU's count is a few frames old.
    pub fn live(&self) -> usize {
        self.len() + self.live_on_gpu
    }

    /// How many are in the columns.
    #[inline]
    pub fn len(&self) -> usize {
        self.keys().len()
    }

    /// Whether the columns are empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns, to read.
    #[inline]
    pub fn columns(&self) -> Columns<'_> {
        Columns::new(&self.columns, self.stored, self.shared_color, 0)
    }

    /// The columns, to change.
    #[inline]
    pub fn columns_mut(&mut self) -> ColumnsMut<'_> {
        self.bounds = None;
        ColumnsMut::new(&mut self.columns, self.stored, &mut self.newborn, &mut self.dead)
    }

    /// The index of the live particle with this key.
    #[inline]
    pub fn index_of(&self, key: u32) -> Option<usize> {
        // Keys rise with birth order, though they may wrap.
        let keys = self.keys();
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
        self.store(Attribute::Color.into());
    }

    /// Gives the pool rotation and spin columns, if its emitter did not need them.
    pub fn use_rotation(&mut self) {
        self.store(Attributes::from(Attribute::Rotation) | Attribute::Spin);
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

    #[inline]
    fn keys(&self) -> &[u32] {
        self.columns[Attribute::Key.columns().start].get()
    }
}

/// What the other crates of Motes do to a pool as a whole, and a game may not.
#[doc(hidden)]
impl Particles {
    /// The attributes that it has columns for.
    pub fn stored(&self) -> Attributes {
        self.stored
    }

    /// The columns to draw: those that died in the last step, if a camera may see them, and then
    /// the living.
    #[inline]
    pub fn drawn_columns(&self) -> Columns<'_> {
        Columns::new(&self.columns, self.stored, self.shared_color, self.departed)
    }

    /// How many are in those columns.
    #[inline]
    pub fn drawn_len(&self) -> usize {
        self.departed + self.len()
    }

    /// Whether a particle that lived for so few frames that each one counts is still to be drawn.
    pub fn shows_a_flash(&self) -> bool {
        self.drawn_columns().age[..self.departed].iter().any(|&age| age < FLASH)
    }

    /// Moves every particle, for a floating origin.
    pub fn shift(&mut self, offset: Vec3) {
        let places = [Attribute::Position, Attribute::Previous, Attribute::Home];
        for attribute in places.into_iter().filter(|&it| self.stored.contains(it)) {
            for (column, by) in self.columns[attribute.columns()].iter_mut().zip(offset.to_array())
            {
                column.add(by, self.departed);
            }
        }
        self.bounds = self.bounds.map(|bounds| bounds.shifted(offset));
    }

    /// Starts to store some attributes. The live particles take their initial values.
    pub fn store(&mut self, attributes: Attributes) {
        for attribute in attributes.without(self.stored).iter() {
            self.stored |= attribute;
            self.departed = 0;
            let (len, word) = (self.len(), self.blank_word(attribute));
            for (axis, index) in attribute.columns().enumerate() {
                if let Initial::CopyOf(source) = attribute.initial() {
                    self.columns[index] = self.columns[source.columns().start + axis].clone();
                } else {
                    self.columns[index].grow(len, word, index);
                }
            }
        }
    }

    /// Says that something needs some attributes no longer. Those that are stored only while they
    /// are needed are freed.
    pub fn release(&mut self, attributes: Attributes) {
        for attribute in attributes.iter().filter(|it| it.presence() == Presence::WhileNeeded) {
            self.discard(attribute);
        }
    }

    /// Stores or releases one attribute.
    pub fn store_if(&mut self, attribute: Attribute, is_needed: bool) {
        if is_needed {
            self.store(attribute.into());
        } else {
            self.release(attribute.into());
        }
    }

    /// Appends `count` blank particles, whose keys count up from `first_key`.
    pub fn append(&mut self, count: usize, first_key: u32) {
        let first_new = self.len();
        self.departed = 0;
        for attribute in self.stored.iter() {
            let word = self.blank_word(attribute);
            for index in attribute.columns() {
                self.columns[index].grow(count, word, index);
            }
        }
        let keys = self.columns[Attribute::Key.columns().start].get_mut::<u32>();
        for (nth, key) in (0..).zip(&mut keys[first_new..]) {
            *key = first_key.wrapping_add(nth);
        }
        self.tally.born += count as u64;
    }

    /// Removes every particle, and frees their memory.
    pub fn clear(&mut self) {
        self.tally.died += self.len() as u64;
        self.columns.fill(Column::default());
        self.departed = 0;
        self.newborn = Vec::new();
        self.dead = Vec::new();
        self.before_forces = Vec::new();
    }

    /// Removes every particle, and forgets that there were any.
    pub fn reset(&mut self) {
        self.clear();
        for attribute in [Attribute::Seed, Attribute::Mirror, Attribute::Tint] {
            self.discard(attribute);
        }
        self.tally = Tally::default();
        self.live_on_gpu = 0;
    }

    /// Ends the life of the oldest `count` particles, without setting off any sub-emitter.
    pub fn evict(&mut self, count: usize) {
        let lifetimes = self.columns_mut().lifetime;
        let count = count.min(lifetimes.len());
        lifetimes[..count].fill(EVICTED);
    }

    /// How many particles were born in this step.
    pub fn births(&self) -> usize {
        self.newborn.len()
    }

    /// The bounds that `Integrate` measured, if the particles have not changed since.
    pub fn known_bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// Whether the `Despawn` stage has marked particle `index`.
    pub fn is_marked_dead(&self, index: usize) -> bool {
        self.dead.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// The indices of the particles that the `Despawn` stage has marked, in order.
    pub fn marked_dead(&self) -> impl Iterator<Item = usize> {
        set_bits(&self.dead)
    }

    /// Counts the marked dead, and returns the jobs that remove them. A pool that must move more
    /// than `most` particles gets several.
    pub fn removals(&mut self, most: usize) -> impl Iterator<Item = Removal<'_>> {
        let count: usize = self.dead.iter().map(|word| word.count_ones() as usize).sum();
        if count > 0 && count == self.len() && self.keeps == Departed::Dropped {
            self.clear();
        } else {
            self.tally.died += count as u64;
            self.departed = if self.keeps == Departed::Kept { count } else { 0 };
        }
        let last = self.stored.iter().last().map_or(0, |attribute| attribute.columns().end);
        Removal::split(&mut self.columns[..last], &self.dead, count, self.keeps, most)
    }

    /// Takes in a readback: how many more were born and dropped on the GPU, and how many are alive.
    pub fn add_gpu_counts(&mut self, born: u64, dropped: u64, live: usize) {
        self.tally.born += born;
        self.tally.dropped = self.tally.dropped.saturating_add(dropped);
        self.tally.died = self.tally.born.saturating_sub(live as u64);
        self.live_on_gpu = live;
    }

    /// Blank particles with these keys and every public column, to copy the GPU's particles into.
    pub fn with_keys(keys: impl ExactSizeIterator<Item = u32>, tally: Tally) -> Self {
        let mut pool = Self::default();
        pool.use_colors();
        pool.use_rotation();
        pool.append(keys.len(), 0);
        let column = pool.columns[Attribute::Key.columns().start].get_mut();
        for (own, key) in column.iter_mut().zip(keys) {
            *own = key;
        }
        Self { tally, ..pool }
    }

    /// The bits of one of an attribute's columns, to copy the GPU's particles into.
    pub fn words_mut(&mut self, attribute: Attribute, axis: usize) -> &mut [u32] {
        self.bounds = None;
        self.columns[attribute.columns()][axis].get_mut()
    }

    /// Panics unless the columns agree with each other, and the keys at their ends are in order.
    pub fn validate(&self) {
        for &attribute in Attribute::ALL {
            let expected = if self.stored.contains(attribute) { self.len() } else { 0 };
            for column in &self.columns[attribute.columns()] {
                assert_eq!(column.get::<u32>().len(), expected, "the length of {attribute:?}");
            }
        }
        assert!(self.newborn.len() <= self.len(), "every newborn is in the columns");
        if let [oldest, .., youngest] = self.keys() {
            assert!(youngest.wrapping_sub(*oldest) as usize >= self.len() - 1, "keys rise");
        }
    }
}

impl Particles {
    /// Forgets the last step's dead, and says what is to become of this one's.
    pub(crate) fn begin_step(&mut self, keeps: Departed, step: &StepContext) {
        if self.departed > 0 && self.is_empty() {
            // A flash that has ended between two frames waits to be drawn once.
            if step.is_catching_up {
                let ages = &mut self.columns[Attribute::Age.columns().start];
                return ages.add(step.dt as f32, self.departed);
            }
            self.clear();
        }
        (self.departed, self.keeps) = (0, keeps);
    }

    /// Makes room for the `Despawn` stage's marks.
    pub(crate) fn prepare_dead_mask(&mut self) {
        self.dead.resize(self.len().div_ceil(64), 0);
    }

    /// How many particles will reach their lifetime within `dt`.
    pub(crate) fn count_dying(&self, dt: f32) -> usize {
        let columns = self.columns();
        let lives = columns.age.iter().zip(columns.lifetime);
        lives.filter(|&(age, lifetime)| removal::is_dead(age + dt, *lifetime)).count()
    }

    /// Makes the newborn particles like the rest, once they have aged.
    pub(crate) fn forget_newborn(&mut self) {
        // A large burst leaves behind records that steady emission will not need again.
        let in_use = self.newborn.len();
        self.newborn.clear();
        if self.newborn.capacity() > 8 * in_use.max(1024) {
            self.newborn.shrink_to(2 * in_use);
        }
    }

    fn discard(&mut self, attribute: Attribute) {
        if self.stored.contains(attribute) {
            self.stored = self.stored.without(attribute.into());
            self.columns[attribute.columns()].fill(Column::default());
        }
    }

    fn blank_word(&self, attribute: Attribute) -> u32 {
        match attribute.initial() {
            Initial::SharedColor => bytemuck::cast(self.shared_color),
            Initial::Zero | Initial::CopyOf(_) => 0,
        }
    }
}
