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

    /// What it does in a step, if anything.
    pub(super) fn kick(&self, tick: &Tick) -> Option<Kick> {
        let (kept, time) = self.decay(tick.dt);
        let gained = self.acceleration * time as f32;
        (kept < 1.0 || gained != Vec3::ZERO).then_some(Kick { kept, gained })
    }

    /// Advances dv/dt = acceleration - drag × v by one step.
    pub fn apply(&self, columns: &mut ColumnsMut, tick: &Tick) {
        if let Some(kick) = self.kick(tick) {
            dispatch!(tick.simd.get(), simd => kick.on_all(simd, columns));
        }
    }
}

/// Adding this and taking it away rounds what is far smaller to zero, and changes nothing above 1e-10.
const TINY: f32 = 1e-18;

/// A step's change of velocity.
#[derive(Clone, Copy)]
pub(super) struct Kick {
    kept: f32,
    gained: Vec3,
}

impl Kick {
    #[inline(always)]
    pub fn on<S: Simd>(self, velocity: Vec3s<S>) -> Vec3s<S> {
        let next = velocity.times(self.kept).plus(self.gained);
        // Drag alone would end in subnormal numbers, which some processors handle very slowly.
        next.plus(Vec3::splat(TINY)).plus(Vec3::splat(-TINY))
    }

    #[inline(always)]
    fn on_all<S: Simd>(self, simd: S, columns: &mut ColumnsMut) {
        let len = columns.len();
        let [x, y, z] = &mut columns.velocity;
        let mut velocities = [&mut x[..len], &mut y[..len], &mut z[..len]];
        for_lanes!(simd, len, |lanes| {
            let next = self.on(lanes.load3(&velocities));
            lanes.store3(&mut velocities, next);
        });
    }
}
