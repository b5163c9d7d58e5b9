//! What can be wrong with an effect, and where.

use std::fmt;

use super::path::FieldPath;

/// A mistake in an effect. It prints as `file:line:column: field.path: what is wrong`, leaving
/// out the parts that an effect built in code does not have.
#[derive(Debug, Clone, PartialEq)]
pub struct EffectError(Box<Details>);

#[derive(Debug, Clone, PartialEq)]
struct Details {
    file: Option<String>,
    position: Option<(usize, usize)>,
    field: FieldPath,
    problem: Problem,
}

impl EffectError {
    pub(crate) fn new(field: FieldPath, problem: Problem) -> Self {
        Self(Box::new(Details { file: None, position: None, field, problem }))
    }

    /// An error in the text itself, at a line and column.
    pub(crate) fn syntax(message: impl Into<String>, position: (usize, usize)) -> Self {
        Self::new(FieldPath::default(), Problem::Syntax(message.into())).at(position)
    }

    /// The same error, at a line and column.
    pub(crate) fn at(mut self, position: (usize, usize)) -> Self {
        self.0.position = Some(position);
        self
    }

    /// The same error, for settings that stand at `path`.
    pub(crate) fn within(mut self, path: &FieldPath) -> Self {
        self.0.field = self.0.field.steps().iter().fold(path.clone(), |all, &step| all.join(step));
        self
    }

    pub(crate) fn with_problem(mut self, problem: Problem) -> Self {
        self.0.problem = problem;
        self
    }

    /// The same error, with its file called by another name.
    pub fn in_file(mut self, file: &str) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    #[doc(hidden)]
    pub fn path(&self) -> &FieldPath {
        &self.0.field
    }

    /// The line and column in the file, both counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// The field at fault, such as `emitters[0].rate`. Empty if it is the file as a whole.
    pub fn field(&self) -> String {
        self.0.field.to_string()
    }

    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.0.problem
    }
}

impl Details {
    /// Writes the place in the file, then `label`, the field and the problem.
    fn write(&self, label: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, position, field, problem } = self;
        match (file, position) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        f.write_str(label)?;
        if !field.is_empty() {
            write!(f, "{field}: ")?;
        }
        write!(f, "{problem}")
    }
}

impl fmt::Display for EffectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write("", f)
    }
}

impl std::error::Error for EffectError {}

/// Something in a valid effect that will have no effect. It prints as
/// `file:line:column: warning: field.path: why`.
#[derive(Debug, Clone, PartialEq)]
pub struct EffectWarning {
    pub(crate) cause: EffectError,
    pub(crate) is_certain: bool,
}

impl EffectWarning {
    /// The same warning, with its file called by another name.
    pub fn in_file(self, file: &str) -> Self {
        Self { cause: self.cause.in_file(file), ..self }
    }

    /// The line and column in the file, both counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.cause.position()
    }

    /// The field that does nothing, such as `emitters[0].loop_gap`.
    pub fn field(&self) -> String {
        self.cause.field()
    }

    /// Whether it holds in any game. If not, a game can give what the file lacks, such as an anchor.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }
}

impl fmt::Display for EffectWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.0.write("warning: ", f)
    }
}

/// The cause of an [`EffectError`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The text is not well-formed RON.
    #[error("{0}")]
    Syntax(String),
    /// A field, choice or parameter that does not exist.
    #[error("unknown {kind} `{name}`; {}", advice(nearest, allowed))]
    #[non_exhaustive]
    Unknown {
        /// What sort of name was expected.
        kind: &'static str,
        /// The name as written.
        name: String,
        /// The allowed name that it most resembles, if any does.
        nearest: Option<String>,
        /// Every allowed name.
        allowed: Vec<String>,
    },
    /// A name that may appear only once.
    #[error("`{0}` appears twice; remove or rename one")]
    Repeated(String),
    /// A value of the wrong kind, or outside its range.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    Expected {
        /// What is allowed.
        expected: String,
        /// What was there.
        found: String,
    },
    /// The file was written for a later release.
    #[error("this file is format version {0}, and this release reads version 1; update bevy_motes")]
    NewerVersion(u32),
    /// A picture could not be used.
    #[error("cannot use the picture \"{path}\": {cause}")]
    #[non_exhaustive]
    Picture {
        /// The path as written.
        path: String,
        /// Why not.
        cause: PictureError,
    },
    /// A shader could not be used.
    #[error("cannot use the shader \"{path}\": {cause}")]
    #[non_exhaustive]
    Shader {
        /// The path as written.
        path: String,
        /// Why not.
        cause: WgslError,
    },
    /// A formula or a curve cannot be used.
    #[error("{0}")]
    Formula(String),
    /// Sub-emitters that descend from themselves, each named before its parent.
    #[error("sub-emitters form a cycle: `{}`", .0.join("` emits from `"))]
    Cycle(Vec<String>),
    /// Why a setting does nothing. Only an [`EffectWarning`] has it.
    #[doc(hidden)]
    #[error("{0}")]
    NoEffect(String),
}

