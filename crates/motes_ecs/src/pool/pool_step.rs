//! What a game's system may know about the step that a pool is taking.

use bevy::prelude::*;
use motes_core::{
    particles::{Columns, Moment},
    step::{Space, StepContext},
};

use crate::{clock::StepClock, scene::transform_of};

/// The step that a pool is taking. A system in [`MotesStep`](crate::MotesStep) reads it for the
/// pool's `dt`, which differs from pool to pool with their playback speed.
#[derive(Component, Debug, Default)]
pub struct PoolStep {
    pub(crate) context: StepContext,
    /// Whether it is drawn between its last two steps, as the frame's time says.
    is_interpolated: bool,
    rewind: f32,
    /// The length of the last step that it took.
    last_dt: f32,
}

impl PoolStep {
    /// The length of the step in seconds. It is 0 for a pool that is not active.
    pub fn dt(&self) -> f32 {
        self.context.dt as f32
    }

    /// Whether the pool takes this step. It does not while it is paused or has not started.
    pub fn is_active(&self) -> bool {
        self.context.dt > 0.0
    }

    /// Seconds since the effect started, at the start of the step.
    pub fn time(&self) -> f64 {
        self.context.time
    }

    /// The frame of the pool's positions and velocities.
    pub fn space(&self) -> Space {
        self.context.space
    }

    /// The emitter's transform in the world, at the end of the step.
    pub fn emitter_transform(&self) -> Transform {
        transform_of(self.context.to)
    }

    /// Drawing runs between the last two steps. This is how many seconds it is behind the pool.
    pub fn rewind(&self) -> f32 {
        self.rewind
    }

    /// The moment that is drawn.
    #[doc(hidden)]
    pub fn moment(&self) -> Moment {
        Moment { rewind: self.rewind, dt: self.last_dt }
    }

    /// The effect's time at the moment that is drawn.
    #[doc(hidden)]
    pub fn drawn_time(&self) -> f64 {
        self.context.time + self.context.dt - f64::from(self.rewind)
    }

    /// Where particle `index` of this pool is drawn in this frame, in the pool's space.
    #[inline]
    pub fn drawn_position(&self, columns: &Columns, index: usize) -> Vec3 {
        columns.position_before(index, self.rewind, self.last_dt)
    }

    /// Starts a step, which may be one of some effect's seek.
    pub(crate) fn begin(&mut self, context: StepContext, is_seek: bool) {
        self.context = context;
        // Another effect's seek leaves a pool drawn as it was, and its own leaves it at its end.
        if self.is_active() {
            (self.last_dt, self.rewind) = (self.dt(), 0.0);
            self.is_interpolated = !is_seek;
        } else if !is_seek {
            self.is_interpolated = false;
        }
    }
}

/// A paused pool keeps its place between the steps, so that it stands quite still.
pub(crate) fn interpolate(mut steps: Query<&mut PoolStep>, clock: Res<StepClock>) {
    for mut step in steps.iter_mut().filter(|step| step.is_interpolated) {
        step.rewind = step.last_dt * (1.0 - clock.overstep());
    }
}
