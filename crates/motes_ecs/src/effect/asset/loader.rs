//! Loads `.effect.ron` files, with the pictures and shaders that they name.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use bevy::{
    asset::{
        AssetLoader, AssetPath, AsyncReadExt, LoadContext, ReadAssetBytesError,
        io::{AssetReaderError, Reader},
    },
    prelude::*,
};
use motes_core::{
    file::{Attachment, EffectFile},
    format::EffectError,
};

use super::{bundle::Bundle, effect_asset::EffectAsset, paths};

#[derive(TypePath)]
pub(super) struct EffectLoader {
    pub last_good: Mutex<HashMap<AssetPath<'static>, Weak<EffectFile>>>,
    #[cfg(all(feature = "hot_reload", not(target_family = "wasm")))]
    pub watcher: Option<super::watch::Watcher>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum LoadError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Effect(#[from] EffectError),
    #[error("the processed effect is cut short")]
    CutShort,
}

impl AssetLoader for EffectLoader {
    type Asset = EffectAsset;
    type Settings = ();
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<EffectAsset, LoadError> {
        let path = context.path().clone_owned();
        let result = self.read(&path, reader, context).await;
        let mut last_good = self.last_good.lock().unwrap_or_else(PoisonError::into_inner);
        last_good.retain(|_, file| file.strong_count() > 0);
        let (file, error) = match (result, last_good.get(&path).and_then(Weak::upgrade)) {
            (Ok(file), _) => (Arc::new(file), None),
            // Were this a failure, Bevy would load it again, log it twice, and call the asset
            // failed while it still plays.
            (Err(LoadError::Effect(error)), Some(file)) => {
                error!("{error}");
                (file, Some(error))
            }
            (Err(error), _) => return Err(error),
        };
        last_good.insert(path.clone(), Arc::downgrade(&file));
        Ok(EffectAsset::of(file, Some(path), error))
    }

    fn extensions(&self) -> &[&str] {
        &["effect.ron"]
    }
}

impl EffectLoader {
    async fn read(
        &self,
        own: &AssetPath<'static>,
        reader: &mut dyn Reader,
        context: &mut LoadContext<'_>,
    ) -> Result<EffectFile, LoadError> {
        self.will_read(own, own);
        // One byte past the limit is enough for the file to be refused.
        let mut bytes = Vec::new();
        (&mut *reader).take(EffectFile::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        if Bundle::starts(&bytes) {
            AsyncReadExt::read_to_end(reader, &mut bytes).await?;
        }
        let mut bundle = Bundle::from_bytes(bytes).ok_or(LoadError::CutShort)?;

        // Pictures are decoded here, not loaded as images, so that the effect arrives whole and
        // a server needs no image support.
        let mut file = paths::read(own, &bundle.effect)?;
        for path in file.attachments() {
            let bytes = match bundle.take(&path) {
                Some(bytes) => Ok(bytes),
                None => self.attachment(own, &path, context).await,
            };
            file.attach(&path, bytes.map(Attachment::new))?;
        }
        // A game can give what the others lack, and is told when it does not.
        for warning in file.warnings().iter().filter(|warning| warning.is_certain()) {
            warn!("{warning}");
        }
        Ok(file)
    }

    /// The error says why it cannot be read.
    async fn attachment(
        &self,
        effect: &AssetPath<'static>,
        written: &str,
        context: &mut LoadContext<'_>,
    ) -> Result<Vec<u8>, String> {
        let path = paths::locate_file(effect, written)?;
        self.will_read(effect, &path);
        context.read_asset_bytes(path).await.map_err(|why| match why {
            ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(path)) => {
                format!("there is no file {}", path.display())
            }
            other => other.to_string(),
        })
    }

    fn will_read(&self, _effect: &AssetPath<'static>, _file: &AssetPath) {
        #[cfg(all(feature = "hot_reload", not(target_family = "wasm")))]
        if let Some(watcher) = &self.watcher {
            watcher.watch(_effect, _file);
        }
    }
}
