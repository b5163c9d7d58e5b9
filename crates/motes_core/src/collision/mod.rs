//! Collision detection: colliders' shapes, the broad phase, and the sweep of free particles.

mod broad_phase;
mod collider;
mod hit;
mod nearby;
mod path;
mod query;
mod shapes;
mod sweep;

pub use self::{
    broad_phase::{BroadPhase, Filter, Proxy, Scope, Search, world_box},
    collider::Collider,
    hit::{Hit, Hits},
    nearby::{ColliderSet, Colliders, NearbyColliders, reach_of},
    query::{ContactQuery, Extent, Primitive},
    shapes::{prepare, triangle_distance},
};
pub(crate) use self::{
    collider::{Frame, Touch},
    hit::resting_speed,
    path::nearest_surface,
    sweep::sweep,
};
