//! Finds the entities that play what the inspector edits.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    prelude::*,
};
use motes_core::effect::{Cloth, Emitter, ForceField, ParticleCollider, Structure};
use motes_ecs::{EffectParts, PartIndex, ParticleEffect};

use crate::{document::Subject, parts::PartId};

/// A filter for the entities that are a part of any kind.
pub(crate) type AnyPart = Or<(
    With<Emitter>,
    With<Cloth>,
    With<Structure>,
    With<ParticleCollider>,
    With<ForceField>,
    With<motes_ecs::AnchorPart>,
)>;

/// The root entity of each instance of a subject. That is the entity which has the `Playback`.
pub(crate) fn effect_roots(subject: Subject, world: &mut World) -> Vec<Entity> {
    let Subject::Asset(id) = subject else { return subject.entity().into_iter().collect() };
    let mut effects = world.query::<(Entity, &ParticleEffect)>();
    let instances = effects.iter(world).filter(|(_, effect)| effect.0.id() == id);
    let mut roots: Vec<Entity> = instances.map(|(entity, _)| entity).collect();
    roots.sort_by_key(|entity| entity.index());
    roots
}

/// The entity of one part of an instance. An entity that code has spawned is its own only part.
pub(crate) fn part_entity(root: Entity, part: PartId, world: &World) -> Option<Entity> {
    let Some(parts) = world.get::<EffectParts>(root) else { return Some(root) };
    parts.iter().find(|&entity| {
        world.get_entity(entity).is_ok_and(|entity| {
            part.kind.is_on(entity)
                && entity.get::<PartIndex>().is_some_and(|index| index.0 == part.index)
        })
    })
}

/// The first camera that shows the world in a window.
pub(crate) fn first_camera(world: &mut World) -> Option<(Camera, GlobalTransform)> {
    let mut cameras =
        world.query::<(&Camera, &GlobalTransform, &RenderTarget, Option<&RenderLayers>)>();
    let cameras = cameras.iter(world).filter(|(camera, _, target, layers)| {
        camera.is_active
            && matches!(target, RenderTarget::Window(_))
            && layers.is_none_or(|it| it.iter().next().is_some())
    });
    cameras
        .min_by_key(|(camera, ..)| camera.order)
        .map(|(camera, &place, ..)| (camera.clone(), place))
}

/// What the inspector calls a part's entity.
pub(crate) fn identify(entity: EntityRef, world: &World) -> Option<(Subject, PartId)> {
    let kind = crate::parts::PartKind::ALL.into_iter().find(|kind| kind.is_on(entity))?;
    let Some(part) = entity.get::<motes_ecs::EffectPart>() else {
        return Some((Subject::Entity(entity.id()), PartId { kind, index: 0 }));
    };
    Some((
        Subject::Asset(world.get::<ParticleEffect>(part.effect())?.0.id()),
        PartId { kind, index: entity.get::<PartIndex>()?.0 },
    ))
}
