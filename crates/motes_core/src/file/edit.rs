//! A change to an effect, which can be made to its file or to its values.

use super::{Reader, syntax};
use crate::{
    EffectError,
    effect::Effect,
    setting::{FieldPath, Form, List, Setting, Step},
};

/// A change to an effect. Its texts are as [`write`](crate::setting::write) spells them.
#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Gives a part this text, which may be a parameter's name in quotes.
    Set(FieldPath, String),
    /// Gives a field its default, whose text is this, by leaving it out where that can be done.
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
    /// Makes the change to an effect that has no file. One about a part that is not there changes
    /// nothing.
    pub fn apply_to(&self, effect: &mut Effect) -> Result<(), EffectError> {
        let effect: &mut dyn Setting = effect;
        let mut change_list = |path: &FieldPath, least: usize, change: &dyn Fn(&mut dyn List)| {
            effect.at(path.steps(), |part, _| match part.form() {
                Form::List(list) if list.count() >= least => change(list),
                _ => {}
            });
        };
        match self {
            Self::Set(path, text) | Self::Reset(path, text) => return set(effect, path, text),
            Self::Insert(path, index, text) => {
                change_list(path, *index, &|list| {
                    list.add();
                    (*index..list.count() - 1).rev().for_each(|index| list.move_down(index));
                });
                return set(effect, &path.join(Step::Index(*index)), text);
            }
            Self::Repeat(path, index) => change_list(path, index + 1, &|list| list.repeat(*index)),
            Self::Remove(path, index) => {
                change_list(path, index + 1, &|list| list.take_out(*index))
            }
            Self::MoveDown(path, index) => {
                change_list(path, index + 2, &|list| list.move_down(*index))
            }
            Self::RenameParameter(..) => {}
        }
        Ok(())
    }
}

fn set(effect: &mut dyn Setting, path: &FieldPath, text: &str) -> Result<(), EffectError> {
    let node = syntax::parse(text)?;
    let read = |part: &mut dyn Setting, _| {
        part.assign(&*part.fresh());
        part.read(&node, &mut Reader::default())
    };
    effect.at(path.steps(), read).unwrap_or(Ok(()))
}
