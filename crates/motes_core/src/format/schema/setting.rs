//! The trait that every setting implements, and the walks over it.

use std::any::Any;

use super::{
    driven::Driven,
    form::{Erased, Form, Help},
    quantity::Quantity,
    reader::Reader,
    reference,
};
use crate::format::{
    error::{EffectError, Problem},
    parser::Node,
    path::{FieldPath, Step},
};

/// Called with each part of a setting. The quantity is that of the part's numbers, if the part
/// declares one; otherwise the whole's applies.
pub type Visitor<'a> = dyn FnMut(Step, Option<Quantity>, &mut dyn Setting) + 'a;

/// A value that can stand in an effect file.
pub trait Setting: Any + Erased {
    /// Overwrites this with what the file says.
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError>;

    /// Visits the direct parts of this value.
    fn visit(&mut self, _visitor: &mut Visitor) {}

    /// One of its direct parts, found faster than by visiting them all. It may be `None` for any.
    fn part_mut(&mut self, _step: Step) -> Option<&mut dyn Setting> {
        None
    }

    /// How it is built.
    fn form(&mut self) -> Form<'_> {
        Form::Leaf
    }

    /// The help text of one of its fields.
    fn help(&self, _field: &str) -> Option<Help> {
        None
    }

    /// Checks this value alone; its parts have been checked already.
    fn check(&self, _quantity: Quantity) -> Result<(), Problem> {
        Ok(())
    }

    /// Whether [`check`](Self::check) depends on a number in one of its direct parts.
    fn check_reads(&self, _part: Step) -> bool {
        true
    }

    /// Its kind, if a file may write it as something that varies.
    fn driven(&self) -> Option<Driven> {
        None
    }

    /// Takes the value of a parameter. Only numbers do.
    fn set_number(&mut self, _number: f32) {}

    /// Its value, if it is a number that can follow a parameter.
    fn number(&self) -> Option<f32> {
        None
    }

    /// Adds this type to the manual, and returns what the manual calls it.
    fn describe(manual: &mut reference::Manual) -> String
    where
        Self: Sized;

    /// The names of its items, if it is a list that a file writes as a map.
    fn item_names(&self) -> Option<Vec<String>> {
        None
    }

    /// The path that a file writes for it, if it stands for another file.
    fn file_path(&self) -> Option<&str> {
        None
    }

    /// This value as a file spells it, if it is a leaf or as simple as one.
    fn spell(&self) -> Option<String> {
        None
    }
}

/// Checks a setting and all its parts. This is the one validation for files and for code.
pub fn validate(setting: &mut dyn Setting) -> Result<(), EffectError> {
    let mut result = Ok(());
    walk(setting, &mut |path, quantity, part| {
        if result.is_ok() {
            result = part.check(quantity).map_err(|why| EffectError::new(path.clone(), why));
        }
    });
    result
}

/// Calls `action` on every part of `setting`, parts before the whole that holds them.
pub(crate) fn walk(
    setting: &mut dyn Setting,
    action: &mut dyn FnMut(&FieldPath, Quantity, &mut dyn Setting),
) {
    fn descend(
        setting: &mut dyn Setting,
        quantity: Quantity,
        path: &mut FieldPath,
        action: &mut dyn FnMut(&FieldPath, Quantity, &mut dyn Setting),
    ) {
        setting.visit(&mut |step, own, part| {
            path.push(step);
            descend(part, own.unwrap_or(quantity), path, action);
            path.pop();
        });
        action(path, quantity, setting);
    }
    descend(setting, Quantity::NUMBER, &mut FieldPath::default(), action);
}

/// Calls `action` on every part of `setting` that is a `T`.
pub fn for_each<T: Setting>(setting: &mut dyn Setting, mut action: impl FnMut(&FieldPath, &mut T)) {
    walk(setting, &mut |path, _, part| {
        if let Some(part) = (part as &mut dyn Any).downcast_mut() {
            action(path, part);
        }
    });
}
