//! The edits that the inspector can make, and what each must do. The fuzzer includes this file.

use motes_core::{
    effect::Effect,
    format::{self, FieldPath, Form, Quantity, Setting, Step},
};
use motes_inspector::{Draft, Edit};

/// An edit of each kind for every part of an effect, apart from its parameters.
pub fn possible(effect: &Effect) -> Vec<Edit> {
    let mut all = Vec::new();
    list(&mut effect.clone(), Quantity::NUMBER, &FieldPath::default(), &mut all);
    all
}

fn list(setting: &mut dyn Setting, quantity: Quantity, at: &FieldPath, all: &mut Vec<Edit>) {
    let copy: &mut dyn Setting = &mut *setting.boxed();
    let mut set = |new: &mut dyn Setting| {
        all.push(Edit::Set(at.clone(), format::write(new, quantity)));
    };
    if let Some(number) = copy.as_mut::<f32>() {
        *number = if number.is_finite() { *number + 0.25 } else { 3.0 };
        set(number);
    } else if let Some(switch) = copy.as_mut::<bool>() {
        set(&mut !*switch);
    }
    match setting.form() {
        Form::Choice(choice) => {
            for index in 0..choice.options().len() {
                if let Form::Choice(choice) = copy.form() {
                    choice.choose(index);
                }
                set(copy);
            }
        }
        Form::List(list) if list.count() > 1 => all.extend([
            Edit::Repeat(at.clone(), list.count() - 1),
            Edit::Remove(at.clone(), 0),
            Edit::Remove(at.clone(), list.count() - 1),
            Edit::MoveDown(at.clone(), 0),
        ]),
        _ => {}
    }
    setting.parts(&mut |step, own, part| {
        let is_late = matches!(step, Step::Index(index) if index > 2);
        if step != Step::Field("parameters") && !is_late {
            list(part, own.unwrap_or(quantity), &at.join(step), all);
        }
    });
}

/// Makes an edit to a file's text and to its values, and asserts that the results agree.
pub fn check(draft: &Draft, edit: &Edit) -> Draft {
    let mut expected = draft.effect().clone();
    edit.apply_to(&mut expected).unwrap_or_else(|why| panic!("{edit:?}: {why}"));
    let edited = draft.edited(edit).unwrap_or_else(|why| panic!("{edit:?}: {why}"));
    assert!(
        *edited.effect() == expected,
        "{edit:?} gave {}",
        String::from_utf8_lossy(edited.bytes())
    );
    edited
}
