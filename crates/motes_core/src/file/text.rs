//! Writes an effect as the text of a file.

use std::collections::HashMap;

use super::{effect_file::EffectFile, parsed::ParsedFile};
use crate::{
    effect::{Effect, Parameter},
    format::{self, EffectError, FieldPath, Override, Problem, Quantity, Step, WIDTH, Writer},
    picture::Picture,
    shader::Wgsl,
    vary::Varying,
};

impl Effect {
    /// The text of an effect file that reads back as this effect, with its parameters and the numbers
    /// that follow them. What has its default is left out.
    ///
    /// A picture or a shader is written as its path, which `named` gives it; saving that file is up to
    /// you. A colour that is neither sRGB nor linear is written in sRGB. It is an error if the effect is
    /// invalid, or too large for a file.
    pub fn to_text(&self) -> Result<String, EffectError> {
        let mut effect = EffectFile::new(self.clone())?.effect().clone();
        effect.check_paths()?;
        effect.clear_default_names();
        let text = effect.to_text_unchecked();
        ParsedFile::read("the written effect", text.as_bytes())?;
        Ok(text)
    }

    /// The same for an editor, whose effect may be invalid.
    #[doc(hidden)]
    pub fn to_text_unchecked(&self) -> String {
        let mut effect = self.clone();
        // A part with no text of its own is one that must be written, even if it has its default.
        let mut texts: HashMap<FieldPath, Option<String>> = HashMap::new();
        effect.drop_stale_bindings();
        for (path, varying) in effect.all_drivers() {
            for holder in std::iter::successors(path.parent(), FieldPath::parent) {
                texts.insert(holder, None);
            }
            texts.insert(path, Some(varying.to_string()));
        }
        // A range that is left out depends on the value, so it is not the default of its type.
        for (index, parameter) in effect.parameters.list.iter_mut().enumerate() {
            let path = FieldPath::from([Step::Field("parameters"), Step::Index(index)]);
            texts.insert(path.join(Step::Field("value")), None);
            if parameter.range == Parameter::range_around(parameter.value) {
                parameter.range = Parameter::default().range;
            } else {
                texts.insert(path.join(Step::Field("range")), None);
            }
        }
        let overrides = |path: &FieldPath| {
            Some(texts.get(path)?.clone().map_or(Override::Required, Override::Text))
        };
        let writer = Writer { overrides: &overrides, width: Some(WIDTH) };
        writer.write(&mut effect, Quantity::NUMBER, &FieldPath::default()) + "\n"
    }

    /// Each setting that varies, and how.
    #[doc(hidden)]
    pub fn all_drivers(&mut self) -> Vec<(FieldPath, Varying)> {
        let emitters = self.emitters.iter().map(|part| ("emitters", &part.emitter.drivers));
        let fields = self.force_fields.iter().map(|part| ("force_fields", &part.field.drivers));
        let mut all: Vec<_> = self.parameters.bound.fields.clone().into_iter().collect();
        for (index, (list, drivers)) in emitters.enumerate().chain(fields.enumerate()) {
            all.extend(
                drivers.iter().map(|(field, it)| (format!("{list}[{index}].{field}"), it.clone())),
            );
        }
        let find =
            |(field, it): (String, _)| Some((format::find_driven(self, &field).ok()?.path, it));
        all.into_iter().filter_map(find).collect()
    }

    fn check_paths(&mut self) -> Result<(), EffectError> {
        let mut pathless = None;
        format::for_each(self, |field, picture: &mut Picture| {
            if picture.path().is_none_or(str::is_empty) {
                pathless = Some(field.clone());
            }
        });
        format::for_each(self, |field, shader: &mut Wgsl| {
            if shader.source().is_some() && shader.path().is_none() {
                pathless = Some(field.clone());
            }
        });
        let problem = Problem::expected("a path to write, which `named` gives it", "none");
        pathless.map_or(Ok(()), |field| Err(EffectError::new(field, problem)))
    }
}
