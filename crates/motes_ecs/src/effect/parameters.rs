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

    /// These parameters with a colour set.
    pub fn with_color(mut self, name: &str, color: impl Into<Color>) -> Self {
        self.set_color(name, color);
        self
    }

    /// These parameters with a vector set.
    pub fn with_vector(mut self, name: &str, vector: Vec3) -> Self {
        self.set_vector(name, vector);
        self
    }

    /// Sets a parameter that is a colour, as the numbers `name.r`, `name.g`, `name.b` and `name.a` in sRGB.
    pub fn set_color(&mut self, name: &str, color: impl Into<Color>) {
        for (channel, value) in "rgba".chars().zip(color.into().to_srgba().to_f32_array()) {
            self.set(&format!("{name}.{channel}"), value);
        }
    }

    /// Sets a parameter that is a vector, as the numbers `name.x`, `name.y` and `name.z`.
    pub fn set_vector(&mut self, name: &str, vector: Vec3) {
        for (axis, value) in "xyz".chars().zip(vector.to_array()) {
            self.set(&format!("{name}.{axis}"), value);
        }
    }

    /// The value that this instance sets, if it sets one. [`EffectInstance::effect`](crate::EffectInstance::effect) has the value
    /// of every parameter.
    pub fn get(&self, name: &str) -> Option<f32> {
        self.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// Goes back to the file's value.
    pub fn reset(&mut self, name: &str) {
        let is_part = |own: &str| {
            own.rsplit_once('.').is_some_and(|(whole, part)| whole == name && part.len() == 1)
        };
        self.0.retain(|(own, _)| own != name && !is_part(own));
    }

    /// Each name that is set, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> + Clone {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }
}
