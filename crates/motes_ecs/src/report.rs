//! Logs an error once, however often it recurs.

use bevy::prelude::*;
use motes_core::EffectError;

/// The last error logged for an entity.
#[derive(Debug, Default)]
pub struct LastError(Option<EffectError>);

impl LastError {
    /// Logs a failure unless it is about the same field as the last. A value that is dragged
    /// further out of range would otherwise log every frame.
    pub fn report(&mut self, result: Result<(), EffectError>, subject: impl std::fmt::Display) {
        let error = result.err();
        if let Some(error) = &error
            && self.0.as_ref().is_none_or(|last| last.field() != error.field())
        {
            error!("{subject}: {error}");
        }
        self.0 = error;
    }
}
