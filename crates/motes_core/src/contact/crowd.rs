//! Finds the few obstacles near a place, in a level that has many.

use bevy_math::{Mat3, Vec3};
use parry3d::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};

use super::{Extent, Obstacle};
use crate::{Particles, step::Tick};

/// A tree of the boxes that obstacles sweep in a step.
#[derive(Debug, Default)]
pub struct Crowd {
    boxes: Vec<Option<Aabb>>,
    tree: Bvh,
    /// Those that have no box.
    endless: Vec<u32>,
}

impl Crowd {
    /// Up to this many obstacles, testing each is faster than searching.
    pub const FEW: usize = 16;

    /// Follows the obstacles. The tree is rebuilt only when one has left its box.
    pub fn update(&mut self, obstacles: &[Obstacle]) {
        let holds = |(kept, obstacle): (&Option<Aabb>, &Obstacle)| match (kept, swept(obstacle)) {
            (Some(kept), Some(new)) => {
                (kept.mins.cmple(new.mins) & kept.maxs.cmpge(new.maxs)).all()
            }
            (kept, new) => kept.is_none() && new.is_none(),
        };
        if self.boxes.len() == obstacles.len() && self.boxes.iter().zip(obstacles).all(holds) {
            return;
        }
        self.boxes.clear();
        self.boxes.extend(obstacles.iter().map(|obstacle| {
            let spare = 8.0 * obstacle.from.translation.distance(obstacle.to.translation) + 0.01;
            swept(obstacle).map(|tight| Aabb::new(tight.mins - spare, tight.maxs + spare))
        }));
        self.endless.clear();
        self.endless.extend((0..).zip(&self.boxes).filter(|it| it.1.is_none()).map(|it| it.0));
        let leaves = self.boxes.iter().enumerate().filter_map(|(at, own)| Some((at, (*own)?)));
        self.tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
    }

    /// Replaces `found` with the obstacles that a pool's particles may meet in a step, in order.
    /// `spare` is how far beyond their own paths they may be pulled, as a part of the pool's size.
    pub fn near_pool(&self, pool: &Particles, tick: &Tick, spare: f32, found: &mut Vec<u32>) {
        let (columns, frame) = (pool.columns(), tick.pool_pose());
        let greatest = |column: &[f32], sign: f32| {
            column.iter().map(|value| value * sign).fold(f32::MIN, f32::max)
        };
        let extremes = |axes: [&[f32]; 3]| {
            [-1.0, 1.0].map(|sign| Vec3::from(axes.map(|axis| sign * greatest(axis, sign))))
        };
        let ([low, high], [least, most]) = (extremes(columns.position), extremes(columns.velocity));
        let travel = least.abs().max(most.abs()).length() * tick.dt as f32;
        let margin = 2.0 * travel + greatest(columns.size, 1.0) + spare * low.distance(high) + 1e-3;
        let half = frame.to_world().matrix3.abs() * ((high - low) / 2.0 + margin);
        let center = frame.point(low.midpoint(high));
        self.near(center - half, center + half, found);
    }

    /// Replaces `found` with the obstacles that may reach into a box, in order.
    pub fn near(&self, min: Vec3, max: Vec3, found: &mut Vec<u32>) {
        found.clone_from(&self.endless);
        found.extend(self.tree.intersect_aabb(&Aabb::new(min, max)));
        found.sort_unstable();
    }
}

fn swept(obstacle: &Obstacle) -> Option<Aabb> {
    let Extent::Within(half) = obstacle.shape.extent(obstacle.scale()) else { return None };
    let (from, to) = (obstacle.from, obstacle.to);
    // No point of it moves farther, in turning, than this chord.
    let turning = 2.0 * half.length() * (from.rotation - to.rotation).length().min(1.0);
    let half = Mat3::from_quat(to.rotation).abs() * Vec3::from(half) + turning;
    let (low, high) = (from.translation.min(to.translation), from.translation.max(to.translation));
    (half.max_element() < 1e8).then(|| Aabb::new(low - half, high + half))
}
