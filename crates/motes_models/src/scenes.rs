//! Finds meshes and bones in the scene that an effect is a child of.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};
use bevy_camera::visibility::Visibility;
use bevy_mesh::{
    Mesh, Mesh3d,
    skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
};
use motes_core::{effect::ClothSurface, format::nearest_names};
use motes_ecs::{EffectPart, EmittedBy, Transient};

use crate::changed_assets::ChangedAssets;

/// On a mesh of a character that a cloth draws. Its `Mesh3d` is a copy of its own mesh.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
pub(crate) struct Driven {
    #[entities]
    pub cloth: Entity,
    pub original: Handle<Mesh>,
    pub copy: AssetId<Mesh>,
}

/// What has changed since the last frame.
#[derive(Resource, Default)]
pub(crate) struct Changes {
    /// The entities at or below which a mesh or a node has come.
    pub scenes: EntityHashSet,
    pub meshes: Vec<AssetId<Mesh>>,
}

pub(crate) fn watch(
    moved: Query<
        Entity,
        (Changed<ChildOf>, Or<(With<Children>, With<Mesh3d>, With<Name>)>, Without<EffectPart>),
    >,
    remeshed: Query<(Entity, &Mesh3d, Option<&Driven>), (Changed<Mesh3d>, Without<ClothSurface>)>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    mut assets: ChangedAssets<Mesh>,
    mut changes: ResMut<Changes>,
) {
    assets.read().clone_into(&mut changes.meshes);
    changes.scenes.clear();
    let remeshed =
        remeshed.iter().filter(|(_, mesh, driven)| driven.is_none_or(|it| it.copy != mesh.id()));
    for entity in moved.iter().chain(remeshed.map(|it| it.0)) {
        let mut next = Some(entity);
        while let Some(entity) = next.filter(|&entity| changes.scenes.insert(entity)) {
            next = parents.get(entity).ok().map(ChildOf::parent);
        }
    }
}

/// An entity's mesh.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Source {
    pub entity: Entity,
    pub mesh: AssetId<Mesh>,
}

/// Why something cannot be made from a scene.
#[derive(Debug, PartialEq)]
pub(crate) enum Missing {
    /// What it needs is still on its way.
    NotYet,
    Wrong(String),
}

/// Where something last looked, and what it found.
#[derive(Default)]
pub(crate) struct Lookup {
    /// The effect's parent, and its scene. `None` if it is to look again.
    place: Option<(Option<Entity>, Entity)>,
    pub sources: Vec<Source>,
}

type Spawned = Or<(With<EffectPart>, With<EmittedBy>, With<Transient>, With<ClothSurface>)>;

#[derive(SystemParam)]
pub(crate) struct Scenes<'w, 's> {
    pub changes: Res<'w, Changes>,
    names: Query<'w, 's, &'static Name, Allow<Disabled>>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    transforms: Query<'w, 's, &'static Transform, Allow<Disabled>>,
    visibilities: Query<'w, 's, &'static Visibility, Allow<Disabled>>,
    meshes: Query<'w, 's, (&'static Mesh3d, Option<&'static Driven>), Allow<Disabled>>,
    skins: Query<'w, 's, &'static SkinnedMesh, Allow<Disabled>>,
    spawned: Query<'w, 's, (), (Spawned, Allow<Disabled>)>,
    assets: Option<Res<'w, Assets<Mesh>>>,
    bindposes: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
    server: Option<Res<'w, AssetServer>>,
    #[cfg(feature = "gltf")]
    roots: Query<
        'w,
        's,
        (&'static WorldAssetRoot, Option<&'static bevy::world_serialization::WorldInstance>),
        Allow<Disabled>,
    >,
    #[cfg(feature = "gltf")]
    spawner: Option<Res<'w, WorldInstanceSpawner>>,
}

