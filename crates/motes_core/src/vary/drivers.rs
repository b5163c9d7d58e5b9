//! Which of some settings vary, and how.

use std::collections::BTreeMap;

use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};
use serde::{Deserialize, Serialize};

use super::varying::Varying;
use crate::format::{EffectError, Node, Reader, Setting, Step, reference::Manual};

/// The settings of an emitter or a force field that vary, each by its path as errors print it.
///
/// A file fills this in wherever it has a range, a curve or a formula in place of a number. The field
/// itself then holds no more than an estimate.
#[derive(Debug, Clone, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Drivers {
    pub(crate) fields: BTreeMap<String, Varying>,
    /// The parameters that the formulas read, each with up to four numbers.
    pub(crate) parameters: Vec<(String, Vec<f32>)>,
}

impl Drivers {
    /// These drivers and one more.
    pub fn with(mut self, field: &str, varying: impl Into<Varying>) -> Self {
        self.set(field, varying);
        self
    }

    /// Makes the setting at a path vary, such as `rate` or `forces[0].x`.
    pub fn set(&mut self, field: &str, varying: impl Into<Varying>) {
        self.fields.insert(field.to_owned(), varying.into());
    }

    /// How the setting at a path varies, if it does.
    pub fn get(&self, field: &str) -> Option<&Varying> {
        self.fields.get(field)
    }

    /// Makes the setting at a path a plain one again.
    pub fn remove(&mut self, field: &str) -> Option<Varying> {
        self.fields.remove(field)
    }

    /// Each path, and how it varies.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Varying)> {
        self.fields.iter().map(|(field, varying)| (field.as_str(), varying))
    }

    /// Gives the formulas a name for a number, or for a vector of up to four. In an effect, that
    /// effect's parameters are given.
    pub fn set_parameter(&mut self, name: &str, value: &[f32]) {
        let value = if value.is_empty() { &[0.0] } else { &value[..value.len().min(4)] };
        match self.parameters.iter_mut().find(|(own, _)| own == name) {
            Some((_, own)) => value.clone_into(own),
            None => self.parameters.push((name.to_owned(), value.into())),
        }
    }

    /// A word of the parameters, each of which is counted as four.
    pub(crate) fn word(&self, nth: usize) -> f32 {
        self.parameters
            .get(nth / 4)
            .and_then(|(_, words)| words.get(nth % 4))
            .copied()
            .unwrap_or(0.0)
    }
}

/// It is a setting only so that an effect's parameters can be bound to its words.
impl Setting for Drivers {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        Err(reader.expected("nothing", node))
    }

    fn part_mut(&mut self, step: Step) -> Option<&mut dyn Setting> {
        let Step::Index(nth) = step else { return None };
        Some(self.parameters.get_mut(nth / 4)?.1.get_mut(nth % 4)?)
    }

    fn describe(_: &mut Manual) -> String {
        String::new()
    }
}
