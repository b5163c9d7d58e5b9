//! Links an effect's numbers to the parameters and the clock that they follow.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{
    effect::{Effect, Parameters},
    format::{self, Driven, EffectError, FieldPath, Problem, Setting, Step, Target},
    formula::{Code, Formula, Input},
    script::{self, field_formula},
    vary::{Drivers, Varying},
};

/// A number that follows the slots of an instance. Those are the numbers of its parameters, and last its clock.
#[derive(Debug, Clone)]
pub(super) struct Link {
    pub path: FieldPath,
    /// The slots that it depends on.
    pub slots: SmallVec<[usize; 2]>,
    /// Its formula, and which of that's results it is. Without one it is a copy of its slot.
    formula: Option<(Arc<Code>, usize)>,
}

impl Link {
    fn copy(path: FieldPath, slot: usize) -> Self {
        Self { path, slots: [slot].as_slice().into(), formula: None }
    }

    pub fn value(&self, slots: &[f32]) -> f32 {
        let Some((code, nth)) = &self.formula else { return slots[self.slots[0]] };
        let input = |input: Input| slots[slot_of(input, slots.len() - 1)];
        code.evaluate(&input, 0, 0.0)[*nth]
    }

    pub fn write(&self, effect: &mut Effect, slots: &[f32]) {
        (effect as &mut dyn Setting).set_number_at(self.path.steps(), self.value(slots));
    }

    /// Whether its number is what the slots make it. A count is rounded.
    fn holds(&self, effect: &mut Effect, slots: &[f32]) -> bool {
        let mut is_same = false;
        (effect as &mut dyn Setting).with_part(self.path.steps(), &mut |number| {
            let mut expected = number.boxed();
            expected.set_number(self.value(slots));
            is_same = expected.same(number);
        });
        is_same
    }
}

fn slot_of(input: Input, clock: usize) -> usize {
    if let Input::Constant(slot) = input { slot } else { clock }
}

impl Parameters {
    /// The slots of an instance that has set nothing, at its start.
    pub(super) fn default_slots(&self) -> impl Iterator<Item = f32> {
        self.slot_values().chain([0.0])
    }

    /// A part's formulas know only the parameters that they name. This adds the others to the advice
    /// about a name that is unknown.
    fn suggested(&self, error: EffectError) -> EffectError {
        let Problem::Unknown { kind: kind @ "parameter or name", name, allowed, .. } =
            error.problem()
        else {
            return error;
        };
        let others = self.iter().map(|it| &it.name).filter(|name| !allowed.contains(name));
        let problem = Problem::unknown(kind, name, others.chain(allowed).map(String::as_str));
        error.with_problem(problem)
    }
}

impl Effect {
    /// The links of the numbers of one setting.
    pub(super) fn links_of(
        &self,
        target: &Target,
        varying: &Varying,
    ) -> Result<Vec<Link>, EffectError> {
        if let (Varying::Formula(formula), Driven::Number | Driven::Value) = (varying, target.kind)
            && let Some(slot) = self.parameters.slot_of(formula.text())
        {
            return Ok(vec![Link::copy(target.path.clone(), slot)]);
        }
        if target.has_keys() {
            return script::baked_keys(target, varying).map(|_| Vec::new());
        }
        let code = Arc::new(script::effect_formula(&self.parameters, target, varying)?);
        let clock = self.parameters.slot_values().count();
        let slots: SmallVec<_> = code.inputs().map(|input| slot_of(input, clock)).collect();
        let link =
            |(nth, path)| Link { path, slots: slots.clone(), formula: Some((code.clone(), nth)) };
        Ok(target.numbers().enumerate().map(link).collect())
    }

    /// Gives a setting that holds keys the plain ones that stand for its curve.
    pub(super) fn bake(&mut self, target: &Target, varying: &Varying) -> Result<(), EffectError> {
        if target.has_keys() {
            let keys = script::baked_keys(target, varying)?;
            (self as &mut dyn Setting)
                .with_part(target.path.steps(), &mut |own| own.assign(&*keys));
        }
        Ok(())
    }

    /// Drops the bindings of the numbers that are gone, or that have been given other values.
    pub(super) fn drop_stale_bindings(&mut self) {
        let slots: Vec<f32> = self.parameters.default_slots().collect();
        let mut bound = std::mem::take(&mut self.parameters.bound.fields);
        bound.retain(|field, varying| {
            let Ok(target) = format::find_driven(self, field) else { return false };
            if target.has_keys() {
                let keys = script::baked_keys(&target, varying);
                let holds = |keys: Box<dyn Setting>| {
                    (self as &mut dyn Setting).at(target.path.steps(), |own, _| keys.same(own))
                };
                return keys.ok().and_then(holds) == Some(true);
            }
            let links = self.links_of(&target, varying);
            links.is_ok_and(|links| links.iter().all(|link| link.holds(self, &slots)))
        });
        self.parameters.bound.fields = bound;
    }

    /// Compiles every formula, gives each setting that varies its first value, and returns the links.
    pub(super) fn link(&mut self) -> Result<Vec<Link>, EffectError> {
        let mut links = Vec::new();
        for (field, varying) in self.parameters.bound.fields.clone() {
            let target = format::find_driven(self, &field)?;
            links.extend(self.links_of(&target, &varying)?);
            self.bake(&target, &varying)?;
        }
        let slots: Vec<f32> = self.parameters.default_slots().collect();
        for link in &links {
            link.write(self, &slots);
        }

        let Self { parameters, emitters, force_fields, .. } = self;
        for (index, emitter) in emitters.iter_mut().map(|part| &mut part.emitter).enumerate() {
            let (path, mut names) = (part_path("emitters", index), Vec::new());
            emitter.for_each_formula(&mut |formula| add_names(formula, &mut names));
            links.extend(give_parameters(parameters, &names, &mut emitter.drivers, &path));
            emitter.settle().map_err(|error| parameters.suggested(error).within(&path))?;
        }
        for (index, field) in force_fields.iter_mut().map(|part| &mut part.field).enumerate() {
            let (path, mut names) = (part_path("force_fields", index), Vec::new());
            for varying in field.drivers.fields.values_mut() {
                varying.for_each_formula(&mut |formula| add_names(formula, &mut names));
            }
            links.extend(give_parameters(parameters, &names, &mut field.drivers, &path));
            field_formula(field).map_err(|error| parameters.suggested(error).within(&path))?;
        }
        Ok(links)
    }
}

fn part_path(list: &'static str, index: usize) -> FieldPath {
    [Step::Field(list), Step::Index(index)].into()
}

fn add_names(formula: &Formula, names: &mut Vec<String>) {
    names.extend(formula.names().map(|(_, name)| name.to_owned()).filter(|name| !name.is_empty()));
}

/// Gives a part's formulas a copy of each parameter that they name, and returns the links to those copies.
fn give_parameters(
    parameters: &Parameters,
    names: &[String],
    drivers: &mut Drivers,
    part: &FieldPath,
) -> Vec<Link> {
    let mut links = Vec::new();
    if names.is_empty() {
        return links;
    }
    for (first, parameter) in parameters.with_slots().filter(|(_, it)| names.contains(&it.name)) {
        let width = parameter.components().len();
        drivers.set_parameter(&parameter.name, &parameter.words()[..width]);
        let nth =
            drivers.parameters.iter().position(|(name, _)| *name == parameter.name).unwrap_or(0);
        let path = |word| part.join(Step::Field("drivers")).join(Step::Index(4 * nth + word));
        links.extend((0..width).map(|word| Link::copy(path(word), first + word)));
    }
    links
}
