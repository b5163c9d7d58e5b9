//! What `None` means for a field.

use super::{form::Form, setting::Setting};

/// The options of a choice that stand for having nothing.
const OPTIONS: [&str; 4] = ["None", "Hidden", "Ignore", "Plain"];
/// How a file spells the defaults that stand for having no amount, no limit and no name.
const DEFAULTS: [&str; 5] = ["0", "(0, 0)", "(0, 0, 0)", "inf", "\"\""];

/// Gives a field that has its default the value that `None` means, and returns whether there is one.
///
/// `None` is not simply the default: a cloth with `forces: None` has no gravity. Where it could mean
/// two things, as in `lifetime: None`, it is refused.
pub(super) fn take_none(field: &mut dyn Setting) -> bool {
    match field.form() {
        Form::List(list) => {
            for index in (0..list.count()).rev() {
                list.take_out(index);
            }
            true
        }
        Form::Choice(choice) => {
            let option = choice.options().iter().position(|(name, _)| OPTIONS.contains(name));
            option.inspect(|&index| choice.choose(index)).is_some()
        }
        Form::Leaf | Form::Tuple => {
            field.file_path() == Some("")
                || field.spell().is_some_and(|it| DEFAULTS.contains(&&*it))
        }
        // A group takes it as its first field, as it does any other single value.
        Form::Group | Form::Wrapper(_) => false,
    }
}
