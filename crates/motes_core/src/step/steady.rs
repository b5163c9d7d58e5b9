//! The forces that are the same everywhere.

use bevy_math::Vec3;

use super::{PlacedForce, Tick};
use crate::{
    ColumnsMut,
    effect::{Force, Space},
    simd::*,
};

/// The forces that are the same everywhere, summed: gravity, wind and drag. However many there
/// are, they cost one pass, which solves the velocity exactly.
#[derive(Debug, Clone, Copy, Default)]
pub struct Steady {
    /// In the pool's frame.
    pub acceleration: Vec3,
    /// The sum of the rates.
    pub drag: f32,
}

impl Steady {
    /// Sums the steady ones among `forces`.
    pub fn of<'a>(forces: impl Iterator<Item = PlacedForce<'a>>, tick: &Tick) -> Self {
        let mut sum = Self::default();
        for placed in forces.filter(|placed| placed.zone.is_none()) {
            match (placed.force, placed.uniform()) {
                (Force::Drag(drag), _) => sum.drag += drag.rate,
                (_, Some(acceleration)) => sum.acceleration += acceleration * placed.scale,
                _ => {}
            }
        }
        if tick.space == Space::Local {
            sum.acceleration = tick.to.to_local().transform_vector3(sum.acceleration);
        }
        sum
    }

    /// What the drag leaves of a velocity after a time `dt`, and the velocity that a unit
    /// acceleration gives against it.
    pub fn decay(&self, dt: f64) -> (f32, f64) {
        let drag = f64::from(self.drag);
        let lost = -libm::expm1(-drag * dt);
        ((1.0 - lost) as f32, if drag > 0.0 { lost / drag } else { dt })
    }

    /// Advances dv/dt = acceleration - drag × v by one step.
    pub fn apply(&self, columns: &mut ColumnsMut, tick: &Tick) {
        let (kept, time) = self.decay(tick.dt);
        let gained = self.acceleration * time as f32;
        if kept < 1.0 || gained != Vec3::ZERO {
            dispatch!(tick.simd.get(), simd => decay(simd, columns, kept, gained));
        }
    }
}

/// Adding this and taking it away rounds what is far smaller to zero, and changes nothing above 1e-10.
const TINY: f32 = 1e-18;

#[inline(always)]
fn decay<S: Simd>(simd: S, columns: &mut ColumnsMut, kept: f32, gained: Vec3) {
    let len = columns.len();
    let [x, y, z] = &mut columns.velocity;
    let mut velocities = [&mut x[..len], &mut y[..len], &mut z[..len]];
    for_lanes!(simd, len, |lanes| {
        let next = lanes.load3(&velocities).times(kept).plus(gained);
        // Drag alone would end in subnormal numbers, which some processors handle very slowly.
        lanes.store3(&mut velocities, next.plus(Vec3::splat(TINY)).plus(Vec3::splat(-TINY)));
    });
}
