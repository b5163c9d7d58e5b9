//! Writes files so that a failure loses nothing.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

/// Writes a temporary file and renames it, so that a failure leaves the old file whole. A link
/// stays a link, and the file keeps its permissions.
pub(super) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let permissions = path.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
    // Only the kind is kept, because the message names the temporary file.
    let mut temporary = temporary.map_err(|why| io::Error::from(why.kind()))?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(&path)?;
    Ok(())
}
