//! A pool's columns, borrowed as slices.

use bevy_math::Vec3;

use super::{
    attribute::{Attribute, Attributes, EXTRA_COLUMNS, attribute_table},
    color::Rgba8,
    slices::{Slices, SlicesMut, set_vector_at, slices, vector_at},
    storage::split_off_front,
    storage::{ColumnCursor, Storage},
};

/// A particle born during this step, which has only part of the step left to live through.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Newborn {
    /// The fraction of the step that is left after its birth.
    pub share: f32,
    /// Its velocity at birth.
    pub velocity: Vec3,
    /// The scale of its emitter at its birth.
    pub scale: f32,
    /// The index of its origin among its spawner's, or else [`Self::AT_EMITTER`].
    pub origin: u32,
    /// What seeds its random values.
    pub seed: u32,
    /// Its place in the order that its births are spaced in.
    pub turn: Turn,
    /// The seconds from the start of its emission, its loop or its spawn event.
    pub cycle_time: f32,
}

/// A birth's place among some that are spread along a shape.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Turn {
    /// Its place, which may be beyond the count.
    pub nth: u32,
    /// How many are born with it in one burst. It is 0 in a stream.
    pub count: u32,
}

impl Newborn {
    /// The origin of a particle that is born at the emitter itself.
    pub const AT_EMITTER: u32 = u32::MAX;
}

