//! Presents the components that code has put on an entity as an effect, and writes edits back.

use bevy::prelude::*;
use motes_core::effect::*;

pub(super) fn read(entity: EntityRef) -> Effect {
    let transform = entity.get::<Transform>().copied().unwrap_or_default();
    let tilt = Vec3::from(transform.rotation.to_euler(EulerRot::XYZEx));
    let placement = || Placement {
        position: transform.translation,
        tilt: tilt.map(|angle| (angle.to_degrees() * 1e3).round() / 1e3 + 0.0),
        layers: entity.get().copied().unwrap_or_default(),
        ..default()
    };
    let look = || {
        (entity.get().cloned().map(Look::Solid))
            .or_else(|| entity.get().cloned().map(Look::Ribbon))
            .or_else(|| entity.get().cloned().map(Look::Billboard))
            .unwrap_or(Look::Hidden)
    };
    let cloth_look = || {
        (entity.get().cloned().map(ClothLook::Surface))
            .or_else(|| entity.get().cloned().map(ClothLook::Dots))
            .or_else(|| entity.get().copied().map(ClothLook::Springs))
            .unwrap_or(ClothLook::Hidden)
    };
    let lights = entity.get().copied().map_or(Lights::None, Lights::Point);
    let reach = Reach::Scene;
    Effect {
        emitters: one(entity, |emitter| EffectEmitter {
            emitter,
            look: look(),
            lights,
            placement: placement(),
            ..default()
        }),
        cloths: one(entity, |cloth| EffectCloth {
            cloth,
            look: cloth_look(),
            placement: placement(),
        }),
        structures: one(entity, |structure| EffectStructure {
            structure,
            look: look(),
            placement: placement(),
        }),
        colliders: one(entity, |collider| EffectCollider {
            collider,
            reach,
            placement: placement(),
            ..default()
        }),
        force_fields: one(entity, |field| EffectForceField {
            field,
            reach,
            placement: placement(),
        }),
        ..default()
    }
}

fn one<C: Component + Clone, P>(entity: EntityRef, part: impl FnOnce(C) -> P) -> Vec<P> {
    entity.get::<C>().cloned().map(part).into_iter().collect()
}

/// Writes the components that differ.
pub(super) fn write(new: &Effect, entity: &mut EntityWorldMut) {
    let old = read(entity.as_readonly());
    let (emitter, cloth, structure) =
        (new.emitters.first(), new.cloths.first(), new.structures.first());
    put(entity, emitter.map(|part| &part.emitter));
    put(entity, cloth.map(|part| &part.cloth));
    put(entity, structure.map(|part| &part.structure));
    put(entity, new.colliders.first().map(|part| &part.collider));
    put(entity, new.force_fields.first().map(|part| &part.field));

    // A look stays when its emitter is removed, so that an undo finds it.
    if let Some(look) = emitter.map(|part| &part.look).or(structure.map(|part| &part.look)) {
        put(entity, if let Look::Solid(it) = look { Some(it) } else { None });
        put(entity, if let Look::Ribbon(it) = look { Some(it) } else { None });
        put(entity, if let Look::Billboard(it) = look { Some(it) } else { None });
    }
    if let Some(look) = cloth.map(|part| &part.look) {
        put(entity, if let ClothLook::Surface(it) = look { Some(it) } else { None });
        put(entity, if let ClothLook::Dots(it) = look { Some(it) } else { None });
        put(entity, if let ClothLook::Springs(it) = look { Some(it) } else { None });
    }
    if let Some(part) = emitter {
        put(entity, if let Lights::Point(it) = &part.lights { Some(it) } else { None });
    }

    let Some(was) = placements(&old).next().cloned() else { return };
    for now in placements(new) {
        if now.layers != was.layers {
            entity.insert(now.layers);
        }
        let Some(mut transform) = entity.get_mut::<Transform>() else { continue };
        if now.position != was.position {
            transform.translation = now.position;
        }
        if now.tilt != was.tilt {
            let Vec3 { x, y, z } = now.tilt.map(f32::to_radians);
            transform.rotation = Quat::from_euler(EulerRot::XYZEx, x, y, z);
        }
    }
}

fn placements(effect: &Effect) -> impl Iterator<Item = &Placement> {
    (effect.emitters.iter().map(|part| &part.placement))
        .chain(effect.cloths.iter().map(|part| &part.placement))
        .chain(effect.structures.iter().map(|part| &part.placement))
        .chain(effect.colliders.iter().map(|part| &part.placement))
        .chain(effect.force_fields.iter().map(|part| &part.placement))
}

fn put<C: Component + Clone + PartialEq>(entity: &mut EntityWorldMut, new: Option<&C>) {
    match new {
        _ if entity.get::<C>() == new => {}
        Some(new) => _ = entity.insert(new.clone()),
        None => _ = entity.remove::<C>(),
    }
}
