//! An effect file that has been read, and not yet checked.

use std::{collections::HashMap, sync::Arc};

use crate::{
    effect::{Effect, FORMAT_VERSION, ParameterKind},
    format::{self, EffectError, FieldPath, Kind, Problem, Reader, Setting, Span, Step},
    vary::Varying,
};

/// What a file says and where it says it. Every value has the right type, but may be out of range.
/// An editor works on this, so that it can show and repair a file that does not play.
#[derive(Debug, Clone)]
pub struct ParsedFile {
    /// What errors call the file.
    pub name: String,
    /// The file's contents.
    pub bytes: Arc<[u8]>,
    /// The effect. Its parts may lack names, and its pictures have no pixels.
    pub effect: Effect,
    /// Each setting that varies, and how.
    pub drivers: Vec<(FieldPath, Varying)>,
    /// The place of each part that the text has. The other parts have their defaults.
    pub spans: HashMap<FieldPath, Span>,
}

impl ParsedFile {
    /// Reads a file. Errors call it `name`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, EffectError> {
        let mut reader = Reader::default();
        let mut effect = read_effect(bytes, &mut reader).map_err(|error| error.in_file(name))?;
        let mut drivers = Vec::new();
        for (path, node) in reader.drivers {
            let varying = Varying::read(&node, &mut Reader::within(path.clone()));
            let varying = varying.map_err(|error| error.in_file(name))?;
            // An editor shows the value of a number that follows a parameter.
            if let Varying::Formula(formula) = &varying
                && let Some(value) = effect.parameters.get(formula.text()).map(|it| it.value)
            {
                (&mut effect as &mut dyn Setting).set_number_at(path.steps(), value);
            }
            drivers.push((path, varying));
        }
        Ok(Self {
            name: name.to_owned(),
            bytes: bytes.into(),
            effect,
            drivers,
            spans: reader.spans,
        })
    }
}

fn read_effect(bytes: &[u8], reader: &mut Reader) -> Result<Effect, EffectError> {
    let mut root = format::parse(&format::decode(bytes)?)?;
    // RON lets a struct be written with its name, as in `Effect(...)`.
    if let Kind::Named(_, Some(body)) = root.kind {
        root = *body;
    }
    if !matches!(root.kind, Kind::Fields(_)) {
        return Err(reader.expected("an effect, `(version: 1, emitters: [...])`", &root));
    }

    // The version comes first, so that a later format's fields are not reported as misspellings.
    // The parameters come next, since one that is a colour wins over a colour of its name.
    let mut effect = Effect::default();
    if let Some(node) = root.field("version") {
        reader.part(Step::Field("version"), &mut effect.version, node)?;
        if effect.version > FORMAT_VERSION {
            return Err(reader.error(Problem::NewerVersion(effect.version), node.position));
        }
    }
    if let Some(node) = root.field("parameters") {
        reader.part(Step::Field("parameters"), &mut effect.parameters, node)?;
        let colors =
            effect.parameters.iter().filter(|it| matches!(it.kind, ParameterKind::Color(_)));
        reader.color_parameters = colors.map(|it| it.name.clone()).collect();
    }
    reader.allows_drivers = true;
    effect.read(&root, reader)?;
    reader.spans.insert(FieldPath::default(), Span::of(&root));
    Ok(effect)
}
