//! An effect that is open for editing: its undo history, its file, and its link to the world.

mod disk;
mod entity;
mod folder;
mod recovery;
mod recovery_copy;
mod save;
mod state;
mod subject;
mod sync;
mod version;
mod watcher;

pub(crate) use folder::normalize;
pub(crate) use recovery_copy::RecoveryCopy;
pub(crate) use save::SaveError;
pub(crate) use state::Document;
pub(crate) use subject::Subject;
