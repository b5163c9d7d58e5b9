//! Parts that follow an anchor, or stretch to one.

use bevy::prelude::*;
use motes_core::pose::Pose;

use super::{
    anchors::AnchorFinder,
    hierarchy::{Placer, transform_of},
    pose_history::{Animated, PoseHistory},
};
use crate::{clock::StepClock, effect::EffectPart};

/// An anchor may follow another, to this depth. It also ends a cycle.
const MAX_DEPTH: u32 = 8;

/// On a part that has a `follow` or a `stretch_to`. It is [`Animated`] too, which gives its own motion.
#[derive(Component, Debug, Default)]
pub(crate) struct Attached {
    /// What it follows, and what it stretches to.
    pub names: [String; 2],
    anchors: [Option<Entity>; 2],
}

impl Attached {
    pub fn new(follow: &str, stretch_to: &str) -> Self {
        Self { names: [follow, stretch_to].map(String::from), anchors: [None; 2] }
    }
}

pub(crate) fn find(
    mut parts: Query<(NameOrEntity, &mut Attached, &EffectPart)>,
    mut finder: AnchorFinder,
) {
    for (label, mut attached, part) in &mut parts {
        attached.anchors = attached.names.each_ref().map(|name| {
            let report =
                |missing| warn!("{label}: {missing}, so it stays in its place in the effect");
            finder.find(name, label.entity, Some(part), report).filter(|&it| it != label.entity)
        });
    }
}

/// Bones and blades swing about joints, so between two frames an anchor keeps to its arc.
pub(crate) fn sweep_anchors(parts: Query<&Attached>, mut histories: Query<&mut PoseHistory>) {
    for &anchor in parts.iter().flat_map(|it| it.anchors.iter().flatten()) {
        if let Ok(mut poses) = histories.get_mut(anchor) {
            poses.keeps_to_arcs = true;
        }
    }
}

type Nodes<'w, 's> =
    Query<'w, 's, (&'static mut PoseHistory, Option<&'static Animated>, Option<&'static Attached>)>;

/// Which of an entity's poses is meant.
#[derive(Clone, Copy)]
enum Moment {
    StepStart { is_seeking: bool },
    StepEnd,
    Drawn,
}

/// An entity's pose in the world, and whether that is at the moment which particles are drawn at.
fn locate(nodes: &Nodes, entity: Entity, moment: Moment, depth: u32) -> Option<(Pose, bool)> {
    let (poses, animated, attached) = nodes.get(entity).ok().filter(|it| it.0.is_known())?;
    let (mut pose, local) = match moment {
        // The game's own entities stand still for a seek.
        Moment::StepStart { is_seeking: true } if animated.is_none() => (poses.to, None),
        Moment::StepStart { .. } => (poses.from, animated.map(|it| it.step[0])),
        Moment::StepEnd => (poses.to, animated.map(|it| it.step[1])),
        Moment::Drawn => (poses.now, animated.map(|it| it.drawn)),
    };
    let mut is_at_drawn_time = poses.is_at_drawn_time;
    let Some((attached, local)) = attached.zip(local).filter(|_| depth < MAX_DEPTH) else {
        return Some((pose, is_at_drawn_time));
    };
    let [followed, target] = attached.anchors.map(|it| locate(nodes, it?, moment, depth + 1));
    if let Some((anchor, is_on_time)) = followed {
        // It keeps its effect's scale, since a rig's bones are often scaled by a hundred or a hundredth.
        let scale = pose.scale.abs() * anchor.signs();
        pose = Pose::new(anchor.translation, anchor.rotation, scale).then(&local);
        is_at_drawn_time = is_on_time;
    }
    if let Some((target, _)) = target {
        pose = pose.stretched_to(target.translation);
    }
    Some((pose, is_at_drawn_time))
}

/// Moves the parts to their anchors, at the two ends of the step.
pub(crate) fn begin_step(
    parts: Query<Entity, With<Attached>>,
    mut nodes: Nodes,
    clock: Res<StepClock>,
    mut found: Local<Vec<(Entity, [Pose; 2])>>,
) {
    let moments = [Moment::StepStart { is_seeking: clock.seeking }, Moment::StepEnd];
    found.extend(parts.iter().filter_map(|part| {
        let [from, to] = moments.map(|moment| locate(&nodes, part, moment, 0));
        Some((part, [from?.0, to?.0]))
    }));
    for (part, [from, to]) in found.drain(..) {
        if let Ok((mut poses, ..)) = nodes.get_mut(part) {
            (poses.from, poses.to) = (from, to);
        }
    }
}

/// Likewise at the end of the frame, and writes their transforms.
pub(crate) fn show(
    parts: Query<Entity, With<Attached>>,
    mut nodes: Nodes,
    mut placer: Placer,
    mut found: Local<Vec<(Entity, (Pose, bool))>>,
) {
    found.extend(
        parts.iter().filter_map(|part| Some((part, locate(&nodes, part, Moment::Drawn, 0)?))),
    );
    for (part, (pose, is_at_drawn_time)) in found.drain(..) {
        let Ok((mut poses, ..)) = nodes.get_mut(part) else { continue };
        (poses.now, poses.is_at_drawn_time) = (pose, is_at_drawn_time);
        let local = pose.relative_to(&poses.given_now());
        placer.place(part, |own, _| *own = transform_of(local));
    }
}
