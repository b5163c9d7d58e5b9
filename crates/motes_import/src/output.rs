//! Chooses the names of files, and writes them. It never replaces one.

use std::{
    fs::{self, File},
    io::{self, Cursor, Write},
    path::{Path, PathBuf},
};

use bevy_motes::Picture;
use image::{ImageFormat, ImageReader, Limits, RgbaImage};

use crate::error::{Cause, Result};

const MAX_SIDE: u32 = 8192;

pub(crate) struct Output {
    folder: PathBuf,
    /// By their paths from the folder.
    files: Vec<(String, Vec<u8>)>,
}

impl Output {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), files: Vec::new() }
    }

    /// Returns the path that some contents will have: the first where there is no file, or one just like them.
    pub fn add(&mut self, subfolder: &str, name: &str, ending: &str, contents: Vec<u8>) -> String {
        let stem = file_stem(name);
        let is_free = |path: &String| match self.files.iter().find(|(own, _)| own == path) {
            Some((_, own)) => *own == contents,
            None => is_absent_or_same(&self.folder.join(path), &contents),
        };
        let others = (2..).map(|copy| format!("{subfolder}{stem}-{copy}{ending}"));
        let path = [format!("{subfolder}{stem}{ending}")]
            .into_iter()
            .chain(others)
            .find(is_free)
            .unwrap_or_default();
        if self.files.iter().all(|(own, _)| *own != path) {
            self.files.push((path.clone(), contents));
        }
        path
    }

    pub fn add_picture(&mut self, name: &str, image: RgbaImage) -> Result<Picture> {
        let picture = Picture::from_rgba(image.width(), image.height(), image.into_raw())
            .map_err(Cause::corrupt)?;
        let path = self.add("pictures/", name, ".png", picture.to_png().map_err(Cause::corrupt)?);
        Ok(picture.named(&path))
    }

    /// Writes each file whole or not at all, in the order in which they were added.
    pub fn write(self) -> Result<()> {
        for (path, contents) in &self.files {
            let path = self.folder.join(path);
            if !path.is_file() || !is_absent_or_same(&path, contents) {
                create(&path, contents).map_err(|why| Cause::Write(path, why.kind().into()))?;
            }
        }
        Ok(())
    }
}

fn is_absent_or_same(path: &Path, contents: &[u8]) -> bool {
    let is_same = |found: fs::Metadata| {
        found.is_file()
            && found.len() == contents.len() as u64
            && fs::read(path).is_ok_and(|it| it == contents)
    };
    path.symlink_metadata().map_or(true, is_same)
}

fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(contents)?;
    draft.persist_noclobber(path)?;
    Ok(())
}

/// A name that is one file's on every system: its letters and digits, in lower case.
fn file_stem(name: &str) -> String {
    let words = name
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|it| !it.is_empty());
    let stem: String =
        words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
    let is_device = matches!(
        stem.trim_end_matches(|it: char| it.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    );
    if stem.is_empty() || is_device { format!("effect{stem}") } else { stem }
}

/// Decodes a picture by what its bytes are. Only a TGA, which has no mark, goes by its `name`.
pub(crate) fn decode_picture(name: &str, bytes: &[u8]) -> Result<RgbaImage> {
    let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name));
    let mut reader = ImageReader::with_format(
        Cursor::new(bytes),
        format.map_err(|_| Cause::corrupt("not a PNG, JPEG, WebP, BMP, TGA or TIFF picture"))?,
    );
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    Ok(reader.decode().map_err(Cause::corrupt)?.into_rgba8())
}

/// The last part of a path, less its ending.
pub(crate) fn stem_of(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}
