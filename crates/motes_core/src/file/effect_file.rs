//! A valid effect, with what its file said.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{
    attachment::{self, Attachment},
    links::Link,
    parsed::ParsedFile,
    ranges, warnings,
};
use crate::{
    effect::{ColliderShape, Effect, Shape, SolidShape, shape::Cells},
    format::{self, EffectError, EffectWarning, FieldPath, Problem, Setting, Span, Step},
    picture::Picture,
};

/// A valid effect, with what its file said beyond the values: which fields follow which
/// parameter, and where each field stands.
#[derive(Debug, Clone)]
pub struct EffectFile {
    effect: Effect,
    name: Option<String>,
    pub(super) links: Vec<Link>,
    spans: HashMap<FieldPath, Span>,
    bytes: Option<Arc<[u8]>>,
    attached: HashMap<String, Arc<Attachment>>,
    /// The fields that name each file that is still to be attached.
    unattached: BTreeMap<String, Vec<FieldPath>>,
}

impl EffectFile {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: usize = format::MAX_BYTES;

    /// Checks an effect built in code.
    pub fn new(mut effect: Effect) -> Result<Self, EffectError> {
        effect.drop_stale_bindings();
        Self { effect, ..Self::empty() }.validated()
    }

    fn empty() -> Self {
        Self {
            effect: Effect::default(),
            name: None,
            links: Vec::new(),
            spans: HashMap::new(),
            bytes: None,
            attached: HashMap::new(),
            unattached: BTreeMap::new(),
        }
    }

    /// Reads and checks a file. Errors call it `name`. Its pictures and shaders are still to be
    /// [attached](Self::attach).
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, EffectError> {
        Self::check(ParsedFile::read(name, bytes)?)
    }

    /// Checks a file that has been read.
    pub fn check(parsed: ParsedFile) -> Result<Self, EffectError> {
        let ParsedFile { name, bytes, effect, drivers, spans } = parsed;
        let mut file =
            Self { effect, name: Some(name), spans, bytes: Some(bytes), ..Self::empty() };
        for (path, varying) in drivers {
            file.effect
                .place_driver(&path.to_string(), varying)
                .map_err(|error| file.locate(error))?;
        }
        file.validated()
    }

    fn validated(mut self) -> Result<Self, EffectError> {
        self.effect.join_ends();
        self.links = self.effect.link().map_err(|error| self.locate(error))?;
        self.effect.validate().map_err(|error| self.locate(error))?;
        if let Some(end) = ranges::invalid_end(&self.effect, &self.links) {
            self.with_parameters([end])?;
        }
        self.unattached = attachment::unattached(&mut self.effect);
        Ok(self)
    }

    /// What in the effect will do nothing, in the order of its file.
    pub fn warnings(&self) -> Vec<EffectWarning> {
        let mut found = warnings::find(&self.effect, &self.links);
        for warning in &mut found {
            warning.cause = self.locate(warning.cause.clone());
        }
        found.sort_by_key(EffectWarning::position);
        found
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
        let mut slots: Vec<f32> = effect.parameters.default_slots().collect();
        for (name, value) in values {
            let slot = (effect.parameters.find_slot(name))
                .map_err(|problem| self.locate(EffectError::new(FieldPath::default(), problem)))?;
            if slots[slot] != value {
                effect.parameters.set_slot(slot, value);
                slots[slot] = value;
                for link in self.links.iter().filter(|link| link.slots.contains(&slot)) {
                    link.write(&mut effect, &slots);
                }
            }
        }
        effect.validate().map_err(|error| self.locate(self.blame_parameter(error)))?;
        Ok(effect)
    }

    /// The path of each picture and shader that is still to be attached, once each.
    pub fn attachments(&self) -> Vec<String> {
        self.unattached.keys().cloned().collect()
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
        for field in self.unattached.remove(path).unwrap_or_default() {
            let mut result = Ok(());
            (&mut self.effect as &mut dyn Setting).with_part(field.steps(), &mut |part| {
                result = attachment::fill(part, path, contents.as_deref().map_err(String::clone));
            });
            result.map_err(|problem| self.locate(EffectError::new(field, problem)))?;
        }
        if let Ok(file) = contents {
            self.attached.insert(path.to_owned(), file);
        }
        // Some rules depend on a picture's size, so the effect is validated again once it has them all.
        if self.unattached.is_empty() {
            self.effect.validate().map_err(|error| self.locate(error))?;
        }
        Ok(())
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
        format::for_each(&mut effect, |field, shape: &mut ColliderShape| {
            if let ColliderShape::Model(path) = shape {
                check(field, path);
            }
        });
        check(&[Step::Field("preview"), Step::Field("model")].into(), &effect.preview.model.path);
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
        let link =
            self.links.iter().find(|link| link.path.steps().starts_with(error.path().steps()));
        let slot = link.and_then(|link| link.slots.first());
        let parameter = self.effect.parameters.with_slots().find(|(first, _)| Some(first) == slot);
        match (parameter, error.problem()) {
            (Some((_, parameter)), Problem::Expected { expected, found }) => {
                let name = &parameter.name;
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
        let is_vague = error.position().is_none() && !path.is_empty();
        if let Some(span) = self.spans.get(&path).filter(|_| is_vague) {
            error = error.at(span.position);
        }
        match &self.name {
            Some(name) => error.in_file(name),
            None => error,
        }
    }
}
