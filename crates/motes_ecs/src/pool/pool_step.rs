//! What a game's system may know about the step that a pool is taking.

use bevy::prelude::*;
use motes_core::{
    particles::{Columns, Moment},
    step::{Space, StepContext},
};

use crate::{clock::StepClock, scene::transform_of};

/// The most steps by which particles are drawn ahead of themselves, to keep up with their emitter.
const MAX_LAG: f32 = 3.0;
/// Particles up to this many steps old are drawn toward their emitter.
const REACH: f32 = 3.0;

/// The step that a pool is taking. A system in [`MotesStep`](crate::MotesStep) reads it for the
/// pool's `dt`, which differs from pool to pool with their playback speed.
#[derive(Component, Debug, Default)]
pub struct PoolStep {
    pub(crate) context: StepContext,
    /// Whether it is drawn between its last two steps, as the frame's time says.
    is_interpolated: bool,
    /// Whether it has taken a step since it was last drawn.
    awaits_drawing: bool,
    moment: Moment,
    /// The effect's time in the last frame that drew it.
    last_drawn_time: Option<f64>,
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
        self.moment.rewind
    }

    /// The moment that is drawn.
    #[doc(hidden)]
    pub fn moment(&self) -> Moment {
        self.moment
    }

    /// The effect's time at the moment that is drawn.
    #[doc(hidden)]
    pub fn drawn_time(&self) -> f64 {
        self.context.time + self.context.dt - f64::from(self.moment.rewind)
    }

    /// Where particle `index` of this pool is drawn in this frame, in the pool's space.
    #[inline]
    pub fn drawn_position(&self, columns: &Columns, index: usize) -> Vec3 {
        self.moment.position_of(columns, index)
    }

    /// Starts a step, which may be one of some effect's seek.
    pub(crate) fn begin(&mut self, context: StepContext, is_seek: bool) {
        let is_catching_up = self.awaits_drawing && !is_seek;
        self.context =
            StepContext { origin_shift: self.context.origin_shift, is_catching_up, ..context };
        // Another effect's seek leaves a pool drawn as it was, and its own leaves it at its end.
        if self.is_active() {
            self.moment = Moment { dt: self.dt(), ..default() };
            (self.is_interpolated, self.awaits_drawing) = (!is_seek, !is_seek);
            if is_seek {
                self.last_drawn_time = None;
            }
        } else if !is_seek {
            self.is_interpolated = false;
        }
    }

    /// Draws the particles as far ahead as the game has moved their emitter. `poses` are its
    /// positions at the two ends of the step, and now. Those born last reach to it if `is_nozzle`.
    pub(crate) fn catch_up(&mut self, [from, to, now]: [Vec3; 3], is_nozzle: bool) {
        if self.is_interpolated {
            let Moment { rewind, dt, .. } = self.moment;
            let lead = now - (to + (from - to) * (rewind / dt));
            let lag = dt * (lead.length() / from.distance(to).max(1e-9)).min(MAX_LAG);
            let reach = if is_nozzle { REACH * dt } else { 0.0 };
            self.moment = Moment { lead, lag, reach, ..self.moment };
        }
    }

    /// Moves the places that it remembers, for a floating origin.
    pub(crate) fn shift(&mut self, offset: Vec3) {
        self.context.from.translation += offset;
        self.context.to.translation += offset;
        self.context.origin_shift += offset.as_dvec3();
    }
}

/// A paused pool keeps its place between the steps, so that it stands quite still.
pub(crate) fn interpolate(mut steps: Query<&mut PoolStep>, clock: Res<StepClock>) {
    for mut step in steps.iter_mut().filter(|step| step.is_interpolated) {
        let Moment { dt, shutter, .. } = step.moment;
        step.awaits_drawing = false;
        step.moment = Moment { rewind: dt * (1.0 - clock.overstep()), dt, shutter, ..default() };
        let time = step.drawn_time();
        match step.last_drawn_time.replace(time) {
            Some(last) if last == time => {}
            Some(last) if last < time => step.moment.shutter = (time - last) as f32,
            // It has just started, or come from a seek.
            _ => step.moment.shutter = clock.steps_in_frame() as f32 * dt + dt,
        }
    }
}