impl Problem {
    pub(crate) fn expected(expected: impl fmt::Display, found: impl fmt::Display) -> Self {
        Self::Expected { expected: expected.to_string(), found: found.to_string() }
    }

    /// An unknown name. It suggests the allowed name with the greatest Jaro-Winkler similarity, if
    /// that is above 0.8.
    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        allowed: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let allowed: Vec<String> = allowed.into_iter().map(str::to_owned).collect();
        let similarity =
            |other: &String| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
        let nearest = (allowed.iter().filter(|other| similarity(other) > 0.8))
            .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
            .cloned();
        Self::Unknown { kind, name: name.to_owned(), nearest, allowed }
    }
}

/// The end of a message that lists the three names which are most like one that is missing, if there are any.
pub fn nearest_names<'a>(missing: &str, names: impl Iterator<Item = &'a str>) -> String {
    let missing = missing.to_lowercase();
    // One that holds the name, as `Knight_Cape` holds `Cape`, comes first.
    let similarity = |other: &str| {
        let other = other.to_lowercase();
        strsim::jaro_winkler(&missing, &other) + f64::from(other.contains(&missing))
    };
    let mut ranked: Vec<_> = names.map(|name| (similarity(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    let nearest: Vec<_> = ranked.iter().take(3).map(|(_, name)| format!("`{name}`")).collect();
    if nearest.is_empty() {
        String::new()
    } else {
        format!(" (the nearest are {})", nearest.join(", "))
    }
}

fn advice(nearest: &Option<String>, allowed: &[String]) -> String {
    match nearest {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if allowed.is_empty() => "there are none".to_owned(),
        None => format!("expected one of: {}", allowed.join(", ")),
    }
}

/// Why a picture could not be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PictureError {
    /// The file could not be read.
    #[error("{0}")]
    Unreadable(String),
    /// The bytes are not a whole PNG or JPEG.
    #[error("it is not a valid PNG or JPEG ({0})")]
    Corrupt(String),
    /// The width and height are too large, zero, or do not match the pixels.
    #[error(
        "its size, {0}×{1}, is empty, more than the area of 8192×8192, or not that of its pixels"
    )]
    Size(u32, u32),
}

/// Why a shader could not be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WgslError {
    /// The file could not be read as text.
    #[error("{0}")]
    Unreadable(String),
    /// It does not compile.
    #[error("line {line}, column {column}: {message}")]
    #[non_exhaustive]
    Invalid {
        /// Counted from 1.
        line: u32,
        /// Counted from 1.
        column: u32,
        /// The compiler's words.
        message: String,
    },
    /// It has no `shade` function of the right signature.
    #[error("it must define `fn shade(sprite: Sprite) -> vec4f`")]
    NoShade,
    /// It declares something that only the renderer may.
    #[error("it may declare only functions, types and constants, and `{0}` is none of those")]
    Declares(String),
    /// It uses a name that the renderer needs.
    #[error("line {line}: the name `{name}` is taken by the renderer; choose another")]
    #[non_exhaustive]
    Reserved {
        /// Counted from 1.
        line: u32,
        /// The name.
        name: String,
    },
    /// Compiling it could overflow the stack.
    #[error(
        "line {line}: this is too long or too deeply nested to compile; split it up with `let`"
    )]
    #[non_exhaustive]
    TooDeep {
        /// Counted from 1.
        line: u32,
    },
    /// It declares more functions, types and constants than this.
    #[error("it may declare at most {0} functions, types and constants")]
    TooManyDeclarations(usize),
}
