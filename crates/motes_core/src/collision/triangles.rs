//! Triangles as a collider, in a tree of boxes that both back ends search.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use bevy_math::{
    Vec3, Vec3A, Vec4,
    bounding::{Aabb3d, BoundingVolume},
};
use parry3d::{query::PointQuery, shape::Triangle};
use smallvec::{SmallVec, smallvec};

use super::query::{ContactQuery, Extent, Part, PartShape, TriangleRows};
use crate::simd::bits_of;

/// A leaf has at most this many triangles.
const LEAF: usize = 4;
/// The places along an axis at which a split is tried.
const BINS: usize = 12;
/// Below this depth boxes are halved by count, which bounds the depth whatever the triangles are.
const MAX_SAH_DEPTH: u32 = 24;
const EMPTY: Aabb3d = Aabb3d { min: Vec3A::MAX, max: Vec3A::MIN };

/// Triangles that are solid from both sides. Its clones share them.
#[derive(Debug, Clone)]
pub struct Triangles(Arc<Tree>);

#[derive(Debug)]
struct Tree {
    id: u64,
    /// In the order of the leaves.
    corners: Vec<[Vec3; 3]>,
    /// The root is the last.
    nodes: Vec<Node>,
    bounds: Aabb3d,
}

/// Four boxes, with one in each lane.
#[derive(Debug, Clone, Copy)]
struct Node {
    min: [Vec4; 3],
    max: [Vec4; 3],
    children: [Child; 4],
}

/// `count` triangles from the index `first`, or with no count the node of that index.
#[derive(Debug, Clone, Copy)]
struct Child {
    first: u32,
    count: u32,
}

impl Child {
    const NONE: Self = Self { first: u32::MAX, count: 0 };
}

impl Triangles {
    /// Leaves out those that have no area or are not finite.
    pub fn new(corners: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let has_area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).length_squared().is_normal();
        let mut corners: Vec<_> = corners.into_iter().filter(has_area).collect();
        let (mut nodes, bounds) = (Vec::new(), bounds_of(&corners));
        add_node(&mut nodes, &mut corners, 0, 0);
        Self(Arc::new(Tree { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), corners, nodes, bounds }))
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.corners.is_empty()
    }

    /// Calls `each` with the triangles of every leaf that is reached. `test` gives a bit for each of a
    /// node's boxes that is.
    #[inline]
    fn search(&self, test: impl Fn(&Node) -> u32, mut each: impl FnMut(u32)) {
        let mut pending: SmallVec<[u32; 32]> = smallvec![self.0.nodes.len() as u32 - 1];
        while let Some(index) = pending.pop() {
            let node = &self.0.nodes[index as usize];
            for lane in bits_of(test(node).into()) {
                match node.children[lane] {
                    Child { first: u32::MAX, .. } => {}
                    Child { first, count: 0 } => pending.push(first),
                    Child { first, count } => (first..first + count).for_each(&mut each),
                }
            }
        }
    }

    #[inline]
    fn scaled(&self, piece: u32, scale: Vec3A) -> [Vec3A; 3] {
        let [a, b, c] = self.0.corners[piece as usize];
        [a.to_vec3a() * scale, b.to_vec3a() * scale, c.to_vec3a() * scale]
    }
}

impl Tree {
    fn write_node(&self, index: usize, rows: &mut Vec<[u32; 4]>) {
        let row = |point: Vec3, last: u32| {
            [point.x.to_bits(), point.y.to_bits(), point.z.to_bits(), last]
        };
        let node = &self.nodes[index];
        for (lane, child) in node.children.iter().enumerate().filter(|(_, it)| it.first != u32::MAX)
        {
            let (start, corner) = (rows.len(), |axes: [Vec4; 3]| axes.map(|it| it[lane]).into());
            rows.extend([row(corner(node.min), 0), row(corner(node.max), child.count)]);
            if child.count == 0 {
                self.write_node(child.first as usize, rows);
            } else {
                let corners = &self.corners[child.first as usize..][..child.count as usize];
                rows.extend(corners.as_flattened().iter().map(|&corner| row(corner, 0)));
            }
            rows[start][3] = (rows.len() - start) as u32;
        }
    }
}

impl TriangleRows for Tree {
    fn id(&self) -> u64 {
        self.id
    }

    fn row_count(&self) -> usize {
        3 * self.corners.len() + 8 * self.nodes.len()
    }

    fn rows(&self) -> Vec<[u32; 4]> {
        let mut rows = Vec::with_capacity(self.row_count());
        self.write_node(self.nodes.len() - 1, &mut rows);
        rows
    }
}

fn bounds_of(corners: &[[Vec3; 3]]) -> Aabb3d {
    let point = |&at: &Vec3| Aabb3d { min: at.into(), max: at.into() };
    corners.as_flattened().iter().fold(EMPTY, |all, at| all.merge(&point(at)))
}

