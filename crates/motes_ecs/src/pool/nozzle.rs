//! Keeps the particles that are drawn with the emitter that they left.
//!
//! Drawing is a step behind the game, in which a fast emitter moves a long way. A local-space pool is
//! drawn at the emitter's present pose, and this does as much for a pool in the world.

use bevy::prelude::*;
use motes_core::step::Space;

use super::{emitter::EmitterState, pool_step::PoolStep, sub_emitter::SubEmitter};
use crate::scene::PoseHistory;

pub(crate) fn catch_up(
    mut pools: Query<(&mut PoolStep, &PoseHistory, &EmitterState, Has<SubEmitter>)>,
) {
    for (mut step, poses, emitter, is_sub_emitter) in &mut pools {
        if poses.is_at_rest {
            continue;
        }
        let [from, to, now] = [poses.from, poses.to, poses.now].map(|pose| pose.translation);
        let is_moving = from != now || to != now;
        if is_moving && step.space() == Space::World && emitter.is_emitting {
            step.catch_up([from, to, now], !is_sub_emitter);
        }
    }
}
