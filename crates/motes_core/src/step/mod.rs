//! The kernels of one step, in the order that they run.
//!
//! Each works on a run of particles and touches nothing else, so the caller may cut a pool into
//! runs and share them among threads as it likes: the result is the same.

mod age;
mod birthplace;
mod bounds;
mod cells;
mod despawn;
mod force;
mod integrate;
mod kill;
pub mod motion;
mod noise;
mod source;
mod timetable;
mod upkeep;
mod wander;

pub use age::{age, end_step, grow};
pub use bounds::{Bounds, columns_in_place, known_bounds, remember_bounds};
pub use despawn::{Removal, Scan};
pub use force::{PlacedForce, Steady};
pub use integrate::{integrate, note_birth_velocity};
pub use kill::kill;
pub(crate) use noise::gusts;
pub use source::Source;
pub use upkeep::{Adoption, adopt, empty, keep_previous, newborn};

use crate::{Pose, SimdLevel, effect::Space};

/// What every kernel knows about the step that a pool is taking.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tick {
    /// The pool's clock at the start of the step, in seconds.
    pub time: f64,
    /// The length of the step, in seconds.
    pub dt: f64,
    /// The emitter's pose at the start of the step.
    pub from: Pose,
    /// The emitter's pose at the end of the step.
    pub to: Pose,
    /// The frame of the pool's positions and velocities.
    pub space: Space,
    /// The instructions to use.
    pub simd: SimdLevel,
}

impl Tick {
    /// The frame of the pool's positions and velocities, at the end of the step.
    pub fn pool_pose(&self) -> Pose {
        match self.space {
            Space::World => Pose::IDENTITY,
            Space::Local => self.to,
        }
    }
}
