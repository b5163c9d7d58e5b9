//! Cloth that a character wears, and chains of its bones.
//!
//! A [`Garment`] is made once from a mesh or a chain, in the rest pose. Each instance has a [`Skin`], which follows the
//! skeleton and gives each particle a skinned place. The particle stays within a distance of that, in front of a back stop,
//! and outside the body's capsules.

mod capsule;
mod coarsen;
mod drape;
mod fit;
mod garment;
mod inertia;
mod limits;
mod pieces;
mod skin;
mod tailor;

pub(super) use self::{
    capsule::CapsuleQuery,
    limits::{Limits, SETTLING_PASSES},
    skin::Skin,
};
pub use self::{
    capsule::TaperedCapsule,
    drape::{Drape, DrapedVertex},
    fit::fit_body,
    garment::Garment,
    skin::SkeletonPose,
    tailor::{Pattern, Unfit},
};
