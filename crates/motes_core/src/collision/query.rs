//! The one contact query, which the sweep of free particles and the solver both use.

use bevy_math::Vec3A;

/// A solid, as a set of convex pieces in its own frame. `scale` is the scale of that frame, and
/// points and distances are in world units.
pub trait ContactQuery: Send + Sync + std::fmt::Debug {
    /// Calls `each` with every piece that may reach into the box from `min` to `max`.
    fn pieces(&self, scale: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32));

    /// The distance from a piece to a point, negative inside, and the outward direction there.
    fn distance(&self, scale: Vec3A, piece: u32, point: Vec3A) -> (f32, Vec3A);

    /// What it cannot reach beyond.
    fn extent(&self, scale: Vec3A) -> Extent;

    /// Its shape, if a few numbers describe it. The GPU can test only those.
    fn primitive(&self, _scale: Vec3A) -> Option<Primitive> {
        None
    }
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
