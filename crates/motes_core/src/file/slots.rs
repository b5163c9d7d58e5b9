//! One instance's parameters, as a slot for each.
//!
//! Setting one checks its bounds and writes a number. Only where a rule ties that number to others
//! does the instance keep a copy of the effect, in which those rules alone are checked.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use bevy_math::Vec3;
use smallvec::SmallVec;

use super::{
    bindings::{Binding, PartId},
    compiled::CompiledEffect,
};
use crate::{
    effect::{Effect, Parameters},
    format::{EffectError, Quantity},
};

/// A value for each slot.
type Values = SmallVec<[f32; 8]>;

/// The indices of some slots.
pub type Slots = SmallVec<[usize; 8]>;

/// An effect as one instance plays it.
#[derive(Debug)]
pub struct ParameterSlots {
    compiled: Arc<CompiledEffect>,
    values: Values,
    /// The effect with those values, once something has needed it.
    copy: OnceLock<Box<Effect>>,
}

impl ParameterSlots {
    /// With each parameter at its default.
    pub fn new(compiled: Arc<CompiledEffect>) -> Self {
        let values = compiled.file().effect().parameters.default_slots().collect();
        Self { compiled, values, copy: OnceLock::new() }
    }

    /// What its instances share.
    pub fn compiled(&self) -> &Arc<CompiledEffect> {
        &self.compiled
    }

    /// The value in each slot. The last is the clock.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Whether any number follows the clock.
    pub fn is_timed(&self) -> bool {
        self.compiled.is_timed()
    }

    /// Sets the clock, unless that would make the effect invalid. Returns the slots that changed.
    pub fn set_time(&mut self, time: f32) -> Slots {
        let (old, mut values) = (self.values.clone(), self.values.clone());
        values[old.len() - 1] = time;
        if !self.try_write(&values) {
            self.try_write(&old);
        }
        differences(&old, &self.values)
    }

    /// Sets those numbers of a part's position and tilt that follow the clock to what they are at a time.
    pub fn place_at(&self, is_part: impl Fn(PartId) -> bool, time: f32, place: &mut [Vec3; 2]) {
        for (_, [field, axis], binding) in self.compiled.timed_poses().filter(|it| is_part(it.0)) {
            let mut values = self.values.clone();
            values[self.values.len() - 1] = time;
            place[field][axis] = binding.value(&values);
        }
    }

    /// The value of the parameter with this name.
    pub fn named(&self, name: &str) -> Option<f32> {
        Some(self.values[self.parameters().slot_of(name)?])
    }

    /// The effect with its values. Once it has been copied, the copy is kept up to date.
    pub fn effect(&self) -> &Effect {
        if self.has_defaults() {
            return self.compiled.file().effect();
        }
        self.copy.get_or_init(|| self.make_copy())
    }

