//! The kernels of one step, in the order that they run.
//!
//! Each works on a run of particles and touches nothing else, so the caller may cut a pool into
//! runs and share them among threads as it likes: the result is the same.

mod age;
mod birthplace;
mod bounds;
mod cells;
mod coast;
mod despawn;
mod force;
mod integrate;
mod kill;
pub mod motion;
mod noise;
mod origin;
mod source;
mod steady;
mod surface;
mod timetable;
mod upkeep;
mod vector_field;
mod wander;
mod zone;

pub use age::{age, end_step, grow};
use bevy_math::Vec3;
pub use bounds::{Bounds, columns_in_place, known_bounds, remember_bounds};
pub use cells::Cell;
pub use coast::coast;
pub use despawn::{Removal, mark_dead, ready_marks};
pub use force::{Law, PlacedForce, Wave, limit_speed};
pub use integrate::integrate;
pub use kill::kill;
pub use noise::{NoiseField, Pattern};
pub(crate) use noise::{gusts, over_time};
pub use origin::{Heritage, Origin, advance_odometers};
pub(crate) use source::MAX_PLAYS;
pub use source::{Brood, Edits, Source, Supply};
pub use steady::Steady;
pub use timetable::{Run, TopUp};
pub use upkeep::{
    Adoption, adopt, births, blank_copy, empty, evict, keep_for_look, keep_previous, mirror,
    newborn,
};
pub use vector_field::Volume;
pub use zone::Zone;

use crate::{Pose, SimdLevel, effect::Space};

/// The lifetime of a particle that has given way to the budget. Its death sets nothing off.
const EVICTED: f32 = -1.0;

/// What every kernel knows about the step that a pool is taking.
#[derive(Debug, Clone, Copy)]
pub struct Tick {
    /// The pool's clock at the start of the step, in seconds.
    pub time: f64,
    /// The length of the step, in seconds.
    pub dt: f64,
    /// The emitter's pose at the start of the step.
    pub from: Pose,
    /// The emitter's pose at the end of the step.
    pub to: Pose,
    /// How the emitter's velocity is known.
    pub travel: Travel,
    /// The frame of the pool's positions and velocities.
    pub space: Space,
    /// The instance's own scale. The poses have it already, and the effect's forces take it too.
    pub scale: f32,
    /// The instructions to use.
    pub simd: SimdLevel,
}

/// How an emitter's velocity is known.
#[derive(Debug, Clone, Copy)]
pub enum Travel {
    /// From its poses, times this factor. That is below 1 when a long frame's movement has been
    /// squeezed into fewer steps.
    Measured(f32),
    /// The game has given it, in the world.
    Given(Vec3),
}

impl Default for Tick {
    fn default() -> Self {
        let (from, to) = (Pose::IDENTITY, Pose::IDENTITY);
        Self {
            time: 0.0,
            dt: 0.0,
            from,
            to,
            travel: Travel::Measured(1.0),
            space: Space::World,
            scale: 1.0,
            simd: SimdLevel::Widest,
        }
    }
}

impl Tick {
    /// The frame of the pool's positions and velocities, at the end of the step.
    pub fn pool_pose(&self) -> Pose {
        match self.space {
            Space::World => Pose::IDENTITY,
            Space::Local => self.to,
        }
    }

    /// What is left of the instance's own scale in the pool's frame.
    pub fn pool_scale(&self) -> f32 {
        if self.space == Space::World { self.scale } else { 1.0 }
    }

    /// How far a point of the emitter's frame moves in the world in this step.
    fn shift_of(&self, point: Vec3) -> Vec3 {
        self.to.point(point) - self.from.point(point)
    }

    /// The velocity in the world of a point of the emitter's frame.
    fn velocity_of(&self, point: Vec3) -> Vec3 {
        match self.travel {
            Travel::Measured(factor) => self.shift_of(point) * factor / self.dt as f32,
            Travel::Given(velocity) => velocity,
        }
    }
}
