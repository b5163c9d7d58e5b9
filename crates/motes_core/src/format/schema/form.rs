//! What an editor or a writer can know about a setting without knowing its type.

use std::any::Any;

use super::{
    quantity::Quantity,
    setting::{Setting, Visitor},
};
use crate::format::path::Step;

/// The lines of a doc comment.
pub type Help = &'static [&'static str];

/// How a setting is built.
pub enum Form<'a> {
    /// It has no parts.
    Leaf,
    /// Named fields, any of which a file may leave out.
    Group,
    /// A few parts that are written together, in order.
    Tuple,
    /// One of some named options, which may hold a setting.
    Choice(&'a mut dyn Choice),
    /// Any number of items.
    List(&'a mut dyn List),
    /// It is written as the setting that it holds.
    Wrapper(&'a mut dyn Setting),
}

/// A setting that is one of some named options.
pub trait Choice {
    /// The name and the help text of each.
    fn options(&self) -> &'static [(&'static str, Help)];

    /// The chosen name, and what the choice holds.
    fn chosen(&mut self) -> (&'static str, Option<&mut dyn Setting>);

    /// Takes an option by its index, with what it starts out holding.
    fn choose(&mut self, index: usize);

    /// Whether a file may leave out the chosen name.
    fn is_plain(&self) -> bool;
}

/// A setting that is a list.
pub trait List {
    /// How many items it has.
    fn count(&self) -> usize;

    /// Adds a default item at the end.
    fn add(&mut self);

    /// Adds a copy of an item after it.
    fn repeat(&mut self, index: usize);

    /// Takes an item out.
    fn take_out(&mut self, index: usize);

    /// Exchanges an item with the next.
    fn move_down(&mut self, index: usize);
}

impl<T: Default + Clone> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn add(&mut self) {
        self.push(T::default());
    }

    fn repeat(&mut self, index: usize) {
        self.insert(index + 1, self[index].clone());
    }

    fn take_out(&mut self, index: usize) {
        self.remove(index);
    }

    fn move_down(&mut self, index: usize) {
        self.swap(index, index + 1);
    }
}

/// `Default`, `Clone` and `PartialEq`, for a setting whose type is not known.
pub trait Erased {
    /// The default of its type.
    fn fresh(&self) -> Box<dyn Setting>;

    /// Whether the two have one type and one value.
    fn same(&self, other: &dyn Setting) -> bool;

    /// Takes the value of another setting, if that has the same type.
    fn assign(&mut self, other: &dyn Setting);

    /// A copy.
    fn boxed(&self) -> Box<dyn Setting>;
}

impl<T: Setting + Default + Clone + PartialEq> Erased for T {
    fn fresh(&self) -> Box<dyn Setting> {
        Box::new(T::default())
    }

    fn same(&self, other: &dyn Setting) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn assign(&mut self, other: &dyn Setting) {
        (other as &dyn Any).downcast_ref().into_iter().for_each(|other| self.clone_from(other));
    }

    fn boxed(&self) -> Box<dyn Setting> {
        Box::new(self.clone())
    }
}

impl dyn Setting {
    /// This setting as a `T`, if it is one.
    pub fn as_mut<T: Setting>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }

    /// Visits its direct parts, those behind a wrapper too.
    pub fn parts(&mut self, visitor: &mut Visitor) {
        match self.form() {
            Form::Wrapper(inner) => inner.visit(visitor),
            _ => self.visit(visitor),
        }
    }

    /// The default of each of its fields, in order.
    pub fn defaults(&self) -> Vec<Box<dyn Setting>> {
        let mut defaults = Vec::new();
        self.fresh().parts(&mut |_, _, part| defaults.push(part.boxed()));
        defaults
    }

    /// Runs `action` on the part that `steps` lead to, as quickly as it can be found.
    pub fn with_part(&mut self, steps: &[Step], action: &mut dyn FnMut(&mut dyn Setting)) {
        let Some((first, rest)) = steps.split_first() else { return action(self) };
        match self.part_mut(*first) {
            Some(part) => part.with_part(rest, action),
            None => self.parts(&mut |step, _, part| {
                if step == *first {
                    part.with_part(rest, action);
                }
            }),
        }
    }

    /// Writes a parameter's value to the number that `steps` lead to.
    pub fn set_number_at(&mut self, steps: &[Step], number: f32) {
        self.with_part(steps, &mut |part| part.set_number(number));
    }

    /// Runs `action` on the part that `steps` lead to, with the quantity of its numbers.
    pub fn at<R>(
        &mut self,
        steps: &[Step],
        action: impl FnOnce(&mut dyn Setting, Quantity) -> R,
    ) -> Option<R> {
        type Action<'a> = dyn FnMut(&mut dyn Setting, Quantity) + 'a;
        fn descend(
            setting: &mut dyn Setting,
            quantity: Quantity,
            steps: &[Step],
            action: &mut Action,
        ) {
            let Some((first, rest)) = steps.split_first() else { return action(setting, quantity) };
            // A list's items have its quantity, so there is no need to visit them all.
            if matches!(setting.form(), Form::List(_))
                && let Some(item) = setting.part_mut(*first)
            {
                return descend(item, quantity, rest, action);
            }
            setting.parts(&mut |step, own, part| {
                if step == *first {
                    descend(part, own.unwrap_or(quantity), rest, action);
                }
            });
        }
        let (mut action, mut result) = (Some(action), None);
        descend(self, Quantity::NUMBER, steps, &mut |part, quantity| {
            result = action.take().map(|action| action(part, quantity));
        });
        result
    }
}
