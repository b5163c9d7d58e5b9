//! One entry of a document's undo history.

use std::sync::Arc;

use motes_core::{
    effect::Effect,
    file::EffectFile,
    format::{EffectError, FieldPath},
    vary::Varying,
};

use crate::draft::{Draft, Edit};

/// An effect at one point of its history. Its values may be invalid.
#[derive(Clone)]
pub(crate) enum Version {
    /// An effect that was read from a file.
    Text(Arc<Draft>),
    /// An effect that was built in code.
    Values(Arc<Effect>),
}

impl Version {
    pub(super) fn of(file: &EffectFile) -> Self {
        let draft = file.bytes().and_then(|bytes| Draft::read(file.name()?, bytes).ok());
        match draft {
            Some(draft) => Self::Text(draft.into()),
            None => Self::Values(file.effect().clone().into()),
        }
    }

    pub fn effect(&self) -> &Effect {
        match self {
            Self::Text(draft) => draft.effect(),
            Self::Values(effect) => effect,
        }
    }

    pub fn draft(&self) -> Option<&Draft> {
        if let Self::Text(draft) = self { Some(draft) } else { None }
    }

    /// Each setting that varies, and how.
    pub fn drivers(&self) -> Vec<(FieldPath, Varying)> {
        match self {
            Self::Text(draft) => draft.drivers().to_vec(),
            Self::Values(effect) => Effect::clone(effect).all_drivers(),
        }
    }

    /// Whether the two have the same text, or are the very same values.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.bytes() == b.bytes(),
            (Self::Values(a), Self::Values(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub(super) fn edited(&self, edit: &Edit) -> Result<Self, EffectError> {
        Ok(match self {
            Self::Text(draft) => Self::Text(draft.edited(edit)?.into()),
            Self::Values(effect) => {
                let mut effect = Effect::clone(effect);
                edit.apply_to(&mut effect)?;
                Self::Values(effect.into())
            }
        })
    }
}
