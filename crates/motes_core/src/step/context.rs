//! The clock and the poses of the step that a pool is taking.

use bevy_math::{DVec3, Vec3};

use super::space::Space;
use crate::{pose::Pose, simd::SimdLevel};

/// An effect that is changing size feels its forces at the scale that it would reach in this many seconds.
const GROWTH_TIME: f32 = 2.0;
/// An effect that is smaller than this is hidden, and waiting to grow.
const COLLAPSED: f32 = 5e-4;

/// What every kernel knows about the step that a pool is taking.
#[derive(Debug, Clone, Copy)]
pub struct StepContext {
    /// The pool's clock at the start of the step, in seconds.
    pub time: f64,
    /// The length of the step, in seconds.
    pub dt: f64,
    /// The emitter's pose at the start of the step.
    pub from: Pose,
    /// The emitter's pose at the end of the step.
    pub to: Pose,
    /// How the emitter's velocity is known.
    pub emitter_velocity: EmitterVelocity,
    /// The frame of the pool's positions and velocities.
    pub space: Space,
    /// The instance's own scale. The poses have it already, and the effect's forces take it too.
    pub scale: f32,
    /// How far a floating origin has shifted the pool. Noise is shifted as far.
    pub origin_shift: DVec3,
    /// Whether the pool's last step was in this frame too, and so has not been drawn.
    pub is_catching_up: bool,
    /// The instructions to use.
    pub simd: SimdLevel,
}

/// How an emitter's velocity is known.
#[derive(Debug, Clone, Copy)]
pub enum EmitterVelocity {
    /// From its poses, times this factor. That is below 1 when a long frame's movement has been
    /// squeezed into fewer steps.
    Measured(f32),
    /// The game has given it, in the world.
    Given(Vec3),
}

impl Default for StepContext {
    fn default() -> Self {
        let (from, to) = (Pose::IDENTITY, Pose::IDENTITY);
        Self {
            time: 0.0,
            dt: 0.0,
            from,
            to,
            emitter_velocity: EmitterVelocity::Measured(1.0),
            space: Space::World,
            scale: 1.0,
            origin_shift: DVec3::ZERO,
            is_catching_up: false,
            simd: SimdLevel::Widest,
        }
    }
}

impl StepContext {
    /// The frame of the pool's positions and velocities, at the end of the step.
    pub fn pool_pose(&self) -> Pose {
        match self.space {
            Space::World => Pose::IDENTITY,
            Space::Local => self.to,
        }
    }

    /// The same frame at the start of the step.
    pub fn pool_start_pose(&self) -> Pose {
        match self.space {
            Space::World => Pose::IDENTITY,
            Space::Local => self.from,
        }
    }

    /// The frame through which an acceleration in the world reaches the pool's velocities.
    ///
    /// That is [`pool_pose`](Self::pool_pose) while the scale is steady. An effect that grows from
    /// nothing would magnify what gravity did to it while it was tiny, so it is taken at its full size.
    pub fn force_pose(&self) -> Pose {
        if self.space == Space::World {
            return Pose::IDENTITY;
        }
        let (size, whole) = (self.to.scale.abs(), Vec3::splat(self.scale));
        let rate = (size - self.from.scale.abs()).abs() / (self.dt as f32).max(1e-9);
        let growing = size.max(whole.min(rate * GROWTH_TIME));
        let size = Vec3::select(size.cmplt(whole * COLLAPSED), whole, growing);
        Pose { scale: size * self.to.signs(), ..self.to }
    }

    /// What is left of the instance's own scale in the pool's frame.
    pub fn pool_scale(&self) -> f32 {
        if self.space == Space::World { self.scale } else { 1.0 }
    }

    /// How far a point of the emitter's frame moves in the world in this step.
    pub(crate) fn shift_of(&self, point: Vec3) -> Vec3 {
        self.to.point(point) - self.from.point(point)
    }

    /// The velocity in the world of a point of the emitter's frame.
    pub(crate) fn velocity_of(&self, point: Vec3) -> Vec3 {
        match self.emitter_velocity {
            EmitterVelocity::Measured(factor) => self.shift_of(point) * factor / self.dt as f32,
            EmitterVelocity::Given(velocity) => velocity,
        }
    }
}
