//! The folders that an effect's paths start from.

use std::{
    fs,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use motes_core::file::Attachment;

/// The most entries that a search for files looks at, so that a huge folder does not stall a frame.
const MAX_SEARCHED: usize = 5000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Folder {
    /// The folder that holds the effect file.
    pub own: PathBuf,
    /// The asset folder, which no path may leave.
    pub root: PathBuf,
}

/// An absolute path with no `.` or `..` in it.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match part {
            Component::ParentDir => {
                normal.pop();
            }
            part => normal.push(part),
        }
    }
    normal
}

impl Folder {
    /// The folders for an effect's file, given the game's asset folder. For a file outside that, the
    /// root is the nearest folder above it that is called `assets`, or else the file's own.
    pub fn of(file: Option<&Path>, root: &Path) -> Self {
        let own = file.and_then(Path::parent).unwrap_or(root);
        let named = own.ancestors().find(|folder| folder.ends_with("assets"));
        let root = if own.starts_with(root) { root } else { named.unwrap_or(own) };
        Self { own: own.into(), root: root.into() }
    }

    /// The file that a path in the effect names, or `None` if it lies outside the asset folder.
    pub fn resolve(&self, written: &str) -> Option<PathBuf> {
        let path =
            written.strip_prefix('/').map_or(self.own.join(written), |rest| self.root.join(rest));
        Some(normalize(&path)).filter(|path| path.starts_with(&self.root))
    }

    /// The path by which the effect names a file, or `None` if that lies outside the asset folder.
    pub fn written_path(&self, file: &Path) -> Option<String> {
        let slashed = |path: &Path| path.to_str().map(|text| text.replace('\\', "/"));
        match file.strip_prefix(&self.own) {
            Ok(below) => slashed(below),
            Err(_) => slashed(file.strip_prefix(&self.root).ok()?).map(|path| format!("/{path}")),
        }
    }

    pub fn read(&self, written: &str) -> Result<Arc<Attachment>, String> {
        let path = self.resolve(written).ok_or("it lies outside the asset folder")?;
        if !path.is_file() {
            return Err(format!("there is no file {}", path.display()));
        }
        fs::read(path).map(Attachment::new).map_err(|why| why.to_string())
    }

    /// A path at which a file with these contents can be saved. It is `wanted` if that is not `taken`
    /// and holds no other file, or else a free one in `pictures` or `shaders`.
    pub fn free_path(&self, wanted: &str, contents: &[u8], taken: impl Fn(&str) -> bool) -> String {
        let name = wanted.rsplit('/').next().unwrap_or(wanted);
        let kind = if name.ends_with(".wgsl") { "shaders" } else { "pictures" };
        let others = (2..1000).map(|nth| format!("{kind}/{nth}-{name}"));
        let is_free = |place: &String| {
            let fits =
                |path: PathBuf| !path.exists() || fs::read(path).is_ok_and(|it| it == contents);
            !taken(place) && self.resolve(place).is_some_and(fits)
        };
        [wanted.to_owned(), format!("{kind}/{name}")]
            .into_iter()
            .chain(others)
            .find(is_free)
            .unwrap_or_default()
    }

    /// The files in the asset folder with one of these endings, as an effect here names them.
    pub fn search(&self, endings: &[&str]) -> Vec<String> {
        let mut queue = vec![self.root.clone()];
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(path) = queue.get(next).cloned() {
            next += 1;
            let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if endings.contains(&&*ending) {
                found.extend(self.written_path(&path));
            } else if let Ok(entries) = fs::read_dir(&path) {
                let shown = entries
                    .flatten()
                    .filter(|it| !it.file_name().to_string_lossy().starts_with('.'));
                let room = MAX_SEARCHED.saturating_sub(queue.len());
                queue.extend(shown.map(|entry| entry.path()).take(room));
            }
        }
        found.sort();
        found
    }
}
