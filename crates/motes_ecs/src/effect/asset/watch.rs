//! Hot reload, by polling the files that each effect was read from.
//!
//! Bevy's `file_watcher` is off by default, and misses a save that renames an older file into
//! place. Polling sees every kind of save, and costs one `stat` for each file, ten times a second.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use bevy::{
    asset::{
        AssetLoadFailedEvent, AssetPath, LoadState,
        io::{AssetSourceId, file::FileAssetReader},
    },
    prelude::*,
};

use super::effect_asset::EffectAsset;

const INTERVAL: Duration = Duration::from_millis(100);

/// When a file was last written, and its length. `None` if it is missing.
type Stamp = Option<(SystemTime, u64)>;

struct WatchedFile {
    path: PathBuf,
    /// When it was last read.
    loaded: Stamp,
    /// At the last poll.
    seen: Stamp,
}

/// The files of each loaded effect, its own first. The loader fills it, and a system polls it.
#[derive(Resource, Clone)]
pub(super) struct Watcher {
    root: PathBuf,
    effects: Arc<Mutex<HashMap<AssetPath<'static>, Vec<WatchedFile>>>>,
}

/// `None` if the game has turned watching off, or plays processed assets, which only Bevy can renew.
pub(super) fn register(app: &mut App) -> Option<Watcher> {
    let plugins = app.get_added_plugins::<AssetPlugin>();
    if plugins.first().is_some_and(|plugin| {
        plugin.watch_for_changes_override == Some(false)
            || matches!(plugin.mode, AssetMode::Processed)
    }) {
        return None;
    }
    let folder = plugins.first().map_or("assets", |plugin| &plugin.file_path);
    let watcher =
        Watcher { root: FileAssetReader::get_base_path().join(folder), effects: default() };
    app.insert_resource(watcher.clone()).add_systems(First, poll);
    Some(watcher)
}

impl Watcher {
    /// Notes that `effect` is about to read `file`. Its own file starts the list afresh.
    pub fn watch(&self, effect: &AssetPath<'static>, file: &AssetPath) {
        if *file.source() == AssetSourceId::Default {
            let path = self.root.join(file.path());
            let loaded = stamp(&path);
            let mut effects = self.effects();
            let files = effects.entry(effect.clone()).or_default();
            if file == effect {
                files.clear();
            }
            files.push(WatchedFile { path, loaded, seen: loaded });
        }
    }

    fn effects(&self) -> MutexGuard<'_, HashMap<AssetPath<'static>, Vec<WatchedFile>>> {
        self.effects.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn poll(
    watcher: Res<Watcher>,
    server: Res<AssetServer>,
    mut failures: MessageReader<AssetLoadFailedEvent<EffectAsset>>,
    mut last_poll: Local<Option<Instant>>,
) {
    // A file that was missing never reached the loader.
    for failure in failures.read().filter(|f| *f.path.source() == AssetSourceId::Default) {
        watcher.effects().entry(failure.path.clone()).or_insert_with(|| {
            let path = watcher.root.join(failure.path.path());
            vec![WatchedFile { path, loaded: None, seen: None }]
        });
    }
    if last_poll.is_some_and(|last| last.elapsed() < INTERVAL) {
        return;
    }
    *last_poll = Some(Instant::now());

    watcher.effects().retain(|effect, files| {
        // A save counts once the files have stood still for a poll, so half of one is not read.
        let mut settled = true;
        for file in files.iter_mut() {
            let now = stamp(&file.path);
            settled &= std::mem::replace(&mut file.seen, now) == now;
        }
        let exists = files.first().is_some_and(|own| own.seen.is_some());
        if settled && exists && files.iter().any(|file| file.seen != file.loaded) {
            files.iter_mut().for_each(|file| file.loaded = file.seen);
            // `load` retries what has failed. `reload` would try it twice.
            match server.get_path_id(effect).map(|id| server.load_state(id)) {
                Some(LoadState::Failed(_)) => _ = server.load::<EffectAsset>(effect.clone()),
                _ => server.reload(effect.clone()),
            }
        }
        server.get_path_id(effect).is_some()
    });
}
