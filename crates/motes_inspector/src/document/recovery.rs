//! Keeps a document's recovery copy up to date, and restores a document from one.

use std::{io, path::Path, time::Duration};

use super::{
    recovery_copy::{Origin, RecoveryCopy},
    save::export,
    state::Document,
    version::Version,
};

/// During a drag the copy is written this often. Any other edit is written in its own frame.
const DRAG_INTERVAL: Duration = Duration::from_millis(500);

impl Document {
    /// Writes the unsaved edits to a copy in `store` if they have changed, or deletes the copy if there
    /// are none. `root` is the game's asset folder. With no `now`, a drag is not waited for.
    pub fn update_recovery_copy(
        &mut self,
        store: &Path,
        root: &Path,
        now: Option<Duration>,
    ) -> io::Result<()> {
        if !self.is_unsaved() {
            self.discard_recovery_copy();
            return Ok(());
        }
        let is_early = self.merging && now.is_some_and(|now| now < self.copied_at + DRAG_INTERVAL);
        if !self.needs_copy || is_early {
            return Ok(());
        }
        self.needs_copy = false;
        self.copied_at = now.unwrap_or_default();

        let (draft, files) = match &self.current {
            Version::Values(effect) => export(&self.title, effect).map_err(io::Error::other)?,
            Version::Text(draft) => {
                // The files that are in the asset folder need no copy.
                let mut files = self.files.clone();
                files.retain(|path, _| self.path().is_none() || self.unwritten.contains(path));
                ((**draft).clone(), files)
            }
        };
        let origin = Origin {
            root: root.to_owned(),
            file: self.path().map(Path::to_owned),
            title: self.title.clone(),
            attachments: Vec::new(),
        };
        let copy = match &mut self.recovery_copy {
            Some(copy) => copy,
            none => none.insert(RecoveryCopy::create(store)?),
        };
        copy.write(origin, &draft, &files)
    }

    /// Deletes its recovery copy. The next edit makes another.
    pub fn discard_recovery_copy(&mut self) {
        self.needs_copy = false;
        if let Some(copy) = self.recovery_copy.take() {
            copy.remove();
        }
    }

    /// Takes the edits in a copy, as a step that can be undone. The copy stays until they are saved.
    pub fn restore(&mut self, copy: RecoveryCopy) {
        let name = self.playing.as_ref().and_then(|file| file.name()).unwrap_or(&self.title);
        let (draft, files) = match copy.read(name) {
            Ok(read) => read,
            Err(why) => {
                self.notice = Some(format!("cannot restore {}: {why}", copy.path().display()));
                return;
            }
        };
        self.unwritten.extend(files.keys().cloned());
        self.files.extend(files);
        self.push_version(Version::Text(draft.into()));
        if let Some(own) = self.recovery_copy.replace(copy) {
            own.remove();
        }
    }
}
