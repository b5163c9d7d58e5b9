//! An effect that is open for editing: its undo history, its file, and its link to the world.

mod clipboard;
mod disk;
mod entity;
mod folder;
mod opening;
mod recovery;
mod recovery_copy;
mod save;
mod state;
mod subject;
mod sync;
mod version;
mod watcher;

pub(crate) use clipboard::CopiedPart;
pub(crate) use folder::normalize;
pub(crate) use opening::load_effect;
pub(crate) use recovery_copy::RecoveryCopy;
pub(crate) use save::SaveError;
pub(crate) use state::Document;
pub(crate) use subject::Subject;
pub(crate) use version::Version;
