//! Sorts out the entities that a saved world or a clone has brought.
//!
//! Settings are copied, and running state is not. A copy of an effect adopts the copies of its
//! parts. Whatever else Motes had spawned is despawned, and its owner spawns its own.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{
    effect::{BackendStatus, EffectInstance, EffectPart, EffectParts, Playback},
    entities::{EmittedBy, ParticleRef},
    pool::Pool,
    scene::Transient,
};

/// Lists a part among its effect's. Bevy leaves that to the list's own copy, which is not made: a
/// linked clone would follow both it and `Children`, and clone each part twice.
pub(crate) fn adopt_part(inserted: On<Insert, EffectPart>, mut commands: Commands) {
    let part = inserted.entity;
    commands.queue(move |world: &mut World| {
        let Some(root) = world.get::<EffectPart>(part).map(EffectPart::effect) else { return };
        let parts = world.get::<EffectParts>(root);
        let is_listed = parts.is_some_and(|parts| parts.iter().rev().any(|own| own == part));
        if world.get_entity(root).is_err() {
            return stand_alone(world.entity_mut(part));
        }
        if world.entity(part).contains::<Pool>() {
            // Components are loaded one at a time, so it may have been taken to stand alone.
            world.entity_mut(part).remove::<(Playback, BackendStatus)>();
        }
        if !is_listed {
            world.entity_mut(part).insert(EffectPart(root));
            // If the effect has parts already, it keeps one of each name.
            if let Some(mut instance) = world.get_mut::<EffectInstance>(root) {
                instance.loaded = None;
            }
        }
    });
}

/// A part that was saved without its effect plays by itself.
fn stand_alone(mut part: EntityWorldMut) {
    part.remove::<EffectPart>();
    if part.contains::<Pool>() {
        part.insert_if_new(Playback::default());
    }
}

/// Despawns the copies of what Motes had spawned.
pub(crate) fn despawn_copies(
    transients: Query<(Entity, &Transient), Allow<Disabled>>,
    particles: Query<(Entity, &EmittedBy), (Without<ParticleRef>, Allow<Disabled>)>,
    pools: Query<&Pool, Allow<Disabled>>,
    mut commands: Commands,
) {
    for (entity, transient) in &transients {
        if transient.is_copy() {
            commands.entity(entity).try_despawn();
        }
    }
    for (entity, emitted) in &particles {
        if pools.get(emitted.emitter()).is_ok_and(|pool| pool.playthrough.is_none()) {
            commands.entity(entity).try_despawn();
        } else {
            // It was copied without its emitter, and goes on as one spawned by hand.
            commands.entity(entity).try_remove::<EmittedBy>();
        }
    }
}
