//! The checks of an effect as a whole.

use std::collections::HashSet;

use crate::{
    effect::{Effect, EffectEmitter, Inheritance, Parameter, Parent, Placement},
    format::{self, EffectError, FieldPath, Problem, Step},
};

impl Effect {
    /// Names what has no name, then checks every field.
    pub(crate) fn validate(&mut self) -> Result<(), EffectError> {
        let mut names = HashSet::new();
        settle_names(
            &mut names,
            "emitters",
            self.emitters.iter_mut().map(|part| &mut part.placement),
        )?;
        settle_names(&mut names, "cloths", self.cloths.iter_mut().map(|part| &mut part.placement))?;
        settle_names(
            &mut names,
            "structures",
            self.structures.iter_mut().map(|part| &mut part.placement),
        )?;
        settle_names(
            &mut names,
            "colliders",
            self.colliders.iter_mut().map(|part| &mut part.placement),
        )?;
        settle_names(
            &mut names,
            "force_fields",
            self.force_fields.iter_mut().map(|part| &mut part.placement),
        )?;
        self.check_cloths()?;
        format::validate(self)?;
        self.check_numbers_together()?;
        check_parents(&self.emitters)?;

        for (index, binding) in self.preview.pointer.iter().enumerate() {
            let path = [Step::Field("preview"), Step::Field("pointer"), Step::Index(index)];
            Parameter::find(&self.parameters.0, binding.parameter())
                .map_err(|problem| EffectError::new(path.into(), problem))?;
        }
        Ok(())
    }

    /// Checks the rules that span the numbers of several settings. It allocates nothing.
    pub(super) fn check_numbers_together(&self) -> Result<(), EffectError> {
        for (index, part) in self.emitters.iter().enumerate() {
            check_sub_emitter(part).map_err(|problem| {
                EffectError::new([Step::Field("emitters"), Step::Index(index)].into(), problem)
            })?;
        }
        self.check_size()
    }
}

fn settle_names<'a>(
    seen: &mut HashSet<String>,
    list: &'static str,
    parts: impl Iterator<Item = &'a mut Placement>,
) -> Result<(), EffectError> {
    for (index, Placement { name, .. }) in parts.enumerate() {
        if name.is_empty() {
            *name = format!("{}{index}", list.trim_end_matches('s'));
        }
        if let Some(name) = seen.replace(name.clone()) {
            let path =
                FieldPath::from([Step::Field(list), Step::Index(index), Step::Field("name")]);
            return Err(EffectError::new(path, Problem::Repeated(name)));
        }
    }
    Ok(())
}

/// Refuses emission that its kind of sub-emitter would ignore.
fn check_sub_emitter(part: &EffectEmitter) -> Result<(), Problem> {
    let emitter = &part.emitter;
    let endless = emitter.duration.is_infinite();
    let (expected, found) = match part.parent {
        Parent::None => return Ok(()),
        _ if !part.placement.motion.is_empty() => ("no `motion`", "one"),
        Parent::Along(_) if emitter.keep_alive.count > 0 => {
            ("a `rate` or `per_distance`", "`keep_alive`")
        }
        _ if emitter.keep_alive.count > 0 => ("`bursts` or a `rate`", "`keep_alive`"),
        _ if emitter.looping => ("no loop", "`looping`"),
        Parent::Along(_) if emitter.bursts.is_empty() => return Ok(()),
        Parent::Along(_) => ("a `rate` or `per_distance` with `Along`", "`bursts`"),
        _ if emitter.per_distance > 0.0 => ("`Along` with `per_distance`", "another parent"),
        _ if endless && emitter.rate > 0.0 => ("a `duration` for the `rate`", "none"),
        _ if endless && emitter.bursts.is_empty() => ("`bursts`", "none"),
        _ => return Ok(()),
    };
    Err(Problem::expected(format!("{expected} in a sub-emitter"), found))
}

/// Checks that each parent exists, and that no emitter descends from itself.
fn check_parents(emitters: &[EffectEmitter]) -> Result<(), EffectError> {
    let error = |index: usize, problem| {
        let path = [Step::Field("emitters"), Step::Index(index), Step::Field("parent")];
        EffectError::new(path.into(), problem)
    };
    let names = || emitters.iter().map(|part| part.placement.name.as_str());
    let mut parents = Vec::new();
    for (index, part) in emitters.iter().enumerate() {
        let find = |from: &Inheritance| {
            let unknown = || error(index, Problem::unknown("emitter", &from.emitter, names()));
            names().position(|name| name == from.emitter).ok_or_else(unknown)
        };
        parents.push(part.parent.inheritance().map(find).transpose()?);
    }

    let line = |index: usize| std::iter::successors(Some(index), |&index| parents[index]);
    for index in 0..emitters.len() {
        if let Some(length) = line(index).skip(1).take(emitters.len()).position(|i| i == index) {
            let cycle = line(index).take(length + 2).map(|i| emitters[i].placement.name.clone());
            return Err(error(index, Problem::Cycle(cycle.collect())));
        }
    }
    match (0..emitters.len()).find(|&index| line(index).nth(Parent::MAX_DEPTH + 1).is_some()) {
        Some(index) => {
            let expected = format!("at most {} generations of sub-emitters", Parent::MAX_DEPTH);
            Err(error(index, Problem::expected(expected, line(index).count() - 1)))
        }
        None => Ok(()),
    }
}
