//! What the game's world gives a step: poses, colliders, force fields and cameras.

mod anchors;
pub(crate) mod attachments;
pub(crate) mod colliders;
pub(crate) mod force_fields;
mod hierarchy;
mod markers;
pub(crate) mod pose_history;
mod rig;
pub(crate) mod targets;
mod transient;

pub(crate) use self::{
    anchors::AnchorFinder,
    attachments::Attached,
    colliders::{SceneColliders, ShapeSources},
    force_fields::SceneFields,
    hierarchy::{Ancestry, pose_of, transform_of},
    pose_history::Animated,
    targets::{TargetPaths, Targets},
};
pub use self::{
    anchors::{AnchorPart, Anchors},
    colliders::{ForeignCollider, ModelShape},
    hierarchy::{Placer, Teleported},
    markers::{AwaitsAsset, Viewers},
    pose_history::PoseHistory,
    rig::{Joint, Rig},
    transient::Transient,
};
