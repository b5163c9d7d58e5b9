//! The commands that need no window.

mod headless;
pub mod new;
pub mod render;
pub mod simulate;

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use bevy_motes::scenes::Scene;

use crate::{
    error::{Error, Result},
    source::Source,
};

pub fn list() -> Result {
    for scene in Scene::all() {
        print(format_args!("{:<16} {}", scene.name(), scene.load()?.effect().description));
    }
    Ok(())
}

pub fn check(files: &[String]) -> Result {
    let mut failed = 0;
    for file in files {
        match Source::find(file).and_then(|source| source.load()) {
            Ok(_) => print(format_args!("{file}: ok")),
            Err(error) if files.len() == 1 => return Err(error),
            Err(error) => {
                eprintln!("{error}");
                failed += 1;
            }
        }
    }
    if failed == 0 { Ok(()) } else { Err(Error::Check(failed, files.len())) }
}

/// Prints a line. A reader that has gone, as `head` does, is no error.
fn print(line: impl std::fmt::Display) {
    _ = writeln!(io::stdout(), "{line}");
}

/// Writes a file whole or not at all, so a failed or interrupted run leaves the old one.
fn write_file(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result) -> Result {
    let finish = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush().map_err(Error::write(path))
    };
    // A device or a pipe, such as /dev/stdout, cannot be replaced.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return finish(&File::create(path).map_err(Error::write(path))?);
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let draft = (tempfile::Builder::new().make_in(folder, |path| File::create_new(path)))
        .map_err(|why| Error::Write(path.to_owned(), why.kind().into()))?;
    finish(draft.as_file())?;
    draft.persist(path).map(drop).map_err(|failure| Error::Write(path.to_owned(), failure.error))
}
