//! Finds the entities that play what the inspector edits.

use bevy::prelude::*;
use motes_core::effect::{Cloth, Emitter, ForceField, ParticleCollider, Structure};
use motes_ecs::{EffectParts, PartIndex, ParticleEffect};

use crate::{document::Subject, parts::PartId};

/// A filter for the entities that are a part of any kind.
pub(crate) type AnyPart =
    Or<(With<Emitter>, With<Cloth>, With<Structure>, With<ParticleCollider>, With<ForceField>)>;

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
