//! Divides the work of the `Force` stage among the substeps.
//!
//! The `Force` stage changes each velocity once, for the whole step. The solver compares the
//! velocities before and after it, and applies the difference again a substep at a time.

use std::ops::{Mul, Sub};

use crate::{
    modules::{Decay, UniformForces},
    particles::Particles,
};

/// Saves a pool's velocities. Call it before the `Force` stage, for each pool in an island.
pub fn save_velocities(pool: &mut Particles) {
    let mut saved = std::mem::take(&mut pool.before_forces);
    saved.clear();
    let columns = pool.columns();
    saved.extend((0..pool.len()).map(|index| columns.velocity_of(index)));
    pool.before_forces = saved;
}

/// The coefficients with which each substep does `v = v * decay + gain`.
///
/// Under dv/dt = a - kv, a time t gives v(t) = v(0) e^(-kt) + a (1 - e^(-kt)) / k. The first term
/// is kept apart from the second, so that drag acts on the velocity that the constraints have left.
#[derive(Debug, Clone, Copy)]
pub struct SubstepForces {
    /// The factor by which drag scales a velocity in a substep: e^(-kh).
    pub decay: f32,
    /// The same factor for the whole step.
    step_decay: f32,
    /// The velocity that an acceleration gives in a substep, as a fraction of that in the step.
    pub fraction: f32,
    /// How far the mean velocity over a substep lags the final one, as a fraction of the change.
    /// With no drag it is a half.
    pub lag: f32,
}

impl SubstepForces {
    /// The coefficients for substeps of `h` seconds, in a step of `dt`.
    pub fn new(uniform: &UniformForces, dt: f32, h: f32) -> Self {
        let (step, substep) = (Decay::new(uniform.drag, dt), Decay::new(uniform.drag, h));
        let (fraction, lag) = (substep.gain / step.gain, substep.early / h);
        Self { decay: substep.kept, step_decay: step.kept, fraction, lag }
    }

    /// The same forces, with no velocity carried from one substep to the next.
    pub(crate) fn without_inertia(self) -> Self {
        Self { decay: 0.0, ..self }
    }

    /// The velocity gained in each substep, given a velocity before and after the `Force` stage.
    pub(crate) fn gain<V>(&self, before: V, after: V) -> V
    where
        V: Sub<Output = V> + Mul<f32, Output = V>,
    {
        (after - before * self.step_decay) * self.fraction
    }
}
