//! Notices a cloth that starts partly inside a collider, or has one put there.
//!
//! Contacts move a particle out without giving it speed. But its springs then pull its neighbours after
//! it within one substep, and would throw the whole cloth.

use bevy_math::{
    Vec3A,
    bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
};

use crate::{
    collision::{Collider, ColliderSet},
    particles::{Bounds, Particles},
    pose::Pose,
    simd::SimdLevel,
};

/// Overlaps that differ by less than this many of the cloth's radii stretch it too little to matter.
const TOLERANCE: f32 = 0.25;

/// The colliders that the cloth met in its last step, by their ids, and where that left them.
#[derive(Debug, Default)]
pub(super) struct Arrivals(Vec<(u64, Pose)>);

impl Arrivals {
    /// Whether a collider that has appeared or jumped since the last step overlaps the cloth unevenly.
    pub fn catch_cloth(
        &mut self,
        pool: &Particles,
        colliders: ColliderSet,
        radius: f32,
        simd: SimdLevel,
    ) -> bool {
        let is_new = |collider: &&Collider| {
            let known = self.0.binary_search_by_key(&collider.id, |&(id, _)| id);
            !known.is_ok_and(|nth| self.0[nth].1 == collider.from)
        };
        let mut reach = None;
        let is_caught = colliders.iter().filter(is_new).any(|collider| {
            let reach = reach.get_or_insert_with(|| {
                let Bounds { min, max, .. } = Bounds::of_points(pool.columns().position, simd);
                Aabb3d { min: min.into(), max: max.into() }.grow(Vec3A::splat(radius))
            });
            collider.swept_box().is_none_or(|aabb| aabb.intersects(reach))
                && spread_of_overlaps(pool, collider, radius) > TOLERANCE * radius
        });
        self.0.clear();
        self.0.extend(colliders.iter().map(|collider| (collider.id, collider.to)));
        self.0.sort_unstable_by_key(|&(id, _)| id);
        is_caught
    }
}

/// How much deeper in a collider one particle is than another.
fn spread_of_overlaps(pool: &Particles, collider: &Collider, radius: f32) -> f32 {
    let (columns, frames) = (pool.columns(), [collider.frame(0.0); 2]);
    let (mut least, mut greatest) = (f32::MAX, 0.0f32);
    for index in 0..pool.len() {
        let mut overlap = 0.0f32;
        collider.near(&frames, columns.position_of(index).into(), radius, |touch| {
            overlap = overlap.max(radius - touch.distance);
        });
        (least, greatest) = (least.min(overlap), greatest.max(overlap));
    }
    greatest - least
}
