//! The place in an effect that is being looked at, and the warnings so far.

use std::{collections::HashSet, iter};

use crate::format::{EffectError, EffectWarning, FieldPath, Problem, Setting, Step};

pub(super) struct Findings {
    /// Each number that follows a parameter, and everything that holds one.
    bound: HashSet<FieldPath>,
    pub warnings: Vec<EffectWarning>,
}

impl Findings {
    pub fn new<'a>(varying: impl Iterator<Item = &'a FieldPath>) -> Self {
        let with_holders =
            |path: &FieldPath| iter::successors(Some(path.clone()), FieldPath::parent);
        let bound = varying.flat_map(with_holders).collect();
        Self { bound, warnings: Vec::new() }
    }

    pub fn root(&mut self) -> Scope<'_> {
        Scope { path: FieldPath::default(), findings: self }
    }
}

/// One setting of the effect.
pub(super) struct Scope<'a> {
    path: FieldPath,
    findings: &'a mut Findings,
}

impl Scope<'_> {
    pub fn step(&mut self, step: Step) -> Scope<'_> {
        Scope { path: self.path.join(step), findings: self.findings }
    }

    pub fn field(&mut self, name: &'static str) -> Scope<'_> {
        self.step(Step::Field(name))
    }

    pub fn item(&mut self, list: &'static str, index: usize) -> Scope<'_> {
        let path = self.path.join(Step::Field(list)).join(Step::Index(index));
        Scope { path, findings: self.findings }
    }

    /// Whether a field is or holds a number that follows a parameter.
    pub fn is_bound(&self, field: &'static str) -> bool {
        self.findings.bound.contains(&self.path.join(Step::Field(field)))
    }

    /// Whether a field with this value is zero, whatever the parameters are.
    pub fn is_zero(&self, field: &'static str, value: impl Into<f64>) -> bool {
        value.into() == 0.0 && !self.is_bound(field)
    }

    /// Warns of each of the `fields` of `setting` that does not have its default. `when` ends the
    /// sentence "it does nothing ...".
    pub fn ignores(&mut self, setting: &dyn Setting, fields: &[&'static str], when: &str) {
        let (mut setting, mut default) = (setting.boxed(), setting.fresh());
        for &name in fields {
            let both = setting.part_mut(Step::Field(name)).zip(default.part_mut(Step::Field(name)));
            if self.is_bound(name) || both.is_some_and(|(own, default)| !own.same(default)) {
                self.field(name).warn(format!("it does nothing {when}"));
            }
        }
    }

    /// Says that this setting does nothing.
    pub fn warn(&mut self, why: impl Into<String>) {
        self.add(why.into(), true);
    }

    /// Says that it does nothing unless the game gives what the file lacks.
    pub fn suspect(&mut self, why: impl Into<String>) {
        self.add(why.into(), false);
    }

    fn add(&mut self, why: String, is_certain: bool) {
        let cause = EffectError::new(self.path.clone(), Problem::NoEffect(why));
        self.findings.warnings.push(EffectWarning { cause, is_certain });
    }
}
