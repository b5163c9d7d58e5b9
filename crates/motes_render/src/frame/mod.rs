//! What the render world knows of a frame. All of it is rebuilt in each, so nothing can go stale.

pub(crate) mod batch;
pub(crate) mod draws;
pub(crate) mod geometry;

use bevy::prelude::*;

use self::batch::Batch;
use crate::{appearance::key::LookKey, instance::Instance, table::Texels};

/// Everything that is drawn in this frame.
#[derive(Resource, Default)]
pub(crate) struct Frame {
    /// The look of every emitter, seen or not, so that each is ready when it comes into view.
    pub looks: Vec<LookKey>,
    pub batches: Vec<Batch>,
    /// The emitter table.
    pub table: Texels,
    pub instances: InstanceBuffer,
}

impl Frame {
    /// How many instances are sent to the GPU.
    pub fn uploaded(&self) -> usize {
        let mut count = 0;
        for batch in &self.batches {
            let program = self.looks[batch.look].program;
            if !program.is_resident {
                count += batch.slots.len() / program.slots() as usize;
            }
        }
        count
    }
}

/// The instances of the particles that are on the CPU.
#[derive(Default)]
pub(crate) struct InstanceBuffer {
    /// It keeps its length from frame to frame, so that it is not cleared only to be overwritten.
    slots: Vec<Instance>,
    used: usize,
}

impl InstanceBuffer {
    pub fn slots(&self) -> &[Instance] {
        &self.slots[..self.used]
    }

    /// Makes the buffer `len` slots long, and returns them. The caller must write them all.
    pub fn resize(&mut self, len: usize) -> &mut [Instance] {
        if self.slots.len() < len || self.slots.len() > 4 * len + 65_536 {
            self.slots.resize(len, Instance::default());
            self.slots.shrink_to(2 * len);
        }
        self.used = len;
        &mut self.slots[..len]
    }
}
