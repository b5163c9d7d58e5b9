//! The folders that an effect's paths start from.

use std::{
    fs,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use motes_core::Attachment;

/// The most entries that a search for files looks at, so that a huge folder does not stall a frame.
const MAX_SEARCHED: usize = 5000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Folder {
    /// The effect file's own.
    pub own: PathBuf,
    /// The asset folder, which no path may leave.
    pub root: PathBuf,
}

/// An absolute path with no `.` or `..` in it.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            part => tidy.push(part),
        }
    }
    tidy
}

impl Folder {
    /// For an effect file, if there is one. Outside the game's asset folder, its root is the nearest
    /// folder that is called `assets`, or else its own.
    pub fn of(file: Option<&Path>, root: &Path) -> Self {
        let own = file.and_then(Path::parent).unwrap_or(root);
        let named = own.ancestors().find(|folder| folder.ends_with("assets"));
        let root = if own.starts_with(root) { root } else { named.unwrap_or(own) };
        Self { own: own.into(), root: root.into() }
    }

    /// `None` if the path leaves the asset folder.
    pub fn resolve(&self, written: &str) -> Option<PathBuf> {
        let path =
            written.strip_prefix('/').map_or(self.own.join(written), |rest| self.root.join(rest));
        Some(tidy(&path)).filter(|path| path.starts_with(&self.root))
    }

    /// How an effect here names a file. `None` if it lies outside the asset folder.
    pub fn spell(&self, file: &Path) -> Option<String> {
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

    /// `wanted`, if no different file is there and it is not `taken`. Or else another such path.
    pub fn place_for(&self, wanted: &str, contents: &[u8], taken: impl Fn(&str) -> bool) -> String {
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
        let (mut queue, mut found) = (vec![self.root.clone()], Vec::new());
        let mut next = 0;
        while let Some(path) = queue.get(next).cloned() {
            next += 1;
            let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if endings.contains(&&*ending) {
                found.extend(self.spell(&path));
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
