//! A change to an effect, which can be made to its file or to its values.

use motes_core::{
    effect::Effect,
    format::{EffectError, FieldPath, Form, List, Setting, Step, read_setting},
    vary::Varying,
};

/// A change to an effect. Its texts are written as in a file.
#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Gives a part this text, which may be a range, a curve or a formula.
    Set(FieldPath, String),
    /// Gives a field its default, by removing it from the file. The text is the default's, for a
    /// field that cannot be removed.
    Reset(FieldPath, String),
    /// Puts an item into a list, at an index.
    Insert(FieldPath, usize, String),
    /// Puts a copy of a list's item after it.
    Repeat(FieldPath, usize),
    /// Takes an item out of a list.
    Remove(FieldPath, usize),
    /// Exchanges a list's item with the next.
    MoveDown(FieldPath, usize),
    /// Renames the parameter with this index, in the numbers that follow it too.
    RenameParameter(usize, String),
}

impl Edit {
    /// The list whose items it adds, removes or moves.
    pub(super) fn list(&self) -> Option<&FieldPath> {
        match self {
            Self::Insert(list, ..)
            | Self::Repeat(list, _)
            | Self::Remove(list, _)
            | Self::MoveDown(list, _) => Some(list),
            Self::Set(..) | Self::Reset(..) | Self::RenameParameter(..) => None,
        }
    }

    /// Makes the change to an effect that has no file. An edit to a part that the effect lacks
    /// changes nothing.
    pub fn apply_to(&self, effect: &mut Effect) -> Result<(), EffectError> {
        if let Some(path) = self.list() {
            (effect as &mut dyn Setting).at(path.steps(), |part, _| {
                if let Form::List(list) = part.form() {
                    self.rearrange(list);
                }
            });
        }
        match self {
            Self::Set(path, text) | Self::Reset(path, text) => set(effect, path, text),
            Self::Insert(list, index, text) => set(effect, &list.join(Step::Index(*index)), text),
            _ => Ok(()),
        }
    }

    /// Adds, removes or moves an item. An inserted item has its default.
    fn rearrange(&self, list: &mut dyn List) {
        let count = list.count();
        match *self {
            Self::Insert(_, index, _) if index <= count => {
                list.add();
                for above in (index..count).rev() {
                    list.move_down(above);
                }
            }
            Self::Repeat(_, index) if index < count => list.repeat(index),
            Self::Remove(_, index) if index < count => list.take_out(index),
            Self::MoveDown(_, index) if index + 1 < count => list.move_down(index),
            _ => {}
        }
    }
}

fn set(effect: &mut Effect, path: &FieldPath, text: &str) -> Result<(), EffectError> {
    effect.undrive(&path.to_string());
    let read = |part: &mut dyn Setting, _| {
        let mut new = part.boxed();
        read_setting(&mut *new, text).map(|()| part.assign(&*new))
    };
    let Some(Err(not_plain)) = (effect as &mut dyn Setting).at(path.steps(), read) else {
        return Ok(());
    };
    effect.drive(&path.to_string(), text.parse::<Varying>().map_err(|_| not_plain)?)
}
