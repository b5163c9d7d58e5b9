//! Dragging one particle by hand.

use bevy::prelude::*;
use motes_core::{effect::Cloth, particles::Particles};

use crate::pool::PoolStep;

/// On an emitter, a cloth or a structure: drags one of its particles toward a point, as a pointer
/// would. Remove it to let go, and the particle keeps its speed.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Grab {
    /// The particle's key in the entity's `Particles`.
    pub key: u32,
    /// The point, in the world.
    pub target: Vec3,
}

impl Grab {
    /// The part of the way to the target that is covered in a step.
    #[doc(hidden)]
    pub const PULL: f32 = 0.3;

    /// Drags the particle with this key toward `target`.
    pub fn new(key: u32, target: Vec3) -> Self {
        Self { key, target }
    }

    /// Adds `offset` to the target.
    #[doc(hidden)]
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.target += offset;
    }
}

/// A cloth's particle is too light to pull the rest, so a cloth pins it instead.
pub(crate) fn pull(mut pools: Query<(&Grab, &mut Particles, &PoolStep), Without<Cloth>>) {
    for (grab, mut pool, step) in &mut pools {
        if let Some(index) =
            pool.index_of(grab.key).filter(|_| step.is_active() && grab.target.is_finite())
        {
            let target = step.context.pool_pose().to_local().transform_point3(grab.target);
            let mut columns = pool.columns_mut();
            let path = target - columns.position_of(index);
            columns.set_velocity(index, path * (Grab::PULL / step.dt()));
        }
    }
}
