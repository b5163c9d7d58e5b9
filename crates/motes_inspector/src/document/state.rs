//! The state of a document, and its undo history.

use std::{collections::HashMap, mem, path::Path, sync::Arc, time::Duration};

use bevy::{asset::io::AssetSourceId, prelude::*};
use motes_core::{
    effect::Effect,
    file::{Attachment, EffectFile},
    format::EffectError,
};
use motes_ecs::EffectAsset;

use super::{
    entity,
    folder::{Folder, normalize},
    recovery_copy::RecoveryCopy,
    subject::Subject,
    version::Version,
    watcher::FileWatcher,
};
use crate::{draft::Edit, parts};

/// The most steps that can be undone.
const MAX_UNDO: usize = 1000;

/// An effect that is open for editing.
pub(crate) struct Document {
    pub subject: Subject,
    pub title: String,
    pub current: Version,
    /// Why the current version does not play.
    pub error: Option<EffectError>,
    /// Why the file cannot be read as it is now.
    pub unreadable: Option<String>,
    /// What went wrong with the last action.
    pub notice: Option<String>,
    /// The folders that the paths in it start from.
    pub folder: Folder,
    /// The version that was last saved or loaded.
    pub(super) saved: Version,
    undo: Vec<Version>,
    redo: Vec<Version>,
    /// Whether the next edits join the last undo step, as they do during a drag.
    pub(super) merging: bool,
    /// Whether the current version has yet to be checked and given to the world.
    pub(super) needs_check: bool,
    /// The last valid version.
    pub(super) playing: Option<Arc<EffectFile>>,
    /// What the file or the asset was changed to, while the document had unsaved edits.
    pub(super) conflicting: Option<Version>,
    /// The pictures and shaders that it has used, by their paths as the effect writes them.
    pub(super) files: HashMap<String, Arc<Attachment>>,
    /// The paths in `files` that are not yet on the disk, such as those dropped on the window.
    pub(super) unwritten: Vec<String>,
    /// `None` if the document has no file.
    pub(super) watcher: Option<FileWatcher>,
    /// It has one while it has unsaved edits.
    pub(super) recovery_copy: Option<RecoveryCopy>,
    /// Whether it has been edited since that was written.
    pub(super) needs_copy: bool,
    /// When that was, on the real clock.
    pub(super) copied_at: Duration,
    /// Keeps the asset loaded.
    pub handle: Option<Handle<EffectAsset>>,
}

impl Document {
    /// Opens a subject, or returns `None` if it is gone or still loading. `root` is the asset folder.
    pub fn open(subject: Subject, world: &mut World, root: &Path) -> Option<Self> {
        let (mut handle, mut playing, mut path) = (None, None, None);
        let current = match subject {
            Subject::Entity(entity) => {
                Version::Values(entity::read(world.get_entity(entity).ok()?).into())
            }
            Subject::Asset(id) => {
                let mut assets = world.resource_mut::<Assets<EffectAsset>>();
                let file = playing.insert(assets.get(id)?.file().clone());
                handle = assets.get_strong_handle(id);
                // The server's handle is preferred. Without one, the server would load the path
                // again as a new asset, which would lack the edits.
                let server = world.get_resource::<AssetServer>();
                handle = server.and_then(|server| server.get_id_handle(id)).or(handle);
                let own = server.and_then(|server| server.get_path(id));
                let own = own.filter(|own| *own.source() == AssetSourceId::Default);
                path =
                    own.map(|own| normalize(&root.join(own.path()))).filter(|path| path.is_file());
                Version::of(file)
            }
        };
        Some(Self {
            subject,
            title: subject.title(world),
            saved: current.clone(),
            current,
            error: None,
            unreadable: None,
            notice: None,
            folder: Folder::of(path.as_deref(), root),
            undo: Vec::new(),
            redo: Vec::new(),
            merging: false,
            needs_check: false,
            files: playing.as_ref().map(|file| file.attached().clone()).unwrap_or_default(),
            playing,
            conflicting: None,
            unwritten: Vec::new(),
            watcher: path.map(FileWatcher::new),
            recovery_copy: None,
            needs_copy: false,
            copied_at: Duration::ZERO,
            handle,
        })
    }

    pub fn is_unsaved(&self) -> bool {
        !self.current.is(&self.saved)
    }

