//! Presents the components that code has put on an entity as an effect, and writes edits back.

use bevy::prelude::*;
use motes_core::effect::*;

/// An effect with one part for each of the components that the entity has.
pub(super) fn read(entity: EntityRef) -> Effect {
    let transform = entity.get::<Transform>().copied().unwrap_or_default();
    let tilt = Vec3::from(transform.rotation.to_euler(EulerRot::XYZEx));
    let placement = || Placement {
        position: transform.translation,
        // Rounding hides the error of the quaternion, and adding zero turns -0 into 0.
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
        emitters: part_list(entity, |emitter| EffectEmitter {
            emitter,
            look: look(),
            lights,
            placement: placement(),
            ..default()
        }),
        cloths: part_list(entity, |cloth| EffectCloth {
            cloth,
            look: cloth_look(),
            placement: placement(),
        }),
        structures: part_list(entity, |structure| EffectStructure {
            structure,
            look: look(),
            placement: placement(),
        }),
        colliders: part_list(entity, |collider| EffectCollider {
            collider,
            reach,
            placement: placement(),
            ..default()
        }),
        force_fields: part_list(entity, |field| EffectForceField {
            field,
            reach,
            placement: placement(),
        }),
        ..default()
    }
}

/// A list of the one part that is made from a `C`, or an empty list if the entity has none.
fn part_list<C: Component + Clone, P>(entity: EntityRef, part: impl FnOnce(C) -> P) -> Vec<P> {
    entity.get::<C>().cloned().map(part).into_iter().collect()
}

/// Gives the entity the components of an effect's parts. Those that are unchanged are not touched.
pub(super) fn write(new: &Effect, entity: &mut EntityWorldMut) {
    let old = read(entity.as_readonly());
    let (emitter, cloth, structure) =
        (new.emitters.first(), new.cloths.first(), new.structures.first());
    set_component(entity, emitter.map(|part| &part.emitter));
    set_component(entity, cloth.map(|part| &part.cloth));
    set_component(entity, structure.map(|part| &part.structure));
    set_component(entity, new.colliders.first().map(|part| &part.collider));
    set_component(entity, new.force_fields.first().map(|part| &part.field));

    // A look stays when its emitter is removed, so that an undo finds it.
    if let Some(look) = emitter.map(|part| &part.look).or(structure.map(|part| &part.look)) {
        set_component(entity, if let Look::Solid(it) = look { Some(it) } else { None });
        set_component(entity, if let Look::Ribbon(it) = look { Some(it) } else { None });
        set_component(entity, if let Look::Billboard(it) = look { Some(it) } else { None });
    }
    if let Some(look) = cloth.map(|part| &part.look) {
        set_component(entity, if let ClothLook::Surface(it) = look { Some(it) } else { None });
        set_component(entity, if let ClothLook::Dots(it) = look { Some(it) } else { None });
        set_component(entity, if let ClothLook::Springs(it) = look { Some(it) } else { None });
    }
    if let Some(part) = emitter {
        set_component(entity, if let Lights::Point(it) = &part.lights { Some(it) } else { None });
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

/// Inserts, replaces or removes a component, unless the entity already has that value.
fn set_component<C: Component + Clone + PartialEq>(entity: &mut EntityWorldMut, new: Option<&C>) {
    if entity.get::<C>() == new {
        return;
    }
    match new {
        Some(new) => entity.insert(new.clone()),
        None => entity.remove::<C>(),
    };
}
