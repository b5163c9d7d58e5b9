//! Collision detection: colliders' shapes, the broad phase, and the sweep of free particles.

mod broad_phase;
mod collider;
mod hit;
mod nearby;
mod path;
mod query;
mod shapes;
mod sweep;
mod triangles;

pub use self::{
    broad_phase::{BroadPhase, Filter, PhysicsLayers, Proxy, Scope, Search, world_box},
    collider::Collider,
    hit::{Hit, Hits},
    nearby::{ColliderSet, Colliders, NearbyColliders, reach_of},
    query::{ContactQuery, Extent, Part, PartShape, Primitive, TriangleRows},
    shapes::prepare,
    triangles::{Triangles, triangle_distance},
};
pub(crate) use self::{
    collider::{Frame, Touch},
    hit::resting_speed,
    path::nearest_surface,
    sweep::sweep,
};