    /// The same, for a single use.
    pub fn to_effect(&self) -> Cow<'_, Effect> {
        if self.has_defaults() || self.copy.get().is_some() {
            return Cow::Borrowed(self.effect());
        }
        Cow::Owned(*self.make_copy())
    }

    /// The effect's `emission`.
    pub fn emission(&self) -> f32 {
        self.limited().emission
    }

    /// The effect's `prewarm`.
    pub fn prewarm(&self) -> f32 {
        self.limited().prewarm
    }

    /// An effect in which every number that the limits depend on is right: setting one makes the copy.
    fn limited(&self) -> &Effect {
        self.copy.get().map(Box::as_ref).unwrap_or_else(|| self.compiled.file().effect())
    }

    /// Sets the `wanted` parameters, and the others to their defaults. One that cannot be set keeps
    /// its value, or else takes that which `last` gives. Returns the slots that changed, and the errors.
    pub fn set<'a>(
        &mut self,
        wanted: impl Iterator<Item = (&'a str, f32)> + Clone,
        last: impl Fn(&str) -> Option<f32>,
    ) -> (Slots, Vec<EffectError>) {
        let (old, mut errors) = (self.values.clone(), Vec::new());
        if !self.values_for(wanted.clone()).is_some_and(|values| self.try_write(&values)) {
            let last = |name: &str| {
                let slot = self.parameters().slot_of(name)?;
                last(name).or(Some(old[slot]))
            };
            let allowed = self.allowed(wanted, last, &mut errors);
            let values = self.values_for(allowed.into_iter()).unwrap_or_else(|| old.clone());
            self.values = values;
            self.copy = self.make_copy().into();
        }
        (differences(&old, &self.values), errors)
    }

    fn parameters(&self) -> &Parameters {
        &self.compiled.file().effect().parameters
    }

    fn has_defaults(&self) -> bool {
        self.parameters().default_slots().eq(self.values.iter().copied())
    }

    /// `None` if a name is unknown.
    fn values_for<'a>(&self, wanted: impl Iterator<Item = (&'a str, f32)>) -> Option<Values> {
        let parameters = self.parameters();
        let mut values: Values =
            parameters.slot_values().chain(self.values.last().copied()).collect();
        for (name, value) in wanted {
            values[parameters.slot_of(name)?] = value;
        }
        Some(values)
    }

    /// Writes the values that differ, and returns whether they are surely valid. If they are not,
    /// the slots may be left with some of them.
    fn try_write(&mut self, values: &[f32]) -> bool {
        let changed = differences(&self.values, values);
        let mut has_rules = false;
        for &slot in &changed {
            let bindings = self.compiled.bindings(slot);
            let is_allowed = |binding: &Binding| binding.quantity.allows(binding.value(values));
            if !Quantity::NUMBER.allows(values[slot]) || !bindings.iter().all(is_allowed) {
                return false;
            }
            has_rules |= bindings.iter().any(|binding| binding.has_rules());
        }
        if has_rules {
            self.copy.get_or_init(|| self.make_copy());
        }
        self.values.copy_from_slice(values);
        let Some(copy) = self.copy.get_mut() else { return true };
        for &slot in &changed {
            write_slot(&self.compiled, copy, slot, values);
        }
        let mut bindings = changed.iter().flat_map(|&slot| self.compiled.bindings(slot));
        bindings.all(|binding| binding.keeps_rules(copy))
    }

    fn make_copy(&self) -> Box<Effect> {
        let mut effect = Box::new(self.compiled.file().effect().clone());
        let defaults: Values = self.parameters().default_slots().collect();
        for slot in differences(&defaults, &self.values) {
            write_slot(&self.compiled, &mut effect, slot, &self.values);
        }
        effect
    }

    /// Those of the `wanted` values that the whole validation allows. It is slow, and says what is wrong.
    fn allowed<'a>(
        &self,
        wanted: impl Iterator<Item = (&'a str, f32)> + Clone,
        last: impl Fn(&str) -> Option<f32>,
        errors: &mut Vec<EffectError>,
    ) -> Vec<(&'a str, f32)> {
        let file = self.compiled.file();
        if file.with_parameters(wanted.clone()).is_ok() {
            return wanted.collect();
        }
        let mut allowed = Vec::new();
        for (name, value) in wanted {
            let attempt =
                |value| file.with_parameters(allowed.iter().copied().chain([(name, value)]));
            let value = match attempt(value) {
                Ok(_) => Some(value),
                Err(error) => {
                    errors.push(error);
                    last(name).filter(|&last| attempt(last).is_ok())
                }
            };
            allowed.extend(value.map(|value| (name, value)));
        }
        allowed
    }
}

fn differences(old: &[f32], new: &[f32]) -> Slots {
    (0..old.len()).filter(|&slot| old[slot] != new[slot]).collect()
}

fn write_slot(compiled: &CompiledEffect, effect: &mut Effect, slot: usize, values: &[f32]) {
    effect.parameters.set_slot(slot, values[slot]);
    for binding in compiled.bindings(slot) {
        binding.write(effect, values);
    }
}
