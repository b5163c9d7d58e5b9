//! The one contact query, which the sweep of free particles and the solver both use.

use std::{fmt::Debug, sync::Arc};

use bevy_math::{Vec3A, bounding::Aabb3d};

use crate::pose::Pose;

/// A solid, as a set of convex pieces in its own frame. `scale` is the scale of that frame, and
/// points and distances are in world units.
pub trait ContactQuery: Send + Sync + Debug {
    /// Calls `each` with every piece that may reach into the box from `min` to `max`.
    fn pieces(&self, scale: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32));

    /// Likewise with every piece that may come within `reach` of a straight path.
    fn pieces_along(
        &self,
        scale: Vec3A,
        [from, to]: [Vec3A; 2],
        reach: f32,
        each: &mut dyn FnMut(u32),
    ) {
        self.pieces(scale, from.min(to) - reach, from.max(to) + reach, each);
    }

    /// The distance from a piece to a point, negative inside, and the outward direction there.
    fn distance(&self, scale: Vec3A, piece: u32, point: Vec3A) -> (f32, Vec3A);

    /// What it cannot reach beyond.
    fn extent(&self, scale: Vec3A) -> Extent;

    /// The least box round it, unless it is endless.
    fn bounds(&self, scale: Vec3A) -> Option<Aabb3d> {
        let Extent::Within(half) = self.extent(scale) else { return None };
        Some(Aabb3d { min: -half, max: half })
    }

    /// Its shape, if a few numbers describe it.
    fn primitive(&self, _scale: Vec3A) -> Option<Primitive> {
        None
    }

    /// Whether it is a 2D shape, which is the same at every z.
    fn is_prism(&self) -> bool {
        false
    }

    /// Calls `each` with what the GPU tests in its place.
    fn parts(&self, scale: Vec3A, each: &mut dyn FnMut(&Part)) {
        if let Some(primitive) = self.primitive(scale) {
            each(&PartShape::Primitive(primitive).into());
        }
    }
}

/// A part of a solid, in a form that the GPU can test.
#[derive(Debug, Clone)]
pub struct Part {
    /// Its place in the solid's frame, with no scale.
    pub pose: Pose,
    /// Its shape.
    pub shape: PartShape,
}

/// The shape of a [`Part`].
#[derive(Debug, Clone)]
pub enum PartShape {
    /// A few numbers.
    Primitive(Primitive),
    /// Triangles, at a scale.
    Triangles(Arc<dyn TriangleRows>, Vec3A),
}

impl From<PartShape> for Part {
    fn from(shape: PartShape) -> Self {
        Self { pose: Pose::IDENTITY, shape }
    }
}

/// A tree of triangles, as the GPU reads it.
pub trait TriangleRows: Send + Sync + Debug {
    /// No other tree has had this.
    fn id(&self) -> u64;

    /// It has at most so many rows.
    fn row_count(&self) -> usize;

    /// Each box is two rows: its least corner and the number of rows that it takes with all that is in it,
    /// and then its greatest corner and its number of triangles. Its own boxes follow it, or else three rows
    /// for each triangle.
    fn rows(&self) -> Vec<[u32; 4]>;
}

/// A solid that a few numbers describe, in its own frame.
#[derive(Debug, Clone, Copy)]
pub enum Primitive {
    /// All below y = 0.
    Plane,
    /// All within a radius of a box of these half sizes.
    Rounded(Vec3A, f32),
    /// All outside a box of these half sizes.
    Container(Vec3A),
}

/// A cheap bound on a solid, in its own frame.
#[derive(Debug, Clone, Copy)]
pub enum Extent {
    /// It is within a box of these half sizes.
    Within(Vec3A),
    /// It is outside a box of these half sizes.
    Outside(Vec3A),
    /// It is below y = 0.
    Below,
}
