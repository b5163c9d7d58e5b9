//! A bounding volume hierarchy over the paths of balls.
//!
//! Each node has a box for the start of the substep and one for its end, and holds its balls at any
//! time between within the interpolated box. So balls that move together cost no more to search
//! than balls at rest, however fast they go.

use bevy_math::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::path::Path;
use crate::dynamics::solver::{bodies::Ball, buffers::clear_for};

/// The most balls in a leaf.
const LEAF_SIZE: usize = 6;
/// A tree is built again when its leaves have grown to this many times their size.
const MAX_GROWTH: f32 = 1.5;
/// The leaf of a ball that is not in the tree.
const NO_LEAF: u32 = u32::MAX;
/// The balls of a leaf share one descent of the tree, if that finds at most this many leaves near theirs.
const MAX_NEAR: usize = 48;

/// Nodes whose descendants hold all that a search can find.
pub(super) type Roots = SmallVec<[u32; MAX_NEAR]>;
/// Those of any search.
pub(super) const WHOLE_TREE: &[u32] = &[1];

/// The corners of a box at times 0 and 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct MovingBox {
    min: [Vec3A; 2],
    max: [Vec3A; 2],
}

impl MovingBox {
    const EMPTY: Self = Self { min: [Vec3A::MAX; 2], max: [Vec3A::MIN; 2] };

    #[inline(always)]
    pub fn of(ball: &Ball, path: &Path) -> Self {
        let centers = [ball.start + path.at(0.0), ball.start + path.end];
        let half = ball.radius + 5e-7 * (ball.start.abs() + path.travel.abs());
        Self { min: centers.map(|center| center - half), max: centers.map(|center| center + half) }
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self {
            min: [self.min[0].min(other.min[0]), self.min[1].min(other.min[1])],
            max: [self.max[0].max(other.max[0]), self.max[1].max(other.max[1])],
        }
    }

    /// The first time from `since` on at which two boxes overlap, or infinity. They do while six gaps
    /// between their faces are all closed, and each gap is linear in time.
    #[inline(always)]
    fn first_overlap(&self, other: &Self, since: f32) -> f32 {
        let (mut enters, mut leaves) = (Vec3A::splat(since), Vec3A::ONE);
        for (low, high) in [(self.min, other.max), (other.min, self.max)] {
            let (before, after) = (low[0] - high[0], low[1] - high[1]);
            let (was_open, is_open) = (before.cmpgt(Vec3A::ZERO), after.cmpgt(Vec3A::ZERO));
            if (was_open & is_open).any() {
                return f32::INFINITY;
            }
            let root = before / (before - after);
            enters = Vec3A::select(was_open, enters.max(root), enters);
            leaves = Vec3A::select(is_open, leaves.min(root), leaves);
        }
        let enters = enters.max_element();
        if enters <= leaves.min_element() { enters } else { f32::INFINITY }
    }
}

/// A complete binary tree. Node 1 is the root, the children of node i are 2i and 2i + 1, and the
/// leaves divide the balls evenly.
#[derive(Debug, Default)]
pub(super) struct PathTree {
    nodes: Vec<MovingBox>,
    /// In order of leaf: the point that each ball was sorted by, and its index.
    items: Vec<(Vec3, u32)>,
    /// For each ball, its leaf's node, or [`NO_LEAF`].
    leaves: Vec<u32>,
    /// The [`leaf_size`](Self::leaf_size) when it was built.
    built_size: f32,
}

impl PathTree {
    /// Sorts the balls that hit others by the middles of their paths.
    pub fn rebuild(&mut self, balls: &[Ball], paths: &[Path]) {
        clear_for(&mut self.items, balls.len());
        for (index, (ball, path)) in (0..).zip(balls.iter().zip(paths)) {
            let middle = ball.start + path.at(0.5);
            if ball.layers != 0 && middle.is_finite() {
                self.items.push((middle.into(), index));
            }
        }
        let leaf_count = self.items.len().div_ceil(LEAF_SIZE).next_power_of_two();
        clear_for(&mut self.nodes, 2 * leaf_count);
        self.nodes.resize(2 * leaf_count, MovingBox::EMPTY);
        clear_for(&mut self.leaves, balls.len());
        self.leaves.resize(balls.len(), NO_LEAF);
        self.split(0, leaf_count);
        self.refit(balls, paths);
        self.built_size = self.leaf_size();
    }

    /// Follows the same balls onto their next paths.
    pub fn advance(&mut self, balls: &[Ball], paths: &[Path]) {
        self.refit(balls, paths);
        if self.leaf_size() > MAX_GROWTH * self.built_size {
            self.rebuild(balls, paths);
        }
    }

    /// The sum of the leaves' widths, heights and depths, at both times.
    fn leaf_size(&self) -> f32 {
        let size = |it: &MovingBox| (it.max[0] - it.min[0] + it.max[1] - it.min[1]).element_sum();
        self.nodes[self.leaf_count()..].iter().map(size).sum()
    }

