//! The anchors that forces, kill volumes and lines follow.

use bevy::{ecs::system::SystemParam, prelude::*};
use motes_core::{
    effect::{Emitter, ForceField},
    modules::Target,
};

use super::{
    anchors::AnchorFinder,
    pose_history::{Animated, PoseHistory},
};
use crate::{clock::StepClock, effect::EffectPart};

/// On an emitter or a force field that names a target: the entity for each of `Emitter::targets`, or for the
/// field's one.
#[derive(Component, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Targets(pub Vec<Option<Entity>>);

type Holder = AnyOf<(&'static Emitter, &'static ForceField)>;

fn names<'a>(
    (emitter, field): (Option<&'a Emitter>, Option<&'a ForceField>),
) -> impl Iterator<Item = &'a str> {
    emitter.into_iter().flat_map(Emitter::targets).chain(field.map(|it| it.force.target()))
}

/// Gives [`Targets`] to what has begun to name one.
pub(crate) fn mark(
    holders: Query<
        (Entity, Holder),
        (Or<(Changed<Emitter>, Changed<ForceField>)>, Without<Targets>),
    >,
    mut commands: Commands,
) {
    for (entity, holder) in &holders {
        if names(holder).any(|name| !name.is_empty()) {
            commands.entity(entity).try_insert(Targets::default());
        }
    }
}

pub(crate) fn find(
    mut holders: Query<(NameOrEntity, Holder, &mut Targets, Option<&EffectPart>)>,
    mut finder: AnchorFinder,
) {
    for (label, holder, mut targets, part) in &mut holders {
        targets.0.clear();
        for name in names(holder) {
            let report =
                |missing| warn!("{label}: {missing}, so what has that target does nothing");
            targets.0.push(finder.find(name, label.entity, part, report));
        }
    }
}

/// Tells where anchors go in this step.
#[derive(SystemParam)]
pub(crate) struct TargetPaths<'w, 's> {
    histories: Query<'w, 's, (&'static PoseHistory, Has<Animated>)>,
    clock: Res<'w, StepClock>,
}

impl TargetPaths<'_, '_> {
    pub fn of(&self, anchor: Option<Entity>) -> Option<Target> {
        let (poses, is_animated) = self.histories.get(anchor?).ok()?;
        // The game's own entities stand still for a seek.
        let from = if self.clock.seeking && !is_animated { poses.to } else { poses.from };
        Some(Target { from: from.translation, to: poses.to.translation })
    }
}
