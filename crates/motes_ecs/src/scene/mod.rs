//! What the game's world gives a step: poses, colliders, force fields and cameras.

pub(crate) mod colliders;
pub(crate) mod force_fields;
mod hierarchy;
mod markers;
pub(crate) mod pose_history;
mod transient;

pub use self::{
    colliders::ForeignCollider,
    hierarchy::{Placer, Teleported},
    markers::{AwaitsAsset, Viewers},
    pose_history::PoseHistory,
    transient::Transient,
};
pub(crate) use self::{
    colliders::SceneColliders,
    force_fields::SceneFields,
    hierarchy::{Ancestry, pose_of, transform_of},
    pose_history::Animated,
};