macro_rules! declare_views {
    ($(
        $(#[$doc:meta])+
        $visibility:vis $field:ident: $name:ident($element:ident), $presence:ident, $initial:ident $(($source:ident))?;
    )+ [extras] $($extras:tt)+) => {
        /// A pool's columns. Index `i` of each is the same particle.
        ///
        /// Positions and velocities are in the emitter's `Space`. A column that the emitter does
        /// not need is empty.
        #[derive(Debug, Clone, Copy)]
        #[non_exhaustive]
        #[allow(dead_code, reason = "some attributes are read only through `ColumnsMut`")]
        pub struct Columns<'a> {
            $($(#[$doc])+ $visibility $field: slices!($element, &'a),)+
            shared_color: Rgba8,
            /// For the extra attributes.
            storage: &'a Storage,
            /// How many of the last step's dead this view starts with.
            departed: usize,
        }

        /// A pool's columns, to change. The fields are those of [`Columns`].
        #[derive(Debug, Default)]
        pub struct ColumnsMut<'a> {
            $($(#[$doc])+ $visibility $field: slices!($element, &'a mut),)+
            /// The records of the last `newborn.len()` particles.
            pub(crate) newborn: &'a mut [Newborn],
            /// A bit for each particle. It is valid only in chunks cut at multiples of 64.
            pub(crate) dead: &'a mut [u64],
            /// The columns of the extra attributes, if the pool has any.
            extras: Option<[&'a mut [f32]; EXTRA_COLUMNS]>,
        }

        impl<'a> Columns<'a> {
            #[inline]
            pub(super) fn new(storage: &'a Storage, shared_color: Rgba8, departed: usize) -> Self {
                Self {
                    $($field: Slices::of(storage, Attribute::$name, departed),)+
                    shared_color,
                    storage,
                    departed,
                }
            }
        }

        impl<'a> ColumnsMut<'a> {
            #[inline]
            pub(super) fn new(
                storage: &'a mut Storage,
                newborn: &'a mut [Newborn],
                dead: &'a mut [u64],
            ) -> Self {
                let (stored, columns) = (storage.stored(), &mut storage.columns_mut());
                Self {
                    $($field: SlicesMut::take(columns, stored.contains(Attribute::$name)),)+
                    newborn,
                    dead,
                    extras: stored.intersects(Attributes::EXTRAS).then(|| take_extras(columns, stored)),
                }
            }

            /// A view of the same particles, which can be cut up and leave this one whole.
            pub(crate) fn reborrow(&mut self) -> ColumnsMut<'_> {
                ColumnsMut {
                    $($field: SlicesMut::skip(&mut self.$field, 0),)+
                    newborn: self.newborn,
                    dead: self.dead,
                    extras: self.extras.as_mut().map(|all| all.each_mut().map(|it| &mut **it)),
                }
            }

            /// A view of the particles that were born in this step. It has no marks of the dead.
            #[inline]
            pub(crate) fn newborn_alone(&mut self) -> ColumnsMut<'_> {
                let first = self.first_new();
                ColumnsMut {
                    $($field: SlicesMut::skip(&mut self.$field, first),)+
                    newborn: self.newborn,
                    dead: &mut [],
                    extras: self.extras.as_mut().map(|all| all.each_mut().map(|it| it.skip(first))),
                }
            }

            /// Removes up to `count` of the oldest particles from this view, and returns a view of them.
            pub(crate) fn split_off_front(&mut self, count: usize) -> Self {
                let count = count.min(self.len());
                let newborn = count.saturating_sub(self.first_new());
                Self {
                    $($field: SlicesMut::split_off_front(&mut self.$field, count),)+
                    newborn: split_off_front(&mut self.newborn, newborn),
                    dead: split_off_front(&mut self.dead, count.div_ceil(64)),
                    extras: self.extras.as_mut().map(|all| all.each_mut().map(|it| split_off_front(it, count))),
                }
            }
        }
    };
}

attribute_table!(declare_views);

fn take_extras<'a>(
    columns: &mut ColumnCursor<'a>,
    stored: Attributes,
) -> [&'a mut [f32]; EXTRA_COLUMNS] {
    let mut extras = std::array::from_fn(|_| Default::default());
    for (extra, (attribute, _)) in extras.iter_mut().zip(Attributes::EXTRAS.words()) {
        *extra = SlicesMut::take(columns, stored.contains(attribute));
    }
    extras
}

impl<'a> Columns<'a> {
    /// One word of an extra attribute. It is empty if the pool does not store that.
    pub(crate) fn extra(&self, attribute: Attribute, word: usize) -> &'a [f32] {
        bytemuck::cast_slice(self.storage.column(attribute, word, self.departed))
    }

    /// The words of an extra attribute of particle `index`, whether or not the pool stores it.
    #[inline]
    pub(crate) fn extra_of<const N: usize>(&self, attribute: Attribute, index: usize) -> [f32; N] {
        let word = |word| self.extra(attribute, word).get(index).copied();
        std::array::from_fn(|nth| word(nth).unwrap_or(attribute.blank(nth)))
    }

    /// The position of particle `index`.
    #[inline(always)]
    pub fn position_of(&self, index: usize) -> Vec3 {
        vector_at(&self.position, index)
    }

    /// The velocity of particle `index`.
    #[inline(always)]
    pub fn velocity_of(&self, index: usize) -> Vec3 {
        vector_at(&self.velocity, index)
    }

    /// The vector that particle `index` faces along, if its look does.
    #[doc(hidden)]
    #[inline(always)]
    pub fn heading_of(&self, index: usize) -> Vec3 {
        vector_at(if self.heading[0].is_empty() { &self.velocity } else { &self.heading }, index)
    }

    /// The emitter's +y when particle `index` was born, if it is drawn flat on a surface.
    #[doc(hidden)]
    #[inline(always)]
    pub fn up_of(&self, index: usize) -> Vec3 {
        if self.up[0].is_empty() {
            Vec3::Y
        } else {
            vector_at(&self.up, index).normalize_or(Vec3::Y)
        }
    }

    /// The colour of particle `index`, whether or not there is a colour column.
    #[inline(always)]
    pub fn color_of(&self, index: usize) -> Rgba8 {
        self.color.get(index).copied().unwrap_or(self.shared_color)
    }

    /// What seeds the random values of particle `index`.
    pub(crate) fn seed_of(&self, index: usize) -> u32 {
        *self.seed.get(index).unwrap_or(&self.key[index])
    }

    /// How much of its life particle `index` has lived, from 0 to 1.
    #[inline(always)]
    pub fn life_of(&self, index: usize) -> f32 {
        (self.age[index] / self.lifetime[index].max(f32::MIN_POSITIVE)).min(1.0)
    }
}

