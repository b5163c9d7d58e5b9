//! Particle counts and stage times over the last few hundred frames.

use std::collections::VecDeque;

/// The totals of all effects in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameStats {
    pub live: usize,
    /// The births that were dropped since each pool last started.
    pub dropped: u64,
    /// Each stage's time in milliseconds. It is smoothed, since a frame may take no step or several.
    pub stages: [f64; 6],
}

#[derive(Default)]
pub(crate) struct StatsHistory {
    /// The oldest frame comes first.
    pub frames: VecDeque<FrameStats>,
}

impl StatsHistory {
    /// The number of frames that are kept.
    pub const LENGTH: usize = 240;

    pub fn latest(&self) -> FrameStats {
        self.frames.back().copied().unwrap_or_default()
    }

    pub fn push(&mut self, frame: FrameStats) {
        if self.frames.len() == Self::LENGTH {
            self.frames.pop_front();
        }
        self.frames.push_back(frame);
    }
}
