//! The parameters that a game sets on an instance.

use bevy::prelude::*;

/// The parameters that one instance of an effect sets. The others keep their file's values.
///
/// A name that the effect does not have, or a value that one of its fields does not allow, logs
/// one error and changes nothing.
#[derive(Component, Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct EffectParameters(Vec<(String, f32)>);

impl EffectParameters {
    /// These parameters with one more set.
    pub fn with(mut self, name: &str, value: f32) -> Self {
        self.set(name, value);
        self
    }

    /// Sets a parameter.
    pub fn set(&mut self, name: &str, value: f32) {
        match self.0.iter_mut().find(|(own, _)| own == name) {
            Some((_, own)) => *own = value,
            None => self.0.push((name.to_owned(), value)),
        }
    }

    /// The value that this instance sets, if it sets one. [`EffectInstance::effect`](crate::EffectInstance::effect) has the value
    /// of every parameter.
    pub fn get(&self, name: &str) -> Option<f32> {
        self.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// Goes back to the file's value.
    pub fn reset(&mut self, name: &str) {
        self.0.retain(|(own, _)| own != name);
    }

    /// Each name that is set, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> + Clone {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }
}
