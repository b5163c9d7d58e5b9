//! Effects as assets.

mod loader;
#[cfg(all(feature = "hot_reload", not(target_family = "wasm")))]
mod watch;

use std::sync::Arc;

use bevy::{asset::AssetPath, prelude::*};
use motes_core::{Attachment, EffectError, EffectFile, Picture, effect::Effect};

/// A valid effect, loaded from an `.effect.ron` file or built in code. Replacing one in `Assets`
/// changes every instance that plays it.
#[derive(Asset, TypePath, Debug, Clone)]
pub struct EffectAsset {
    pub(crate) file: Arc<EffectFile>,
    /// Where it was loaded from, which the paths in it start from.
    path: Option<AssetPath<'static>>,
    error: Option<EffectError>,
}

impl EffectAsset {
    /// Checks an effect built in code.
    pub fn new(effect: Effect) -> Result<Self, EffectError> {
        Ok(Self { file: Arc::new(EffectFile::new(effect)?), path: None, error: None })
    }

    /// Reads the contents of an effect file without an asset server, as a game server might.
    ///
    /// `path` is the file's own, from your asset folder. `read_file` is given that of each picture
    /// and shader, which never leaves the folder, and returns its bytes.
    pub fn from_bytes(
        path: &str,
        bytes: &[u8],
        mut read_file: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, EffectError> {
        let own = AssetPath::from_path_buf(path.into());
        let file = read(&own, bytes)?.with_attachments(|written| {
            let path = locate_file(&own, written)?.path().to_string_lossy().replace('\\', "/");
            read_file(&path).map(Attachment::new).map_err(|why| why.to_string())
        })?;
        Ok(Self { file: Arc::new(file), path: Some(own), error: None })
    }

    /// An effect file's bytes as text: UTF-8, or whatever a byte order mark names.
    pub fn decode_text(bytes: &[u8]) -> Result<String, EffectError> {
        EffectFile::text(bytes)
    }

    /// The effect, with each parameter at its default.
    pub fn effect(&self) -> &Effect {
        self.file.effect()
    }

    /// What is wrong with the file as it was last saved, if this is the good version from before.
    pub fn error(&self) -> Option<&EffectError> {
        self.error.as_ref()
    }

    /// The effect as an instance with these parameters would play it, or why it could not.
    pub fn with_parameters(
        &self,
        parameters: &crate::EffectParameters,
    ) -> Result<Effect, EffectError> {
        self.file.with_parameters(parameters.iter())
    }

    /// A copy whose emitters emit from another picture, or `None` if none emits from one.
    pub fn emitting_from(&self, picture: &Picture) -> Option<Self> {
        let mut file = EffectFile::clone(&self.file);
        (file.emit_from(picture) > 0).then(|| Self { file: file.into(), ..self.clone() })
    }

    /// What it plays, for an editor.
    #[doc(hidden)]
    pub fn file(&self) -> &Arc<EffectFile> {
        &self.file
    }

    /// The same asset, playing an editor's version.
    #[doc(hidden)]
    pub fn playing(&self, file: Arc<EffectFile>) -> Self {
        Self { file, path: self.path.clone(), error: None }
    }

    /// A path written in the file, as the asset server would be given it.
    pub(crate) fn resolve(&self, path: &str) -> String {
        let resolved = self.path.as_ref().and_then(|own| own.resolve_embed_str(path).ok());
        resolved.map_or_else(|| path.to_owned(), |resolved| resolved.to_string())
    }
}

/// Reads the effect file at `own`, but for its pictures and shaders.
fn read(own: &AssetPath, bytes: &[u8]) -> Result<EffectFile, EffectError> {
    let file = EffectFile::read(&own.to_string(), bytes)?;
    file.check_meshes(|written| locate_file(own, written).is_ok() && locate(own, written).is_ok())?;
    Ok(file)
}

/// The file that a path in an effect names, or why it may not.
fn locate(effect: &AssetPath, written: &str) -> Result<AssetPath<'static>, String> {
    let path = effect.resolve_embed_str(written).map_err(|why| why.to_string())?;
    // A drive letter is refused everywhere, so that a file means the same on every system.
    let has_drive = written.as_bytes().get(1) == Some(&b':');
    if path.is_unapproved() || path.source() != effect.source() || has_drive {
        return Err("it lies outside the asset folder".into());
    }
    Ok(path)
}

/// Likewise for a picture or a shader, in whose name a `#` starts no label.
fn locate_file(effect: &AssetPath, written: &str) -> Result<AssetPath<'static>, String> {
    let path = locate(effect, &written.replace('#', "\0"))?;
    let file = path.path().to_string_lossy().replace('\0', "#");
    Ok(AssetPath::from_path_buf(file.into()).with_source(path.source().clone_owned()))
}

#[derive(Resource)]
struct Registered;

/// Registers the asset and its loader, if there is an asset server. Without one, effects can
/// still be added to `Assets` by hand.
pub(crate) fn register(app: &mut App) {
    if app.world().contains_resource::<Registered>() {
        return;
    }
    if !app.world().contains_resource::<AssetServer>() {
        app.init_resource::<Assets<EffectAsset>>();
        return;
    }
    let loader = loader::EffectLoader {
        last_good: default(),
        #[cfg(all(feature = "hot_reload", not(target_family = "wasm")))]
        watcher: watch::register(app),
    };
    app.insert_resource(Registered).init_asset::<EffectAsset>().register_asset_loader(loader);
}
