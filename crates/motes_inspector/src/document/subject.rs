//! What a document edits, and what the panels call it.

use std::path::Path;

use bevy::prelude::*;
use motes_ecs::EffectAsset;

use crate::parts::PartKind;

/// What a document edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Asset(AssetId<EffectAsset>),
    /// Components that code has spawned.
    Entity(Entity),
}

impl Subject {
    pub fn entity(self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(entity) } else { None }
    }

    /// Its name in the tree.
    pub fn title(self, world: &World) -> String {
        match self {
            Self::Entity(entity) => {
                let name = |entity| world.get::<Name>(entity).map(Name::to_string);
                let kind = world
                    .get_entity(entity)
                    .ok()
                    .and_then(|it| PartKind::ALL.into_iter().find(|kind| kind.is_on(it)));
                let noun = kind.map_or("entity".into(), PartKind::noun);
                let parent = |&it: &Entity| world.get::<ChildOf>(it).map(ChildOf::parent);
                let owner = || std::iter::successors(parent(&entity), parent).find_map(name);
                name(entity).unwrap_or_else(|| {
                    owner().map_or(format!("unnamed {noun}"), |it| format!("{it}'s {noun}"))
                })
            }
            Self::Asset(id) => {
                let path =
                    world.get_resource::<AssetServer>().and_then(|server| server.get_path(id));
                let asset = world.resource::<Assets<EffectAsset>>().get(id);
                let name =
                    asset.and_then(|asset| asset.file().name()).unwrap_or("effect from code");
                short_name(path.as_ref().map_or(Path::new(name), |path| path.path()))
            }
        }
    }
}

/// An effect file's name, without its folder or `.effect.ron`.
pub(super) fn short_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(".effect.ron").to_owned()
}
