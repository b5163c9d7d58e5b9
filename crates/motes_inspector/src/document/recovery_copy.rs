//! A copy of unsaved edits on the disk, which outlasts a quit or a crash.
//!
//! Each is a folder. Whoever uses one locks it, so a copy that can be locked has been left behind.

use std::{
    collections::HashMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use motes_core::file::Attachment;
use serde::{Deserialize, Serialize};

use super::disk::write_atomically;
use crate::draft::Draft;

const EFFECT: &str = "edits.effect.ron";
const ORIGIN: &str = "origin.ron";
const LOCK: &str = "lock";

/// What the edits were made to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The asset folder of the game.
    pub root: PathBuf,
    /// The effect's file, if it has one.
    pub file: Option<PathBuf>,
    pub title: String,
    /// The paths by which the effect names the pictures and shaders that are kept with it. Each one's
    /// file is named for its index here.
    pub attachments: Vec<String>,
}

pub(crate) struct RecoveryCopy {
    folder: PathBuf,
    pub origin: Origin,
    /// What is on the disk for each of the origin's attachments.
    written: Vec<Arc<Attachment>>,
    lock: File,
}

impl RecoveryCopy {
    /// An empty one, in a new folder within `store`.
    pub(super) fn create(store: &Path) -> io::Result<Self> {
        fs::create_dir_all(store)?;
        let folder = tempfile::Builder::new().prefix("edits-").tempdir_in(store)?.keep();
        let lock = File::create_new(folder.join(LOCK))?;
        // On a file system with no locks, a second program may offer it too. That loses nothing.
        _ = lock.try_lock();
        Ok(Self { folder, origin: Origin::default(), written: Vec::new(), lock })
    }

    /// Those in `store` that a program with this asset folder has left behind.
    #[cfg(not(target_family = "wasm"))]
    pub fn left_behind(store: &Path, root: &Path) -> Vec<Self> {
        let open = |folder: PathBuf| {
            let origin: Origin = ron::de::from_bytes(&fs::read(folder.join(ORIGIN)).ok()?).ok()?;
            if origin.root != root {
                return None;
            }
            let lock = File::create(folder.join(LOCK)).ok()?;
            let is_in_use = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
            (!is_in_use).then_some(Self { folder, origin, written: Vec::new(), lock })
        };
        let folders = fs::read_dir(store).into_iter().flatten().flatten();
        let mut copies: Vec<Self> = folders.filter_map(|entry| open(entry.path())).collect();
        copies.sort_by_key(Self::modified);
        copies
    }

    /// Brings it up to date. The origin's attachments are set from `files`.
    pub(super) fn write(
        &mut self,
        mut origin: Origin,
        draft: &Draft,
        files: &HashMap<String, Arc<Attachment>>,
    ) -> io::Result<()> {
        // A file keeps its index, so that a crash between two writes leaves them in agreement.
        origin.attachments.clone_from(&self.origin.attachments);
        let new: Vec<_> = files.keys().filter(|path| !origin.attachments.contains(path)).collect();
        origin.attachments.extend(new.into_iter().cloned());
        for (index, path) in origin.attachments.iter().enumerate() {
            if let Some(file) = files.get(path)
                && !self.written.iter().any(|written| Arc::ptr_eq(written, file))
            {
                write_atomically(&self.folder.join(index.to_string()), file.bytes())?;
            }
        }
        self.written = files.values().cloned().collect();
        write_atomically(&self.folder.join(EFFECT), draft.bytes())?;
        if origin != self.origin {
            let text = ron::to_string(&origin).map_err(io::Error::other)?;
            write_atomically(&self.folder.join(ORIGIN), text.as_bytes())?;
            self.origin = origin;
        }
        Ok(())
    }

    /// The edited effect, which errors call `name`, and the files that were kept with it.
    pub(super) fn read(&self, name: &str) -> io::Result<(Draft, HashMap<String, Arc<Attachment>>)> {
        let draft = Draft::read(name, &fs::read(self.path())?).map_err(io::Error::other)?;
        let mut files = HashMap::new();
        for (index, path) in self.origin.attachments.iter().enumerate() {
            let bytes = fs::read(self.folder.join(index.to_string()))?;
            files.insert(path.clone(), Attachment::new(bytes));
        }
        Ok((draft, files))
    }

    /// The file with the edited effect.
    pub fn path(&self) -> PathBuf {
        self.folder.join(EFFECT)
    }

    /// Whether the effect's own file has been written since the last edit.
    pub fn is_older_than_file(&self) -> bool {
        let file = self.origin.file.as_ref().and_then(|file| file.metadata().ok()?.modified().ok());
        file > self.modified()
    }

    fn modified(&self) -> Option<SystemTime> {
        self.path().metadata().ok()?.modified().ok()
    }

    /// Deletes it. Dropping one leaves it on the disk.
    pub fn remove(self) {
        // Without its origin it is not offered, even if the rest cannot be deleted.
        _ = fs::remove_file(self.folder.join(ORIGIN));
        drop(self.lock);
        _ = fs::remove_dir_all(&self.folder);
    }
}
