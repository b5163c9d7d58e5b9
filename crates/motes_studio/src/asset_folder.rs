//! The asset folder, with the built-in scenes' files behind it.

use std::path::Path;

use bevy::{
    asset::io::{
        AssetReader, AssetReaderError, AssetSource, AssetSourceBuilder, AssetSourceId,
        ErasedAssetReader, PathStream, Reader, SliceReader,
    },
    prelude::*,
};
use bevy_motes::scenes::Scene;

use crate::scene_types;

/// Makes a folder an app's default asset source. Call it before Bevy's plugins are added, and give them what it returns.
pub fn register(app: &mut App, folder: &Path) -> AssetPlugin {
    let file_path = folder.to_string_lossy().into_owned();
    let mut files = AssetSource::get_default_reader(file_path.clone());
    let source = AssetSourceBuilder::platform_default(&file_path, None)
        .with_reader(move || Box::new(WithScenes(files())));
    app.register_asset_source(AssetSourceId::Default, source).add_plugins(scene_types::register);
    AssetPlugin { file_path, ..default() }
}

struct WithScenes(Box<dyn ErasedAssetReader>);

impl AssetReader for WithScenes {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<Box<dyn Reader + 'a>, AssetReaderError> {
        let built_in = || Scene::file(&path.to_string_lossy().replace('\\', "/"));
        self.0
            .read(path)
            .await
            .or_else(|why| Ok(Box::new(SliceReader::new(built_in().map_err(|_| why)?)) as _))
    }

    async fn read_meta<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<dyn Reader + 'a>, AssetReaderError> {
        self.0.read_meta(path).await
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        self.0.read_directory(path).await
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        self.0.is_directory(path).await
    }
}
