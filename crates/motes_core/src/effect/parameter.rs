//! Named numbers that an instance can set.

use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use crate::format::{
    EffectError, Form, Help, Kind, Node, Problem, Quantity, Reader, Setting, Step, Visitor,
    reference::Manual,
};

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

/// An effect's parameters, in the order of its file.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct Parameters(pub(crate) Vec<Parameter>);

impl Parameters {
    /// Each parameter in turn.
    pub fn iter(&self) -> impl Iterator<Item = &Parameter> {
        self.0.iter()
    }

    /// The list itself, for an editor.
    #[doc(hidden)]
    pub fn list_mut(&mut self) -> &mut Vec<Parameter> {
        &mut self.0
    }

    /// The parameter called `name`.
    pub fn get(&self, name: &str) -> Option<&Parameter> {
        self.iter().find(|parameter| parameter.name == name)
    }
}

impl Parameter {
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
            let far = if self.value == 0.0 { 1.0 } else { 2.0 * self.value };
            self.range = (far.min(0.0), far.max(0.0));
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

impl Setting for Parameters {
    fn item_names(&self) -> Option<Vec<String>> {
        Some(self.iter().map(|parameter| parameter.name.clone()).collect())
    }

    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let Kind::Map(entries) = &node.kind else {
            return Err(reader.expected("`{ \"name\": (value: 1, range: (0, 2)) }`", node));
        };
        if entries.len() > 256 {
            let problem = Problem::expected("at most 256 parameters", entries.len());
            return Err(reader.error(problem, node.position));
        }
        self.0.clear();
        for (index, (key, value)) in entries.iter().enumerate() {
            let mut parameter = Parameter::default();
            parameter.name.read(key, reader)?;
            if self.get(&parameter.name).is_some() {
                return Err(reader.error(Problem::Repeated(parameter.name), key.position));
            }
            reader.keyed(Step::Index(index), &mut parameter, key, value)?;
            self.0.push(parameter);
        }
        Ok(())
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        self.0.visit(visitor);
    }

    fn form(&mut self) -> Form<'_> {
        Form::List(&mut self.0)
    }

    fn describe(manual: &mut Manual) -> String {
        format!("names in `{{ }}`, each with {}", Parameter::describe(manual))
    }
}
