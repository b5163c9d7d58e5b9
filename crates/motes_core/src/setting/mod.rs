//! One declaration for each field of an effect.
//!
//! The `settings!` and `choice!` macros take a field's name, type, default, unit, range and help
//! text, and implement [`Setting`] from them. Reading and writing files, validation, parameters, the
//! inspector and the reference manual all work through that trait, so a new field needs no other code.

#[macro_use]
mod declare;
mod basic;
mod form;
mod path;
mod quantity;
pub mod reference;
mod write;

use std::any::Any;

pub(crate) use basic::MAX_ITEMS;
pub use form::{Choice, Erased, Form, Help, List};
pub use path::{FieldPath, Step};
pub use quantity::Quantity;
pub use write::{Override, Writer, write};

pub use crate::file::{Node, Reader};
use crate::{EffectError, Problem};

/// Called with each part of a setting. The quantity is that of the part's numbers, if the part
/// declares one; otherwise the whole's applies.
pub type Visitor<'a> = dyn FnMut(Step, Option<Quantity>, &mut dyn Setting) + 'a;

/// A value that can stand in an effect file.
pub trait Setting: Any + Erased {
    /// Overwrites this with what the file says.
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError>;

    /// Visits the direct parts of this value.
    fn visit(&mut self, _visitor: &mut Visitor) {}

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

    /// Takes the value of a parameter. Only numbers do.
    fn set_number(&mut self, _number: f32) {}

    /// Adds this type to the manual, and returns what the manual calls it.
    fn describe(manual: &mut reference::Manual) -> String
    where
        Self: Sized;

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
