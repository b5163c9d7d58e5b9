//! Finds a number, a vector or a colour by its path as errors print it.

use super::{driven::Driven, form::Form, quantity::Quantity, setting::Setting};
use crate::format::{
    error::{EffectError, Problem},
    path::{FieldPath, Step},
};

/// A setting that can vary.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub path: FieldPath,
    pub kind: Driven,
    quantity: Quantity,
}

impl Target {
    /// The path of each of its numbers.
    pub fn numbers(&self) -> impl Iterator<Item = FieldPath> {
        (0..self.kind.width()).map(|nth| match self.kind {
            Driven::Vector(_) => self.path.join(Step::Field(["x", "y", "z"][nth])),
            Driven::Color => self.path.join(Step::Field(["r", "g", "b", "a"][nth])),
            _ => self.path.clone(),
        })
    }

    /// Whether it holds keys, as `size_over_life` does.
    pub fn has_keys(&self) -> bool {
        matches!(self.kind, Driven::Curve | Driven::Gradient)
    }

    /// The least and the greatest that one of its numbers may be.
    pub fn range(&self, nth: usize) -> [f32; 2] {
        match self.kind {
            Driven::Color | Driven::Gradient if nth == 3 || self.quantity != Quantity::LIGHT => {
                [0.0, 1.0]
            }
            _ => [self.quantity.min, self.quantity.max],
        }
    }
}

/// The setting that `field` names, as in `emitters[0].forces[1].rate`.
pub(crate) fn find_driven(setting: &mut dyn Setting, field: &str) -> Result<Target, EffectError> {
    let words: Vec<&str> = field.split(['.', '[', ']']).filter(|word| !word.is_empty()).collect();
    let mut path = FieldPath::default();
    match descend(setting, &words, &mut path) {
        Ok(kind) => {
            let quantity = setting.at(path.steps(), |_, quantity| quantity);
            Ok(Target { path, kind, quantity: quantity.unwrap_or(Quantity::NUMBER) })
        }
        Err(problem) => Err(EffectError::new(path, problem)),
    }
}

fn descend(
    setting: &mut dyn Setting,
    words: &[&str],
    path: &mut FieldPath,
) -> Result<Driven, Problem> {
    // What a choice holds has no word of its own.
    if let Form::Choice(choice) = setting.form()
        && let (_, Some(held)) = choice.chosen()
    {
        path.push(Step::Held);
        return descend(held, words, path);
    }
    let Some((word, rest)) = words.split_first() else {
        let other = || Problem::expected("a number, a vector or a colour", "another value");
        return setting.driven().ok_or_else(other);
    };
    let step = step_named(setting, word)?;
    path.push(step);
    let mut result = Ok(Driven::Number);
    setting.with_part(&[step], &mut |part| result = descend(part, rest, path));
    result
}

fn step_named(setting: &mut dyn Setting, word: &str) -> Result<Step, Problem> {
    if let Form::List(list) = setting.form() {
        let index = word.parse().ok().filter(|&index| index < list.count());
        let missing = || Problem::expected(format!("an index below {}", list.count()), word);
        return index.map(Step::Index).ok_or_else(missing);
    }
    let mut names = Vec::new();
    setting.parts(&mut |step, _, _| {
        if let Step::Field(name) = step {
            names.push(name);
        }
    });
    match names.iter().find(|name| **name == word) {
        Some(name) => Ok(Step::Field(name)),
        None => Err(Problem::unknown("field", word, names)),
    }
}
