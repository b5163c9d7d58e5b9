//! The asset itself.

use std::sync::Arc;

use bevy::{asset::AssetPath, prelude::*};
use motes_core::{
    effect::Effect,
    file::{Attachment, CompiledEffect, EffectFile},
    format::{EffectError, EffectWarning},
    picture::Picture,
};

use super::paths::{locate_file, read};
use crate::effect::parameters::EffectParameters;

/// A valid effect, loaded from an `.effect.ron` file or built in code. Replacing one in `Assets`
/// changes every instance that plays it.
#[derive(Asset, TypePath, Debug, Clone)]
pub struct EffectAsset {
    pub(crate) compiled: Arc<CompiledEffect>,
    /// Where it was loaded from, which the paths in it start from.
    path: Option<AssetPath<'static>>,
    error: Option<EffectError>,
}

impl EffectAsset {
    pub(super) fn of(
        file: Arc<EffectFile>,
        path: Option<AssetPath<'static>>,
        error: Option<EffectError>,
    ) -> Self {
        Self { compiled: CompiledEffect::new(file).into(), path, error }
    }

    /// Checks an effect built in code.
    pub fn new(effect: Effect) -> Result<Self, EffectError> {
        Ok(Self::of(EffectFile::new(effect)?.into(), None, None))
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
        Ok(Self::of(file.into(), Some(own), None))
    }

    /// An effect file's bytes as text: UTF-8, or whatever a byte order mark names.
    pub fn decode_text(bytes: &[u8]) -> Result<String, EffectError> {
        EffectFile::text(bytes)
    }

    /// The effect, with each parameter at its default.
    pub fn effect(&self) -> &Effect {
        self.file().effect()
    }

    /// What is wrong with the file as it was last saved, if this is the good version from before.
    pub fn error(&self) -> Option<&EffectError> {
        self.error.as_ref()
    }

    /// What in the effect will do nothing, as `motes check` prints it.
    pub fn warnings(&self) -> Vec<EffectWarning> {
        self.file().warnings()
    }

    /// The effect as an instance with these parameters would play it, or why it could not.
    pub fn with_parameters(&self, parameters: &EffectParameters) -> Result<Effect, EffectError> {
        self.file().with_parameters(parameters.iter())
    }

    /// A copy whose emitters emit from another picture, or `None` if none emits from one.
    pub fn emitting_from(&self, picture: &Picture) -> Option<Self> {
        let mut file = EffectFile::clone(self.file());
        if file.emit_from(picture) == 0 {
            return None;
        }
        Some(Self::of(file.into(), self.path.clone(), self.error.clone()))
    }

    /// What it plays, for an editor.
    #[doc(hidden)]
    pub fn file(&self) -> &Arc<EffectFile> {
        self.compiled.file()
    }

    /// The same asset, playing an editor's version.
    #[doc(hidden)]
    pub fn playing(&self, file: Arc<EffectFile>) -> Self {
        Self::of(file, self.path.clone(), None)
    }

    /// Whether both were read from one file.
    pub(crate) fn is_version_of(&self, other: &Self) -> bool {
        self.path.is_some() && self.path == other.path
    }

    /// A path written in the file, as the asset server would be given it.
    pub fn resolve(&self, path: &str) -> String {
        let resolved = self.path.as_ref().and_then(|own| own.resolve_embed_str(path).ok());
        resolved.map_or_else(|| path.to_owned(), |resolved| resolved.to_string())
    }
}
