//! Makes the settings of an effect follow its parameters, or vary in other ways.

use super::bindings::{Aspect, PartId, PartKind, part_at};
use crate::{
    effect::{Effect, Parameter, Value},
    format::{self, EffectError, FieldPath, Problem, Setting, Step},
    vary::{Drivers, Varying},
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
    /// enum, such as `emitters[0].forces[1].rate` or `emitters[0].speed.max`. It may also name a vector or
    /// a colour.
    pub fn bind_path(&mut self, parameter: &str, field: &str) -> Result<(), EffectError> {
        let path = format::find_driven(self, field)?.path;
        self.bind_at(parameter, path)
    }

    fn bind_at(&mut self, parameter: &str, path: FieldPath) -> Result<(), EffectError> {
        Parameter::find(&self.parameters.list, parameter)
            .map_err(|problem| EffectError::new(path.clone(), problem))?;
        if parameter.parse::<f64>().is_ok() {
            let problem = Problem::expected("a parameter whose name is not a number", parameter);
            return Err(EffectError::new(path, problem));
        }
        self.drive(&path.to_string(), parameter)
    }

    /// Makes the setting at a path vary, as a range, a curve or a formula in its place does in a file.
    /// Declare the parameters that it reads first.
    pub fn drive(&mut self, field: &str, varying: impl Into<Varying>) -> Result<(), EffectError> {
        self.place_driver(field, varying.into())?;
        self.join_ends();
        Ok(())
    }

    /// Makes the setting at a path a plain one again, and all that are within it. Each keeps its last value.
    pub fn undrive(&mut self, field: &str) {
        let is_within = |own: &str, outer: &str| {
            own.strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.parameters.bound.fields.retain(|own, _| !is_within(own, field));
        let emitters = self.emitters.iter_mut().map(|part| ("emitters", &mut part.emitter.drivers));
        let fields =
            self.force_fields.iter_mut().map(|part| ("force_fields", &mut part.field.drivers));
        for (index, (list, drivers)) in emitters.enumerate().chain(fields.enumerate()) {
            drivers.fields.retain(|own, _| !is_within(&format!("{list}[{index}].{own}"), field));
        }
    }

    /// What follows only parameters is bound to them. The rest is for an emitter or a force field to work
    /// out as it runs, and elsewhere it can follow the clock.
    pub(super) fn place_driver(
        &mut self,
        field: &str,
        varying: Varying,
    ) -> Result<(), EffectError> {
        let target = format::find_driven(self, field)?;
        if let [Step::Field("version" | "parameters"), ..] = target.path.steps() {
            return Err(not_bindable(target.path));
        }
        let (field, links) = (target.path.to_string(), self.links_of(&target, &varying));
        let slots: Vec<f32> = self.parameters.default_slots().collect();
        let is_timed = links.iter().flatten().any(|link| link.slots.contains(&(slots.len() - 1)));
        let is_steady = links.is_ok() && !is_timed && !target.has_keys();
        self.parameters.bound.remove(&field);
        if let Some((drivers, within)) = self.drivers_at(&target.path) {
            drivers.remove(&within);
            if !is_steady {
                drivers.set(&within, varying);
                return Ok(());
            }
        }
        for link in links? {
            link.write(self, &slots);
        }
        self.bake(&target, &varying)?;
        self.parameters.bound.set(&field, varying);
        Ok(())
    }

    /// The drivers of the emitter or the force field that can vary a setting, and its path there.
    fn drivers_at(&mut self, path: &FieldPath) -> Option<(&mut Drivers, String)> {
        let (PartId { kind, index }, Aspect::Settings) = part_at(path.steps())? else {
            return None;
        };
        let within = &path.steps()[2..];
        let drivers = match (kind, within) {
            (PartKind::Emitter, _) => &mut self.emitters[index].emitter.drivers,
            (PartKind::ForceField, [Step::Field("force"), Step::Held, Step::Field(name), ..]) => {
                let field = &mut self.force_fields[index].field;
                field.force.module().takes_argument(name).then_some(&mut field.drivers)?
            }
            _ => return None,
        };
        Some((drivers, FieldPath::from(within).to_string()))
    }

    /// Where one end of a `Value`'s range has a driver, gives the whole value one in its place.
    pub(super) fn join_ends(&mut self) {
        for (index, part) in self.emitters.iter_mut().enumerate() {
            let emitter = &mut part.emitter;
            let holders = emitter.drivers.iter().filter_map(|(field, _)| field.rsplit_once('.'));
            for field in holders.map(|(holder, _)| holder.to_owned()).collect::<Vec<_>>() {
                let Ok(target) = format::find_driven(emitter, &field) else { continue };
                let value = (emitter as &mut dyn Setting)
                    .at(target.path.steps(), |it, _| it.as_mut().copied());
                let (ends, join): (_, fn(_) -> _) = match value.flatten() {
                    Some(Value::Uniform { min, max }) => {
                        ([("min", min), ("max", max)], Varying::Between)
                    }
                    Some(Value::Normal { mean, sd }) => {
                        ([("mean", mean), ("sd", sd)], Varying::Normal)
                    }
                    _ => continue,
                };
                let ends = ends.map(|(end, number)| {
                    let bound =
                        self.parameters.bound.remove(&format!("emitters[{index}].{field}.{end}"));
                    emitter
                        .drivers
                        .remove(&format!("{field}.{end}"))
                        .or(bound)
                        .unwrap_or(number.into())
                });
                emitter.drivers.set(&field, join(Box::new(ends)));
                (emitter as &mut dyn Setting).set_number_at(target.path.steps(), 0.0);
            }
        }
    }
}

fn not_bindable(path: FieldPath) -> EffectError {
    let found = "a colour's channel, the version or a parameter's own number";
    EffectError::new(path, Problem::expected("a number that can follow a parameter", found))
}
