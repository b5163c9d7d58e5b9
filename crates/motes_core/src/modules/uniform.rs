//! The forces that are the same everywhere, and the exact motion under them.

use bevy_math::Vec3;

use crate::simd::*;

/// Gravity, wind and drag, summed. However many there are, they cost one pass, which solves
/// dv/dt = acceleration - drag × v exactly.
#[derive(Debug, Clone, Copy, Default)]
pub struct UniformForces {
    /// In the pool's frame, once they have been summed for a pool.
    pub acceleration: Vec3,
    /// The sum of the rates.
    pub drag: f32,
}

crate::records! {
    /// The solution of dv/dt = a - k v over a time t, for any steady acceleration a. The velocity goes
    /// from v₀ to v₁ = v₀ `kept` + a `gain`, and the particle moves by v₀ `early` + v₁ `late`.
    struct Decay {
        kept: f32,
        gain: f32,
        /// `early` and `late` add up to t. Without drag each is half of it.
        early: f32,
        late: f32,
    }
}

/// Below this z the differences in φ₁ and φ₂ would cancel, so φ₂ is found from its series in -z.
const SERIES_LIMIT: f32 = 0.5;
const PHI2_SERIES: [f32; 6] = [0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0];

impl Decay {
    /// With z = k t, it uses φ₁ = (1 - e⁻ᶻ) / z and φ₂ = (1 - φ₁) / z, as exponential integrators do.
    #[inline]
    pub fn new(drag: f32, time: f32) -> Self {
        let z = drag * time;
        let (kept, phi1, phi2);
        if z < SERIES_LIMIT {
            phi2 = PHI2_SERIES.iter().rfold(0.0, |tail, term| term - z * tail);
            phi1 = 1.0 - z * phi2;
            kept = 1.0 - z * phi1;
        } else {
            kept = libm::expf(-z);
            phi1 = (1.0 - kept) / z;
            phi2 = (1.0 - phi1) / z;
        }
        let late = time * phi2 / phi1;
        Self { kept, gain: time * phi1, early: time - late, late }
    }

    /// Those two of [`new`](Self::new), for a time in each lane.
    #[inline(always)]
    pub(crate) fn gain_and_late<S: Simd>(drag: f32, time: Floats<S>) -> [Floats<S>; 2] {
        let z = time * drag;
        let series = math::polynomial::<S, 6>(-z, PHI2_SERIES);
        let (is_small, closed) = (z.simd_lt(SERIES_LIMIT), math::decayed::<S>(z) / z);
        let phi1 = is_small.select(-(z * series) + 1.0, closed);
        let phi2 = is_small.select(series, (-closed + 1.0) / z);
        [time * phi1, time * phi2 / phi1]
    }

    /// The velocity at the end of the time.
    #[inline(always)]
    pub(crate) fn velocity<S: Simd>(&self, start: Vec3s<S>, acceleration: Vec3) -> Vec3s<S> {
        let end = start.times(self.kept).plus(acceleration * self.gain);
        // Drag alone would end in subnormal numbers, which some processors handle very slowly.
        end.plus(Vec3::splat(TINY)).plus(Vec3::splat(-TINY))
    }
}

/// Adding this and taking it away rounds what is far smaller to zero, and changes nothing above 1e-10.
const TINY: f32 = 1e-18;

#[cfg(test)]
mod tests {
    use super::*;

    #[inline(always)]
    fn first_lane<S: Simd>(simd: S, drag: f32, time: f32) -> [f32; 2] {
        Decay::gain_and_late::<S>(drag, splat(simd, time)).map(|it| it[0])
    }

    #[test]
    fn one_time_and_a_vector_of_them_follow_the_exponential() {
        for drag in [1e-3, 0.3, 1.99, 2.01, 30.0, 1e4] {
            let (k, t) = (f64::from(drag), 0.25);
            let gain = -(-k * t).exp_m1() / k;
            // From rest, a unit acceleration moves a particle by (t - gain) / k.
            let late = (t - gain) / k / gain;
            let one = Decay::new(drag, t as f32);
            let many = dispatch!(SimdLevel::Widest.get(), simd => first_lane(simd, drag, t as f32));
            for found in [[one.gain, one.late], many] {
                for (found, exact) in found.into_iter().zip([gain, late]) {
                    assert!(
                        (f64::from(found) / exact - 1.0).abs() < 2e-6,
                        "{drag}: {found}, {exact}"
                    );
                }
            }
        }
    }
}
