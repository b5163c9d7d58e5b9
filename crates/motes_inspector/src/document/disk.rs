//! Follows a document's file, and its pictures and shaders, as other programs change them.
//!
//! The asset server's reloads are not enough: they stop at a file that has been saved under a new
//! name, and a build can leave them out.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use motes_core::Draft;

use super::{Document, Version};

const INTERVAL: Duration = Duration::from_millis(150);

/// When each file was last written, and its length.
type Stamps = HashMap<PathBuf, Option<(SystemTime, u64)>>;

pub(super) struct Disk {
    pub path: PathBuf,
    /// Whether the file was made by "save as", so that the asset server knows nothing of it.
    pub adopted: bool,
    read: Stamps,
    seen: Stamps,
    last_poll: Duration,
}

impl Disk {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            adopted: false,
            read: Stamps::new(),
            seen: Stamps::new(),
            last_poll: Duration::ZERO,
        }
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())))
}

impl Document {
    /// A change counts once the files have stood still for a poll, or at once if `urgent`.
    pub(super) fn poll(&mut self, now: Duration, urgent: bool) {
        let Some(disk) = self.disk.as_mut().filter(|it| urgent || now >= it.last_poll + INTERVAL)
        else {
            return;
        };
        let attached = self.files.keys().filter(|written| !self.dropped.contains(written));
        let paths =
            attached.filter_map(|written| self.folder.resolve(written)).chain([disk.path.clone()]);
        let stamps: Stamps = paths.map(|path| (path.clone(), stamp(&path))).collect();
        let settled = std::mem::replace(&mut disk.seen, stamps) == disk.seen;
        disk.last_poll = now;
        if !(settled || urgent) || disk.seen == disk.read {
            return;
        }
        disk.read.clone_from(&disk.seen);
        let path = disk.path.clone();

        for (written, file) in self.files.iter_mut().filter(|(it, _)| !self.dropped.contains(it)) {
            if let Some(new) =
                self.folder.read(written).ok().filter(|new| new.bytes() != file.bytes())
            {
                (*file, self.stale) = (new, true);
            }
        }
        self.unreadable = self.read_file(&path).map(|version| self.offer(version)).err();
    }

    /// A file that can be read is taken even if a value in it is wrong, so that it can be put right here.
    pub(super) fn read_file(&self, path: &Path) -> Result<Version, String> {
        let bytes =
            fs::read(path).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
        let name = path.strip_prefix(&self.folder.root).unwrap_or(path).to_string_lossy();
        Ok(Version::Text(Draft::read(&name, &bytes).map_err(|error| error.to_string())?.into()))
    }
}
