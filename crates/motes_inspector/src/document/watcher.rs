//! Notices when another program changes a document's file, or its pictures and shaders.
//!
//! The asset server's reloads are not enough: they stop at a file that has been saved under a new
//! name, and a build can leave them out.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

const INTERVAL: Duration = Duration::from_millis(150);

/// When each file was last written, and its length. `None` for a file that is missing.
type Stamps = HashMap<PathBuf, Option<(SystemTime, u64)>>;

pub(super) struct FileWatcher {
    /// The effect's file.
    pub path: PathBuf,
    /// Whether the file was made by "save as", so that the asset server knows nothing of it.
    pub is_new_file: bool,
    /// The stamps when a change was last reported.
    reported: Stamps,
    /// The stamps at the last poll.
    polled: Stamps,
    last_poll: Duration,
}

impl FileWatcher {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            is_new_file: false,
            reported: Stamps::new(),
            polled: Stamps::new(),
            last_poll: Duration::ZERO,
        }
    }

    /// Whether the effect's file or any of its `attachments` should be read again. A change counts
    /// once two polls agree, so that a file is not read half written, or at once if `urgent`.
    pub fn poll(
        &mut self,
        attachments: impl Iterator<Item = PathBuf>,
        now: Duration,
        urgent: bool,
    ) -> bool {
        if !urgent && now < self.last_poll + INTERVAL {
            return false;
        }
        let paths = attachments.chain([self.path.clone()]);
        let stamps: Stamps = paths.map(|path| (path.clone(), stamp(&path))).collect();
        let has_settled = stamps == self.polled;
        self.polled = stamps;
        self.last_poll = now;

        let has_changed = (has_settled || urgent) && self.polled != self.reported;
        if has_changed {
            self.reported.clone_from(&self.polled);
        }
        has_changed
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
