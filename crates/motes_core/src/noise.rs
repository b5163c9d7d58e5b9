//! Turbulence and curl noise, read from tiling tables that are baked once from Perlin noise.

use std::sync::{LazyLock, OnceLock};

use bevy_math::{DVec3, Vec3, Vec4};
use fearless_simd::f32x8;
use noise::{
    core::perlin::perlin_3d,
    permutationtable::{NoiseHasher, PermutationTable},
};

use crate::{random::mix, simd::*};

/// Perlin cells along a table's side.
const PERIOD: usize = 8;
/// Samples along a table's side. A table then takes 512 KiB, and stays in a core's own cache.
const SIDE: usize = 32;

/// A vector at each sample, padded to four numbers, with a root mean square length of 1.
type Table = [[f32; 4]; SIDE * SIDE * SIDE];

/// A table with its first samples again after its last, so that a cell's corners lie at fixed offsets.
type Padded = [[f32; 4]; ROW * ROW * ROW];
const ROW: usize = SIDE + 1;
const LAST_CORNER: usize = (SIDE - 1) * (ROW * ROW + ROW + 1);

static TURBULENCE: LazyLock<Box<Table>> = LazyLock::new(|| {
    let hashers = [1, 2, 3].map(|seed| Tiling(PermutationTable::new(seed)));
    bake(|sample| {
        Vec3::from([0, 1, 2].map(|axis| {
            // Perlin noise is zero at its cells' corners; each axis has them somewhere else.
            let at =
                |i: usize| (sample[i] * PERIOD) as f64 / SIDE as f64 + 0.125 + axis as f64 / 4.0;
            perlin_3d([at(0), at(1), at(2)].into(), &hashers[axis]) as f32
        }))
    })
});

/// The curl of the turbulence, after Bridson et al., "Curl-Noise for Procedural Fluid Flow".
static CURL: LazyLock<Box<Table>> = LazyLock::new(|| {
    bake(|sample| {
        let [along_x, along_y, along_z] = [0, 1, 2].map(|axis| {
            let (mut ahead, mut behind) = (sample, sample);
            ahead[axis] += 1;
            behind[axis] += SIDE - 1;
            Vec4::from(TURBULENCE[index(ahead)]) - Vec4::from(TURBULENCE[index(behind)])
        });
        Vec3::new(along_y.z - along_z.y, along_z.x - along_x.z, along_x.y - along_y.x)
    })
});

struct Tiling(PermutationTable);

impl NoiseHasher for Tiling {
    fn hash(&self, corner: &[isize]) -> usize {
        self.0.hash(&[0, 1, 2].map(|axis| corner[axis].rem_euclid(PERIOD as isize)))
    }
}

#[inline(always)]
fn index([x, y, z]: [usize; 3]) -> usize {
    ((z % SIDE) * SIDE + y % SIDE) * SIDE + x % SIDE
}

fn bake(field: impl Fn([usize; 3]) -> Vec3) -> Box<Table> {
    let samples = (0..SIDE.pow(3)).map(|i| field([i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE]));
    let samples: Vec<Vec3> = samples.collect();
    let count = samples.len() as f64;
    let mean = (samples.iter().map(|v| v.as_dvec3()).sum::<DVec3>() / count).as_vec3();
    let power = samples.iter().map(|v| f64::from((v - mean).length_squared())).sum::<f64>() / count;
    let scaled = samples.iter().map(|v| ((v - mean) / power.sqrt() as f32).extend(0.0).to_array());
    scaled.collect::<Box<[_]>>().try_into().expect("there is one entry for each sample")
}

/// The way that each octave drifts through its table. They differ, so that their sum churns.
const DRIFT: [[f64; 3]; 4] =
    [[0.48, -0.64, 0.6], [-0.6, -0.48, -0.64], [0.64, 0.6, -0.48], [-0.36, 0.8, 0.48]];

/// A table of noise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// Perlin noise.
    Turbulence,
    /// Its curl.
    Curl,
}

impl Pattern {
    /// Samples along a table's side.
    pub const SIDE: usize = SIDE;

    /// The samples, with x changing fastest.
    pub fn table(self) -> &'static Table {
        match self {
            Self::Turbulence => &TURBULENCE,
            Self::Curl => &CURL,
        }
    }

    #[inline(always)]
    fn padded(self) -> &'static Padded {
        static PADDED: [OnceLock<Box<Padded>>; 2] = [const { OnceLock::new() }; 2];
        PADDED[self as usize].get_or_init(|| {
            let sample = |i: usize| self.table()[index([i % ROW, i / ROW % ROW, i / ROW / ROW])];
            let samples: Box<[_]> = (0..ROW.pow(3)).map(sample).collect();
            samples.try_into().expect("there is one entry for each sample")
        })
    }
}

crate::records! {
    /// Octaves of noise at one moment.
    struct NoiseField {
        /// Where each octave's origin lies in the table. Wrapping keeps it precise for ever.
        origins: [Vec3; 4],
        /// How many of those are in use.
        octaves: u32,
        /// Samples to a unit, in the first octave.
        frequency: f32,
        /// That of the first octave.
        strength: f32,
        /// Multiplies the result.
        axes: Vec3,
    }
}

