//! Cloth that a character wears.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::{
    dynamics::cloth::{Garment, SkeletonPose, TaperedCapsule},
    pose::Pose,
};

use crate::scene::{PoseHistory, Rig};

/// On a cloth whose mesh or bones have been found on its character, beside their [`Rig`].
#[derive(Component, Debug)]
pub struct Worn {
    /// What they have been made into.
    pub garment: Arc<Garment>,
    /// The bone of each of the body's capsules, which must have a `PoseHistory`, and the capsule in its frame.
    pub body: Vec<(Entity, TaperedCapsule)>,
}

impl Worn {
    /// Fills `out` with one of the poses of each bone, and returns whether every joint's is known.
    pub(super) fn pose(
        &self,
        rig: &Rig,
        histories: &Query<&PoseHistory>,
        pick: fn(&PoseHistory) -> &Pose,
        out: &mut SkeletonPose,
    ) -> bool {
        out.joints.clear();
        out.joints.extend(rig.joints.iter().map_while(|joint| joint.map(histories, pick)));
        out.body.clear();
        out.body.extend(self.body.iter().filter_map(|(bone, capsule)| {
            Some(capsule.transformed(
                &pick(histories.get(*bone).ok().filter(|it| it.is_known())?).to_world(),
            ))
        }));
        out.joints.len() == rig.joints.len()
    }

    /// How many jumps the joint that carries it has made.
    pub(super) fn teleports(&self, rig: &Rig, histories: &Query<&PoseHistory>) -> u32 {
        histories.get(rig.joints[self.garment.carrier()].entity).map_or(0, |it| it.teleports)
    }
}
