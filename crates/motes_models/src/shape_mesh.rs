//! Cloth and colliders from Bevy meshes.

use std::ptr;

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};
use bevy_mesh::Mesh;
use motes_core::effect::{Cloth, ClothShape, ColliderShape, ParticleCollider, TriangleMesh};
use motes_ecs::AwaitsAsset;

use crate::{changed_assets::ChangedAssets, read};

/// On a `Cloth`, a `ParticleCollider` or an `Emitter`: replaces its shape with this mesh, once that
/// has loaded, whenever it changes, and if the component is inserted again. On a `ParticleEffect`, it is the mesh of each emitter whose
/// shape is `Model`. The mesh must keep `RenderAssetUsages::MAIN_WORLD`, as it does by default.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[require(AwaitsAsset, Triangles)]
pub struct ShapeMesh(pub Handle<Mesh>);

/// The triangles that were last read from a cloth's or a collider's [`ShapeMesh`].
#[derive(Component, Default)]
pub(crate) struct Triangles(Option<TriangleMesh>);

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Shaped {
    entity: Entity,
    handle: Ref<'static, ShapeMesh>,
    triangles: &'static mut Triangles,
    is_waiting: Has<AwaitsAsset>,
    cloth: Option<&'static mut Cloth>,
    collider: Option<&'static mut ParticleCollider>,
}

/// Keeps the shape of each cloth and collider that of its [`ShapeMesh`], once that has loaded.
pub(crate) fn apply(
    mut shaped: Query<Shaped, (Or<(With<Cloth>, With<ParticleCollider>)>, Allow<Disabled>)>,
    meshes: Res<Assets<Mesh>>,
    mut changes: ChangedAssets<Mesh>,
    mut commands: Commands,
) {
    let changed = changes.read();
    for mut item in &mut shaped {
        let id = item.handle.0.id();
        let is_stale = item.is_waiting
            || item.triangles.0.is_none()
            || item.handle.is_changed()
            || changed.contains(&id);
        if let Some(mesh) = meshes.get(id).filter(|_| is_stale) {
            // One that cannot be read has no triangles, which the shape's own check reports.
            item.triangles.0 = Some(read::triangles(mesh).unwrap_or_default().into());
            commands.entity(item.entity).try_remove::<AwaitsAsset>();
        }

        let Some(given) = &item.triangles.0 else { continue };
        let is_given = |own: &TriangleMesh| ptr::eq(own.data(), given.data());
        if let Some(mut cloth) = item.cloth
            && !matches!(&cloth.shape, ClothShape::Mesh(own) if is_given(own))
        {
            cloth.shape = ClothShape::Mesh(given.clone());
        }
        if let Some(mut collider) = item.collider
            && !matches!(&collider.shape, ColliderShape::Mesh(own) if is_given(own))
        {
            collider.shape = ColliderShape::Mesh(given.clone());
        }
    }
}

/// When the mesh is taken away, what waited for it goes on with its own shape.
pub(crate) fn stop_waiting(removed: On<Remove, ShapeMesh>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.contains::<ShapeMesh>() {
            return;
        }
        entity.remove::<(AwaitsAsset, Triangles)>();
        if let Some(mut cloth) = entity.get_mut::<Cloth>() {
            cloth.set_changed();
        }
        if let Some(mut collider) = entity.get_mut::<ParticleCollider>() {
            collider.set_changed();
        }
    });
}
