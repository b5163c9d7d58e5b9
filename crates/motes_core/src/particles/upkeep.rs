//! What Motes does to a pool as a whole: its attributes, its births and its removals.

use bevy_math::Vec3;

use super::{
    attribute::{Attribute, Attributes, Initial, Presence},
    bounds::Bounds,
    color::Rgba8,
    death::EVICTED,
    pool::{Particles, Tally},
    removal::{self, Departed, Removal},
    storage::Storage,
    view::Columns,
};
use crate::{simd::set_bits, step::StepContext};

/// The seconds of a life that is only a flash.
const FLASH: f32 = 0.25;

/// What the other crates of Motes do to a pool as a whole, and a game may not.
#[doc(hidden)]
impl Particles {
    /// The attributes that it has columns for.
    #[inline]
    pub fn stored(&self) -> Attributes {
        self.storage.stored()
    }

    /// The columns to draw: those that died in the last step, if a camera may see them, and then
    /// the living.
    #[inline]
    pub fn drawn_columns(&self) -> Columns<'_> {
        Columns::new(&self.storage, self.shared_color, self.departed)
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
        for attribute in [Attribute::Position, Attribute::Previous, Attribute::Home] {
            for (axis, by) in offset.to_array().into_iter().enumerate() {
                self.add_to_drawn(attribute, axis, by);
            }
        }
        self.bounds = self.bounds.map(|bounds| bounds.shifted(offset));
    }

    /// Starts to store some attributes. The live particles take their initial values.
    #[inline]
    pub fn store(&mut self, attributes: Attributes) {
        self.store_only(self.stored() | attributes);
    }

    /// Says that something needs some attributes no longer. Those that are stored only while they
    /// are needed are freed.
    #[inline]
    pub fn release(&mut self, attributes: Attributes) {
        let freed = attributes.iter().filter(|it| it.presence() == Presence::WhileNeeded);
        self.store_only(self.stored().without(freed.fold(Attributes::NONE, Attributes::with)));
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
        self.storage.grow(count);
        let (stored, shared_color) = (self.stored(), self.shared_color);
        let mut columns = self.storage.columns_mut();
        for (attribute, word) in stored.words() {
            columns.take()[first_new..].fill(blank_word(attribute, word, shared_color));
        }
        let keys = self.storage.column_mut(Attribute::Key, 0, 0);
        for (nth, key) in (0..).zip(&mut keys[first_new..]) {
            *key = first_key.wrapping_add(nth);
        }
        self.tally.born += count as u64;
    }

    /// Removes every particle, and frees their memory.
    pub fn clear(&mut self) {
        self.tally.died += self.len() as u64;
        self.storage = Storage::new(self.stored());
        self.departed = 0;
        self.newborn = Vec::new();
        self.dead = Vec::new();
        self.before_forces = Vec::new();
    }

    /// Removes every particle, and forgets that there were any.
    pub fn reset(&mut self) {
        self.clear();
        let of_births = Attributes::from(Attribute::Seed) | Attribute::Mirror | Attribute::Tint;
        self.store_only(self.stored().without(of_births));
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
        let mut count: usize = self.dead.iter().map(|word| word.count_ones() as usize).sum();
        if count > 0 && count == self.len() && self.keeps == Departed::Dropped {
            self.clear();
            count = 0;
        }
        self.tally.died += count as u64;
        self.departed = if self.keeps == Departed::Kept { count } else { 0 };
        Removal::split(&mut self.storage, &self.dead, count, self.keeps, most)
    }

    /// Takes in a readback: how many more were born and dropped on the GPU, and how many are alive.
    pub fn add_gpu_counts(&mut self, born: u64, dropped: u64, live: usize) {
        self.tally.born += born;
        self.tally.dropped = self.tally.dropped.saturating_add(dropped);
        self.tally.died = self.tally.born.saturating_sub(live as u64);
        self.live_on_gpu = live;
    }

    /// Gives its attributes the names that another pool's have.
    pub fn name_like(&mut self, other: &Self) {
        self.names = other.names;
    }

    /// Blank particles with these keys and every public column, to copy the GPU's particles into.
    pub fn with_keys(keys: impl ExactSizeIterator<Item = u32>, tally: Tally) -> Self {
        let mut pool = Self::default();
        pool.use_colors();
        pool.use_rotation();
        pool.append(keys.len(), 0);
        for (own, key) in pool.words_mut(Attribute::Key, 0).iter_mut().zip(keys) {
            *own = key;
        }
        Self { tally, ..pool }
    }

    /// The bits of one of an attribute's columns, to copy the GPU's particles into.
    pub fn words_mut(&mut self, attribute: Attribute, axis: usize) -> &mut [u32] {
        self.bounds = None;
        self.storage.column_mut(attribute, axis, 0)
    }

    /// Panics unless the keys at the ends of the pool are in order.
    pub fn validate(&self) {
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
                return self.add_to_drawn(Attribute::Age, 0, step.dt as f32);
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
        let floats =
            |attribute| bytemuck::cast_slice::<_, f32>(self.storage.column(attribute, 0, 0));
        let lives = floats(Attribute::Age).iter().zip(floats(Attribute::Lifetime));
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

    /// Adds a number to one word of the living and the departed, if the pool stores it.
    fn add_to_drawn(&mut self, attribute: Attribute, word: usize, number: f32) {
        let column = self.storage.column_mut(attribute, word, self.departed);
        for value in bytemuck::cast_slice_mut::<_, f32>(column) {
            *value += number;
        }
    }

    #[inline]
    fn store_only(&mut self, attributes: Attributes) {
        if attributes != self.stored() {
            self.change_attributes(attributes);
        }
    }

    fn change_attributes(&mut self, attributes: Attributes) {
        let added = attributes.without(self.stored());
        self.storage.change_attributes(attributes);
        self.departed = 0;
        for (attribute, word) in added.words() {
            if let Initial::CopyOf(source) = attribute.initial() {
                self.storage.copy_column(source, attribute, word);
            } else {
                let blank = blank_word(attribute, word, self.shared_color);
                self.storage.column_mut(attribute, word, 0).fill(blank);
            }
        }
    }
}

#[inline]
fn blank_word(attribute: Attribute, word: usize, shared_color: Rgba8) -> u32 {
    match attribute.initial() {
        Initial::SharedColor => bytemuck::cast(shared_color),
        _ => attribute.blank(word).to_bits(),
    }
}
