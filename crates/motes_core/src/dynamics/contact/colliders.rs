//! Finds the colliders that are near a ball, and the few pieces of them that it needs contacts with.

use bevy_math::{Vec3A, bounding::Aabb3d};
use smallvec::SmallVec;

use crate::{
    collision::{Collider, Frame, Search, Touch, nearest_surface},
    dynamics::solver::{ball_pool::BallPool, bodies::Ball},
    random::mix,
};

/// Contacts hold a ball for this many radii of its own travel in a step, and of the collider's.
/// Beyond that its path is swept against the colliders.
pub(super) const SWEPT_TRAVEL: f32 = 0.5;
/// The most contacts that one ball has with colliders.
const MAX_TOUCHES: usize = 6;
/// Among more colliders than this, each ball searches the broad phase for its own.
const FEW_COLLIDERS: usize = 16;

/// A length of a few roundings at a ball's place.
#[inline]
pub(super) fn skin(ball: &Ball) -> f32 {
    2.5e-5 + 1e-7 * ball.start.abs().max_element()
}

/// The radius with which a ball meets colliders. Even a point must stay on its side of a triangle.
#[inline]
pub(super) fn collider_radius(ball: &Ball) -> f32 {
    ball.radius.max(4.0 * skin(ball))
}

/// Whether a pool's own list of colliders is short, and holds wherever its balls go.
#[inline]
pub(super) fn has_few_colliders(pool: &BallPool) -> bool {
    pool.colliders.colliders.all.len() <= FEW_COLLIDERS
}

/// Calls `each` with the pool's colliders that may reach into a box. One that comes from the pool's
/// own list has its place in that.
#[inline]
pub(super) fn for_each_collider<'a>(
    pool: &BallPool<'a>,
    aabb: Aabb3d,
    mut each: impl FnMut(&'a Collider, Option<usize>),
) {
    if has_few_colliders(pool) {
        for (nth, collider) in pool.colliders.iter().enumerate() {
            each(collider, Some(nth));
        }
    } else {
        let scene = pool.colliders.colliders;
        for index in scene.broad_phase.query(pool.filter, Search::Within(aabb)) {
            each(&scene.all[index as usize], None);
        }
    }
}

/// A piece of a collider that a ball may touch, at the start of the step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Surface {
    /// Out of the surface, toward the ball.
    pub normal: Vec3A,
    /// How far the collider moves there in the step.
    pub carried: Vec3A,
    /// From the ball's centre.
    pub distance: f32,
    /// Identifies the piece from step to step, in 30 bits.
    pub key: u32,
    pub collider: u64,
}

impl Surface {
    /// Whether the nearest point of another piece is on or behind this one's plane, so that this
    /// one's contact keeps the ball off it. A contact with the edge of the next triangle of a flat
    /// floor would make a sliding ball hop.
    fn hides(&self, other: &Self, tolerance: f32) -> bool {
        let height = self.distance - other.distance * self.normal.dot(other.normal);
        self.carried == other.carried
            && self.distance.min(other.distance) > 0.0
            && height < tolerance
    }
}

/// The nearest pieces that no other hides.
#[derive(Debug, Default)]
pub(super) struct Surfaces {
    pub nearest: SmallVec<[Surface; MAX_TOUCHES]>,
    /// How many colliders and pieces have been tested.
    pub tests: usize,
}

impl Surfaces {
    /// Lists what a ball can touch before it is swept. `frames` has those of the pool's own list of
    /// colliders, at the start and the end of the step, or is empty.
    #[inline]
    pub fn find(&mut self, ball: &Ball, velocity: Vec3A, pool: &BallPool, frames: &[[Frame; 2]]) {
        self.nearest.clear();
        let radius = collider_radius(ball);
        let max_travel = SWEPT_TRAVEL * radius;
        let reach = 1.05 * radius + max_travel;
        let aabb = Aabb3d::new(ball.start, Vec3A::splat(reach));
        for_each_collider(pool, aabb, |collider, nth| {
            let [start, end] = match nth.and_then(|nth| frames.get(nth)) {
                Some(frames) => *frames,
                None => [collider.frame(0.0), collider.frame(1.0)],
            };
            // `near` allows for all of the collider's travel, and the sweep covers the most of that.
            let swept = (start.carry(&end, ball.start).length() - max_travel).max(0.0);
            self.tests += 1;
            collider.near(&[start, end], ball.start, reach - swept, |touch: Touch| {
                self.tests += 1;
                let heading = start.local_direction(velocity + ball.velocity_gain);
                let mut nearest = Some((touch.distance, touch.normal));
                if heading.z == 0.0 {
                    // It may be a ball of a 2D effect.
                    let query = |point: Vec3A| {
                        collider.shape.distance(collider.scale(), touch.piece, point)
                    };
                    nearest = nearest_surface(query, start.local(ball.start), heading)
                        .map(|(distance, normal)| (distance, start.direction(normal)));
                }
                if let Some((distance, normal)) = nearest {
                    let key = mix(mix(collider.id as u32) ^ touch.piece) >> 2;
                    let surface = Surface {
                        normal,
                        carried: touch.carried,
                        distance,
                        key,
                        collider: collider.id,
                    };
                    self.add(surface, 1e-3 * radius);
                }
            });
        });
    }

    fn add(&mut self, surface: Surface, tolerance: f32) {
        let nearest = &mut self.nearest;
        let is_hidden =
            |by: &Surface| by.distance <= surface.distance && by.hides(&surface, tolerance);
        if nearest.iter().any(is_hidden) {
            return;
        }
        nearest.retain(|kept| !surface.hides(kept, tolerance));
        if nearest.len() < MAX_TOUCHES {
            nearest.push(surface);
        } else if let Some(farthest) =
            nearest.iter_mut().max_by(|a, b| a.distance.total_cmp(&b.distance))
            && surface.distance < farthest.distance
        {
            *farthest = surface;
        }
    }
}
