//! An effect that is open for editing: its versions, and the way that they reach the world.

mod disk;
mod entity;
mod folder;
mod save;

use std::{collections::HashMap, path::Path, sync::Arc};

use bevy::{asset::io::AssetSourceId, prelude::*};
pub(crate) use folder::{Folder, tidy};
use motes_core::{Attachment, Draft, Edit, EffectError, EffectFile, effect::Effect};
use motes_ecs::EffectAsset;
pub(crate) use save::SaveError;

use self::disk::Disk;
use crate::parts;

/// The most steps that can be undone.
const MAX_UNDO: usize = 1000;

/// What a document edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Asset(AssetId<EffectAsset>),
    /// Components that code has spawned.
    Entity(Entity),
}

impl Subject {
    pub fn entity(self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(entity) } else { None }
    }
}

/// An effect at one point of its history. Its values may be invalid.
#[derive(Clone)]
pub(crate) enum Version {
    Text(Arc<Draft>),
    /// One that was built in code.
    Values(Arc<Effect>),
}

impl Version {
    fn of(file: &EffectFile) -> Self {
        let draft = file.bytes().and_then(|bytes| Draft::read(file.name()?, bytes).ok());
        draft.map_or_else(|| Self::Values(file.effect().clone().into()), |it| Self::Text(it.into()))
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

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.bytes() == b.bytes(),
            (Self::Values(a), Self::Values(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    fn edited(&self, edit: &Edit) -> Result<Self, EffectError> {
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
    /// Where the paths in it start from.
    pub folder: Folder,
    saved: Version,
    undo: Vec<Version>,
    redo: Vec<Version>,
    /// Whether edits join the last step of the history, as they do during a drag.
    merging: bool,
    /// Whether the world has yet to be given the current version.
    stale: bool,
    /// The last valid version.
    playing: Option<Arc<EffectFile>>,
    /// What the file or the asset was changed to, while this had unsaved edits.
    theirs: Option<Version>,
    /// The pictures and shaders that it has used, by the paths that it gives.
    files: HashMap<String, Arc<Attachment>>,
    /// Those of them that were dropped on the window, and are not yet on the disk.
    dropped: Vec<String>,
    disk: Option<Disk>,
    /// Keeps the asset loaded.
    _handle: Option<Handle<EffectAsset>>,
}

/// What the tree calls a subject.
pub(crate) fn title_of(subject: Subject, world: &World) -> String {
    match subject {
        Subject::Entity(entity) => {
            world.get::<Name>(entity).map_or(entity.to_string(), Name::to_string)
        }
        Subject::Asset(id) => {
            let path = world.get_resource::<AssetServer>().and_then(|server| server.get_path(id));
            let asset = world.resource::<Assets<EffectAsset>>().get(id);
            let name = asset.and_then(|asset| asset.file().name()).unwrap_or("effect from code");
            short_name(path.as_ref().map_or(Path::new(name), |path| path.path()))
        }
    }
}

fn short_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .trim_end_matches(".effect.ron")
        .to_owned()
}

impl Document {
    /// `None` while there is nothing to edit. `root` is the asset folder.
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
                // Only the server's own handle keeps it from loading the path anew.
                let server = world.get_resource::<AssetServer>();
                handle = server.and_then(|server| server.get_id_handle(id)).or(handle);
                let own = server.and_then(|server| server.get_path(id));
                let own = own.filter(|own| *own.source() == AssetSourceId::Default);
                path = own.map(|own| tidy(&root.join(own.path()))).filter(|path| path.is_file());
                Version::of(file)
            }
        };
        Some(Self {
            subject,
            title: title_of(subject, world),
            saved: current.clone(),
            current,
            error: None,
            unreadable: None,
            notice: None,
            folder: Folder::of(path.as_deref(), root),
            undo: Vec::new(),
            redo: Vec::new(),
            merging: false,
            stale: false,
            files: playing.as_ref().map(|file| file.attached().clone()).unwrap_or_default(),
            playing,
            theirs: None,
            dropped: Vec::new(),
            disk: path.map(Disk::new),
            _handle: handle,
        })
    }

    pub fn is_unsaved(&self) -> bool {
        !self.current.is(&self.saved)
    }

    pub fn is_worth_keeping(&self) -> bool {
        self.is_unsaved()
            || self.can_undo()
            || self.can_redo()
            || self.disk.as_ref().is_some_and(|it| it.adopted)
    }

    pub fn path(&self) -> Option<&Path> {
        self.disk.as_ref().map(|disk| disk.path.as_path())
    }

