//! Effect files: reading one, and playing it with other parameter values.

mod attachment;
mod draft;
mod edit;
mod explain;
mod reader;
mod splice;
mod syntax;
mod text;

use std::{collections::HashMap, sync::Arc};

pub use attachment::Attachment;
pub use draft::Draft;
pub use edit::Edit;
pub use reader::Reader;
use reader::Span;
pub(crate) use reader::read_path;
pub(crate) use syntax::Kind;
pub use syntax::Node;

use crate::{
    EffectError, Picture, PictureError, Problem, Wgsl, WgslError,
    effect::{Effect, FORMAT_VERSION, Parameter, Shape, SolidShape},
    setting::{self, FieldPath, Setting, Step},
};

/// A valid effect, with what its file said beyond the values: which fields follow which
/// parameter, and where each field stands.
#[derive(Debug, Clone)]
pub struct EffectFile {
    effect: Effect,
    name: Option<String>,
    bindings: Vec<(FieldPath, usize)>,
    spans: HashMap<FieldPath, Span>,
    bytes: Option<Arc<[u8]>>,
    attached: HashMap<String, Arc<Attachment>>,
}

impl EffectFile {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Checks an effect built in code.
    pub fn new(mut effect: Effect) -> Result<Self, EffectError> {
        effect.validate()?;
        let (bindings, spans, attached) = Default::default();
        Ok(Self { effect, name: None, bindings, spans, bytes: None, attached })
    }

    /// Reads and checks a file. Errors call it `name`. Its pictures and shaders are still to be
    /// [attached](Self::attach).
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, EffectError> {
        Self::read_unchecked(name, bytes)?.checked()
    }

    fn read_unchecked(name: &str, bytes: &[u8]) -> Result<Self, EffectError> {
        let mut reader = Reader::default();
        let effect = read_effect(bytes, &mut reader).map_err(|error| error.in_file(name))?;
        let Reader { bindings, spans, .. } = reader;
        let (name, bytes) = (Some(name.to_owned()), Some(bytes.into()));
        Ok(Self { effect, name, bindings, spans, bytes, attached: HashMap::new() })
    }

    fn checked(mut self) -> Result<Self, EffectError> {
        self.effect.validate().map_err(|error| self.locate(error))?;

        // Every position of every slider must be playable.
        let is_followed = |index: &usize| self.bindings.iter().any(|(_, bound)| bound == index);
        let parameters = &self.effect.parameters.0;
        for parameter in (0..parameters.len()).filter(is_followed).map(|index| &parameters[index]) {
            for end in [parameter.range.0, parameter.range.1] {
                self.with_parameters([(parameter.name.as_str(), end)])?;
            }
        }
        Ok(self)
    }

    /// What errors call it, if it was read from a file.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The file that it was read from.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// The pictures and shaders that have been attached, by their paths.
    pub fn attached(&self) -> &HashMap<String, Arc<Attachment>> {
        &self.attached
    }

    /// A file's bytes as text, decoded as [`read`](Self::read) decodes them.
    pub fn text(bytes: &[u8]) -> Result<String, EffectError> {
        text::decode(bytes)
    }

    /// The effect, with each parameter at its default.
    pub fn effect(&self) -> &Effect {
        &self.effect
    }

    /// The effect with some parameters set. A value may lie beyond its slider's range, as long
    /// as the fields that follow it allow that.
    pub fn with_parameters<'a>(
        &self,
        values: impl IntoIterator<Item = (&'a str, f32)>,
    ) -> Result<Effect, EffectError> {
        let mut effect = self.effect.clone();
        for (name, value) in values {
            let index = Parameter::find(&effect.parameters.0, name)
                .map_err(|problem| self.locate(EffectError::new(FieldPath::default(), problem)))?;
            effect.parameters.0[index].value = value;
            for (path, _) in self.bindings.iter().filter(|(_, bound)| *bound == index) {
                (&mut effect as &mut dyn Setting)
                    .at(path.steps(), |part, _| part.set_number(value));
            }
        }
        effect.validate().map_err(|error| self.locate(self.blame_parameter(error)))?;
        Ok(effect)
    }

    /// The path of each picture and shader that is still to be attached, once each.
    pub fn attachments(&self) -> Vec<String> {
        let (mut effect, mut paths) = (self.effect.clone(), Vec::new());
        setting::for_each(&mut effect, |_, it: &mut Picture| {
            paths.extend(it.path().filter(|_| it.rgba().is_empty()).map(From::from))
        });
        setting::for_each(&mut effect, |_, it: &mut Wgsl| {
            paths.extend(it.path().filter(|_| it.source().is_none()).map(From::from))
        });
        paths.sort();
        paths.dedup();
        paths
    }

    /// Attaches every picture and shader. `find` gives each by its path, or says why it cannot.
    pub fn with_attachments(
        mut self,
        mut find: impl FnMut(&str) -> Result<Arc<Attachment>, String>,
    ) -> Result<Self, EffectError> {
        self.attachments().iter().try_for_each(|path| self.attach(path, find(path)))?;
        Ok(self)
    }

