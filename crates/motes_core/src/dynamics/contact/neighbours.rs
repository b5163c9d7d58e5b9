//! The broad phase between balls: Verlet lists of the pairs that may touch.
//!
//! Each ball is listed with a bounding sphere that is a little larger than it needs. The lists are
//! reused until some ball can leave its sphere.

use std::ops::Range;

use bevy_math::Vec3A;

use crate::dynamics::{solver::bodies::Bodies, spatial_hash::SpatialHash};

/// How much larger than needed a bounding sphere is, in radii of its ball.
const SKIN: f32 = 0.15;
/// The most neighbours of its own size that one ball lists. Thousands of balls born at one point
/// would otherwise cost the square of their number.
const MAX_NEIGHBOURS: usize = 48;
/// In a very large island each ball lists fewer, so that a heap has about this many pairs.
const MAX_PAIRS: usize = 12_000_000;
/// A ball may always list this many, which is how many of its own size can touch it.
const MIN_NEIGHBOURS: usize = 12;

#[derive(Debug, Clone, Copy)]
struct BoundingSphere {
    center: Vec3A,
    /// It is negative for a ball that does not collide with other balls.
    radius: f32,
}

#[derive(Debug, Default)]
pub(super) struct Neighbours {
    hash: SpatialHash,
    /// Each ball's bounds when the lists were last built.
    bounds: Vec<BoundingSphere>,
    /// The radius of the smallest of the bounds.
    min_radius: f32,
    /// Whether the lists must be built again in this step.
    lists_are_stale: bool,
}

/// The neighbours of each ball in a range. A pair is listed once, under its larger bounding sphere.
#[derive(Debug, Default)]
pub(super) struct NeighbourLists {
    /// Where each ball's part of `neighbours` ends.
    ends: Vec<u32>,
    neighbours: Vec<u32>,
}

impl NeighbourLists {
    /// The neighbours of the ball at this offset in the range.
    pub fn of(&self, offset: usize) -> &[u32] {
        let start = offset.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.neighbours[start as usize..self.ends[offset] as usize]
    }
}

impl Neighbours {
    /// Decides whether the lists still hold, and fills the spatial hash again if they do not.
    /// `reaches` gives how far from its starting centre each ball's surface can get in this step.
    pub fn update(&mut self, bodies: &Bodies, reaches: &[f32], same_balls: bool) {
        self.lists_are_stale = !(same_balls && self.bounds_hold(bodies, reaches));
        if !self.lists_are_stale {
            return;
        }
        self.bounds.clear();
        self.bounds.extend(bodies.balls.iter().zip(reaches).map(|(ball, reach)| BoundingSphere {
            center: ball.start,
            radius: if ball.layers == 0 { -1.0 } else { reach + SKIN * ball.radius },
        }));
        let colliding = (0..).zip(&self.bounds).filter(|(_, bounds)| bounds.radius >= 0.0);
        let radii = colliding.clone().map(|(_, bounds)| bounds.radius);
        self.min_radius = radii.fold(f32::MAX, f32::min).max(1e-9);
        self.hash.fill(colliding.map(|(index, bounds)| (index, bounds.center, bounds.radius)));
    }

    /// Whether every ball stays within its bounding sphere during this step.
    fn bounds_hold(&self, bodies: &Bodies, reaches: &[f32]) -> bool {
        bodies.balls.iter().zip(reaches).zip(&self.bounds).all(|((ball, reach), bounds)| {
            ball.layers == 0 || ball.start.distance(bounds.center) + reach <= bounds.radius
        })
    }

    /// Builds the lists of a range of balls again, if [`update`](Self::update) found them stale.
    pub fn refresh(&self, lists: &mut NeighbourLists, range: Range<usize>, bodies: &Bodies) {
        if !self.lists_are_stale {
            return;
        }
        let NeighbourLists { ends, neighbours } = lists;
        ends.clear();
        neighbours.clear();
        let quota = (MAX_PAIRS / self.bounds.len()).clamp(MIN_NEIGHBOURS, MAX_NEIGHBOURS) as f32;
        let ball_radius = |index: u32| bodies.balls[index as usize].radius;
        for (index, bounds) in (range.start as u32..).zip(&self.bounds[range]) {
            let BoundingSphere { center, radius } = *bounds;
            let first = neighbours.len();
            if radius >= 0.0 {
                let max_results = (2.0 * quota * (radius / self.min_radius).powi(2)) as usize;
                self.hash.pairs_of(index, center, radius, max_results, |it| neighbours.push(it));
            }

            // Keep only the nearest. The number of small balls that fit round a large one grows as
            // the square of the ratio of their radii.
            let found = &mut neighbours[first..];
            let ratio = match found.first() {
                Some(&other) => (ball_radius(index) / ball_radius(other)).max(1.0),
                None => 1.0,
            };
            let limit = (quota * ratio * ratio) as usize;
            if found.len() > limit {
                let distance = |other: u32| {
                    self.bounds[other as usize].center.distance(center) - ball_radius(other)
                };
                found.select_nth_unstable_by(limit, |&a, &b| distance(a).total_cmp(&distance(b)));
                neighbours.truncate(first + limit);
            }
            ends.push(neighbours.len() as u32);
        }
    }
}
