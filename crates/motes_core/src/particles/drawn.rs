//! Works out where and how particles are drawn, eight at a time.

use bevy_math::Vec3;
use fearless_simd::f32x8;

use super::view::Columns;
use crate::simd::{eight::*, *};

/// A particle as it is drawn: its position and size, and then its fraction of life, its rotation, and
/// the bits of its colour and of a tag.
pub type Drawn = [[f32; 4]; 2];

/// A moment within a pool's last step.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    /// The seconds before the step's end.
    pub rewind: f32,
    /// The length of the step.
    pub dt: f32,
}

impl Moment {
    /// Fills `out` with the particles from `first` on.
    pub fn draw_run(
        self,
        columns: &Columns,
        first: usize,
        tag: u32,
        out: &mut [Drawn],
        level: SimdLevel,
    ) {
        let (whole, rest) = out.as_chunks_mut::<LANES>();
        let after = first + whole.len() * LANES;
        dispatch!(level.get(), simd => {
            let (moment, columns) = (self, *columns);
            for (nth, out) in whole.iter_mut().enumerate() {
                *out = moment.draw(simd, &columns, Run(first + nth * LANES), tag);
            }
        });
        self.draw_listed(columns, after.., tag, rest.iter_mut(), level);
    }

    /// Appends every particle's position to `out`.
    pub fn list_positions(self, columns: &Columns, out: &mut Vec<Vec3>, level: SimdLevel) {
        const BATCH: usize = 256;
        let (mut drawn, len) = ([Drawn::default(); BATCH], columns.key.len());
        for first in (0..len).step_by(BATCH) {
            let drawn = &mut drawn[..BATCH.min(len - first)];
            self.draw_run(columns, first, 0, drawn, level);
            out.extend(drawn.iter().map(|[place, _]| Vec3::from_slice(place)));
        }
    }

    /// Fills `out` with the particles at some indices.
    pub fn draw_listed<'a>(
        self,
        columns: &Columns,
        indices: impl Iterator<Item = usize>,
        tag: u32,
        out: impl Iterator<Item = &'a mut Drawn>,
        level: SimdLevel,
    ) {
        let mut pairs = out.zip(indices);
        dispatch!(level.get(), simd => loop {
            let some: [_; LANES] = std::array::from_fn(|_| pairs.next());
            let Some((_, first)) = some[0] else { break };
            let indices = some.each_ref().map(|pair| pair.as_ref().map_or(first, |pair| pair.1) as u32);
            let drawn = self.draw(simd, columns, indices, tag);
            some.into_iter().flatten().zip(drawn).for_each(|((out, _), drawn)| *out = drawn);
        });
    }

    /// It agrees with [`Columns::position_before`].
    #[inline(always)]
    fn draw<S: Simd>(
        self,
        simd: S,
        columns: &Columns,
        at: impl Picks<LANES>,
        tag: u32,
    ) -> [Drawn; LANES] {
        let (zero, rewind) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, self.rewind));
        let (age, position) =
            (load(simd, at, columns.age), Vec3x8::pick(simd, at, columns.position));
        let position = if columns.previous[0].is_empty() {
            position - Vec3x8::pick(simd, at, columns.velocity) * min(rewind, age)
        } else {
            let part =
                age.simd_gt(0.0).select(min(rewind / min(zero + self.dt, age), zero + 1.0), zero);
            position + (Vec3x8::pick(simd, at, columns.previous) - position) * part
        };
        // One that was not born yet is drawn with no size.
        let size = (age - rewind).simd_lt(-1e-6).select(zero, load(simd, at, columns.size));
        let life = (age - rewind) / max(load(simd, at, columns.lifetime), zero + f32::MIN_POSITIVE);
        let rotation = match columns.rotation {
            [] => zero,
            angles => load(simd, at, angles) - load(simd, at, columns.spin) * rewind,
        };
        let color = match columns.color {
            [] => f32x8::splat(simd, bytemuck::cast(columns.color_of(0))),
            colors => load(simd, at, bytemuck::cast_slice(colors)),
        };
        let near = to_rows([position.0, position.1, position.2, size]);
        let far = to_rows([life, rotation, color, f32x8::splat(simd, f32::from_bits(tag))]);
        std::array::from_fn(|lane| [near[lane], far[lane]])
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, at: impl Picks<LANES>, column: &[f32]) -> f32x8<S> {
    at.load(simd, column)
}
