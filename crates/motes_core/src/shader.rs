//! Custom fragment shaders.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};

use crate::format::{EffectError, Node, Reader, Setting, WgslError, read_path, reference::Manual};

/// A checked fragment shader: WGSL that defines `fn shade(sprite: Sprite) -> vec4f`, and has no
/// bindings of its own. The default is no shader. Clones share their text.
#[derive(Clone, Default, Reflect)]
#[reflect(opaque, Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wgsl {
    path: Option<String>,
    source: Option<(Arc<str>, u64)>,
}

impl Wgsl {
    /// What every shader can use. It follows the shader's own text, so that lines keep their numbers.
    #[doc(hidden)]
    pub const PRELUDE: &str = include_str!("prelude.wgsl");

    /// Checks a shader's text. A build without the `render` feature takes any text.
    pub fn new(source: &str) -> Result<Self, WgslError> {
        #[cfg(feature = "check_shaders")]
        check::check(source)?;
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        Ok(Self { path: None, source: Some((source.into(), hasher.finish())) })
    }

    /// The path that an effect file gave for it.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// The same text, under the path that an effect file gives.
    #[doc(hidden)]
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
        *self = Self { path, source: None };
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "WGSL file's path".into()
    }
}

/// Bevy quits when a pipeline does not fit its bindings, so a shader is compiled here first.
#[cfg(feature = "check_shaders")]
mod check {
    use std::error::Error;

    use naga::{
        AddressSpace, Span,
        valid::{Capabilities, ValidationFlags, Validator},
    };

    use super::{Wgsl, WgslError};

    /// Stands in for the renderer's part.
    const CALLER: &str = "fn texture_at(uv: vec2f) -> vec4f { return uv.xyxy; }
        @fragment fn motes_fragment() -> @location(0) vec4f { return shade(Sprite()); }";

    pub fn check(source: &str) -> Result<(), WgslError> {
        let whole = format!("{source}\n{}\n{CALLER}", Wgsl::PRELUDE);
        let blame = |spans: &mut dyn Iterator<Item = Span>, message: String| {
            let own =
                spans.filter(|span| span.to_range().is_some_and(|at| at.start <= source.len()));
            match own.last().map(|span| span.location(&whole)) {
                Some(at) => {
                    WgslError::Invalid { line: at.line_number, column: at.line_position, message }
                }
                None if source.contains("fn shade") && !message.contains("motes_fragment") => {
                    let line = source.lines().count() as u32;
                    WgslError::Invalid { line, column: 1, message }
                }
                None => WgslError::NoShade,
            }
        };
        let module = naga::front::wgsl::parse_str(&whole).map_err(|error| {
            blame(&mut error.labels().map(|(span, _)| span), error.message().to_owned())
        })?;

        let globals = module.global_variables.iter().map(|(_, global)| global);
        let mut foreign = (globals.filter(|global| global.space != AddressSpace::Private))
            .map(|global| global.name.clone())
            .chain(module.overrides.iter().map(|(_, constant)| constant.name.clone()))
            .chain(module.entry_points.iter().map(|entry| Some(entry.name.clone())))
            .flatten();
        if let Some(name) = foreign.find(|name| name != "motes_fragment") {
            return Err(WgslError::Declares(name));
        }

        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
        validator.validate(&module).map(drop).map_err(|error| {
            let first: &dyn Error = error.as_inner();
            let causes = std::iter::successors(Some(first), |cause| (*cause).source());
            let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            blame(&mut error.spans().map(|(span, _)| *span), message)
        })
    }
}
