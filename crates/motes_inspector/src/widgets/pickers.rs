//! The names that the pickers offer: bones and meshes from the world, and nodes and clips from glTF files.

use std::fs;

use bevy::prelude::*;

use crate::document::Document;

const MAX_NAMES: usize = 2000;
/// The models whose nodes are listed too.
const MAX_OPENED: usize = 20;

#[derive(Default)]
pub(crate) struct SceneNames {
    pub bones: Vec<String>,
    pub meshes: Vec<String>,
}

impl SceneNames {
    /// Those in the scene that an effect is a child of, or failing that in the nearest around it that has meshes.
    pub fn around(effect: Entity, world: &World) -> Self {
        let parent = |&it: &Entity| world.get::<ChildOf>(it).map(ChildOf::parent);
        let scenes = std::iter::successors(Some(effect), parent)
            .map(|root| Self::below(root, effect, world));
        scenes
            .reduce(|inner, outer| if inner.meshes.is_empty() { outer } else { inner })
            .unwrap_or_default()
    }

    fn below(root: Entity, effect: Entity, world: &World) -> Self {
        let (mut names, mut pending) = (Self::default(), vec![root]);
        let children = |entity| world.get::<Children>(entity).into_iter().flatten().copied();
        let is_mesh = |entity| world.get::<Mesh3d>(entity).is_some();
        while let Some(entity) =
            pending.pop().filter(|_| names.bones.len() + names.meshes.len() < MAX_NAMES)
        {
            // A glTF node's primitives are its children, and are not offered by themselves.
            let is_offered = |&child: &Entity| {
                world.get::<motes_ecs::EffectPart>(child).is_none()
                    && (entity == root || !is_mesh(child))
            };
            pending.extend(children(entity).filter(is_offered));
            let list = if is_mesh(entity) || children(entity).any(is_mesh) {
                &mut names.meshes
            } else {
                &mut names.bones
            };
            list.extend(
                world
                    .get::<Name>(entity)
                    .filter(|_| entity != effect && entity != root)
                    .map(Name::to_string),
            );
        }
        for list in [&mut names.bones, &mut names.meshes] {
            list.sort();
            list.dedup();
        }
        names
    }
}

fn read(document: &Document, written: &str) -> Option<gltf::Gltf> {
    gltf::Gltf::from_reader_without_validation(
        fs::File::open(document.folder.resolve(written)?).ok()?,
    )
    .ok()
}

/// Each glTF file, and with `nodes` each of its nodes that has a mesh.
pub(super) fn models(document: &Document, nodes: bool) -> Vec<String> {
    let mut all = Vec::new();
    for (nth, file) in document.available_files(&["glb", "gltf"]).into_iter().enumerate() {
        let model = (nodes && nth < MAX_OPENED).then(|| read(document, &file)).flatten();
        let names = model
            .iter()
            .flat_map(|it| &it.as_json().nodes)
            .filter(|it| it.mesh.is_some())
            .filter_map(|it| it.name.as_ref());
        all.extend(
            [file.clone()].into_iter().chain(names.take(50).map(|name| format!("{file}#{name}"))),
        );
    }
    all
}

/// Those of the preview's model.
pub(super) fn clips(document: &Document) -> Vec<String> {
    let model = read(document, &document.current.effect().preview.model.path);
    model.iter().flat_map(|it| &it.as_json().animations).filter_map(|it| it.name.clone()).collect()
}
