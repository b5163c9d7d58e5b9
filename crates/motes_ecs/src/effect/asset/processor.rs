//! Effects under Bevy's asset processor.
//!
//! An effect needs the bytes of its pictures and shaders as they were saved. The processor leaves out
//! the files that the game has no loader for, and may turn pictures into compressed textures. So a
//! processed effect is a [`Bundle`], which has them inside it.

use std::io;

use bevy::{
    asset::{
        AssetLoader, AssetPath, AsyncWriteExt, LoadContext,
        io::{Reader, Writer},
        processor::{AssetProcessor, Process, ProcessContext, ProcessError},
    },
    prelude::*,
    tasks::futures::now_or_never,
};

use super::{bundle::Bundle, loader::EffectLoader, paths};

/// Makes bundles of effects, if the app processes assets. Call it once all loaders are known.
pub(super) fn register(app: &mut App) {
    let Some(processor) = app.world().get_resource::<AssetProcessor>().cloned() else { return };
    let has_no_loader = |extension: &&str| {
        let loader = processor.server().get_asset_loader_with_extension(extension);
        matches!(now_or_never(loader), Some(Err(_)))
    };
    let extensions = ["png", "jpg", "jpeg", "wgsl"].into_iter().filter(has_no_loader).collect();
    app.init_asset::<Dependencies>().register_asset_loader(DependencyLoader { extensions });
    if processor.get_default_processor("effect.ron").is_none() {
        processor.register_processor(EffectProcessor(processor.clone()));
        processor.set_default_processor::<EffectProcessor>("effect.ron");
    }
}

#[derive(TypePath)]
struct EffectProcessor(AssetProcessor);

impl Process for EffectProcessor {
    type Settings = ();
    type OutputLoader = EffectLoader;

    async fn process(
        &self,
        context: &mut ProcessContext<'_>,
        _: &(),
        writer: &mut Writer,
    ) -> Result<(), ProcessError> {
        let failed = |why: io::Error| ProcessError::AssetSaveError(why.into());
        let own = context.path().clone();
        let effect = self.read_source(&own).await.map_err(failed)?;
        let mut bundle = Bundle { effect, attachments: Vec::new() };
        // The loader reports a mistake in the file, and an attachment that is missing.
        for (written, path) in attachments(&own, &bundle.effect) {
            if let Ok(bytes) = self.read_source(&path).await {
                bundle.attachments.push((written, bytes));
            }
        }
        context.load_source_asset::<DependencyLoader>(&()).await?;
        writer.write_all(&bundle.into_bytes()).await.map_err(failed)
    }
}

impl EffectProcessor {
    async fn read_source(&self, path: &AssetPath<'_>) -> io::Result<Vec<u8>> {
        let source = self.0.get_source(path.source()).map_err(io::Error::other)?;
        let mut reader = source.reader().read(path.path()).await.map_err(io::Error::other)?;
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(bytes)
    }
}

/// Each path in an effect file, as it is written and from the asset folder.
fn attachments(own: &AssetPath, bytes: &[u8]) -> Vec<(String, AssetPath<'static>)> {
    let written = paths::read(own, bytes).map(|file| file.attachments()).unwrap_or_default();
    let locate = |written: String| paths::locate_file(own, &written).ok().map(|it| (written, it));
    written.into_iter().filter_map(locate).collect()
}

/// Tells Bevy which files an effect must be processed again for, which it learns only from a loader.
/// It follows only files that have a loader themselves, so this one stands in where there is none.
#[derive(TypePath)]
struct DependencyLoader {
    extensions: Vec<&'static str>,
}

#[derive(Asset, TypePath)]
struct Dependencies;

impl AssetLoader for DependencyLoader {
    type Asset = Dependencies;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<Dependencies> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        for (_, path) in attachments(context.path(), &bytes) {
            _ = context.read_asset_bytes(path).await;
        }
        Ok(Dependencies)
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}
