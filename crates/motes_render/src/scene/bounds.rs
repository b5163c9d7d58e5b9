//! The box that an emitter's particles are drawn in.

use bevy::{ecs::query::QueryData, math::bounding::Aabb3d, prelude::*};
use motes_core::particles::Bounds;
use motes_ecs::{
    MotesSettings,
    jobs::{self, CHUNK, SharedBounds},
};

use crate::{
    appearance::resolve::{Appearance, Resolved},
    instance::{GeneratedInstances, bounds_around},
    pool::{Pool, PoolItem},
};

/// The particles that one thread measures at a time.
const JOB_SIZE: usize = 4 * CHUNK;

/// The box in the world that holds an emitter's particles as they are drawn, size and all. An
/// emitter whose box is outside a view is not drawn there, and is simulated all the same. That
/// of an emitter on the GPU is a few frames old, so it is culled by a box twice as large.
#[derive(Component, Debug, Default)]
pub struct ParticleBounds {
    world: Option<Aabb3d>,
    /// What the threads have measured so far in this frame, in the pool's frame.
    measured: SharedBounds,
}

impl ParticleBounds {
    /// The box, or `None` while there is nothing to draw.
    pub fn get(&self) -> Option<Aabb3d> {
        self.world
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Bounded {
    bounds: &'static mut ParticleBounds,
    appearance: &'static Appearance,
    pool: Option<Pool>,
    generated: Option<&'static GeneratedInstances>,
}

pub(crate) fn measure(mut entities: Query<Bounded>, settings: Res<MotesSettings>) {
    measure_unknown(&entities, &settings);
    for mut entity in &mut entities {
        entity.bounds.world = world_bounds(&mut entity);
    }
}

/// The bounds that the last step left in a pool. They do not hold streaks, and a pool that was
/// written to after it moved has none.
fn from_last_step(pool: &PoolItem, look: &Resolved) -> Option<Bounds> {
    pool.particles.known_bounds().filter(|_| look.streak == 0.0)
}

/// Measures the pools whose bounds the last step did not leave, on all threads.
fn measure_unknown(entities: &Query<Bounded>, settings: &MotesSettings) {
    let unknown = || {
        entities.iter().filter_map(|entity| {
            let (pool, look) = (entity.pool?, entity.appearance.look.as_ref()?);
            let is_unknown = !look.is_generated()
                && pool.cloth.is_none()
                && from_last_step(&pool, look).is_none();
            is_unknown.then_some((&entity.bounds.measured, pool.particles, pool.step, look.streak))
        })
    };
    let work = unknown().map(|(_, particles, ..)| particles.drawn_len()).sum();
    let jobs = unknown().flat_map(|pool @ (_, particles, ..)| {
        (0..particles.drawn_len()).step_by(JOB_SIZE).map(move |start| (pool, start))
    });
    jobs::run(settings, work, jobs, |((measured, particles, step, streak), start)| {
        let range = start..particles.drawn_len().min(start + JOB_SIZE);
        measured.add(Bounds::of(
            &particles.drawn_columns(),
            range,
            step.rewind(),
            streak,
            settings.simd,
        ));
    });
}

fn world_bounds(entity: &mut BoundedItem) -> Option<Aabb3d> {
    let look = entity.appearance.look.as_ref()?;
    let from_gpu = entity.pool.and_then(|pool| pool.gpu_bounds());
    if look.is_generated() && from_gpu.is_none() {
        return entity.generated?.bounds;
    }
    let pool = entity.pool?;
    if let Some(cloth) = pool.cloth {
        return bounds_around(
            cloth.drawn.iter().copied(),
            cloth.instance.settings().size * look.reach,
        );
    }
    let own = from_last_step(&pool, look).unwrap_or_else(|| entity.bounds.measured.take());
    if pool.particles.live() + pool.particles.drawn_len() == 0 {
        return None;
    }

    // The half extents of a transformed box are |M| times its own.
    let (local, frame) = (from_gpu.unwrap_or(own), pool.frame());
    let scale = if look.any(|program| program.is_varied) {
        pool.particles.drawn_columns().greatest_scale()
    } else {
        1.0
    };
    let (matrix, reach) =
        (frame.to_world().matrix3, local.size * scale * pool.size_over_life().peak() * look.reach);
    // A ball of radius 1 is stretched along each axis to the length of that row of M.
    let stretch = Vec3::from_array([0, 1, 2].map(|row| matrix.row(row).length()));
    let margin =
        reach * stretch.max(Vec3::splat(frame.size_scale())) + pool.step.moment().lead.length();
    let half = matrix.abs() * ((local.max - local.min) / 2.0) + margin;
    let center = frame.point(local.min.midpoint(local.max));
    (center.is_finite() && half.is_finite()).then(|| Aabb3d::new(center, half))
}