    pub fn leaf_count(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The index of the first item of the nth leaf.
    #[inline(always)]
    fn first_item(&self, nth: usize) -> usize {
        ((nth as u64 * self.items.len() as u64) >> self.leaf_count().ilog2()) as usize
    }

    #[inline(always)]
    fn items_of(&self, leaf: usize) -> &[(Vec3, u32)] {
        let nth = leaf - self.leaf_count();
        &self.items[self.first_item(nth)..self.first_item(nth + 1)]
    }

    /// Divides the items of `count` leaves at their median, along the axis that they spread most on.
    fn split(&mut self, first: usize, count: usize) {
        let [start, middle, end] = [0, count / 2, count].map(|nth| self.first_item(first + nth));
        let leaf = (self.leaf_count() + first) as u32;
        let items = &mut self.items[start..end];
        if count == 1 {
            for &(_, ball) in &*items {
                self.leaves[ball as usize] = leaf;
            }
            return;
        }
        let (min, max) = items.iter().fold((Vec3A::MAX, Vec3A::MIN), |(min, max), &(point, _)| {
            (min.min(point.into()), max.max(point.into()))
        });
        let axis = (max - min).max_position();
        items.select_nth_unstable_by(middle - start, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        self.split(first, count / 2);
        self.split(first + count / 2, count / 2);
    }

    /// Fits every box to new paths.
    fn refit(&mut self, balls: &[Ball], paths: &[Path]) {
        for node in (1..self.nodes.len()).rev() {
            self.fit(node, balls, paths);
        }
    }

    /// Fits the boxes that hold one ball to its new path.
    pub fn update(&mut self, ball: usize, balls: &[Ball], paths: &[Path]) {
        let mut node = self.leaves[ball];
        while node != NO_LEAF && node > 0 {
            self.fit(node as usize, balls, paths);
            node /= 2;
        }
    }

    #[inline(always)]
    fn fit(&mut self, node: usize, balls: &[Ball], paths: &[Path]) {
        self.nodes[node] = if node < self.leaf_count() {
            self.nodes[2 * node].merge(self.nodes[2 * node + 1])
        } else {
            let own = self.items_of(node).iter().map(|&(_, ball)| ball as usize);
            let boxes = own.map(|ball| MovingBox::of(&balls[ball], &paths[ball]));
            boxes.fold(MovingBox::EMPTY, MovingBox::merge)
        };
    }

    pub fn contains(&self, ball: usize) -> bool {
        self.leaves[ball] != NO_LEAF
    }

    /// The balls of the nth leaf.
    pub fn balls_of(&self, nth: usize) -> impl Iterator<Item = usize> {
        self.items_of(self.leaf_count() + nth).iter().map(|&(_, ball)| ball as usize)
    }

    /// Where the searches for the balls of the nth leaf can start.
    pub fn roots_near(&self, nth: usize) -> Roots {
        let (own, mut near) = (&self.nodes[self.leaf_count() + nth], Roots::new());
        let (mut stack, mut depth) = ([1; u32::BITS as usize], 1);
        for _ in 0..4 * MAX_NEAR {
            if depth == 0 {
                return near;
            }
            depth -= 1;
            let node = stack[depth];
            if node < self.leaf_count() {
                for child in [2 * node, 2 * node + 1] {
                    stack[depth] = child;
                    depth += usize::from(self.nodes[child].first_overlap(own, 0.0) <= 1.0);
                }
            } else if near.len() < MAX_NEAR {
                near.push(node as u32);
            } else {
                break;
            }
        }
        WHOLE_TREE.into()
    }

    /// Calls `each` with the balls below `roots` that a box may meet from `since` until `until`, soonest
    /// first. `each` returns a new `until`. The search stops at about `max_tests` boxes and balls, and
    /// returns how many it tested.
    #[inline]
    pub fn search(
        &self,
        moving: &MovingBox,
        roots: &[u32],
        [since, mut until]: [f32; 2],
        max_tests: usize,
        mut each: impl FnMut(usize) -> f32,
    ) -> usize {
        let (mut stack, mut tests) = ([(0, 0.0); u32::BITS as usize], roots.len());
        for &root in roots {
            stack[0] = (root as usize, self.nodes[root as usize].first_overlap(moving, since));
            let mut depth = 1;
            while depth > 0 && tests < max_tests {
                depth -= 1;
                let (node, time) = stack[depth];
                if time >= until {
                    continue;
                }
                if node >= self.leaf_count() {
                    for &(_, ball) in self.items_of(node) {
                        until = each(ball as usize);
                        tests += 1;
                    }
                    continue;
                }
                let left = (2 * node, self.nodes[2 * node].first_overlap(moving, since));
                let right = (2 * node + 1, self.nodes[2 * node + 1].first_overlap(moving, since));
                for child in if left.1 < right.1 { [right, left] } else { [left, right] } {
                    stack[depth] = child;
                    depth += usize::from(child.1 < until);
                }
                tests += 2;
            }
        }
        tests
    }
}
