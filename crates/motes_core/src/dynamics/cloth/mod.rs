//! Cloth and rope, solved by XPBD.
//!
//! A cloth has three lifetimes, as a soft body has in Jolt:
//!
//! | Type | Holds | Changes |
//! |---|---|---|
//! | `Topology` | Rest positions, faces, edges and their batches, and each particle's share of the mass | Never. Instances share it through a [`TopologyCache`] |
//! | `ClothModel` | One instance's settings, masses, rest lengths, tears, pins and tethers | When a setting or the scale does, or the cloth tears |
//! | `ClothParticles` | Positions and velocities | In each substep |
//!
//! [`ClothInstance`] owns them, and a list of constraint sets. The particles are not in the island's
//! array of bodies: that stores one ball after another, while edges are solved sixteen at a time,
//! with vector loads from a column for each axis.
//!
//! A particle's *slot* is its index in those columns. It can differ from its index in the pool.

mod aerodynamics;
mod changes;
mod character;
mod constraints;
mod initial_overlap;
mod instance;
mod model;
mod particles;
mod pins;
mod placement;
mod rescale;
mod step;
mod subdivision;
mod tears;
#[cfg(test)]
mod tests;
mod tethers;
mod topology;
mod wearing;

pub use character::{
    Drape, DrapedVertex, Garment, Pattern, SkeletonPose, TaperedCapsule, Unfit, fit_body,
};
pub use instance::ClothInstance;
pub use pins::Anchor;
pub use placement::Placement;
pub use rescale::{Growth, Jump, ScaleTracker};
pub use step::ClothPool;
pub(super) use step::Cloths;
pub use topology::{cache::TopologyCache, geometry::Vertex};
