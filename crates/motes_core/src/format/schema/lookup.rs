//! Finds a number by its path as errors print it.

use super::{form::Form, setting::Setting};
use crate::format::{
    error::{EffectError, Problem},
    path::{FieldPath, Step},
};

/// The path and the value of the number that `field` names, as in `emitters[0].forces[1].rate`.
pub(crate) fn find_number(
    setting: &mut dyn Setting,
    field: &str,
) -> Result<(FieldPath, f32), EffectError> {
    let words: Vec<&str> = field.split(['.', '[', ']']).filter(|word| !word.is_empty()).collect();
    let mut path = FieldPath::default();
    match descend(setting, &words, &mut path) {
        Ok(number) => Ok((path, number)),
        Err(problem) => Err(EffectError::new(path, problem)),
    }
}

fn descend(
    setting: &mut dyn Setting,
    words: &[&str],
    path: &mut FieldPath,
) -> Result<f32, Problem> {
    // What a choice holds has no word of its own.
    if let Form::Choice(choice) = setting.form()
        && let (_, Some(held)) = choice.chosen()
    {
        path.push(Step::Held);
        return descend(held, words, path);
    }
    let Some((word, rest)) = words.split_first() else {
        return setting.number().ok_or_else(|| Problem::expected("one number", "another value"));
    };
    let step = step_named(setting, word)?;
    path.push(step);
    let mut result = Ok(0.0);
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