impl<'a> ColumnsMut<'a> {
    /// How many particles there are.
    pub fn len(&self) -> usize {
        self.key.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.key.is_empty()
    }

    /// The position of particle `index`.
    #[inline(always)]
    pub fn position_of(&self, index: usize) -> Vec3 {
        vector_at(&self.position, index)
    }

    /// The velocity of particle `index`.
    #[inline(always)]
    pub fn velocity_of(&self, index: usize) -> Vec3 {
        vector_at(&self.velocity, index)
    }

    /// Moves particle `index`.
    #[inline(always)]
    pub fn set_position(&mut self, index: usize, position: Vec3) {
        set_vector_at(&mut self.position, index, position);
    }

    /// Sets the velocity of particle `index`.
    #[inline(always)]
    pub fn set_velocity(&mut self, index: usize, velocity: Vec3) {
        set_vector_at(&mut self.velocity, index, velocity);
    }

    /// Cuts the columns into chunks of at most `size` particles, to share among threads.
    pub fn chunks(mut self, size: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || (!self.is_empty()).then(|| self.split_off_front(size.max(1))))
    }

    /// One word of an attribute that holds floats. It is empty if the pool does not store that.
    pub(crate) fn floats(&mut self, attribute: Attribute, word: usize) -> &mut [f32] {
        match attribute {
            Attribute::Position => self.position[word],
            Attribute::Velocity => self.velocity[word],
            Attribute::Previous => self.previous[word],
            Attribute::Age => self.age,
            Attribute::Lifetime => self.lifetime,
            Attribute::Size => self.size,
            Attribute::Rotation => self.rotation,
            Attribute::Spin => self.spin,
            _ => match (&mut self.extras, attribute.first_extra_column()) {
                (Some(extras), Some(first)) => extras[first + word],
                _ => &mut [],
            },
        }
    }

    /// Sets the words of an extra attribute of particle `index`, if the pool stores it.
    #[inline]
    pub(crate) fn set_extra(&mut self, attribute: Attribute, index: usize, words: &[f32]) {
        for (word, &value) in words.iter().enumerate() {
            if let Some(own) = self.floats(attribute, word).get_mut(index) {
                *own = value;
            }
        }
    }

    /// The velocities and the part of them that is carried, if the pool stores that.
    #[inline(always)]
    pub(crate) fn carried(&mut self) -> Option<(&mut [&'a mut [f32]; 3], &mut [&'a mut [f32]; 3])> {
        let first = Attribute::Carried.first_extra_column()?;
        let carried = self.extras.as_mut()?[first..].first_chunk_mut::<3>()?;
        (!carried[0].is_empty()).then_some((&mut self.velocity, carried))
    }

    /// The index of the first particle that was born in this step.
    pub(crate) fn first_new(&self) -> usize {
        self.len() - self.newborn.len()
    }

    pub(crate) fn previous_of(&self, index: usize) -> Vec3 {
        vector_at(&self.previous, index)
    }

    /// Makes the positions the previous ones, if the pool keeps those.
    pub(crate) fn save_previous(&mut self) {
        for (previous, position) in self.previous.iter_mut().zip(&self.position) {
            if !previous.is_empty() {
                previous.copy_from_slice(position);
            }
        }
    }

    /// The part of the step that particle `index` lives through.
    #[inline]
    pub(crate) fn share_of(&self, index: usize) -> f32 {
        index.checked_sub(self.first_new()).map_or(1.0, |nth| self.newborn[nth].share)
    }
}
