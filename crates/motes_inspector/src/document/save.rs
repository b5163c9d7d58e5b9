//! Saving, and taking in files that are dropped on the window.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use motes_core::{
    Attachment, Draft, Edit, EffectError, Picture, Wgsl,
    effect::Effect,
    setting::{self, FieldPath},
};

use super::{Disk, Document, Folder, Version, short_name, tidy};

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
    /// Writes over its own file, unless that holds something that the document has not seen.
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

        let staying = self.path().is_some() && folder == self.folder;
        for (field, written) in named_files(draft.effect()) {
            let Some(file) = files.get(&written).cloned() else { continue };
            if staying && !self.dropped.contains(&written) {
                continue;
            }
            let place = folder.place_for(&written, file.bytes(), |_| false);
            if let Some(path) = folder.resolve(&place).filter(|path| !path.exists()) {
                write_whole(&path, file.bytes())?;
            }
            if place != written {
                draft = draft.edited(&Edit::Set(field, format!("{place:?}")))?;
                files.insert(place, file);
            }
        }
        write_whole(path, draft.bytes())?;

        if self.current.draft().is_some() {
            if self.path() != Some(path) {
                self.disk = Some(Disk::new(path.into()));
                self.disk.iter_mut().for_each(|disk| disk.adopted = true);
            }
            // What is no longer used may be wanted again after an undo, and is on no disk here.
            self.dropped = files.keys().filter(|it| folder.read(it).is_err()).cloned().collect();
            (self.current, self.files, self.stale) = (Version::Text(draft.into()), files, true);
            (self.folder, self.title) = (folder, short_name(path));
        }
        (self.saved, self.theirs) = (self.current.clone(), None);
        (self.notice, self.unreadable) = (None, None);
        Ok(())
    }

    fn check_now(&mut self) -> Result<(), EffectError> {
        self.stale = self.check();
        self.error.clone().map_or(Ok(()), Err)
    }

    /// The path by which the effect can name a file. One from outside the asset folder is copied into
    /// it at the next save.
    pub fn take_in(&mut self, path: &Path) -> Result<String, String> {
        let path = tidy(path);
        let file = Attachment::new(fs::read(&path).map_err(|why| why.to_string())?);
        match path.extension().is_some_and(|ending| ending == "wgsl") {
            true => file.shader().map(drop).map_err(|why| why.to_string())?,
            false => file.picture().map(drop).map_err(|why| why.to_string())?,
        }
        let written = self.folder.spell(&path).unwrap_or_else(|| {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .replace(['\\', '#', '"'], "_");
            let taken =
                |place: &str| self.files.get(place).is_some_and(|it| it.bytes() != file.bytes());
            let place = self.folder.place_for(&format!("../{name}"), file.bytes(), |it| {
                taken(it) || it.starts_with("..")
            });
            self.dropped.push(place.clone());
            place
        });
        self.files.insert(written.clone(), file);
        self.stale = true;
        Ok(written)
    }

    /// The pictures or shaders that it can name, by their endings.
    pub fn choices(&self, endings: &[&str]) -> Vec<String> {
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
fn named_files(effect: &Effect) -> Vec<(FieldPath, String)> {
    let (mut effect, mut named) = (effect.clone(), Vec::new());
    let mut note = |field: &FieldPath, path: Option<&str>| {
        named.extend(path.map(|it| (field.clone(), it.to_owned())))
    };
    setting::for_each(&mut effect, |field, picture: &mut Picture| note(field, picture.path()));
    setting::for_each(&mut effect, |field, shader: &mut Wgsl| note(field, shader.path()));
    named
}

/// The text of an effect from code, and files for the pictures and shaders that it holds.
fn export(name: &str, effect: &Effect) -> Result<(Draft, Files), EffectError> {
    let (mut effect, mut files, stem) = (effect.clone(), Files::new(), short_name(Path::new(name)));
    setting::for_each(&mut effect, |_, picture: &mut Picture| {
        let path = picture.path().map_or(format!("pictures/{stem}{}.png", files.len()), From::from);
        files.extend(picture.to_png().ok().map(|png| (path.clone(), Attachment::new(png))));
        *picture = picture.clone().named(&path);
    });
    setting::for_each(&mut effect, |_, shader: &mut Wgsl| {
        if let Some(source) = shader.source() {
            let path =
                shader.path().map_or(format!("shaders/{stem}{}.wgsl", files.len()), From::from);
            files.insert(path.clone(), Attachment::new(source.into()));
            *shader = shader.clone().named(&path);
        }
    });
    Ok((Draft::of(name, &effect)?, files))
}

/// Writes a temporary file and renames it, so that a failure leaves the old file whole. A link
/// stays a link, and the file keeps its permissions.
fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), SaveError> {
    let write = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let permissions = path.metadata().ok().map(|metadata| metadata.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("the file is read-only"));
        }
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        let mut draft = draft.map_err(|why| io::Error::from(why.kind()))?;
        draft.as_file_mut().write_all(bytes)?;
        permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|why| SaveError::Write(path.into(), why))
}
