//! The attributes that an emitter declares for its particles.

use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use super::varying::Varying;
use crate::format::{EffectError, Kind, Node, Problem, Reader, Setting, reference::Manual};

/// A number or a vector that each of an emitter's particles keeps.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct CustomAttribute {
    /// What formulas and code call it.
    pub name: String,
    /// Its value at birth, which also says whether it is a vector.
    pub initial: Varying,
}

/// An emitter's own attributes, of at most 8 numbers in all.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct CustomAttributes(pub Vec<CustomAttribute>);

impl CustomAttributes {
    /// These attributes and one more.
    pub fn with(mut self, name: &str, initial: impl Into<Varying>) -> Self {
        self.0.push(CustomAttribute { name: name.to_owned(), initial: initial.into() });
        self
    }
}

impl Setting for CustomAttributes {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let Kind::Map(entries) = &node.kind else {
            return Err(reader.expected("`{ \"heat\": 1, \"goal\": (0, 0, 0) }`", node));
        };
        self.0.clear();
        for (key, value) in entries {
            let mut name = String::new();
            name.read(key, reader)?;
            if self.0.iter().take(16).any(|earlier| earlier.name == name) {
                return Err(reader.error(Problem::Repeated(name), key.position));
            }
            self.0.push(CustomAttribute { name, initial: Varying::read(value, reader)? });
        }
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "[names in `{ }`](values.md#attributes), each with its value at birth".into()
    }

    fn spell(&self) -> Option<String> {
        let entries: Vec<_> =
            self.0.iter().map(|it| format!("{:?}: {}", it.name, it.initial)).collect();
        Some(format!("{{{}}}", entries.join(", ")))
    }
}
