//! The recovery copies that an earlier run has left.

use std::path::PathBuf;

use bevy::prelude::*;
use motes_ecs::EffectAsset;

use crate::document::RecoveryCopy;

#[derive(Default)]
pub(crate) struct Recovery {
    /// Where copies are kept. With none, there are no copies.
    pub store: Option<PathBuf>,
    /// Those that the user has yet to be asked about. The last is asked about first.
    pub offered: Vec<RecoveryCopy>,
    /// Those that the user wants back, each with its effect once that is known.
    pub accepted: Vec<(RecoveryCopy, Option<Handle<EffectAsset>>)>,
}