/// Adds the nodes of some triangles, which start at the index `first`, and returns the index of the top one.
fn add_node(nodes: &mut Vec<Node>, corners: &mut [[Vec3; 3]], first: usize, depth: u32) -> u32 {
    let middle = split(corners, depth);
    let (left, right) = corners.split_at_mut(middle);
    let cuts = [0, split(left, depth), middle, middle + split(right, depth), corners.len()];
    let mut node = Node { min: [Vec4::MAX; 3], max: [Vec4::MIN; 3], children: [Child::NONE; 4] };
    for lane in (0..4).filter(|&lane| cuts[lane] < cuts[lane + 1]) {
        let (own, first) = (&mut corners[cuts[lane]..cuts[lane + 1]], first + cuts[lane]);
        let bounds = bounds_of(own);
        for axis in 0..3 {
            (node.min[axis][lane], node.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
        node.children[lane] = if own.len() <= LEAF {
            Child { first: first as u32, count: own.len() as u32 }
        } else {
            Child { first: add_node(nodes, own, first, depth + 1), count: 0 }
        };
    }
    nodes.push(node);
    nodes.len() as u32 - 1
}

/// Orders triangles into two groups, and returns the size of the first. A leaf's are all in that.
///
/// It takes the split with the least sum of area × count: the binned surface area heuristic of Wald,
/// "On fast Construction of SAH-based Bounding Volume Hierarchies".
fn split(corners: &mut [[Vec3; 3]], depth: u32) -> usize {
    if corners.len() <= LEAF {
        return corners.len();
    }
    let center = |[a, b, c]: &[Vec3; 3]| a + b + c;
    let (low, high) = corners
        .iter()
        .map(center)
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let axis = (high - low).max_position();
    let per_unit = BINS as f32 / (high - low)[axis];
    let mut bins = [(EMPTY, 0); BINS];
    for triangle in &*corners {
        let bin = &mut bins[(((center(triangle) - low)[axis] * per_unit) as usize).min(BINS - 1)];
        *bin = (bin.0.merge(&bounds_of(std::slice::from_ref(triangle))), bin.1 + 1);
    }
    let merged = |bins: &[(Aabb3d, usize)]| {
        bins.iter().fold((EMPTY, 0), |all, bin| (all.0.merge(&bin.0), all.1 + bin.1))
    };
    let splits = (1..BINS).map(|at| [merged(&bins[..at]), merged(&bins[at..])]);
    let cost = |sides: &[(Aabb3d, usize); 2]| {
        sides.iter().map(|it| it.0.visible_area() * it.1 as f32).sum::<f32>()
    };
    let usable = splits.filter(|[left, right]| left.1 > 0 && right.1 > 0 && depth < MAX_SAH_DEPTH);
    let count =
        usable.min_by(|a, b| cost(a).total_cmp(&cost(b))).map_or(corners.len() / 2, |it| it[0].1);
    corners.select_nth_unstable_by(count, |a, b| center(a)[axis].total_cmp(&center(b)[axis]));
    count
}

impl ContactQuery for Triangles {
    fn pieces(&self, scale: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32)) {
        let (a, b) = (min / scale, max / scale);
        let [low, high] = [a.min(b), a.max(b)].map(|corner| corner.to_array().map(Vec4::splat));
        let along = |node: &Node, axis: usize| {
            node.min[axis].cmple(high[axis]) & node.max[axis].cmpge(low[axis])
        };
        self.search(|node| (along(node, 0) & along(node, 1) & along(node, 2)).bitmask(), each);
    }

    fn pieces_along(
        &self,
        scale: Vec3A,
        [from, to]: [Vec3A; 2],
        reach: f32,
        each: &mut dyn FnMut(u32),
    ) {
        // The slab test, against boxes that are grown by the reach.
        let (start, way, margin) = (from / scale, (to - from) / scale, reach / scale.abs());
        let per_way =
            Vec3A::select(way.abs().cmpgt(Vec3A::splat(1e-18)), way, Vec3A::splat(1e-18)).recip();
        let (low, high) = (start + margin, start - margin);
        let test = |node: &Node| {
            let (mut enters, mut leaves) = (Vec4::ZERO, Vec4::ONE);
            for axis in 0..3 {
                let (a, b) = (
                    (node.min[axis] - low[axis]) * per_way[axis],
                    (node.max[axis] - high[axis]) * per_way[axis],
                );
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            }
            enters.cmple(leaves).bitmask()
        };
        self.search(test, |piece| {
            // Most are beside the path, with both of its ends well to one side of their plane.
            let [a, b, c] = self.scaled(piece, scale);
            let normal = (b - a).cross(c - a);
            let (first, last) = (normal.dot(from - a), normal.dot(to - a));
            let nearest = first.abs().min(last.abs());
            if (first < 0.0) != (last < 0.0)
                || nearest * nearest <= reach * reach * normal.length_squared()
            {
                each(piece);
            }
        });
    }

    fn distance(&self, scale: Vec3A, piece: u32, point: Vec3A) -> (f32, Vec3A) {
        triangle_distance(self.scaled(piece, scale).map(Vec3::from), point.into())
    }

    fn extent(&self, scale: Vec3A) -> Extent {
        let Aabb3d { min, max } = self.0.bounds;
        Extent::Within(if self.is_empty() {
            Vec3A::ZERO
        } else {
            min.abs().max(max.abs()) * scale.abs()
        })
    }

    fn bounds(&self, scale: Vec3A) -> Option<Aabb3d> {
        let bounds = Some(self.0.bounds)
            .filter(|_| !self.is_empty())
            .unwrap_or(Aabb3d::new(Vec3A::ZERO, Vec3A::ZERO));
        Some(Aabb3d::new(bounds.center() * scale, bounds.half_size() * scale.abs()))
    }

    fn parts(&self, scale: Vec3A, each: &mut dyn FnMut(&Part)) {
        each(&Part::from(PartShape::Triangles(self.0.clone(), scale)));
    }
}

/// The distance from a triangle to a point on either side of it, and the direction to the point.
pub fn triangle_distance([a, b, c]: [Vec3; 3], point: Vec3) -> (f32, Vec3A) {
    let face = (b - a).cross(c - a).normalize_or(Vec3::Y);
    // Over the face, its own normal is exact however near the point is.
    let over = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(face) >= 0.0;
    let height = (point - a).dot(face);
    if over(a, b) && over(b, c) && over(c, a) {
        return (height.abs(), (face * 1f32.copysign(height)).into());
    }
    let offset = point - Triangle::new(a, b, c).project_local_point(point, true).point;
    (offset.length(), offset.normalize_or(face).into())
}