/// The hierarchy.
impl Scenes<'_, '_> {
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
    }

    /// An entity, and then its ancestors.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&it| self.parent(it))
    }

    /// Its children, but for those that Motes has spawned or draws.
    pub fn children(&self, entity: Entity) -> impl DoubleEndedIterator<Item = Entity> {
        self.children
            .get(entity)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&it| !self.spawned.contains(it))
    }

    /// An entity and all that is below it, each before its children.
    pub fn nodes(&self, root: Entity) -> impl Iterator<Item = Entity> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            pending.pop().inspect(|&next| pending.extend(self.children(next).rev()))
        })
    }

    pub fn name(&self, entity: Entity) -> &str {
        self.names.get(entity).map_or("", Name::as_str)
    }

    pub fn local(&self, entity: Entity) -> Transform {
        self.transforms.get(entity).copied().unwrap_or_default()
    }

    /// The map from an entity's frame to that of an ancestor.
    pub fn map_to(&self, entity: Entity, ancestor: Entity) -> Affine3A {
        let below = self.lineage(entity).take_while(|&it| it != ancestor);
        below.fold(Affine3A::IDENTITY, |inner, it| self.local(it).compute_affine() * inner)
    }

    pub fn is_hidden(&self, entity: Entity, scene: Entity) -> bool {
        let mut set =
            self.visibilities.iter_many(self.lineage(entity).take_while(|&it| it != scene));
        set.find(|it| **it != Visibility::Inherited) == Some(&Visibility::Hidden)
    }

    /// Whether an entity is to have a scene spawned below it, and if so whether that is still to come.
    fn awaits_scene(&self, _entity: Entity) -> Option<bool> {
        #[cfg(feature = "gltf")]
        if let Ok((root, instance)) = self.roots.get(_entity) {
            let is_ready = instance
                .zip(self.spawner.as_ref())
                .is_some_and(|(id, all)| all.instance_is_ready(**id));
            return Some(!is_ready && !self.has_failed(root.id()));
        }
        None
    }

    fn has_failed(&self, id: impl Into<bevy::asset::UntypedAssetId>) -> bool {
        self.server
            .as_ref()
            .is_some_and(|server| server.recursive_dependency_load_state(id).is_failed())
    }

    /// The scene of an effect: itself if it has one of its own, or else its parent. It starts a new search, if `lookup`'s
    /// is out of date or `is_changed`.
    pub fn begin(
        &self,
        effect: Entity,
        lookup: &mut Lookup,
        is_changed: bool,
    ) -> Option<Result<Entity, Missing>> {
        let parent = self.parent(effect);
        let is_there = |it: &Source| {
            self.meshes.contains(it.entity) && !self.changes.meshes.contains(&it.mesh)
        };
        let is_fresh = |(old, scene): (Option<Entity>, Entity)| {
            old == parent && !self.changes.scenes.contains(&scene)
        };
        if !is_changed && lookup.place.is_some_and(is_fresh) && lookup.sources.iter().all(is_there)
        {
            return None;
        }
        let has_own =
            self.awaits_scene(effect).is_some() || self.all_meshes(effect).next().is_some();
        let scene = parent.filter(|_| !has_own).unwrap_or(effect);
        let is_loading = self.nodes(scene).any(|it| self.awaits_scene(it) == Some(true));
        lookup.place = (!is_loading).then_some((parent, scene));
        Some(if is_loading { Err(Missing::NotYet) } else { Ok(scene) })
    }
}

impl Lookup {
    /// Makes the next frame look again.
    pub fn retry(&mut self) {
        self.place = None;
    }

    /// Takes what has been found, and returns whether that is anything new.
    pub fn keep(&mut self, sources: Vec<Source>, changes: &Changes) -> bool {
        let old = std::mem::replace(&mut self.sources, sources);
        old != self.sources || old.iter().any(|it| changes.meshes.contains(&it.mesh))
    }
}

/// Meshes and bones.
impl Scenes<'_, '_> {
    /// An entity's own mesh, even while a cloth draws another in its place.
    pub fn handle(&self, entity: Entity) -> Option<&Handle<Mesh>> {
        let (mesh, driven) = self.meshes.get(entity).ok()?;
        Some(driven.filter(|it| it.copy == mesh.id()).map_or(&mesh.0, |it| &it.original))
    }

