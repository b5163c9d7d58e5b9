//! What drawing remembers of an emitter's earlier frames.

use bevy::{math::Affine3A, prelude::*};
use motes_core::{effect::Blend, pose::Pose};

use crate::{
    appearance::{key::ProgramKey, resolve::Appearance},
    pool::{Pool, PoolItem},
    table::Placement,
};

/// An effect that has played for longer than this since the last frame has jumped, and has no motion.
const MAX_ELAPSED: f64 = 1.0;

#[derive(Component, Debug, Default)]
pub(crate) struct History {
    /// The last frame and this one. They are kept only for an opaque look, which writes motion vectors.
    frames: Option<[Moment; 2]>,
    /// Whether the emitter has been left-handed, so that some of its particles may be.
    pub has_been_mirrored: bool,
}

#[derive(Debug, Clone, Copy)]
struct Moment {
    /// The pose of the pool's frame.
    pose: Pose,
    time: f64,
}

impl History {
    pub fn placement(&self, pool: &PoolItem, program: &ProgramKey) -> Placement {
        let now = Moment { pose: pool.frame(), time: pool.step.drawn_time() };
        let last = self.frames.map_or(now, |[last, _]| last);
        let elapsed = now.time - last.time;
        let elapsed = if (0.0..MAX_ELAPSED).contains(&elapsed) { elapsed as f32 } else { 0.0 };

        if program.is_generated() {
            let has_moved = last.pose != now.pose && !now.pose.is_flat();
            let pose = if has_moved {
                last.pose.to_world() * now.pose.to_local()
            } else {
                Affine3A::IDENTITY
            };
            return Placement { pose, last_pose: None, size_scale: 1.0, elapsed };
        }
        let reads_last_pose = program.is_local && program.variant.blend == Blend::Opaque;
        Placement {
            pose: now.pose.to_world(),
            last_pose: reads_last_pose.then(|| last.pose.to_world()),
            size_scale: now.pose.size_scale(),
            elapsed,
        }
    }
}

pub(crate) fn record(mut emitters: Query<(&mut History, &Appearance, Pool)>) {
    for (mut history, appearance, pool) in &mut emitters {
        history.has_been_mirrored |= pool.mirror_bits().count_ones() % 2 == 1;
        if appearance
            .look
            .as_ref()
            .is_some_and(|look| look.any(|it| it.variant.blend == Blend::Opaque))
        {
            let now = Moment { pose: pool.frame(), time: pool.step.drawn_time() };
            history.frames = Some([history.frames.map_or(now, |[_, last]| last), now]);
        } else {
            history.frames = None;
        }
    }
}
