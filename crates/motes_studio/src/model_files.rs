//! The models that an effect names, and whether they have what it asks of them.

use std::collections::BTreeSet;

use bevy_motes::{ClothShape, Effect, Look, Shape, SolidShape, prelude::*};

use crate::{
    error::{Error, Result},
    source::Source,
};

/// An error lists no more names than this.
const MOST_LISTED: usize = 100;

/// The files of the models that an effect names, by their paths from the asset folder.
pub fn models_of(asset: &EffectAsset) -> BTreeSet<String> {
    model_paths(asset).iter().filter_map(|path| path.split('#').next()).map(String::from).collect()
}

/// Likewise, each with its label.
fn model_paths(asset: &EffectAsset) -> BTreeSet<String> {
    let effect = asset.effect();
    let mut paths = vec![&effect.preview.model.path];
    for part in &effect.colliders {
        if let ColliderShape::Model(path) = &part.collider.shape {
            paths.push(path);
        }
    }
    for part in &effect.emitters {
        if let Shape::Model(path) = &part.emitter.shape {
            paths.push(path);
        }
    }
    let looks = effect
        .emitters
        .iter()
        .map(|it| &it.look)
        .chain(effect.structures.iter().map(|it| &it.look));
    for solid in
        looks.filter_map(|look| if let Look::Solid(solid) = look { Some(solid) } else { None })
    {
        let shapes = solid.shapes.iter().chain([&solid.shape]);
        paths.extend(shapes.filter_map(|shape| {
            if let SolidShape::Model(path) = shape { Some(path) } else { None }
        }));
    }
    paths.into_iter().filter(|path| !path.is_empty()).map(|path| asset.resolve(path)).collect()
}

/// Fails if a model is missing or corrupt, or lacks a node, a mesh or a clip that is asked for.
pub fn check(source: &Source, asset: &EffectAsset) -> Result {
    let preview = &asset.effect().preview.model;
    for written in model_paths(asset) {
        let (path, label) = written.split_once('#').unwrap_or((&written, ""));
        let fail = |why: String| Error::Model(source.name(), written.clone(), why);
        let bytes = source.file_bytes(path).map_err(|why| fail(why.to_string()))?;
        if !matches!(path.rsplit('.').next(), Some("glb" | "gltf")) {
            continue;
        }
        let model = gltf::Gltf::from_slice_without_validation(&bytes)
            .map_err(|why| fail(why.to_string()))?;
        let json = model.as_json();
        let meshes = json.meshes.iter().map(|it| &it.name);
        let nodes = json.nodes.iter().map(|it| &it.name).chain(meshes).flatten().collect();
        let mut wanted = vec![label];
        if !preview.path.is_empty() && written == asset.resolve(&preview.path) {
            wanted.extend(names_in_its_scene(asset.effect()));
            let clips = json.animations.iter().flat_map(|it| &it.name).collect();
            find("clip", &preview.clip, &clips).map_err(fail)?;
        }
        for name in wanted.into_iter().filter(|name| !is_numbered(name)) {
            find("node", name, &nodes).map_err(fail)?;
        }
    }
    Ok(())
}

/// Bevy numbers a file's parts, and the nodes that have no name.
fn is_numbered(name: &str) -> bool {
    let has_number =
        |kind: &str| name.strip_prefix(kind).is_some_and(|rest| rest.starts_with(char::is_numeric));
    ["Mesh", "Scene", "Node", "GltfNode"].into_iter().any(has_number)
}

fn find(kind: &str, name: &str, all: &BTreeSet<&String>) -> std::result::Result<(), String> {
    if name.is_empty() || all.iter().any(|it| *it == name) {
        return Ok(());
    }
    let listed: Vec<_> = all.iter().take(MOST_LISTED).map(|it| it.as_str()).collect();
    Err(format!("it has no {kind} named `{name}`; it has: {}", listed.join(", ")))
}

/// The bones and meshes that an effect looks for in the scene that it is a child of.
fn names_in_its_scene(effect: &Effect) -> Vec<&str> {
    let mut names = vec![&effect.preview.model.bone];
    for cloth in effect.cloths.iter().map(|part| &part.cloth) {
        match &cloth.shape {
            ClothShape::Character(it) => names.extend([&it.mesh, &it.proxy]),
            ClothShape::Bones(chain) => names.push(&chain.root),
            _ => {}
        }
        names.extend(cloth.skin.body.iter().map(|capsule| &capsule.bone));
    }
    for part in &effect.emitters {
        if let Shape::Character(character) = &part.emitter.shape {
            names.extend(&character.meshes);
        }
    }
    let emitters = effect.emitters.iter().map(|it| &it.placement);
    let parts = emitters
        .chain(effect.cloths.iter().map(|it| &it.placement))
        .chain(effect.structures.iter().map(|it| &it.placement))
        .chain(effect.colliders.iter().map(|it| &it.placement))
        .chain(effect.force_fields.iter().map(|it| &it.placement))
        .chain(&effect.anchors);
    let followed = parts.clone().map(|it| &it.follow);
    names.extend(followed.filter(|name| parts.clone().all(|it| it.name != **name)));
    names.into_iter().map(String::as_str).collect()
}
