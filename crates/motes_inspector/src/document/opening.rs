//! Opens an effect's file, wherever it is.

use std::{fs, path::Path};

use bevy::prelude::*;
use motes_ecs::EffectAsset;

use super::{
    folder::Folder,
    state::Document,
    subject::{Subject, short_name},
    watcher::FileWatcher,
};

/// One in the asset folder is the very asset that the game loads. Any other is read here, and comes with its document.
pub(crate) fn load_effect(
    path: &Path,
    root: &Path,
    world: &mut World,
) -> Result<(Handle<EffectAsset>, Option<Document>), String> {
    if !path.is_file() {
        return Err(format!("there is no file {}", path.display()));
    }
    if let Some((server, within)) =
        world.get_resource::<AssetServer>().zip(path.strip_prefix(root).ok())
    {
        return Ok((server.load(within.to_owned()), None));
    }
    let folder = Folder::of(Some(path), root);
    let name = path.strip_prefix(&folder.root).unwrap_or(path).to_string_lossy();
    let bytes = fs::read(path).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
    let asset = EffectAsset::from_bytes(&name, &bytes, |file| fs::read(folder.root.join(file)))
        .map_err(|why| why.to_string())?;
    let handle = world.resource_mut::<Assets<EffectAsset>>().add(asset);
    let mut document = Document::open(Subject::Asset(handle.id()), world, root);
    if let Some(document) = &mut document {
        let mut watcher = FileWatcher::new(path.into());
        watcher.is_new_file = true;
        (document.watcher, document.folder, document.title) =
            (Some(watcher), folder, short_name(path));
    }
    Ok((handle, document))
}
