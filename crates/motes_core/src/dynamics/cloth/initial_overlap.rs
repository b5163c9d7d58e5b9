//! Notices a cloth that starts partly inside a collider, or is there after a jump of either.
//!
//! Contacts move a particle out without giving it speed. But its springs then pull its neighbours after
//! it within one substep, and would throw the whole cloth.

use bevy_math::{
    Vec3, Vec3A,
    bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
};

use super::constraints::set::ClothContext;
use crate::{
    collision::Collider,
    particles::{Bounds, Particles},
    pose::Pose,
    simd::SimdLevel,
};

/// Overlaps that differ by less than this many of the cloth's radii stretch it too little to matter.
const TOLERANCE: f32 = 0.25;

/// Where the last step left a cloth and the colliders that it met.
#[derive(Debug, Default)]
pub(super) struct InitialOverlap {
    /// In order of id.
    colliders: Vec<(u64, Pose)>,
    samples: [Vec3; 3],
}

impl InitialOverlap {
    /// Whether a collider overlaps the cloth unevenly, after either has appeared or jumped.
    pub fn is_found(&self, pool: &Particles, cloth: &ClothContext, simd: SimdLevel) -> bool {
        let radius = cloth.contact_radius();
        let has_jumped = (samples_of(pool).iter().zip(self.samples))
            .any(|(now, before)| now.distance(before) > radius);
        let is_new = |collider: &&Collider| {
            let known = self.colliders.binary_search_by_key(&collider.id, |&(id, _)| id);
            has_jumped || !known.is_ok_and(|nth| self.colliders[nth].1 == collider.from)
        };
        let mut reach = None;
        cloth.colliders.iter().filter(is_new).any(|collider| {
            let reach = reach.get_or_insert_with(|| {
                let Bounds { min, max, .. } = Bounds::of_points(pool.columns().position, simd);
                Aabb3d { min: min.into(), max: max.into() }.grow(Vec3A::splat(radius))
            });
            collider.swept_box().is_none_or(|aabb| aabb.intersects(reach))
                && spread_of_overlaps(pool, cloth, collider) > TOLERANCE * radius
        })
    }

    /// Call it at the end of a step.
    pub fn remember(&mut self, pool: &Particles, cloth: &ClothContext) {
        self.colliders.clear();
        self.colliders.extend(cloth.colliders.iter().map(|collider| (collider.id, collider.to)));
        self.colliders.sort_unstable_by_key(|&(id, _)| id);
        self.samples = samples_of(pool);
    }
}

/// Whatever moves the whole cloth, such as a teleport, a flip or a new scale, moves one of these particles.
fn samples_of(pool: &Particles) -> [Vec3; 3] {
    [0, pool.len() / 3, pool.len() - 1].map(|index| pool.columns().position_of(index))
}

/// How much deeper in a collider one particle is than another. Nothing moves a pinned one out, so
/// that counts as clear.
fn spread_of_overlaps(pool: &Particles, cloth: &ClothContext, collider: &Collider) -> f32 {
    let (columns, frames) = (pool.columns(), [collider.frame(0.0); 2]);
    let (radius, pinned) = (cloth.contact_radius(), &cloth.model.pins.selection.particles);
    let (mut least, mut greatest) = (f32::MAX, 0.0f32);
    for (index, slot) in cloth.model.topology.slots.iter().enumerate() {
        let mut overlap = 0.0f32;
        if pinned.binary_search_by_key(slot, |it| it.slot).is_err() {
            collider.near(&frames, columns.position_of(index).into(), radius, |touch| {
                overlap = overlap.max(radius - touch.distance);
            });
        }
        (least, greatest) = (least.min(overlap), greatest.max(overlap));
    }
    greatest - least
}
