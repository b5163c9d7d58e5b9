//! A pool's columns, borrowed as slices.

use bevy_math::Vec3;

use super::{
    attribute::{Attribute, Attributes, COLUMN_COUNT, attribute_table},
    color::Rgba8,
    column::Column,
    slices::{Slices, SlicesMut, set_vector_at, slices, split_off_front, vector_at},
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
}

impl Newborn {
    /// The origin of a particle that is born at the emitter itself.
    pub const AT_EMITTER: u32 = u32::MAX;
}

macro_rules! declare_views {
    ($(
        $(#[$doc:meta])+
        $visibility:vis $field:ident: $name:ident($element:ident), $presence:ident, $initial:ident $(($source:ident))?;
    )+) => {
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
        }

        /// A pool's columns, to change. The fields are those of [`Columns`].
        #[derive(Debug, Default)]
        pub struct ColumnsMut<'a> {
            $($(#[$doc])+ $visibility $field: slices!($element, &'a mut),)+
            /// The records of the last `newborn.len()` particles.
            pub(crate) newborn: &'a mut [Newborn],
            /// A bit for each particle. It is valid only in chunks cut at multiples of 64.
            pub(crate) dead: &'a mut [u64],
            /// The drag of the force fields that each is in. It is empty outside the `Force` stage.
            pub(crate) field_drag: &'a mut [f32],
        }

        impl<'a> Columns<'a> {
            #[inline]
            pub(super) fn new(
                columns: &'a [Column; COLUMN_COUNT],
                stored: Attributes,
                shared_color: Rgba8,
                departed: usize,
            ) -> Self {
                Self {
                    $($field: if stored.contains(Attribute::$name) {
                        Slices::of(&columns[Attribute::$name.columns()], departed)
                    } else {
                        Default::default()
                    },)+
                    shared_color,
                }
            }
        }

        impl<'a> ColumnsMut<'a> {
            #[inline]
            pub(super) fn new(
                columns: &'a mut [Column; COLUMN_COUNT],
                stored: Attributes,
                newborn: &'a mut [Newborn],
                dead: &'a mut [u64],
            ) -> Self {
                let columns = &mut columns.iter_mut();
                Self {
                    $($field: SlicesMut::take(columns, stored.contains(Attribute::$name)),)+
                    newborn,
                    dead,
                    field_drag: &mut [],
                }
            }

            /// A view of the same particles, which can be cut up and leave this one whole.
            pub(crate) fn reborrow(&mut self) -> ColumnsMut<'_> {
                ColumnsMut {
                    $($field: SlicesMut::reborrow(&mut self.$field),)+
                    newborn: self.newborn,
                    dead: self.dead,
                    field_drag: self.field_drag,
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
                    field_drag: split_off_front(&mut self.field_drag, count),
                }
            }
        }
    };
}

attribute_table!(declare_views);

impl Columns<'_> {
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
