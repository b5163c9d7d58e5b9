//! Makes colliders of all the meshes of a scene.

use std::sync::{Arc, Weak};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_mesh::{Mesh, Mesh3d, skinning::SkinnedMesh};
use motes_core::{
    collision::Triangles,
    effect::{MotesLayers, ParticleCollider},
    pose::Pose,
};
use motes_ecs::{ModelShape, PoseHistory};

use crate::{
    read,
    scenes::{Changes, Driven, Scenes},
};

/// A shear of less than this is rounding.
const LEAST_SHEAR: f32 = 1e-4;

/// Makes every mesh at or below this entity stop particles and cloth. Put it beside a level's `WorldAssetRoot`.
///
/// Meshes can arrive, move and change while the game runs. Each has the `MotesLayers` of the nearest entity at or above it
/// that has any, so `MotesLayers::NONE` leaves out a part of the scene. Skinned meshes are left out. A `ParticleHit` names the
/// mesh's own entity.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[require(PoseHistory)]
#[doc(alias = "level", alias = "trimesh")]
pub struct ModelCollider;

/// On a mesh below a [`ModelCollider`]: the mesh and the shear that its shape was made with.
#[derive(Component, Default)]
#[require(PoseHistory)]
pub(crate) struct LevelMesh(Option<(AssetId<Mesh>, Vec3)>);

type Solid = (With<Mesh3d>, Without<SkinnedMesh>, Without<Driven>, Without<ParticleCollider>);

pub(crate) fn find_meshes(
    levels: Query<(Entity, Ref<ModelCollider>)>,
    solids: Query<(), Solid>,
    scenes: Scenes,
    mut commands: Commands,
) {
    for (level, _) in levels
        .iter()
        .filter(|(it, marker)| marker.is_changed() || scenes.changes.scenes.contains(it))
    {
        for source in scenes.all_meshes(level).filter(|it| solids.contains(it.entity)) {
            commands.entity(source.entity).try_insert_if_new(LevelMesh::default());
        }
    }
}

pub(crate) fn build_shapes(
    mut found: Query<(NameOrEntity, &mut LevelMesh, &PoseHistory, Option<&mut ModelShape>)>,
    solids: Query<&Mesh3d, Solid>,
    nodes: Query<(Option<&ChildOf>, Has<ModelCollider>, Option<&MotesLayers>)>,
    (meshes, changes): (Res<Assets<Mesh>>, Res<Changes>),
    mut shared: Local<HashMap<AssetId<Mesh>, Weak<Triangles>>>,
    mut commands: Commands,
) {
    shared.retain(|id, shape| shape.strong_count() > 0 && !changes.meshes.contains(id));
    for (name, mut made, poses, mut own) in &mut found {
        let node = |entity: Entity| Some((entity, nodes.get(entity).ok()?));
        let mut lineage = std::iter::successors(node(name.entity), |(_, (parent, ..))| {
            node(parent.as_ref()?.parent())
        });
        let layers = lineage.clone().find_map(|(entity, (.., layers))| Some((entity, *layers?)));
        let Some(id) =
            solids.get(name.entity).ok().filter(|_| lineage.any(|it| it.1.1)).map(|mesh| mesh.id())
        else {
            commands.entity(name.entity).try_remove::<(LevelMesh, ModelShape)>();
            continue;
        };
        let (layers_of, layers) = layers.unwrap_or((name.entity, default()));
        if let Some(own) = own.as_mut().filter(|it| it.layers_of != layers_of) {
            own.layers_of = layers_of;
        }
        let shear = poses.now.shear;
        made.0.take_if(|(old, sheared)| {
            *old != id || changes.meshes.contains(&id) || !sheared.abs_diff_eq(shear, LEAST_SHEAR)
        });
        let Some(mesh) = meshes.get(id).filter(|_| made.0.is_none() && layers != MotesLayers::NONE)
        else {
            continue;
        };
        made.0 = Some((id, shear));

        // A collider's frame has no shear, so that goes into the triangles.
        let is_sheared = !shear.abs_diff_eq(Vec3::ZERO, LEAST_SHEAR);
        let skew = Pose { shear: Vec3::ZERO, ..poses.now }.to_local().matrix3
            * poses.now.to_world().matrix3;
        let known = shared.get(&id).and_then(Weak::upgrade).filter(|_| !is_sheared);
        let shape = known.unwrap_or_else(|| {
            let data = read::triangles(mesh).unwrap_or_else(|| {
                warn_once!("the mesh of {name} stops no particles: {}", read::UNREADABLE);
                default()
            });
            let corners = read::corners(&data)
                .map(|all| if is_sheared { all.map(|it| skew * it) } else { all });
            Arc::new(Triangles::new(corners))
        });
        if !is_sheared {
            shared.insert(id, Arc::downgrade(&shape));
        }
        commands.entity(name.entity).try_insert(ModelShape { shape, layers_of });
    }
}
