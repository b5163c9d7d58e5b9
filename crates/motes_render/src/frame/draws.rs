//! The frame's draws. A draw is one phase item: one look, and a draw call for each run of slots.

use std::ops::Range;

use bevy::{prelude::*, render::render_phase::PhaseItem};
use motes_core::effect::Blend;

use super::batch::Batch;

/// The draws of all views and phases. A phase item carries the index of its own.
#[derive(Resource, Default)]
pub(crate) struct Draws {
    entries: Vec<Entry>,
    /// The slots of each draw call.
    calls: Vec<Range<u32>>,
}

struct Entry {
    look: usize,
    calls: Range<usize>,
}

/// What one phase item draws.
pub(crate) struct Draw<'a> {
    /// An index into the frame's looks.
    pub look: usize,
    /// The slots of each of its draw calls.
    pub calls: &'a [Range<u32>],
    /// How many of the frame's draw calls come before those.
    pub first_call: usize,
}

impl Draws {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.calls.clear();
    }

    pub fn call_count(&self) -> usize {
        self.calls.len()
    }

    /// Adds a draw of some batches of one look, and returns its index. Batches that follow each
    /// other in the instance buffer share a draw call.
    pub fn add<'a>(
        &mut self,
        look: usize,
        blend: Blend,
        batches: impl Iterator<Item = &'a Batch>,
    ) -> usize {
        let first = self.calls.len();
        for batch in batches {
            debug_assert_eq!(batch.look, look);
            self.calls.push(batch.slots.clone());
        }
        // These blends commute, so their batches may be drawn in the buffer's order.
        if matches!(blend, Blend::Add | Blend::Multiply) {
            self.calls[first..].sort_unstable_by_key(|slots| slots.start);
        }
        let mut end = first;
        for index in first..self.calls.len() {
            let next = self.calls[index].clone();
            if end > first && self.calls[end - 1].end == next.start {
                self.calls[end - 1].end = next.end;
            } else {
                self.calls[end] = next;
                end += 1;
            }
        }
        self.calls.truncate(end);
        self.entries.push(Entry { look, calls: first..end });
        self.entries.len() - 1
    }

    /// The look and the calls of each draw.
    pub fn all(&self) -> impl Iterator<Item = (usize, &[Range<u32>])> {
        self.entries.iter().map(|entry| (entry.look, &self.calls[entry.calls.clone()]))
    }

    /// The draw of a phase item.
    pub fn of(&self, item: &impl PhaseItem) -> Option<Draw<'_>> {
        let Entry { look, calls } = self.entries.get(item.entity().index_u32() as usize)?;
        Some(Draw { look: *look, calls: &self.calls[calls.clone()], first_call: calls.start })
    }
}
