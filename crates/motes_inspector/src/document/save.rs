//! Saves a document, and imports the pictures and shaders that it needs.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use motes_core::{
    effect::Effect,
    file::Attachment,
    format::{self, EffectError, FieldPath},
    picture::Picture,
    shader::Wgsl,
};

use super::{
    disk::write_atomically,
    folder::{Folder, normalize},
    state::Document,
    subject::short_name,
    version::Version,
    watcher::FileWatcher,
};
use crate::draft::{Draft, Edit};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SaveError {
    #[error("it has no file yet")]
    NoFile,
    #[error("the file has been changed by another program")]
    Changed,
    #[error("not saved: {0}")]
    Invalid(#[from] EffectError),
    #[error("not saved: cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
}

type Files = HashMap<String, Arc<Attachment>>;

impl Document {
    /// Overwrites its own file, unless another program has changed that since it was last read.
    pub fn save(&mut self) -> Result<(), SaveError> {
        let path = self.path().ok_or(SaveError::NoFile)?.to_owned();
        let known = self.saved.draft().map(Draft::bytes);
        match fs::read(&path) {
            Ok(there) if !there.is_empty() && Some(&there[..]) != known => Err(SaveError::Changed),
            _ => self.save_as(&path),
        }
    }

    /// Writes a file, with the pictures and shaders that it needs. A document with text then belongs
    /// to that file.
    pub fn save_as(&mut self, path: &Path) -> Result<(), SaveError> {
        self.check_now()?;
        let folder = Folder::of(Some(path), &self.folder.root);
        let name = path.strip_prefix(&folder.root).unwrap_or(path).to_string_lossy();
        let (mut draft, mut files) = match &self.current {
            Version::Text(draft) => (Draft::read(&name, draft.bytes())?, self.files.clone()),
            Version::Values(_) => export(
                &name,
                self.playing.as_ref().map_or(self.current.effect(), |it| it.effect()),
            )?,
        };

        // Pictures and shaders are copied along, unless they are already beside the file.
        let stays_in_folder = self.path().is_some() && folder == self.folder;
        for (field, written) in named_files(draft.effect()) {
            let Some(file) = files.get(&written).cloned() else { continue };
            if stays_in_folder && !self.unwritten.contains(&written) {
                continue;
            }
            let place = folder.free_path(&written, file.bytes(), |_| false);
            if let Some(path) = folder.resolve(&place).filter(|path| !path.exists()) {
                write_file(&path, file.bytes())?;
            }
            if place != written {
                draft = draft.edited(&Edit::Set(field, format!("{place:?}")))?;
                files.insert(place, file);
            }
        }
        write_file(path, draft.bytes())?;

        if self.current.draft().is_some() {
            if self.path() != Some(path) {
                let mut watcher = FileWatcher::new(path.into());
                watcher.is_new_file = true;
                self.watcher = Some(watcher);
            }
            // A file that is no longer used was not copied, and an undo may bring it back.
            self.unwritten =
                files.keys().filter(|written| folder.read(written).is_err()).cloned().collect();
            self.current = Version::Text(draft.into());
            self.files = files;
            self.needs_check = true;
            self.folder = folder;
            self.title = short_name(path);
        }
        self.saved = self.current.clone();
        self.conflicting = None;
        self.notice = None;
        self.unreadable = None;
        Ok(())
    }

    /// Checks the current version without waiting for the next sync.
    fn check_now(&mut self) -> Result<(), EffectError> {
        // A new valid version stays marked, so that the next sync gives it to the world.
        self.needs_check = self.check();
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Reads a picture or a shader, and returns the path by which the effect can name it. A file from
    /// outside the asset folder is copied into that at the next save.
    pub fn import_file(&mut self, path: &Path) -> Result<String, String> {
        let path = normalize(path);
        let file = Attachment::new(fs::read(&path).map_err(|why| why.to_string())?);
        if path.extension().is_some_and(|ending| ending == "wgsl") {
            file.shader().map_err(|why| why.to_string())?;
        } else {
            file.picture().map_err(|why| why.to_string())?;
        }
        let written = self.folder.written_path(&path).unwrap_or_else(|| {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .replace(['\\', '#', '"'], "_");
            let taken =
                |place: &str| self.files.get(place).is_some_and(|it| it.bytes() != file.bytes());
            // Asking for a path that counts as taken puts the file in `pictures` or `shaders`.
            let place = self.folder.free_path(&format!("../{name}"), file.bytes(), |it| {
                taken(it) || it.starts_with("..")
            });
            self.unwritten.push(place.clone());
            place
        });
        self.files.insert(written.clone(), file);
        self.needs_check = true;
        Ok(written)
    }

    /// The paths of the files with one of these endings that the effect could use.
    pub fn available_files(&self, endings: &[&str]) -> Vec<String> {
        let known = self
            .files
            .keys()
            .filter(|path| endings.iter().any(|it| path.to_lowercase().ends_with(it)));
        let mut all: Vec<String> = known.cloned().chain(self.folder.search(endings)).collect();
        all.sort();
        all.dedup();
        all
    }
}

/// Each field that names a file, with the path that it gives.
pub(super) fn named_files(effect: &Effect) -> Vec<(FieldPath, String)> {
    let mut effect = effect.clone();
    let mut named = Vec::new();
    let mut note = |field: &FieldPath, path: Option<&str>| {
        named.extend(path.map(|it| (field.clone(), it.to_owned())))
    };
    format::for_each(&mut effect, |field, picture: &mut Picture| note(field, picture.path()));
    format::for_each(&mut effect, |field, shader: &mut Wgsl| note(field, shader.path()));
    named
}

/// The text of an effect from code, and files for the pictures and shaders that it holds.
pub(super) fn export(name: &str, effect: &Effect) -> Result<(Draft, Files), EffectError> {
    let mut effect = effect.clone();
    let mut files = Files::new();
    let stem = short_name(Path::new(name));
    format::for_each(&mut effect, |_, picture: &mut Picture| {
        let path = picture.path().map_or(format!("pictures/{stem}{}.png", files.len()), From::from);
        if let Some(file) = picture.encoded().map(Vec::from).or_else(|| picture.to_png().ok()) {
            files.insert(path.clone(), Attachment::new(file));
        }
        *picture = picture.clone().named(&path);
    });
    format::for_each(&mut effect, |_, shader: &mut Wgsl| {
        if let Some(source) = shader.source() {
            let path =
                shader.path().map_or(format!("shaders/{stem}{}.wgsl", files.len()), From::from);
            files.insert(path.clone(), Attachment::new(source.into()));
            *shader = shader.clone().named(&path);
        }
    });
    Ok((Draft::of(name, &effect)?, files))
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<(), SaveError> {
    write_atomically(path, bytes).map_err(|why| SaveError::Write(path.into(), why))
}
