//! Poses the surfaces that emitters emit from.

use bevy::{math::Affine3A, prelude::*};

use super::emitter::EmitterState;
use crate::{
    clock::StepClock,
    scene::{PoseHistory, Rig},
    seekers::Stepping,
};

pub(crate) fn pose_surfaces(
    mut emitters: Query<(&mut EmitterState, &Rig, &PoseHistory)>,
    histories: Query<&PoseHistory>,
    clock: Res<StepClock>,
    stepping: Stepping,
) {
    for (mut state, rig, own) in stepping.iter_mut(&mut emitters) {
        let Some(surface) = state.surface_mut() else { continue };
        let to_emitter = [own.from.to_local(), own.to.to_local()];
        surface.joints.resize(rig.joints.len(), [Affine3A::IDENTITY; 2]);
        for (maps, joint) in surface.joints.iter_mut().zip(&rig.joints) {
            // The character stands still for a seek.
            let from = joint.map(&histories, |it| if clock.seeking { &it.to } else { &it.from });
            if let Some((from, to)) = from.zip(joint.map(&histories, |it| &it.to)) {
                *maps = [to_emitter[0] * from, to_emitter[1] * to];
            }
        }
        if surface.weights.len() != rig.morph_weights.len() {
            surface.weights = rig.morph_weights.iter().map(|&weight| [weight; 2]).collect();
        }
        // A weight goes evenly toward this frame's, as the frame's steps go by.
        let share = if clock.seeking { 1.0 } else { clock.share_of_rest };
        for (ends, &weight) in surface.weights.iter_mut().zip(&rig.morph_weights) {
            *ends = [ends[1], ends[1] + (weight - ends[1]) * share];
        }
    }
}
