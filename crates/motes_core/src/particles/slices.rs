//! One attribute's columns, borrowed as slices.

use bevy_math::Vec3;
use bytemuck::Pod;

use super::{
    attribute::Attribute,
    storage::{ColumnCursor, Storage, split_off_front},
};

/// The type of an element's slices: `slices!(Vec3, &'a)` or `slices!(Vec3, &'a mut)`.
macro_rules! slices {
    (Float, $($borrow:tt)+) => { $($borrow)+ [f32] };
    (Vec3, $($borrow:tt)+) => { [$($borrow)+ [f32]; 3] };
    (Word, $($borrow:tt)+) => { $($borrow)+ [u32] };
    (Id, &$life:lifetime $(mut)?) => { &$life [u32] };
    (Color, $($borrow:tt)+) => { $($borrow)+ [super::color::Rgba8] };
}
pub(super) use slices;

/// An attribute's slices, to read.
pub(super) trait Slices<'a> {
    /// They start with `departed` particles that have been removed.
    fn of(storage: &'a Storage, attribute: Attribute, departed: usize) -> Self;
}

impl<'a, T: Pod> Slices<'a> for &'a [T] {
    #[inline(always)]
    fn of(storage: &'a Storage, attribute: Attribute, departed: usize) -> Self {
        bytemuck::cast_slice(storage.column(attribute, 0, departed))
    }
}

impl<'a> Slices<'a> for [&'a [f32]; 3] {
    #[inline(always)]
    fn of(storage: &'a Storage, attribute: Attribute, departed: usize) -> Self {
        let axis = |axis| bytemuck::cast_slice(storage.column(attribute, axis, departed));
        [axis(0), axis(1), axis(2)]
    }
}

/// An attribute's slices in a view that can be changed and cut up.
pub(super) trait SlicesMut<'a> {
    type Reborrowed<'b>
    where
        Self: 'b;

    /// Takes its columns from the front of a pool's. It has none unless it `is_stored`.
    fn take(columns: &mut ColumnCursor<'a>, is_stored: bool) -> Self;

    /// Borrows all but the first `count` items.
    fn skip(&mut self, count: usize) -> Self::Reborrowed<'_>;

    /// Removes up to `count` items from the front, and returns them.
    fn split_off_front(&mut self, count: usize) -> Self;
}

impl<'a, T: Pod> SlicesMut<'a> for &'a mut [T] {
    type Reborrowed<'b>
        = &'b mut [T]
    where
        Self: 'b;

    #[inline(always)]
    fn take(columns: &mut ColumnCursor<'a>, is_stored: bool) -> Self {
        if is_stored { bytemuck::cast_slice_mut(columns.take()) } else { &mut [] }
    }

    #[inline(always)]
    fn skip(&mut self, count: usize) -> &mut [T] {
        self.get_mut(count..).unwrap_or_default()
    }

    #[inline(always)]
    fn split_off_front(&mut self, count: usize) -> Self {
        split_off_front(self, count)
    }
}

impl<'a> SlicesMut<'a> for &'a [u32] {
    type Reborrowed<'b>
        = &'b [u32]
    where
        Self: 'b;

    #[inline(always)]
    fn take(columns: &mut ColumnCursor<'a>, is_stored: bool) -> Self {
        <&mut [u32]>::take(columns, is_stored)
    }

    #[inline(always)]
    fn skip(&mut self, count: usize) -> &[u32] {
        self.get(count..).unwrap_or_default()
    }

    #[inline(always)]
    fn split_off_front(&mut self, count: usize) -> Self {
        let front;
        (front, *self) = self.split_at(count.min(self.len()));
        front
    }
}

impl<'a> SlicesMut<'a> for [&'a mut [f32]; 3] {
    type Reborrowed<'b>
        = [&'b mut [f32]; 3]
    where
        Self: 'b;

    #[inline(always)]
    fn take(columns: &mut ColumnCursor<'a>, is_stored: bool) -> Self {
        let mut next = || <&mut [f32]>::take(columns, is_stored);
        [next(), next(), next()]
    }

    #[inline(always)]
    fn skip(&mut self, count: usize) -> [&mut [f32]; 3] {
        let [x, y, z] = self;
        [x.skip(count), y.skip(count), z.skip(count)]
    }

    #[inline(always)]
    fn split_off_front(&mut self, count: usize) -> Self {
        let [x, y, z] = self;
        [split_off_front(x, count), split_off_front(y, count), split_off_front(z, count)]
    }
}

/// One particle's value of a vector attribute.
#[inline(always)]
pub(crate) fn vector_at([x, y, z]: &[impl AsRef<[f32]>; 3], index: usize) -> Vec3 {
    Vec3::new(x.as_ref()[index], y.as_ref()[index], z.as_ref()[index])
}

/// Sets one particle's value of a vector attribute.
#[inline(always)]
pub(crate) fn set_vector_at([x, y, z]: &mut [&mut [f32]; 3], index: usize, value: Vec3) {
    (x[index], y[index], z[index]) = value.into();
}
