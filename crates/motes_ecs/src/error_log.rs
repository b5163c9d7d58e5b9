//! Logs an error once, however often it recurs.

use std::fmt::Display;

use bevy::prelude::*;
use motes_core::format::EffectError;

/// What was wrong with an entity when it was last checked.
#[derive(Debug, Default)]
pub struct LastError(Vec<EffectError>);

impl LastError {
    /// Logs the errors that are new. Another wrong value in the same field is not, or a value
    /// that is dragged further out of range would log every frame.
    pub fn report(&mut self, errors: impl IntoIterator<Item = EffectError>, subject: impl Display) {
        let known = std::mem::replace(&mut self.0, errors.into_iter().collect());
        for error in &self.0 {
            let field = error.field();
            if !known.iter().any(|old| old == error || (!field.is_empty() && old.field() == field))
            {
                error!("{subject}: {error}");
            }
        }
    }
}
