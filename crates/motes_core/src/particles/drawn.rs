//! Works out where and how particles are drawn, eight at a time.

use bevy_math::Vec3;
use fearless_simd::{f32x8, u32x8};

use super::{death::CODES, removal::ROUNDING, slices::vector_at, view::Columns};
use crate::{
    pose::Pose,
    simd::{eight::*, *},
};

/// A particle as it is drawn: its position and size, and then its fraction of life, its rotation, and
/// the bits of its colour and of a tag.
pub type Drawn = [[f32; 4]; 2];

/// The bits of a tag that say whether a particle is mirrored along x, y and z.
pub const MIRROR_BITS: u32 = 7 << 29;

/// Those of them that are set for a particle which is born at this pose.
#[inline]
pub fn mirror_bits(pose: &Pose) -> u32 {
    pose.scale.cmplt(Vec3::ZERO).bitmask() << 29
}

crate::records! {
    /// A moment within a pool's last step, and how its particles are drawn then.
    struct Moment {
        /// The seconds before the step's end.
        rewind: f32,
        /// The length of the step.
        dt: f32,
        /// The seconds since the moment that was last drawn. A particle that was born and has died
        /// since then is still drawn once.
        shutter: f32,
        /// How far the game has moved the emitter beyond where it was at this moment.
        lead: Vec3,
        /// The seconds that it took to do so.
        lag: f32,
        /// The age up to which particles are drawn toward the emitter, to stand in for those that
        /// are not born yet. It may be 0.
        reach: f32,
    }
}

impl Moment {
    /// Where particle `index` is drawn.
    #[inline(always)]
    pub fn position_of(&self, columns: &Columns, index: usize) -> Vec3 {
        let (velocity, age) = (columns.velocity_of(index), columns.age[index]);
        let mut position = columns.position_of(index);
        if columns.previous[0].is_empty() || age == 0.0 {
            position -= velocity * self.rewind.min(age);
        } else {
            let part = (self.rewind / self.dt.min(age)).min(1.0);
            position += (vector_at(&columns.previous, index) - position) * part;
        }
        if self.lead == Vec3::ZERO {
            return position;
        }
        // It goes on along its own path, as far as that keeps it level with the emitter.
        let age = age - self.rewind;
        let level = velocity.dot(self.lead) / velocity.length_squared().max(1e-20);
        let own = velocity * level.min(self.lag + age.min(0.0)).max(0.0);
        if self.reach == 0.0 {
            return position + own;
        }
        position + own.lerp(self.lead, (1.0 - age / self.reach).clamp(0.0, 1.0))
    }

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

    /// It agrees with [`position_of`](Self::position_of).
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
        let mut position = if columns.previous[0].is_empty() {
            position - Vec3x8::pick(simd, at, columns.velocity) * min(rewind, age)
        } else {
            let part =
                age.simd_gt(0.0).select(min(rewind / min(zero + self.dt, age), zero + 1.0), zero);
            position + (Vec3x8::pick(simd, at, columns.previous) - position) * part
        };
        let age = age - rewind;
        if self.lead != Vec3::ZERO {
            position =
                position + self.catch_up(simd, Vec3x8::pick(simd, at, columns.velocity), age);
        }

        // One that a hit has killed has its lifetime negated, and is drawn on its way there.
        let lifetime = load(simd, at, columns.lifetime).abs();
        let life = age / max(lifetime, zero + f32::MIN_POSITIVE);
        let is_born = age.simd_ge(-1e-6);
        let is_alive = is_born & life.simd_lt(1.0 / ROUNDING);
        // A life that falls between this frame and the last is drawn once. So is one between this
        // frame and the next, if the next step will have forgotten it by then.
        let was_missed = is_born & age.simd_lt(self.shutter / ROUNDING - 1e-6);
        let last_chance = f32x8::splat(simd, self.shutter + 1e-6).simd_ge(rewind);
        let will_be_missed = last_chance & !is_born & ((age + rewind) * ROUNDING).simd_ge(lifetime);
        let is_seen = lifetime.simd_gt(CODES) & (is_alive | was_missed | will_be_missed);
        let size = is_seen.select(load(simd, at, columns.size), zero);
        let life = is_alive.select(life, zero + 0.5);
        let rotation = match columns.rotation {
            [] => zero,
            angles => load(simd, at, angles) - load(simd, at, columns.spin) * rewind,
        };
        let color = match columns.color {
            [] => f32x8::splat(simd, bytemuck::cast(columns.color_of(0))),
            colors => load(simd, at, bytemuck::cast_slice(colors)),
        };
        let mut tag = u32x8::splat(simd, tag);
        if !columns.mirror.is_empty() {
            tag |= load(simd, at, bytemuck::cast_slice(columns.mirror)).bitcast::<u32x8<S>>();
        }
        let near = to_rows([position.0, position.1, position.2, size]);
        let far = to_rows([life, rotation, color, tag.bitcast()]);
        std::array::from_fn(|lane| [near[lane], far[lane]])
    }

    /// What moves particles of these ages to where they are relative to the emitter now.
    #[inline(always)]
    fn catch_up<S: Simd>(self, simd: S, velocity: Vec3x8<S>, age: f32x8<S>) -> Vec3x8<S> {
        let zero = f32x8::splat(simd, 0.0);
        let lead = Vec3x8(zero + self.lead.x, zero + self.lead.y, zero + self.lead.z);
        let level = velocity.dot(lead) / max(velocity.dot(velocity), zero + 1e-20);
        let own = velocity * max(min(level, min(age, zero) + self.lag), zero);
        if self.reach == 0.0 {
            return own;
        }
        own + (lead - own) * min(max(age * (-1.0 / self.reach) + 1.0, zero), zero + 1.0)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, at: impl Picks<LANES>, column: &[f32]) -> f32x8<S> {
    at.load(simd, column)
}
