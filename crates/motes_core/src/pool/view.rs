//! A pool's columns, borrowed as slices.

use std::mem::take;

use bevy_math::Vec3;

use super::{Newborn, Particles, Rgba8, slot};

/// A pool's columns. Index `i` of each is the same particle.
///
/// Positions and velocities are in the emitter's `Space`. A column that the emitter does not need
/// is empty.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Columns<'a> {
    /// x, y and z, in units.
    pub position: [&'a [f32]; 3],
    /// x, y and z, in units a second.
    pub velocity: [&'a [f32]; 3],
    /// Seconds since birth.
    pub age: &'a [f32],
    /// The age at which a particle dies.
    pub lifetime: &'a [f32],
    /// The diameter, before `size_over_life`.
    pub size: &'a [f32],
    /// The number of a particle's birth, counted from 0. It identifies the particle.
    pub key: &'a [u32],
    /// The colour, before `color_over_life`. Empty if all share one: see [`Self::color_of`].
    pub color: &'a [Rgba8],
    /// In radians, anticlockwise. Empty if nothing turns.
    pub rotation: &'a [f32],
    /// In radians a second. Empty if nothing turns.
    pub spin: &'a [f32],
    shared_color: Rgba8,
    /// Where each was at the start of the last step. Empty unless it collides or is solved.
    pub(crate) previous: [&'a [f32]; 3],
    /// Which ribbon each belongs to. Empty unless they are drawn as ribbons.
    #[doc(hidden)]
    pub strand: &'a [u32],
    up: [&'a [f32]; 3],
}

/// A pool's columns, to change. The fields are those of [`Columns`].
#[derive(Debug, Default)]
pub struct ColumnsMut<'a> {
    /// x, y and z, in units.
    pub position: [&'a mut [f32]; 3],
    /// x, y and z, in units a second. A force adds its acceleration times `dt` to it.
    pub velocity: [&'a mut [f32]; 3],
    /// Seconds since birth.
    pub age: &'a mut [f32],
    /// The age at which a particle dies. Set it to 0 to kill the particle in this step.
    pub lifetime: &'a mut [f32],
    /// The diameter, before `size_over_life`.
    pub size: &'a mut [f32],
    /// The number of a particle's birth, counted from 0. It identifies the particle.
    pub key: &'a [u32],
    /// The colour. It may be empty until [`Particles::use_colors`].
    pub color: &'a mut [Rgba8],
    /// In radians, anticlockwise. It may be empty until [`Particles::use_rotation`].
    pub rotation: &'a mut [f32],
    /// In radians a second. It may be empty until [`Particles::use_rotation`].
    pub spin: &'a mut [f32],
    pub(crate) home: [&'a mut [f32]; 3],
    pub(crate) previous: [&'a mut [f32]; 3],
    /// The records of the last `newborn.len()` particles.
    pub(crate) newborn: &'a mut [Newborn],
    /// A bit for each particle. It means something only in runs cut at multiples of 64.
    pub(crate) dead: &'a mut [u64],
}

impl Particles {
    /// The columns, to read.
    pub fn columns(&self) -> Columns<'_> {
        let [x, y, z, vx, vy, vz, age, lifetime, size, key, color, rotation, spin, ..] =
            &self.columns;
        let column = |slot: usize| &self.columns[slot];
        let triple = |first: usize| [0, 1, 2].map(|axis| column(first + axis).get());
        Columns {
            position: [x.get(), y.get(), z.get()],
            velocity: [vx.get(), vy.get(), vz.get()],
            age: age.get(),
            lifetime: lifetime.get(),
            size: size.get(),
            key: key.get(),
            color: color.get(),
            rotation: rotation.get(),
            spin: spin.get(),
            shared_color: self.shared_color,
            previous: triple(slot::PREVIOUS.start),
            strand: column(slot::STRAND.start).get(),
            up: triple(slot::UP.start),
        }
    }

    /// The columns, to change.
    #[inline]
    pub fn columns_mut(&mut self) -> ColumnsMut<'_> {
        self.bounds = None;
        self.split()
    }

    #[inline]
    pub(crate) fn split(&mut self) -> ColumnsMut<'_> {
        let [
            x,
            y,
            z,
            vx,
            vy,
            vz,
            age,
            lifetime,
            size,
            key,
            color,
            rotation,
            spin,
            hx,
            hy,
            hz,
            px,
            py,
            pz,
            ..,
        ] = &mut self.columns;
        ColumnsMut {
            position: [x.get_mut(), y.get_mut(), z.get_mut()],
            velocity: [vx.get_mut(), vy.get_mut(), vz.get_mut()],
            age: age.get_mut(),
            lifetime: lifetime.get_mut(),
            size: size.get_mut(),
            key: key.get(),
            color: color.get_mut(),
            rotation: rotation.get_mut(),
            spin: spin.get_mut(),
            home: [hx.get_mut(), hy.get_mut(), hz.get_mut()],
            previous: [px.get_mut(), py.get_mut(), pz.get_mut()],
            newborn: &mut self.newborn,
            dead: &mut self.dead,
        }
    }
}

impl Columns<'_> {
    /// The position of particle `index`.
    #[inline(always)]
    pub fn position_of(&self, index: usize) -> Vec3 {
        get(&self.position, index)
    }

    /// The velocity of particle `index`.
    #[inline(always)]
    pub fn velocity_of(&self, index: usize) -> Vec3 {
        get(&self.velocity, index)
    }

    /// Where particle `index` was `rewind` seconds ago, within the last step, which lasted `dt`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn position_before(&self, index: usize, rewind: f32, dt: f32) -> Vec3 {
        let (position, age) = (self.position_of(index), self.age[index]);
        if self.previous[0].is_empty() || age == 0.0 {
            return position - self.velocity_of(index) * rewind.min(age);
        }
        position + (get(&self.previous, index) - position) * (rewind / dt.min(age)).min(1.0)
    }

    /// The emitter's +y when particle `index` was born, if it is drawn flat on a surface.
    #[doc(hidden)]
    #[inline(always)]
    pub fn up_of(&self, index: usize) -> Vec3 {
        if self.up[0].is_empty() { Vec3::Y } else { get(&self.up, index).normalize_or(Vec3::Y) }
    }

    /// The colour of particle `index`, whether or not there is a colour column.
    #[inline(always)]
    pub fn color_of(&self, index: usize) -> Rgba8 {
        self.color.get(index).copied().unwrap_or(self.shared_color)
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
        get(&self.position, index)
    }

    /// The velocity of particle `index`.
    #[inline(always)]
    pub fn velocity_of(&self, index: usize) -> Vec3 {
        get(&self.velocity, index)
    }

    /// Moves particle `index`.
    #[inline(always)]
    pub fn set_position(&mut self, index: usize, position: Vec3) {
        set(&mut self.position, index, position);
    }

    /// Sets the velocity of particle `index`.
    #[inline(always)]
    pub fn set_velocity(&mut self, index: usize, velocity: Vec3) {
        set(&mut self.velocity, index, velocity);
    }

    /// Cuts the columns into runs of at most `size` particles, to share among threads.
    pub fn chunks(mut self, size: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || (!self.is_empty()).then(|| self.split_off_front(size.max(1))))
    }

    /// How many particles were born before this step.
    pub(crate) fn elders(&self) -> usize {
        self.len() - self.newborn.len()
    }

    pub(crate) fn previous_of(&self, index: usize) -> Vec3 {
        get(&self.previous, index)
    }

    /// Makes the positions the previous ones, if the pool keeps those.
    pub(crate) fn note_previous(&mut self) {
        for (previous, position) in self.previous.iter_mut().zip(&self.position) {
            if !previous.is_empty() {
                previous.copy_from_slice(position);
            }
        }
    }

    pub(crate) fn set_home(&mut self, index: usize, home: Vec3) {
        set(&mut self.home, index, home);
    }

    /// A view of the same particles, which can be cut up and leave this one whole.
    pub(crate) fn reborrow(&mut self) -> ColumnsMut<'_> {
        ColumnsMut {
            position: self.position.each_mut().map(|axis| &mut **axis),
            velocity: self.velocity.each_mut().map(|axis| &mut **axis),
            age: self.age,
            lifetime: self.lifetime,
            size: self.size,
            key: self.key,
            color: self.color,
            rotation: self.rotation,
            spin: self.spin,
            home: self.home.each_mut().map(|axis| &mut **axis),
            previous: self.previous.each_mut().map(|axis| &mut **axis),
            newborn: self.newborn,
            dead: self.dead,
        }
    }

    /// Removes up to `count` of the oldest particles from this view, and returns a view of them.
    pub(crate) fn split_off_front(&mut self, count: usize) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            let count = count.min(slice.len());
            let (front, back) = take(slice).split_at_mut(count);
            *slice = back;
            front
        }
        let count = count.min(self.len());
        let newborn = count.saturating_sub(self.elders());
        let key;
        (key, self.key) = self.key.split_at(count);
        Self {
            position: self.position.each_mut().map(|axis| front(axis, count)),
            velocity: self.velocity.each_mut().map(|axis| front(axis, count)),
            age: front(&mut self.age, count),
            lifetime: front(&mut self.lifetime, count),
            size: front(&mut self.size, count),
            key,
            color: front(&mut self.color, count),
            rotation: front(&mut self.rotation, count),
            spin: front(&mut self.spin, count),
            home: self.home.each_mut().map(|axis| front(axis, count)),
            previous: self.previous.each_mut().map(|axis| front(axis, count)),
            newborn: front(&mut self.newborn, newborn),
            dead: front(&mut self.dead, count.div_ceil(64)),
        }
    }
}

#[inline(always)]
fn get([x, y, z]: &[impl AsRef<[f32]>; 3], index: usize) -> Vec3 {
    Vec3::new(x.as_ref()[index], y.as_ref()[index], z.as_ref()[index])
}

#[inline(always)]
fn set([x, y, z]: &mut [&mut [f32]; 3], index: usize, value: Vec3) {
    (x[index], y[index], z[index]) = value.into();
}
