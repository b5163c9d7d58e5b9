//! What the commands write: standard output, standard error and files.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Prints a line.
pub fn print(line: impl Display) -> Result {
    printed(writeln!(io::stdout(), "{line}"))
}

/// The outcome of a write to standard output. A reader that has gone, as `head` does, is no error.
pub fn printed(result: io::Result<()>) -> Result {
    match result.and_then(|()| io::stdout().flush()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => Err(Error::Print(why)),
        _ => Ok(()),
    }
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn report(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Refuses to go on if the `output` file, or standard output, is one of the `inputs` under any name.
pub fn protect(inputs: &[PathBuf], output: Option<&Path>) -> Result {
    let outputs = [
        (output.and_then(identity), output.map(|path| path.display().to_string())),
        (Handle::stdout().ok(), None),
    ];
    for input in inputs {
        let Some(own) = identity(input) else { continue };
        if let Some((_, name)) = outputs.iter().find(|(output, _)| output.as_ref() == Some(&own)) {
            let name = name.clone().unwrap_or_else(|| "standard output".into());
            return Err(Error::OutputIsInput(name, input.clone()));
        }
    }
    Ok(())
}

/// Only a regular file has one, since opening a pipe would wait for its other end.
fn identity(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// Writes a file whole or not at all, so a failed or interrupted run leaves the old one. A link stays
/// a link, and the file keeps its permissions. `-` is standard output.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result) -> Result {
    let finish = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        match write(&mut out).and_then(|()| out.flush().map_err(Error::write(path))) {
            Err(Error::Write(_, why)) if why.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    };
    // What is printed afterwards must follow it, even if standard output is a file.
    let is_stdout = |own: Handle| Handle::stdout().is_ok_and(|stdout| stdout == own);
    if path == Path::new("-") || identity(path).is_some_and(is_stdout) {
        return finish(&mut io::stdout());
    }
    // A device, a pipe or a link to nothing cannot be replaced, and has nothing to lose.
    if path.symlink_metadata().is_ok() && !path.is_file() {
        return finish(&mut File::create(path).map_err(Error::write(path))?);
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let permissions = target.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
        return Err(Error::Write(path.to_owned(), io::Error::other("the file is read-only")));
    }
    let mut draft = draft_beside(&target).map_err(Error::write(path))?;
    finish(draft.as_file_mut())?;
    let replace = || {
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(())
    };
    replace().map_err(Error::write(path))
}

/// Writes a file that does not exist yet, whole or not at all.
pub fn create_file(path: &Path, contents: &[u8]) -> Result {
    let write = || {
        // Its folders are made last, so that a failed write leaves none.
        let missing = path.ancestors().take_while(|it| *it != Path::new("") && !it.exists());
        let mut draft = draft_beside(missing.last().unwrap_or(path))?;
        draft.as_file_mut().write_all(contents)?;
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        draft.persist_noclobber(path)?;
        Ok(())
    };
    write().map_err(Error::write(path))
}

/// A temporary file, with a new file's usual permissions, that can be renamed to `path`.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    // Only the kind of an error is kept, because its message names the temporary file.
    (tempfile::Builder::new().make_in(folder, |path| File::create_new(path)))
        .map_err(|why| why.kind().into())
}
