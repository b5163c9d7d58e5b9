//! `motes new`.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use bevy_motes::EffectAsset;

use super::print;
use crate::{
    error::{Error, Result},
    source::Source,
};

pub fn run(file: &Path, from: &str) -> Result {
    if file.symlink_metadata().is_ok() {
        return Err(Error::Exists(file.to_owned()));
    }
    let source = Source::find(from)?;
    let mut bytes = source.bytes()?;
    let mut attachments = Vec::new();
    EffectAsset::from_bytes(&source.name(), &bytes, |path| {
        let contents = source.file_bytes(path)?;
        attachments.push((path.to_owned(), contents.clone()));
        Ok(contents)
    })?;

    let folder = file.parent().unwrap_or(Path::new(""));
    for (written, contents) in attachments {
        let place = place_for(folder, &written, &contents);
        if !folder.join(&place).exists() {
            create(&folder.join(&place), &contents)?;
        }
        if place != written {
            bytes = repoint(&EffectAsset::text(&bytes)?, &written, &place).into_bytes();
        }
    }
    if let Source::BuiltIn(scene) = source
        && !bytes.starts_with(b"//")
    {
        let name = scene.name();
        let header = format!(
            "// A copy of the scene \"{name}\". Save it while `motes open` shows it, and it changes as it plays.\n\
             // Units are seconds, world units and degrees. A number in quotes follows that parameter.\n"
        );
        bytes.splice(..0, header.into_bytes());
    }
    create(file, &bytes)?;
    print(format_args!("Play it, and edit as it plays: motes open {}", file.display()));
    Ok(())
}

/// A path for a picture or a shader, at or below `folder`, where no different file is.
fn place_for(folder: &Path, written: &str, contents: &[u8]) -> String {
    let path = Path::new(written);
    let below = path.components().all(|part| matches!(part, Component::Normal(_)));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let kind = if name.ends_with(".wgsl") { "shaders" } else { "pictures" };
    let first = if below { written.to_owned() } else { format!("{kind}/{name}") };
    let others = (2..).map(|copy| format!("{kind}/{copy}-{name}"));
    let is_free = |place: &String| {
        let path = folder.join(place);
        path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|there| there == contents)
    };
    [first].into_iter().chain(others).find(is_free).unwrap_or_default()
}

/// Replaces each quoted `old` path, however its slashes were typed.
fn repoint(text: &str, old: &str, new: &str) -> String {
    let pieces = text.split('"');
    let same = |piece: &str| piece.replace('\\', "/").replace("//", "/") == old;
    pieces.map(|piece| if same(piece) { new } else { piece }).collect::<Vec<_>>().join("\"")
}

fn create(path: &Path, contents: &[u8]) -> Result {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        File::create_new(path)?.write_all(contents)
    };
    write().map_err(|why: io::Error| Error::Write(PathBuf::from(path), why))?;
    print(format_args!("Wrote {}", path.display()));
    Ok(())
}
