//! Named numbers that an instance can set.

use std::collections::{BTreeMap, HashSet};

use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use crate::format::{
    EffectError, FieldPath, Form, Help, Kind, Node, Problem, Quantity, Reader, Setting, Step,
    Visitor, reference::Manual,
};

const MAX_PARAMETERS: usize = 256;

/// A named number. Any number in a file can follow it, by giving its name in quotes.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct Parameter {
    /// What fields and code call it.
    pub name: String,
    /// Its value until an instance sets another.
    pub value: f32,
    /// The two ends of its slider.
    pub range: (f32, f32),
    /// The slider's tooltip.
    pub help: String,
}

/// An effect's parameters, in the order of its file, and the numbers that follow them.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct Parameters {
    pub(crate) list: Vec<Parameter>,
    /// The name of the parameter that each bound number follows, by the number's path.
    pub(crate) bound: BTreeMap<String, String>,
}

impl Parameters {
    /// Declares a parameter, which [`Effect::bind`](super::Effect::bind) can then give numbers to.
    pub fn add(&mut self, parameter: Parameter) -> Result<(), EffectError> {
        if self.get(&parameter.name).is_some() {
            let path = FieldPath::from([Step::Field("parameters")]);
            return Err(EffectError::new(path, Problem::Repeated(parameter.name)));
        }
        self.list.push(parameter);
        Ok(())
    }

    /// The name of the parameter that a number follows, given a path such as `emitters[0].rate`.
    pub fn followed_by(&self, field: &str) -> Option<&str> {
        self.bound.get(field).map(String::as_str)
    }

    /// Each parameter in turn.
    pub fn iter(&self) -> impl Iterator<Item = &Parameter> {
        self.list.iter()
    }

    /// The list itself, for an editor.
    #[doc(hidden)]
    pub fn list_mut(&mut self) -> &mut Vec<Parameter> {
        &mut self.list
    }

    /// The parameter called `name`.
    pub fn get(&self, name: &str) -> Option<&Parameter> {
        self.iter().find(|parameter| parameter.name == name)
    }
}

impl Parameter {
    /// A parameter whose slider runs from 0 to twice its value, as in a file that gives no `range`.
    pub fn new(name: impl Into<String>, value: f32) -> Self {
        Self { name: name.into(), value, range: Self::range_around(value), help: String::new() }
    }

    pub(crate) fn range_around(value: f32) -> (f32, f32) {
        let far = if value == 0.0 { 1.0 } else { 2.0 * value };
        (far.min(0.0), far.max(0.0))
    }

    pub(crate) fn find(all: &[Self], name: &str) -> Result<usize, Problem> {
        all.iter().position(|parameter| parameter.name == name).ok_or_else(|| {
            Problem::unknown("parameter", name, all.iter().map(|parameter| &*parameter.name))
        })
    }
}

/// A slider's two ends.
impl Setting for (f32, f32) {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        reader.tuple(self, "`(min, max)`", node)
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        visitor(Step::Field("min"), None, &mut self.0);
        visitor(Step::Field("max"), None, &mut self.1);
    }

    fn check(&self, _: Quantity) -> Result<(), Problem> {
        super::value::check_order(self.0, self.1)
    }

    fn form(&mut self) -> Form<'_> {
        Form::Tuple
    }

    fn describe(_: &mut Manual) -> String {
        "`(min, max)`".into()
    }
}

impl Setting for Parameter {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        reader.fields(self, node)?;
        if node.field("range").is_none() {
            self.range = Self::range_around(self.value);
        }
        Ok(())
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        visitor(Step::Field("value"), None, &mut self.value);
        visitor(Step::Field("range"), None, &mut self.range);
        visitor(Step::Field("help"), None, &mut self.help);
    }

    fn form(&mut self) -> Form<'_> {
        Form::Group
    }

    fn help(&self, field: &str) -> Option<Help> {
        match field {
            "value" => Some(&["Its value until an instance sets another."]),
            "range" => Some(&["The two ends of its slider."]),
            _ => Some(&["The slider's tooltip."]),
        }
    }

    fn describe(_: &mut Manual) -> String {
        "`(value: 1, range: (0, 2), help: \"...\")`".into()
    }
}

fn check_count(count: usize) -> Result<(), Problem> {
    if count > MAX_PARAMETERS {
        return Err(Problem::expected(format!("at most {MAX_PARAMETERS} parameters"), count));
    }
    Ok(())
}

impl Setting for Parameters {
    fn item_names(&self) -> Option<Vec<String>> {
        Some(self.iter().map(|parameter| parameter.name.clone()).collect())
    }

    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let Kind::Map(entries) = &node.kind else {
            return Err(reader.expected("`{ \"name\": (value: 1, range: (0, 2)) }`", node));
        };
        check_count(entries.len()).map_err(|problem| reader.error(problem, node.position))?;
        self.list.clear();
        for (index, (key, value)) in entries.iter().enumerate() {
            let mut parameter = Parameter::default();
            parameter.name.read(key, reader)?;
            if self.get(&parameter.name).is_some() {
                return Err(reader.error(Problem::Repeated(parameter.name), key.position));
            }
            reader.keyed(Step::Index(index), &mut parameter, key, value)?;
            self.list.push(parameter);
        }
        Ok(())
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        self.list.visit(visitor);
    }

    fn part_mut(&mut self, step: Step) -> Option<&mut dyn Setting> {
        self.list.part_mut(step)
    }

    fn check(&self, _: Quantity) -> Result<(), Problem> {
        check_count(self.list.len())?;
        let mut seen = HashSet::new();
        match self.iter().find(|parameter| !seen.insert(&parameter.name)) {
            Some(repeated) => Err(Problem::Repeated(repeated.name.clone())),
            None => Ok(()),
        }
    }

    fn form(&mut self) -> Form<'_> {
        Form::List(&mut self.list)
    }

    fn describe(manual: &mut Manual) -> String {
        format!("names in `{{ }}`, each with {}", Parameter::describe(manual))
    }
}
