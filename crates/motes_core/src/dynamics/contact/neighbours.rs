//! The broad phase between balls: Verlet lists of the pairs that may touch.
//!
//! Each ball is listed with a bounding sphere that is a little larger than it needs. The lists are
//! reused until some ball can leave its sphere.
//!
//! The spheres are found in a hierarchical grid, whose levels each hold radii within a factor of two.
//! A ball searches its own level and those of larger balls. Only a few larger balls fit round it,
//! so its list is short whatever the mix of sizes.

use std::ops::Range;

use bevy_math::Vec3A;
use smallvec::SmallVec;

use crate::dynamics::{
    solver::{
        bodies::{Ball, Bodies},
        buffers::refill,
    },
    spatial_hash::SpatialHash,
};

/// How much larger than needed a bounding sphere is, in radii of its ball.
const SKIN: f32 = 0.15;
/// The most neighbours that one ball lists. Thousands of balls born at one point would otherwise
/// cost the square of their number.
pub(super) const MAX_NEIGHBOURS: usize = 32;
/// The search of one level stops after about this many results.
const MAX_RESULTS: usize = 64;
/// The last level holds all the balls that are too small for the others.
const LEVELS: u32 = 24;
/// The level of a ball that does not collide with other balls.
const NO_LEVEL: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
struct BoundingSphere {
    center: Vec3A,
    radius: f32,
    /// An index into the grid's levels, or [`NO_LEVEL`].
    level: u32,
}

#[derive(Debug, Default)]
pub(super) struct Neighbours {
    /// From the largest balls to the smallest.
    levels: Vec<SpatialHash>,
    /// A bit for each level that has any ball.
    used_levels: u32,
    /// Each ball's bounds when the lists were last built.
    bounds: Vec<BoundingSphere>,
    /// Whether the lists must be built again in this step.
    pub lists_are_stale: bool,
}

/// The neighbours of each ball in a range. A pair is listed once: under the smaller ball if they are
/// on different levels, and otherwise under the larger bounding sphere.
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

    pub fn pair_count(&self) -> usize {
        self.neighbours.len()
    }
}

impl Neighbours {
    /// Decides whether the lists still hold, and fills the grid again if they do not.
    /// `reaches` gives how far from its starting centre each ball's surface can get in this step.
    pub fn update(&mut self, bodies: &Bodies, reaches: &[f32]) {
        self.lists_are_stale = !(bodies.history.is_unchanged && self.bounds_hold(bodies, reaches));
        if !self.lists_are_stale {
            return;
        }
        let colliding = bodies.balls.iter().filter(|ball| ball.layers != 0);
        let max_radius = colliding.map(|ball| ball.radius).fold(0.0, f32::max);
        let mut used_levels = 0;
        let bounds = bodies.balls.iter().zip(reaches).map(|(ball, reach)| {
            let level = level_of(ball, max_radius);
            used_levels |= 1u32.unbounded_shl(level);
            BoundingSphere { center: ball.start, radius: reach + SKIN * ball.radius, level }
        });
        refill(&mut self.bounds, bounds);
        self.used_levels = used_levels;

        let level_count = (u32::BITS - used_levels.leading_zeros()) as usize;
        self.levels.resize_with(level_count, SpatialHash::default);
        for (level, hash) in (0..).zip(&mut self.levels) {
            let all = if used_levels >> level & 1 == 1 { &self.bounds[..] } else { &[] };
            let own = (0..).zip(all).filter(|(_, bounds)| bounds.level == level);
            hash.fill(own.map(|(index, bounds)| (index, bounds.center, bounds.radius)));
        }
    }

    /// Whether every ball stays within its bounding sphere during this step.
    fn bounds_hold(&self, bodies: &Bodies, reaches: &[f32]) -> bool {
        bodies.balls.iter().zip(reaches).zip(&self.bounds).all(|((ball, reach), bounds)| {
            ball.layers == 0
                || bounds.level != NO_LEVEL
                    && ball.start.distance(bounds.center) + reach <= bounds.radius
        })
    }

    /// Builds the lists of a range of balls again, and returns how many spheres it tested.
    pub fn rebuild(
        &self,
        lists: &mut NeighbourLists,
        range: Range<usize>,
        bodies: &Bodies,
    ) -> usize {
        let NeighbourLists { ends, neighbours } = lists;
        ends.clear();
        neighbours.clear();
        let mut found = SmallVec::<[u32; 512]>::new();
        let mut tests = 0;
        for (index, bounds) in (range.start as u32..).zip(&self.bounds[range]) {
            let BoundingSphere { center, radius, level } = *bounds;
            found.clear();
            if let Some(own) = self.levels.get(level as usize) {
                tests += own.pairs_of(index, center, radius, MAX_RESULTS, |it| found.push(it));
                for larger in (0..level).filter(|larger| self.used_levels >> larger & 1 == 1) {
                    let hash = &self.levels[larger as usize];
                    tests += hash
                        .some_overlapping(index, center, radius, MAX_RESULTS, |it| found.push(it));
                }
            }
            if found.len() > MAX_NEIGHBOURS {
                keep_nearest(&mut found, center, &bodies.balls);
            }
            neighbours.extend_from_slice(&found);
            ends.push(neighbours.len() as u32);
        }
        tests
    }
}

fn level_of(ball: &Ball, max_radius: f32) -> u32 {
    if ball.layers == 0 {
        return NO_LEVEL;
    }
    ((max_radius / ball.radius) as u32).max(1).ilog2().min(LEVELS - 1)
}

/// Keeps the [`MAX_NEIGHBOURS`] balls whose surfaces are nearest to a point.
fn keep_nearest(found: &mut SmallVec<[u32; 512]>, point: Vec3A, balls: &[Ball]) {
    let with_distance = |&index: &u32| {
        let ball = &balls[index as usize];
        (ball.start.distance(point) - ball.radius, index)
    };
    let mut ranked: SmallVec<[(f32, u32); 512]> = found.iter().map(with_distance).collect();
    ranked.select_nth_unstable_by(MAX_NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
    found.clear();
    found.extend(ranked[..MAX_NEIGHBOURS].iter().map(|&(_, index)| index));
}