    /// Whether closing it would lose edits, history, or the link to a file made by "save as".
    pub fn is_worth_keeping(&self) -> bool {
        self.is_unsaved()
            || self.can_undo()
            || self.can_redo()
            || self.watcher.as_ref().is_some_and(|watcher| watcher.is_new_file)
    }

    pub fn path(&self) -> Option<&Path> {
        self.watcher.as_ref().map(|watcher| watcher.path.as_path())
    }

    /// Makes some edits as one undo step.
    pub fn edit(&mut self, edits: &[Edit]) {
        let is_merging = mem::take(&mut self.merging);
        match self.edited(edits) {
            Ok(version) if version.is(&self.current) => {}
            Ok(version) if is_merging => {
                self.current = version;
                self.needs_check = true;
                self.needs_copy = true;
            }
            Ok(version) => self.push_version(version),
            Err(error) => self.notice = Some(error.problem().to_string()),
        }
    }

    /// Makes the edits of one frame of a drag. The whole drag is one undo step, which the next call
    /// of [`edit`](Self::edit) ends.
    pub fn edit_during_drag(&mut self, edits: &[Edit]) {
        let was_merging = self.merging;
        let before = self.current.clone();
        self.edit(edits);
        self.merging = was_merging || !before.is(&self.current);
    }

    fn edited(&self, edits: &[Edit]) -> Result<Version, EffectError> {
        let mut version = self.current.clone();
        for edit in edits {
            version = version.edited(edit)?;
            for dependent in parts::dependent_edits(edit, self.current.effect()) {
                version = version.edited(&dependent)?;
            }
        }
        Ok(version)
    }

    /// Makes `version` the current one, as a step that can be undone.
    pub(super) fn push_version(&mut self, version: Version) {
        if self.undo.len() >= MAX_UNDO {
            self.undo.remove(0);
        }
        let previous = self.replace_current(version);
        self.undo.push(previous);
        self.redo.clear();
    }

    fn replace_current(&mut self, version: Version) -> Version {
        self.needs_check = true;
        self.needs_copy = true;
        self.merging = false;
        self.notice = None;
        mem::replace(&mut self.current, version)
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(older) = self.undo.pop() {
            let newer = self.replace_current(older);
            self.redo.push(newer);
        }
    }

    pub fn redo(&mut self) {
        if let Some(newer) = self.redo.pop() {
            let older = self.replace_current(newer);
            self.undo.push(older);
        }
    }

    /// Goes back to what was last saved, as a step that can be undone.
    pub fn revert(&mut self) {
        if self.is_unsaved() {
            self.push_version(self.saved.clone());
        }
    }

    pub fn has_conflict(&self) -> bool {
        self.conflicting.is_some()
    }

    /// Ends a conflict, by treating the other version as the saved one. The edits stay, unsaved,
    /// unless [`revert`](Self::revert) follows.
    pub fn resolve_conflict(&mut self) {
        if let Some(version) = self.conflicting.take() {
            self.saved = version;
            self.needs_copy = true;
        }
    }

    /// Takes a version that was made elsewhere. If that would lose edits, it starts a conflict.
    pub(super) fn receive(&mut self, version: Version) {
        self.conflicting = None;
        if version.is(&self.current) {
            self.saved = version;
        } else if !self.is_unsaved() {
            self.saved = version.clone();
            self.push_version(version);
        } else if !version.is(&self.saved) {
            self.conflicting = Some(version);
        }
    }

    /// Checks the current version if it is new, and returns whether that gave a new one to play.
    pub(super) fn check(&mut self) -> bool {
        if !mem::take(&mut self.needs_check) {
            return false;
        }
        let Self { current, files, folder, .. } = self;
        let find = |path: &str| {
            if !files.contains_key(path) {
                files.insert(path.to_owned(), folder.read(path)?);
            }
            Ok(files[path].clone())
        };
        let result = match current {
            Version::Text(draft) => draft.check(find),
            Version::Values(effect) => {
                EffectFile::new(Effect::clone(effect)).and_then(|file| file.with_attachments(find))
            }
        };
        match result {
            Ok(file) => {
                self.playing = Some(file.into());
                self.error = None;
            }
            Err(error) => self.error = Some(error),
        }
        self.error.is_none()
    }
}
