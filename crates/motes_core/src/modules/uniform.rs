//! The forces that are the same everywhere.

use bevy_math::Vec3;

use crate::{particles::ColumnsMut, simd::*};

/// Gravity, wind and drag, summed. However many there are, they cost one pass, which solves
/// dv/dt = acceleration - drag × v exactly.
#[derive(Debug, Clone, Copy, Default)]
pub struct UniformForces {
    /// In the pool's frame, once they have been summed for a pool.
    pub acceleration: Vec3,
    /// The sum of the rates.
    pub drag: f32,
}

impl UniformForces {
    /// What the drag leaves of a velocity after a time `dt`, and the velocity that a unit
    /// acceleration gives against it.
    pub fn decay(&self, dt: f64) -> (f32, f64) {
        let drag = f64::from(self.drag);
        let lost = -libm::expm1(-drag * dt);
        ((1.0 - lost) as f32, if drag > 0.0 { lost / drag } else { dt })
    }

    /// What they do in a step, if anything.
    pub(crate) fn velocity_update(&self, dt: f64) -> Option<VelocityUpdate> {
        let (kept, time) = self.decay(dt);
        let gained = self.acceleration * time as f32;
        (kept < 1.0 || gained != Vec3::ZERO).then_some(VelocityUpdate { kept, gained })
    }
}

/// Adding this and taking it away rounds what is far smaller to zero, and changes nothing above 1e-10.
const TINY: f32 = 1e-18;

/// A step's change of velocity: `v * kept + gained`.
#[derive(Clone, Copy)]
pub(crate) struct VelocityUpdate {
    kept: f32,
    gained: Vec3,
}

impl VelocityUpdate {
    #[inline(always)]
    pub fn of<S: Simd>(self, velocity: Vec3s<S>) -> Vec3s<S> {
        let next = velocity.times(self.kept).plus(self.gained);
        // Drag alone would end in subnormal numbers, which some processors handle very slowly.
        next.plus(Vec3::splat(TINY)).plus(Vec3::splat(-TINY))
    }

    /// Updates the particles from index `first` on.
    #[inline(always)]
    pub fn apply<S: Simd>(self, simd: S, columns: &mut ColumnsMut, first: usize) {
        let len = columns.len();
        let [x, y, z] = &mut columns.velocity;
        let mut velocities = [&mut x[first..len], &mut y[first..len], &mut z[first..len]];
        for_lanes!(simd, len - first, |lanes| {
            let next = self.of(lanes.load3(&velocities));
            lanes.store3(&mut velocities, next);
        });
    }
}
