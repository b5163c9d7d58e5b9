//! Custom shaders.

#[cfg(feature = "check_shaders")]
mod compile;
mod scan;

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};

pub use self::scan::ShaderUses;
use crate::format::{EffectError, Node, Reader, Setting, WgslError, read_path, reference::Manual};

/// A checked shader: WGSL that defines `fn shade(sprite: Sprite) -> vec4f`, and has no
/// bindings of its own. The default is no shader. Clones share their text.
#[derive(Clone, Default, Reflect)]
#[reflect(opaque, Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wgsl {
    path: Option<String>,
    source: Option<(Arc<str>, u64)>,
    uses: ShaderUses,
}

impl Wgsl {
    /// What every shader can use. It follows the shader's own text, so that lines keep their numbers.
    #[doc(hidden)]
    pub const PRELUDE: &str = include_str!("prelude.wgsl");

    /// Checks a shader's text. A build without the `render` feature does not compile it.
    pub fn new(source: &str) -> Result<Self, WgslError> {
        let source = &*scan::with_line_feeds(source);
        scan::check(source)?;
        let shader = Self::unchecked(source);
        #[cfg(feature = "check_shaders")]
        compile::check(source, Self::PRELUDE, shader.uses)?;
        Ok(shader)
    }

    /// A game's own shader, which may have imports and bindings, and which Bevy checks.
    #[doc(hidden)]
    pub fn unchecked(source: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        Self {
            path: None,
            source: Some((source.into(), hasher.finish())),
            uses: scan::uses(source),
        }
    }

    /// What the renderer must give it.
    #[doc(hidden)]
    pub fn uses(&self) -> ShaderUses {
        self.uses
    }

    /// The path that an effect file gave for it.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// The same text, under the path that an effect file gives, from that file's folder.
    pub fn named(self, path: &str) -> Self {
        Self { path: Some(path.to_owned()).filter(|path| !path.is_empty()), ..self }
    }

    /// Its text, if there is a shader.
    pub fn source(&self) -> Option<&str> {
        self.source.as_ref().map(|(text, _)| &**text)
    }

    /// A hash of its text, if there is a shader.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Option<u64> {
        self.source.as_ref().map(|(_, fingerprint)| *fingerprint)
    }

    pub(crate) fn fill_from(&mut self, other: &Self) {
        self.source.clone_from(&other.source);
        self.uses = other.uses;
    }
}

/// Shaders are equal when their texts are. Those that are still to be read go by their paths.
impl PartialEq for Wgsl {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
            && (self.source.is_some() || self.path == other.path)
    }
}

impl fmt::Debug for Wgsl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wgsl").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Setting for Wgsl {
    fn file_path(&self) -> Option<&str> {
        Some(self.path().unwrap_or_default())
    }

    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let path = Some(read_path(node, reader)?).filter(|path| !path.is_empty());
        *self = Self { path, ..Self::default() };
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "WGSL file's path".into()
    }
}
