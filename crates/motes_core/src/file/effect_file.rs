//! A valid effect, with what its file said.

use std::{collections::HashMap, sync::Arc};

use super::{attachment::Attachment, parsed::ParsedFile};
use crate::{
    effect::{Effect, Parameter, Shape, SolidShape, shape::Cells},
    format::{self, EffectError, FieldPath, PictureError, Problem, Setting, Span, WgslError},
    picture::Picture,
    shader::Wgsl,
};

/// A valid effect, with what its file said beyond the values: which fields follow which
/// parameter, and where each field stands.
#[derive(Debug, Clone)]
pub struct EffectFile {
    effect: Effect,
    name: Option<String>,
    pub(super) bindings: Vec<(FieldPath, usize)>,
    spans: HashMap<FieldPath, Span>,
    bytes: Option<Arc<[u8]>>,
    attached: HashMap<String, Arc<Attachment>>,
}

impl EffectFile {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: usize = format::MAX_BYTES;

    /// Checks an effect built in code.
    pub fn new(mut effect: Effect) -> Result<Self, EffectError> {
        effect.validate()?;
        Ok(Self {
            effect,
            name: None,
            bindings: Vec::new(),
            spans: HashMap::new(),
            bytes: None,
            attached: HashMap::new(),
        })
    }

    /// Reads and checks a file. Errors call it `name`. Its pictures and shaders are still to be
    /// [attached](Self::attach).
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, EffectError> {
        Self::check(ParsedFile::read(name, bytes)?)
    }

    /// Checks a file that has been read.
    pub fn check(parsed: ParsedFile) -> Result<Self, EffectError> {
        let ParsedFile { name, bytes, effect, bindings, spans } = parsed;
        let mut file = Self {
            effect,
            name: Some(name),
            bindings,
            spans,
            bytes: Some(bytes),
            attached: HashMap::new(),
        };
        file.effect.validate().map_err(|error| file.locate(error))?;

        // The effect must be valid at both ends of each slider that a field follows.
        for (index, parameter) in file.effect.parameters.iter().enumerate() {
            if file.bindings.iter().any(|(_, bound)| *bound == index) {
                let (min, max) = parameter.range;
                file.with_parameters([(parameter.name.as_str(), min)])?;
                file.with_parameters([(parameter.name.as_str(), max)])?;
            }
        }
        Ok(file)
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
        format::decode(bytes)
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
        format::for_each(&mut effect, |_, picture: &mut Picture| {
            if picture.rgba().is_empty() {
                paths.extend(picture.path().map(String::from));
            }
        });
        format::for_each(&mut effect, |_, shader: &mut Wgsl| {
            if shader.source().is_none() {
                paths.extend(shader.path().map(String::from));
            }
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
        for path in self.attachments() {
            self.attach(&path, find(&path))?;
        }
        Ok(self)
    }

    /// Fills in every picture and shader that names `path`. If the file cannot be used, the error
    /// points to the first field that names it. An `Err` in `contents` says why it was not read.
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
            if let Err(problem) = result
                && failure.is_none()
            {
                failure = Some(EffectError::new(field.clone(), problem));
            }
        };
        format::for_each(&mut self.effect, |field, own: &mut Picture| {
            if own.path() == Some(path) {
                note(field, picture().map(|picture| own.fill_from(&picture)));
            }
        });
        format::for_each(&mut self.effect, |field, own: &mut Wgsl| {
            if own.path() == Some(path) {
                note(field, shader().map(|shader| own.fill_from(&shader)));
            }
        });
        if let Ok(file) = contents {
            self.attached.insert(path.to_owned(), file);
        }
        if let Some(error) = failure {
            return Err(self.locate(error));
        }
        // Some rules depend on a picture's size, so the effect is validated again.
        self.effect.validate().map_err(|error| self.locate(error))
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
        format::for_each(&mut effect, |field, shape: &mut Shape| {
            if let Shape::Model(path) = shape {
                check(field, path);
            }
        });
        format::for_each(&mut effect, |field, shape: &mut SolidShape| {
            if let SolidShape::Model(path) = shape {
                check(field, path);
            }
        });
        result
    }

    /// Replaces the picture of every emitter that emits from one, and returns how many do.
    pub fn emit_from(&mut self, picture: &Picture) -> usize {
        let mut count = 0;
        format::for_each(&mut self.effect, |_, shape: &mut Cells| {
            shape.picture = picture.clone();
            count += 1;
        });
        count
    }

    /// If a field that is out of range follows a parameter, adds the parameter's name to the error.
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
