//! Named numbers that an instance can set.

use std::collections::HashSet;

use bevy_color::{Color, ColorToComponents};
use bevy_math::Vec3;
use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use crate::{
    format::{
        EffectError, FieldPath, Form, Help, Kind, Node, Problem, Quantity, Reader, Setting, Step,
        Visitor, reference::Manual,
    },
    vary::{Drivers, Varying},
};

const MAX_PARAMETERS: usize = 256;

/// A named number, vector or colour. Any setting of its kind can follow it, by giving its name in quotes,
/// and any formula can read it.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct Parameter {
    /// What fields and code call it.
    pub name: String,
    /// Its value until an instance sets another, if it is a number.
    pub value: f32,
    /// Whether it is a vector or a colour instead, and its value if so.
    pub kind: ParameterKind,
    /// The two ends of its slider.
    pub range: (f32, f32),
    /// The slider's tooltip.
    pub help: String,
}

/// What a [`Parameter`] holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// The number in [`Parameter::value`].
    #[default]
    Number,
    /// A vector. Its numbers can be set alone, as `name.x`, `name.y` and `name.z`.
    Vector(Vec3),
    /// A colour. Its sRGB channels can be set alone, as `name.r`, `name.g`, `name.b` and `name.a`.
    Color(Color),
}

/// An effect's parameters, in the order of its file, and the numbers that follow them.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct Parameters {
    pub(crate) list: Vec<Parameter>,
    /// The settings that follow the parameters or the clock, and nothing else. Their paths start from
    /// the effect.
    pub(crate) bound: Drivers,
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

    /// The name of the parameter that a number follows, or its formula of them, given a path such as
    /// `emitters[0].rate`.
    pub fn followed_by(&self, field: &str) -> Option<&str> {
        let Varying::Formula(formula) = self.bound.get(field)? else { return None };
        Some(formula.text())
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

    /// The value of each slot. A parameter has one for each of its numbers.
    pub(crate) fn slot_values(&self) -> impl Iterator<Item = f32> {
        self.iter().flat_map(|it| it.words().into_iter().take(it.components().len()))
    }

    /// Each parameter, with its first slot.
    pub(crate) fn with_slots(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        self.iter()
            .scan(0, |next, it| Some((std::mem::replace(next, *next + it.components().len()), it)))
    }

    /// The slot of a number's name, or of one such as `team.r`.
    pub(crate) fn slot_of(&self, name: &str) -> Option<usize> {
        self.with_slots().find_map(|(first, it)| {
            let rest = name.strip_prefix(&it.name)?;
            Some(first + it.components().iter().position(|own| *own == rest)?)
        })
    }

    /// The same, or else what is wrong with the name.
    pub(crate) fn find_slot(&self, name: &str) -> Result<usize, Problem> {
        self.slot_of(name).ok_or_else(|| {
            let names =
                self.iter().flat_map(|it| it.components().iter().map(|end| it.name.clone() + end));
            Problem::unknown(
                "parameter",
                name,
                names.collect::<Vec<_>>().iter().map(String::as_str),
            )
        })
    }

    pub(crate) fn set_slot(&mut self, mut slot: usize, value: f32) {
        for parameter in &mut self.list {
            let mut words = parameter.words();
            if slot < parameter.components().len() {
                words[slot] = value;
                match &mut parameter.kind {
                    ParameterKind::Number => parameter.value = value,
                    ParameterKind::Vector(vector) => *vector = Vec3::from_slice(&words),
                    ParameterKind::Color(color) => {
                        *color = bevy_color::Srgba::from_f32_array(words).into()
                    }
                }
                return;
            }
            slot -= parameter.components().len();
        }
    }
}

impl Parameter {
    /// A parameter whose slider runs from 0 to twice its value, as in a file that gives no `range`.
    pub fn new(name: impl Into<String>, value: f32) -> Self {
        Self { name: name.into(), value, range: Self::range_around(value), ..Self::default() }
    }

    /// A parameter that is a vector.
    pub fn vector(name: impl Into<String>, value: Vec3) -> Self {
        Self { kind: ParameterKind::Vector(value), ..Self::new(name, 0.0) }
    }

    /// A parameter that is a colour.
    pub fn color(name: impl Into<String>, value: impl Into<Color>) -> Self {
        Self { kind: ParameterKind::Color(value.into()), ..Self::new(name, 0.0) }
    }

    /// What follows its name in the name of each of its numbers.
    #[doc(hidden)]
    pub fn components(&self) -> &'static [&'static str] {
        match self.kind {
            ParameterKind::Number => &[""],
            ParameterKind::Vector(_) => &[".x", ".y", ".z"],
            ParameterKind::Color(_) => &[".r", ".g", ".b", ".a"],
        }
    }

    /// Its numbers, and then zeros.
    pub(crate) fn words(&self) -> [f32; 4] {
        match self.kind {
            ParameterKind::Number => [self.value, 0.0, 0.0, 0.0],
            ParameterKind::Vector(vector) => vector.extend(0.0).to_array(),
            ParameterKind::Color(color) => color.to_srgba().to_f32_array(),
        }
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
        let value = node.field("value").unwrap_or(node);
        self.kind = match &value.kind {
            Kind::Text(text) if text.parse::<f64>().is_err() => ParameterKind::Color(Color::WHITE),
            Kind::Tuple(items) | Kind::List(items) if items.len() == 4 => {
                ParameterKind::Color(Color::WHITE)
            }
            Kind::Tuple(items) | Kind::List(items) if items.len() == 3 => {
                ParameterKind::Vector(Vec3::ZERO)
            }
            _ if value.field("r").or(value.field("red")).is_some() => {
                ParameterKind::Color(Color::WHITE)
            }
            _ if ["x", "y", "z"].iter().any(|axis| value.field(axis).is_some()) => {
                ParameterKind::Vector(Vec3::ZERO)
            }
            _ => ParameterKind::Number,
        };
        reader.fields(self, node)?;
        if node.field("range").is_none() {
            self.range = Self::range_around(self.value);
        }
        Ok(())
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        match &mut self.kind {
            ParameterKind::Number => visitor(Step::Field("value"), None, &mut self.value),
            ParameterKind::Vector(vector) => visitor(Step::Field("value"), None, vector),
            ParameterKind::Color(color) => {
                visitor(Step::Field("value"), Some(Quantity::LIGHT), color)
            }
        }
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
        "`(value: 1, range: (0, 2), help: \"...\")`, whose `value` may be a vector or a colour"
            .into()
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
        let allowed = std::mem::take(&mut reader.allows_drivers);
        for (index, (key, value)) in entries.iter().enumerate() {
            let mut parameter = Parameter::default();
            parameter.name.read(key, reader)?;
            if self.get(&parameter.name).is_some() {
                return Err(reader.error(Problem::Repeated(parameter.name), key.position));
            }
            reader.keyed(Step::Index(index), &mut parameter, key, value)?;
            self.list.push(parameter);
        }
        reader.allows_drivers = allowed;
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
