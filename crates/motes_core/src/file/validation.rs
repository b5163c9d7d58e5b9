//! The checks of an effect as a whole.

use std::collections::{HashMap, HashSet};

use crate::{
    effect::{Effect, EffectEmitter, Inheritance, Parent, Placement},
    format::{self, EffectError, Problem, Step},
};

impl Effect {
    /// Names what has no name, then checks every field.
    pub(crate) fn validate(&mut self) -> Result<(), EffectError> {
        self.settle_names()?;
        self.check_cloths()?;
        format::validate(self)?;
        self.check_numbers_together()?;
        check_parents(&self.emitters)?;

        for (index, binding) in self.preview.pointer.iter().enumerate() {
            let path = [Step::Field("preview"), Step::Field("pointer"), Step::Index(index)];
            (self.parameters.find_slot(binding.parameter()))
                .map_err(|problem| EffectError::new(path.into(), problem))?;
        }
        Ok(())
    }

    /// Each part's list, its index there, and its placement.
    pub(super) fn placements(
        &mut self,
    ) -> impl Iterator<Item = (&'static str, usize, &mut Placement)> {
        fn of<'a, P>(
            list: &'static str,
            parts: &'a mut [P],
            placement: fn(&mut P) -> &mut Placement,
        ) -> impl Iterator<Item = (&'static str, usize, &'a mut Placement)> {
            parts.iter_mut().enumerate().map(move |(index, part)| (list, index, placement(part)))
        }
        of("emitters", &mut self.emitters, |part| &mut part.placement)
            .chain(of("cloths", &mut self.cloths, |part| &mut part.placement))
            .chain(of("structures", &mut self.structures, |part| &mut part.placement))
            .chain(of("colliders", &mut self.colliders, |part| &mut part.placement))
            .chain(of("force_fields", &mut self.force_fields, |part| &mut part.placement))
            .chain(of("anchors", &mut self.anchors, |placement| placement))
    }

    fn settle_names(&mut self) -> Result<(), EffectError> {
        let mut seen = HashSet::new();
        for (list, index, Placement { name, .. }) in self.placements() {
            if name.is_empty() {
                *name = default_name(list, index);
            }
            if let Some(name) = seen.replace(name.clone()) {
                let path = [Step::Field(list), Step::Index(index), Step::Field("name")];
                return Err(EffectError::new(path.into(), Problem::Repeated(name)));
            }
        }
        Ok(())
    }

    /// Takes away the names that validation would give back.
    pub(super) fn clear_default_names(&mut self) {
        for (list, index, placement) in self.placements() {
            if placement.name == default_name(list, index) {
                placement.name.clear();
            }
        }
    }

    /// Checks the rules that span the numbers of several settings.
    pub(super) fn check_numbers_together(&self) -> Result<(), EffectError> {
        for (index, part) in self.emitters.iter().enumerate() {
            check_sub_emitter(part).map_err(|problem| {
                EffectError::new([Step::Field("emitters"), Step::Index(index)].into(), problem)
            })?;
        }
        self.check_size()
    }
}

/// What a part with no name is called.
fn default_name(list: &str, index: usize) -> String {
    format!("{}{index}", list.trim_end_matches('s'))
}

/// Refuses emission that its kind of sub-emitter would ignore.
pub(super) fn check_sub_emitter(part: &EffectEmitter) -> Result<(), Problem> {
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
    let indices: HashMap<&str, usize> = names().zip(0..).collect();
    let mut parents = Vec::new();
    for (index, part) in emitters.iter().enumerate() {
        let find = |from: &Inheritance| {
            let unknown = || error(index, Problem::unknown("emitter", &from.emitter, names()));
            indices.get(from.emitter.as_str()).copied().ok_or_else(unknown)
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
