//! Makes the numbers of an effect that is built in code follow its parameters.

use crate::{
    effect::{Effect, Parameter, Value},
    format::{self, EffectError, FieldPath, Problem, Setting, Step},
};

/// A kind of number that can follow a parameter: an `f32`, a `u32` or a [`Value`].
pub trait Bindable: Setting + Copy {}

impl Bindable for f32 {}
impl Bindable for u32 {}
impl Bindable for Value {}

/// Marks a field while its path is sought. No valid effect has it, and a `u32` saturates to it.
const MARKER: f32 = u32::MAX as f32;

impl Effect {
    /// Makes a number follow a parameter, as the parameter's name in quotes does in a file. `field`
    /// picks the number, which takes the parameter's value.
    ///
    /// A number that is later given another value no longer follows the parameter. Bind last: a
    /// binding goes by the number's place in the effect's lists.
    pub fn bind<N: Bindable>(
        &mut self,
        parameter: &str,
        field: impl Fn(&mut Self) -> &mut N,
    ) -> Result<(), EffectError> {
        let before = *field(self);
        field(self).set_number(MARKER);
        let mut marked = None;
        format::walk(self, &mut |path, _, part| {
            if part.number() == Some(MARKER) {
                marked = Some(path.clone());
            }
        });
        *field(self) = before;
        self.bind_at(parameter, marked.ok_or_else(|| not_bindable(FieldPath::default()))?)
    }

    /// Likewise for the number at a path, as errors print it. That is the short way to one inside an
    /// enum, such as `emitters[0].forces[1].rate` or `emitters[0].speed.max`.
    pub fn bind_path(&mut self, parameter: &str, field: &str) -> Result<(), EffectError> {
        let (path, _) = format::find_number(self, field)?;
        self.bind_at(parameter, path)
    }

    fn bind_at(&mut self, parameter: &str, path: FieldPath) -> Result<(), EffectError> {
        if let [Step::Field("version" | "parameters"), ..] = path.steps() {
            return Err(not_bindable(path));
        }
        let index = Parameter::find(&self.parameters.list, parameter)
            .map_err(|problem| EffectError::new(path.clone(), problem))?;
        if parameter.parse::<f64>().is_ok() {
            let problem = Problem::expected("a parameter whose name is not a number", parameter);
            return Err(EffectError::new(path, problem));
        }
        let value = self.parameters.list[index].value;
        (self as &mut dyn Setting).set_number_at(path.steps(), value);
        self.parameters.bound.insert(path.to_string(), parameter.to_owned());
        Ok(())
    }

    /// Each bound number that is still there and has its parameter's value, with that parameter's index.
    pub(super) fn live_bindings(&mut self) -> Vec<(FieldPath, usize)> {
        let mut live = Vec::new();
        for (field, name) in self.parameters.bound.clone() {
            if let Ok(index) = Parameter::find(&self.parameters.list, &name)
                && let Ok((path, _)) = format::find_number(self, &field)
                && self.holds(&path, self.parameters.list[index].value)
            {
                live.push((path, index));
            }
        }
        live
    }

    /// Whether the number at `path` is what a parameter of this value makes it. A count is rounded.
    fn holds(&mut self, path: &FieldPath, value: f32) -> bool {
        let mut is_same = false;
        (self as &mut dyn Setting).with_part(path.steps(), &mut |number| {
            let mut expected = number.boxed();
            expected.set_number(value);
            is_same = expected.same(number);
        });
        is_same
    }

    /// Records the bindings in the effect itself, so that a clone of it has them.
    pub(super) fn record_bindings(&mut self, bindings: &[(FieldPath, usize)]) {
        let name = |index: usize| self.parameters.list[index].name.clone();
        let bound = bindings.iter().map(|(path, index)| (path.to_string(), name(*index)));
        self.parameters.bound = bound.collect();
    }
}

fn not_bindable(path: FieldPath) -> EffectError {
    let found = "a colour's channel, the version or a parameter's own number";
    EffectError::new(path, Problem::expected("a number that can follow a parameter", found))
}