    /// Gives what is named `path` its file's contents, or reports where the effect names a file
    /// that could not be used. The error in `contents` says why it could not be read.
    pub fn attach(
        &mut self,
        path: &str,
        contents: Result<Arc<Attachment>, String>,
    ) -> Result<(), EffectError> {
        let picture = || {
            let file = contents.clone().map_err(PictureError::Unreadable);
            file.and_then(|file| file.picture())
                .map_err(|cause| Problem::Picture { path: path.to_owned(), cause })
        };
        let shader = || {
            let file = contents.clone().map_err(WgslError::Unreadable);
            file.and_then(|file| file.shader())
                .map_err(|cause| Problem::Shader { path: path.to_owned(), cause })
        };

        let mut failure = None;
        let mut note = |field: &FieldPath, result: Result<(), Problem>| {
            let error = result.err().map(|why| EffectError::new(field.clone(), why));
            failure = failure.take().or(error);
        };
        setting::for_each(&mut self.effect, |field, own: &mut Picture| {
            if own.path() == Some(path) {
                note(field, picture().map(|picture| own.fill_from(&picture)));
            }
        });
        setting::for_each(&mut self.effect, |field, own: &mut Wgsl| {
            if own.path() == Some(path) {
                note(field, shader().map(|shader| own.fill_from(&shader)));
            }
        });
        self.attached.extend(contents.ok().map(|file| (path.to_owned(), file)));
        // Some rules depend on a picture's size.
        failure.map_or_else(|| self.effect.validate(), Err).map_err(|error| self.locate(error))
    }

    /// Refuses a mesh whose path is not `allowed`. The game loads those, so they are not attached.
    pub fn check_meshes(&self, allowed: impl Fn(&str) -> bool) -> Result<(), EffectError> {
        let (mut effect, mut result) = (self.effect.clone(), Ok(()));
        let mut check = |field: &FieldPath, path: &str| {
            if result.is_ok() && !path.is_empty() && !allowed(&path.replace('\\', "/")) {
                let problem =
                    Problem::expected("a path within the asset folder", format!("{path:?}"));
                result = Err(self.locate(EffectError::new(field.clone(), problem)));
            }
        };
        setting::for_each(&mut effect, |field, shape: &mut Shape| {
            if let Shape::Model(path) = shape {
                check(field, path);
            }
        });
        setting::for_each(&mut effect, |field, shape: &mut SolidShape| {
            if let SolidShape::Model(path) = shape {
                check(field, path);
            }
        });
        result
    }

    /// Replaces the picture of every emitter that emits from one, and returns how many do.
    pub fn emit_from(&mut self, picture: &Picture) -> usize {
        let mut count = 0;
        setting::for_each(&mut self.effect, |_, shape: &mut crate::effect::shape::Cells| {
            shape.picture = picture.clone();
            count += 1;
        });
        count
    }

    /// Names the parameter behind a field that is out of range.
    fn blame_parameter(&self, error: EffectError) -> EffectError {
        let binding =
            self.bindings.iter().find(|(path, _)| path.steps().starts_with(error.path().steps()));
        match (binding, error.problem()) {
            (Some((_, index)), Problem::Expected { expected, found }) => {
                let name = &self.effect.parameters.0[*index].name;
                let found = format!("{found}, which parameter `{name}` reaches");
                EffectError::new(error.path().clone(), Problem::expected(expected, found))
            }
            _ => error,
        }
    }

    /// Adds the file's name, and the position of the field or else of the nearest one around it.
    fn locate(&self, mut error: EffectError) -> EffectError {
        let mut path = error.path().clone();
        while !self.spans.contains_key(&path) && path.pop().is_some() {}
        if let Some(span) = self.spans.get(&path).filter(|_| !path.is_empty()) {
            error = error.at(span.position);
        }
        match &self.name {
            Some(name) => error.in_file(name),
            None => error,
        }
    }
}

fn read_effect(bytes: &[u8], reader: &mut Reader) -> Result<Effect, EffectError> {
    let mut root = syntax::parse(&text::decode(bytes)?)?;
    if let Kind::Named(_, Some(body)) = root.kind {
        root = *body;
    }
    if !matches!(root.kind, Kind::Fields(_)) {
        return Err(reader.expected("an effect, `(version: 1, emitters: [...])`", &root));
    }

    // The version comes first, so that a later format's fields are not reported as misspellings.
    // The parameters come next, so that a field may name one that is declared below it.
    let mut effect = Effect::default();
    if let Some(node) = root.field("version") {
        reader.part(Step::Field("version"), &mut effect.version, node)?;
        if effect.version > FORMAT_VERSION {
            return Err(reader.error(Problem::NewerVersion(effect.version), node.position));
        }
    }
    if let Some(node) = root.field("parameters") {
        reader.part(Step::Field("parameters"), &mut effect.parameters, node)?;
        reader.parameters.clone_from(&effect.parameters.0);
    }
    effect.read(&root, reader)?;
    reader.spans.insert(FieldPath::default(), Span::of(&root));
    Ok(effect)
}