impl NoiseField {
    /// The field repeats after this many eddies.
    pub const PERIOD: usize = PERIOD;

    /// Noise whose largest eddies are `size` wide. It changes once for each unit of `phase`.
    pub fn new(strength: f32, size: f32, octaves: u32, axes: Vec3, phase: f64) -> Self {
        let travelled = (phase + 10.0) * (SIDE / PERIOD) as f64;
        let mut origins = [Vec3::ZERO; 4];
        for (origin, way) in origins.iter_mut().zip(DRIFT).take(octaves as usize) {
            *origin = wrapped(DVec3::from(way) * travelled);
        }
        Self { origins, octaves, frequency: (SIDE / PERIOD) as f32 / size, strength, axes }
    }

    /// The same noise, moved by `offset`.
    pub(crate) fn shifted(mut self, offset: DVec3) -> Self {
        if offset != DVec3::ZERO {
            let mut samples = offset * f64::from(self.frequency);
            for origin in &mut self.origins {
                *origin -= wrapped(samples);
                samples *= 2.0;
            }
        }
        self
    }

    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, simd: S, pattern: Pattern, position: Vec3s<S>) -> Vec3s<S> {
        let (table, mut frequency, mut weight) = (pattern.padded(), self.frequency, self.strength);
        let mut sum = Vec3s::splat(simd, Vec3::ZERO);
        for &origin in &self.origins[..self.octaves as usize] {
            let sample = interpolate(simd, table, position.times(frequency).plus(origin));
            sum = sum + sample.times(weight);
            (frequency, weight) = (frequency * 2.0, weight * 0.5);
        }
        sum.times_each(self.axes)
    }
}

/// A place less whole tables. It is `%`, which would be a slow call.
fn wrapped(samples: DVec3) -> Vec3 {
    (samples - (samples / SIDE as f64).as_i64vec3().as_dvec3() * SIDE as f64).as_vec3()
}

/// A coordinate's sample in the table, and how far it is toward the next.
#[inline(always)]
fn split<S: Simd>(coordinate: Floats<S>) -> (Floats<S>, Floats<S>) {
    let below = coordinate.floor();
    let wrapped = below - (below * (1.0 / SIDE as f32)).floor() * SIDE as f32;
    (wrapped, coordinate - below)
}

#[inline(always)]
fn interpolate<S: Simd>(simd: S, table: &Padded, at: Vec3s<S>) -> Vec3s<S> {
    /// Two samples that are neighbours along x.
    #[inline(always)]
    fn pair<S: Simd>(simd: S, samples: &[[f32; 4]]) -> f32x8<S> {
        f32x8::from_slice(simd, samples[..2].as_flattened())
    }
    #[inline(always)]
    fn edge<S: Simd>(simd: S, samples: &[[f32; 4]], t: f32) -> f32x8<S> {
        let (low, high) = (pair(simd, samples), pair(simd, &samples[ROW..]));
        low + (high - low) * t
    }

    let ((x, tx), (y, ty), (z, tz)) = (split::<S>(at.x), split::<S>(at.y), split::<S>(at.z));
    let corners: Words<S> = ((z * ROW as f32 + y) * ROW as f32 + x).to_int::<S::i32s>().bitcast();
    let mut rows = [[0.0; 4]; WIDEST];
    for lane in 0..width(simd) {
        let samples = &table[(corners[lane] as usize).min(LAST_CORNER)..];
        let (near, far) =
            (edge(simd, samples, ty[lane]), edge(simd, &samples[ROW * ROW..], ty[lane]));
        let (left, right) = (near + (far - near) * tz[lane]).split();
        rows[lane] = (left + (right - left) * tx[lane]).to_array();
    }
    Vec3s::from_rows(simd, &rows)
}

/// Smooth noise from -1 to 1, which takes a new value at each whole `phase`.
pub(crate) fn over_time(phase: f64) -> f32 {
    let (cell, t) = (phase.floor() as i64 as u32, (phase - phase.floor()) as f32);
    let value = |cell: u32| mix(cell ^ 0x6775_7374) as i32 as f32 / i32::MAX as f32;
    let (a, b) = (value(cell), value(cell.wrapping_add(1)));
    a + (b - a) * t * t * (3.0 - 2.0 * t)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rms_divergence(table: &Table) -> f32 {
        let samples = (0..SIDE.pow(3)).map(|i| [i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE]);
        let squares = samples.map(|sample| {
            let along = |axis: usize| {
                let (mut ahead, mut behind) = (sample, sample);
                ahead[axis] += 1;
                behind[axis] += SIDE - 1;
                table[index(ahead)][axis] - table[index(behind)][axis]
            };
            (along(0) + along(1) + along(2)).powi(2)
        });
        (squares.sum::<f32>() / SIDE.pow(3) as f32).sqrt()
    }

    #[test]
    fn curl_noise_has_no_divergence_and_turbulence_has() {
        assert!(rms_divergence(&CURL) < 1e-5);
        assert!(rms_divergence(&TURBULENCE) > 0.1);
    }
}
