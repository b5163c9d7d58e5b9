//! The joints that move a character's surface or its cloth.

use bevy::{math::Affine3A, prelude::*};
use motes_core::pose::Pose;

use super::pose_history::PoseHistory;

/// An entity that moves vertices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    /// It must have a `PoseHistory`.
    pub entity: Entity,
    /// The map from the rest pose to its frame.
    pub inverse_bind: Affine3A,
}

/// On an emitter or a cloth whose shape is a part of a character.
#[derive(Component, Debug, Clone, Default)]
pub struct Rig {
    /// In the order that its vertices count them.
    pub joints: Vec<Joint>,
    /// The weight of each morph target, in this frame.
    pub morph_weights: Vec<f32>,
}

impl Joint {
    /// The map from the rest pose to the world, at one of its entity's poses. `None` while that is not known.
    pub(crate) fn map(
        &self,
        histories: &Query<&PoseHistory>,
        pose: impl Fn(&PoseHistory) -> &Pose,
    ) -> Option<Affine3A> {
        let history = histories.get(self.entity).ok().filter(|it| it.is_known())?;
        Some(pose(history).to_world() * self.inverse_bind)
    }
}
