//! Follows entities' poses from frame to frame, and interpolates them for each step.

use bevy::prelude::*;
use motes_core::{
    effect::{Motion, Space, motion},
    pose::Pose,
};

use super::hierarchy::{Ancestry, Placer, Teleported, transform_of};
use crate::{
    clock::StepClock,
    effect::{EffectPart, Playback},
    settings::MotesSettings,
};

/// An entity's pose in the world over the frame, and over the step.
#[derive(Component, Debug, Default)]
#[require(Transform)]
pub struct PoseHistory {
    /// The poses that the game has given it, or its effect if it is [`Animated`]. `None` at first.
    given: Option<GamePoses>,
    /// At the end of this frame.
    pub now: Pose,
    /// Whether `now` is at the moment that particles are drawn at, and not a step ahead of them.
    pub is_at_drawn_time: bool,
    /// At the start of the step.
    pub(crate) from: Pose,
    /// At the end of the step.
    pub(crate) to: Pose,
}

#[derive(Debug, Clone, Copy)]
struct GamePoses {
    last_frame: Pose,
    this_frame: Pose,
    last_step: Pose,
}

impl PoseHistory {
    /// The frame that a pool of this entity is drawn in, if it keeps its particles in `space`.
    pub fn drawn_frame(&self, space: Space) -> Pose {
        if space == Space::Local { self.now } else { Pose::IDENTITY }
    }

    /// Acts as if the entity had always been where it is now.
    pub(crate) fn forget_path(&mut self) {
        if let Some(given) = &mut self.given {
            (given.last_frame, given.last_step) = (given.this_frame, given.this_frame);
        }
        (self.from, self.to) = (self.now, self.now);
    }
}

/// On a part of an effect that has a `motion`. Its `Transform` is then output.
#[derive(Component, Debug, PartialEq)]
#[require(PoseHistory)]
pub(crate) struct Animated {
    pub rest: Pose,
    pub motions: Vec<Motion>,
}

impl Animated {
    fn at(&self, time: f64) -> Pose {
        motion::pose_at(&self.motions, self.rest, time)
    }
}

/// Reads each pose at the end of the frame.
pub(crate) fn read_frame(
    mut histories: Query<(Entity, &mut PoseHistory, Option<(&Animated, &EffectPart)>)>,
    ancestry: Ancestry,
    roots: Query<&Playback>,
    teleported: Query<Entity, With<Teleported>>,
    mut commands: Commands,
) {
    for (entity, mut poses, animated) in &mut histories {
        let (world, jumped) = ancestry.locate(animated.map_or(entity, |(_, part)| part.effect()));
        let old = poses.given;
        let last_frame = old.map_or(Pose::IDENTITY, |old| old.this_frame);
        // A NaN in the game's transform must not spread to the particles.
        let this_frame = if world.is_finite() { world } else { last_frame };
        let last_step = old.map_or(this_frame, |old| old.last_step);
        poses.given = Some(GamePoses { last_frame, this_frame, last_step });
        poses.now = animated.map_or(this_frame, |(animated, part)| {
            this_frame.then(&animated.at(roots.get(part.effect()).map_or(0.0, Playback::time)))
        });
        poses.is_at_drawn_time = animated.is_some();
        if jumped || old.is_none() {
            poses.forget_path();
        }
    }
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}

/// Sets the poses at the two ends of the step.
pub(crate) fn begin_step(
    mut histories: Query<(&mut PoseHistory, Option<(&Animated, &EffectPart)>)>,
    roots: Query<&Playback>,
    clock: Res<StepClock>,
    settings: Res<MotesSettings>,
) {
    for (mut poses, animated) in &mut histories {
        let Some(given) = &mut poses.given else { continue };
        let (mut from, mut to) = (given.last_step, given.last_step);
        if !clock.seeking {
            to = given.last_frame.lerp(&given.this_frame, clock.through_frame);
            from = std::mem::replace(&mut given.last_step, to);
        }
        (poses.from, poses.to) = (from, to);
        if let Some((animated, part)) = animated
            && let Ok(root) = roots.get(part.effect())
        {
            let (start, end) = (root.time(), root.time() + root.step_length(&settings));
            let start = if motion::jumps(&animated.motions, start, end) { end } else { start };
            (poses.from, poses.to) = (from.then(&animated.at(start)), to.then(&animated.at(end)));
        }
    }
}

/// Puts each moving part where it was at the moment that its effect's particles are drawn at.
pub(crate) fn show_motion(
    mut parts: Query<(Entity, &mut PoseHistory, &Animated, &EffectPart)>,
    roots: Query<&Playback>,
    clock: Res<StepClock>,
    settings: Res<MotesSettings>,
    mut placer: Placer,
) {
    for (entity, mut poses, animated, part) in &mut parts {
        let Ok(root) = roots.get(part.effect()) else { continue };
        let rewind = root.step_length(&settings) * f64::from(1.0 - clock.overstep());
        let (drawn, time) = ((root.time() - rewind).max(0.0), root.time());
        let local =
            animated.at(if motion::jumps(&animated.motions, drawn, time) { time } else { drawn });
        poses.now = poses.given.map_or(local, |given| given.this_frame.then(&local));
        placer.place(entity, |own, _| *own = transform_of(local));
    }
}