    fn source(&self, entity: Entity) -> Option<Source> {
        Some(Source { entity, mesh: self.handle(entity)?.id() })
            .filter(|_| !self.spawned.contains(entity))
    }

    pub fn all_meshes(&self, scene: Entity) -> impl Iterator<Item = Source> {
        self.nodes(scene).filter_map(|it| self.source(it))
    }

    /// Those of one node. In a glTF scene they are its children.
    fn meshes_of(&self, node: Entity) -> impl Iterator<Item = Source> {
        let own = self.source(node);
        own.into_iter().chain(
            self.children(node).filter(move |_| own.is_none()).filter_map(|it| self.source(it)),
        )
    }

    pub fn meshes_named(&self, scene: Entity, name: &str) -> Result<Vec<Source>, Missing> {
        let nodes = || self.nodes(scene).filter(|&it| self.meshes_of(it).next().is_some());
        match nodes().find(|&it| self.name(it) == name) {
            Some(node) => Ok(self.meshes_of(node).collect()),
            None => Err(self.not_found("mesh", name, nodes())),
        }
    }

    /// A bone can have the name of a mesh, and then comes first.
    pub fn bone_named(&self, scene: Entity, name: &str) -> Result<Entity, Missing> {
        let named =
            self.nodes(scene).filter(|&it| self.name(it) == name && self.transforms.contains(it));
        let found = named.min_by_key(|&it| self.meshes_of(it).next().is_some());
        found.ok_or_else(|| {
            self.not_found("bone", name, self.nodes(scene).filter(|&it| !self.meshes.contains(it)))
        })
    }

    fn not_found(&self, kind: &str, name: &str, others: impl Iterator<Item = Entity>) -> Missing {
        let mut advice =
            nearest_names(name, others.map(|it| self.name(it)).filter(|it| !it.is_empty()));
        if advice.is_empty() {
            advice = "; make it a child of the scene's root".into();
        }
        Missing::Wrong(format!("its scene has no {kind} named `{name}`{advice}"))
    }

    pub fn mesh(&self, source: Source) -> Result<&Mesh, Missing> {
        let gone =
            || Missing::Wrong(format!("the mesh of `{}` did not load", self.name(source.entity)));
        let mesh = self.assets.as_ref().ok_or_else(gone)?.get(source.mesh);
        mesh.ok_or_else(|| if self.has_failed(source.mesh) { gone() } else { Missing::NotYet })
    }

    pub fn joints(&self, entity: Entity) -> Option<&[Entity]> {
        self.skins.get(entity).ok().map(|skin| &skin.joints[..])
    }

    /// A skinned mesh's joints, each with its inverse bind pose.
    pub fn skin(&self, entity: Entity) -> Result<Option<Vec<(Entity, Affine3A)>>, Missing> {
        let Ok(skin) = self.skins.get(entity) else { return Ok(None) };
        let poses = self
            .bindposes
            .as_ref()
            .and_then(|all| all.get(&skin.inverse_bindposes))
            .ok_or(Missing::NotYet)?;
        Ok(Some(
            skin.joints
                .iter()
                .zip(poses.iter())
                .map(|(&joint, &pose)| (joint, Affine3A::from_mat4(pose)))
                .collect(),
        ))
    }

    /// The map from an entity's frame to its model's rest pose, whatever is playing. `skin` has the model's joints. It is
    /// that of the nearest of those at or above the entity, or else that of the scene.
    pub fn rest_of(&self, entity: Entity, scene: Entity, skin: &[(Entity, Affine3A)]) -> Affine3A {
        let joint = self.lineage(entity).find_map(|it| skin.iter().find(|joint| joint.0 == it));
        match joint {
            Some(&(joint, inverse_bind)) => inverse_bind.inverse() * self.map_to(entity, joint),
            None => self.map_to(entity, scene),
        }
    }
}