    /// Makes some edits as one step. While `dragging`, the next edits join that step.
    pub fn edit(&mut self, edits: &[Edit], dragging: bool) {
        let merging = std::mem::replace(&mut self.merging, false);
        let effect = self.current.effect();
        let mut all = edits
            .iter()
            .flat_map(|edit| [vec![edit.clone()], parts::knock_on(edit, effect)].concat());
        match all.try_fold(self.current.clone(), |version, edit| version.edited(&edit)) {
            Ok(version) if version.is(&self.current) => self.merging = merging && dragging,
            Ok(version) if merging => {
                (self.current, self.stale, self.merging) = (version, true, dragging)
            }
            Ok(version) => {
                self.step_to(version);
                self.merging = dragging;
            }
            Err(error) => self.notice = Some(error.problem().to_string()),
        }
    }

    fn step_to(&mut self, version: Version) {
        self.undo.push(std::mem::replace(&mut self.current, version));
        self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
        self.redo.clear();
        (self.stale, self.merging, self.notice) = (true, false, None);
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        self.redo.extend(self.undo.pop().map(|older| std::mem::replace(&mut self.current, older)));
        (self.stale, self.merging, self.notice) = (true, false, None);
    }

    pub fn redo(&mut self) {
        self.undo.extend(self.redo.pop().map(|newer| std::mem::replace(&mut self.current, newer)));
        (self.stale, self.merging, self.notice) = (true, false, None);
    }

    /// Goes back to what was last saved, as a step that can be undone.
    pub fn revert(&mut self) {
        if self.is_unsaved() {
            self.step_to(self.saved.clone());
        }
    }

    pub fn has_conflict(&self) -> bool {
        self.theirs.is_some()
    }

    /// Ends a conflict. The edits stay unsaved, or with `revert` afterwards give way.
    pub fn accept_change(&mut self) {
        self.saved = self.theirs.take().unwrap_or_else(|| self.saved.clone());
    }

    /// Takes a version that was made elsewhere, unless that would lose edits.
    fn offer(&mut self, version: Version) {
        self.theirs = None;
        if version.is(&self.current) {
            self.saved = version;
        } else if self.is_unsaved() && !version.is(&self.saved) {
            self.theirs = Some(version);
        } else if !self.is_unsaved() {
            self.saved = version.clone();
            self.step_to(version);
        }
    }

    /// Takes in what has changed elsewhere, and plays the current version if it is valid.
    pub fn follow(&mut self, world: &mut World) {
        let now = world.get_resource::<Time<Real>>().map(Time::elapsed).unwrap_or_default();
        match self.subject {
            Subject::Asset(id) => {
                let theirs =
                    world.resource::<Assets<EffectAsset>>().get(id).map(|it| it.file().clone());
                let theirs = theirs
                    .filter(|file| self.playing.as_ref().is_none_or(|own| !Arc::ptr_eq(own, file)));
                let replaced = theirs.is_some();
                match theirs {
                    _ if self.disk.is_some() => self.poll(now, replaced),
                    Some(file) => {
                        self.files.extend(file.attached().clone());
                        self.offer(Version::of(&file));
                    }
                    None => {}
                }
                let checked = self.check();
                let mut assets = world.resource_mut::<Assets<EffectAsset>>();
                if (checked || replaced)
                    && let Some((mut asset, file)) = assets.get_mut(id).zip(self.playing.clone())
                {
                    *asset = asset.playing(file);
                }
            }
            Subject::Entity(entity) => {
                let checked = self.check();
                let Ok(mut entity) = world.get_entity_mut(entity) else { return };
                if let Some(file) = self.playing.as_ref().filter(|_| checked) {
                    entity::write(file.effect(), &mut entity);
                }
                // The game may change its own components at any time.
                let live = entity::read(entity.as_readonly());
                if self.error.is_none() && live != *self.current.effect() {
                    let was_saved = !self.is_unsaved();
                    self.current = Version::Values(live.into());
                    self.saved = if was_saved { self.current.clone() } else { self.saved.clone() };
                }
            }
        }
    }

    /// Checks the current version if it is new, and returns whether that gave a new one to play.
    fn check(&mut self) -> bool {
        if !std::mem::take(&mut self.stale) {
            return false;
        }
        let Self { current, files, folder, .. } = self;
        let find = |path: &str| match files.get(path) {
            Some(file) => Ok(file.clone()),
            None => {
                folder.read(path).inspect(|file| _ = files.insert(path.to_owned(), file.clone()))
            }
        };
        let result = match current {
            Version::Text(draft) => draft.check(find),
            Version::Values(effect) => {
                EffectFile::new(Effect::clone(effect)).and_then(|it| it.with_attachments(find))
            }
        };
        self.error = result.map(|file| self.playing = Some(file.into())).err();
        self.error.is_none()
    }
}
