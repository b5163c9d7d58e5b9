//! The effects that the inspector has opened by itself, and the files that it remembers.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use motes_ecs::EffectAsset;

const RECENT_FILE: &str = "recent.txt";
const MAX_RECENT: usize = 10;

/// Turns another tool's file into effect files in a folder. It returns their paths, and a line for each thing that was lost.
///
/// `motes_import::for_inspector` is one.
pub type Importer = fn(file: &Path, folder: &Path) -> Result<(Vec<PathBuf>, Vec<String>), String>;

#[derive(Default)]
pub(crate) struct Files {
    pub importer: Option<Importer>,
    /// The latest comes first.
    pub recent: Vec<PathBuf>,
    /// What was last opened, made or imported. The first is selected.
    pub opened: Vec<Handle<EffectAsset>>,
    /// The instance that shows the first, if the game has none.
    pub stand_in: Option<Entity>,
    /// Files that have been dropped on the window or asked for, to open or to import.
    pub waiting: Vec<PathBuf>,
}

impl Files {
    #[cfg(not(target_family = "wasm"))]
    pub fn read_recent(&mut self, store: &Path) {
        let text = fs::read_to_string(store.join(RECENT_FILE)).unwrap_or_default();
        self.recent =
            text.lines().map(PathBuf::from).filter(|it| it.is_file()).take(MAX_RECENT).collect();
    }

    /// The list is only a convenience, so a failure to keep it is passed over.
    pub fn remember(&mut self, path: &Path, store: Option<&Path>) {
        self.recent.retain(|own| own != path);
        self.recent.insert(0, path.into());
        self.recent.truncate(MAX_RECENT);
        if let Some(store) = store {
            let lines: Vec<_> = self.recent.iter().filter_map(|it| it.to_str()).collect();
            _ = fs::create_dir_all(store)
                .and_then(|()| fs::write(store.join(RECENT_FILE), lines.join("\n")));
        }
    }
}
