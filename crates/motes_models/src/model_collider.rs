//! Loads the models that colliders name.

use std::sync::Arc;

use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashMap, prelude::*};
use bevy_mesh::Mesh;
use motes_core::{
    collision::{ContactQuery, Triangles},
    effect::{ColliderShape, ParticleCollider},
};
use motes_ecs::{EffectAsset, EffectInstance, EffectPart, Holds, ModelShape, ParticleEffect};

use crate::{
    changed_assets::ChangedAssets,
    files::{Arrival, ModelFiles, WholeModel},
    read,
};

/// The models that colliders name, by their paths.
#[derive(Resource, Default)]
pub(crate) struct ModelShapes(HashMap<Arc<str>, Entry>);

struct Entry {
    model: WholeModel,
    shape: Option<Arc<dyn ContactQuery>>,
    is_loading: bool,
    /// It is kept while one of these lives, so an effect that is spawned now and then does not wait for it each time.
    effects: Vec<AssetId<EffectAsset>>,
}

/// On a collider that names a model: its key in [`ModelShapes`].
#[derive(Component)]
pub(crate) struct NamesModel(Arc<str>);

/// An effect is held at its start while its colliders load, so nothing falls through them.
pub(crate) fn load(
    changed: Query<
        (Entity, &ParticleCollider, Option<&EffectPart>, Has<NamesModel>),
        Changed<ParticleCollider>,
    >,
    named: Query<(
        Entity,
        &NamesModel,
        Option<&ModelShape>,
        Option<&EffectPart>,
        Has<ParticleCollider>,
    )>,
    effects: Query<(&EffectInstance, &ParticleEffect), Allow<Disabled>>,
    (files, meshes, mut changes): (ModelFiles, Res<Assets<Mesh>>, ChangedAssets<Mesh>),
    (mut shapes, mut holds): (ResMut<ModelShapes>, ResMut<Holds>),
    mut commands: Commands,
) {
    let mut keys = Vec::new();
    for (entity, collider, part, was_named) in &changed {
        let path = match &collider.shape {
            ColliderShape::Model(path) if !path.is_empty() => path,
            _ => {
                if was_named {
                    commands.entity(entity).try_remove::<(NamesModel, ModelShape)>();
                }
                continue;
            }
        };
        let effect = part.and_then(|part| effects.get(part.effect()).ok());
        let path = effect.map_or(path.clone(), |(instance, _)| instance.resolve(path));
        let key =
            shapes.0.get_key_value(&*path).map_or_else(|| path.into(), |(key, _)| key.clone());
        let new = || Entry {
            model: WholeModel::load(&key, &files),
            shape: None,
            is_loading: false,
            effects: Vec::new(),
        };
        let entry = shapes.0.entry(key.clone()).or_insert_with(new);
        let asset =
            effect.map(|(_, effect)| effect.0.id()).filter(|id| !entry.effects.contains(id));
        entry.effects.extend(asset);
        commands.entity(entity).try_insert(NamesModel(key.clone()));
        keys.push((entity, key, None, part));
    }
    let changed_meshes = changes.read();
    for entry in shapes.0.values_mut() {
        let arrival = entry.model.poll(&files, &meshes, changed_meshes);
        entry.is_loading = matches!(arrival, Arrival::Loading);
        if let Arrival::New(data) = arrival {
            entry.shape = Some(Arc::new(Triangles::new(read::corners(&data))));
        }
    }
    for (entity, NamesModel(key), own, part, is_collider) in
        named.iter().filter(|it| !changed.contains(it.0))
    {
        if is_collider {
            keys.push((entity, key.clone(), own, part));
        } else {
            commands.entity(entity).try_remove::<(NamesModel, ModelShape)>();
        }
    }
    for (entity, key, own, part) in keys {
        let Some(entry) = shapes.0.get(&key) else { continue };
        if entry.is_loading {
            holds.insert(EffectPart::root(part, entity));
        }
        if let Some(shape) =
            entry.shape.as_ref().filter(|it| own.is_none_or(|own| !Arc::ptr_eq(&own.shape, it)))
        {
            commands
                .entity(entity)
                .try_insert(ModelShape { shape: shape.clone(), layers_of: entity });
        }
    }
}

pub(crate) fn forget_unused(mut shapes: ResMut<ModelShapes>, effects: Res<Assets<EffectAsset>>) {
    shapes.0.retain(|key, entry| {
        entry.effects.retain(|&id| effects.contains(id));
        Arc::strong_count(key) > 1 || !entry.effects.is_empty()
    });
}

pub(crate) fn report_no_assets(colliders: Query<&ParticleCollider, Changed<ParticleCollider>>) {
    for collider in &colliders {
        if let ColliderShape::Model(path) = &collider.shape {
            error_once!(
                "cannot load the collider \"{path}\": the app needs `AssetPlugin`, `MeshPlugin` and `GltfPlugin`"
            );
        }
    }
}
