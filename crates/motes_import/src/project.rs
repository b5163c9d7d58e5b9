//! The folder that a source's files are read from.

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
};

use crate::error::{Cause, Result};

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_TOTAL_BYTES: u64 = 256 << 20;

pub(crate) struct Project {
    pub root: PathBuf,
    bytes_read: Cell<u64>,
}

impl Project {
    /// `root` must have no links in it.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), bytes_read: Cell::new(0) }
    }

    /// Reads a regular file, unless its path or a link leads out of the project.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let path = path.canonicalize().map_err(|_| Cause::Missing)?;
        if !path.starts_with(&self.root) {
            return Err(Cause::Outside);
        }
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(Cause::Missing);
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(Cause::TooLarge("32 MiB"));
        }
        self.bytes_read.update(|total| total + metadata.len());
        if self.bytes_read.get() > MAX_TOTAL_BYTES {
            return Err(Cause::TooLarge("256 MiB for a source and all that it names"));
        }
        Ok(fs::read(path)?)
    }
}

/// UTF-8, or whatever a byte order mark names.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
