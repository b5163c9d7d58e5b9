//! A program together with the numbers that its ops read.

use super::{compile::Program, init::Initializer};
use crate::{
    effect::{Collision, Kill},
    modules::{Force, ForceContext},
    step::StepContext,
};

/// How one pool's particles behave, whether an emitter, a cloth or a structure holds them.
#[derive(Clone, Copy)]
pub struct Behavior<'a> {
    /// Its ops.
    pub program: &'a Program,
    /// What `Op::Force` and `InitOp::Force` index.
    pub forces: &'a [Force],
    /// For `Op::LimitSpeed`.
    pub max_speed: f32,
    /// For `Op::Collide`.
    pub collision: &'a Collision,
    /// For `Op::Kill`.
    pub kill: &'a [Kill],
    /// For `Op::Grow`.
    pub growth: f32,
    /// For `Op::Grow`.
    pub min_size: f32,
    /// What seeds the particles' random values.
    pub seed: u32,
    pub(super) phase_offsets: &'a PhaseOffsets,
    /// For the init ops. Only an emitter has any.
    pub(super) initializer: Option<Initializer<'a>>,
}

impl Behavior<'_> {
    /// Where and when its force with this index is.
    pub fn force_context<'a>(&self, index: usize, step: &'a StepContext) -> ForceContext<'a> {
        let phase_offset = self.phase_offsets.0.get(index).copied().unwrap_or(0.0);
        ForceContext { pose: &step.to, time: step.time, phase_offset, scale: step.scale, step }
    }
}

/// For each force, what keeps its noise from jumping when its tempo is edited. A phase is
/// `time × tempo + offset`. The list is empty until a tempo has changed.
#[derive(Debug, Clone, Default)]
pub(super) struct PhaseOffsets(Vec<f64>);

impl PhaseOffsets {
    /// Keeps the phase of one force, whose tempo changes at `time`.
    pub fn change_tempo(&mut self, index: usize, old: f32, new: f32, time: f64) {
        if old != new {
            self.0.resize(self.0.len().max(index + 1), 0.0);
            self.0[index] += time * f64::from(old - new);
        }
    }

    /// Keeps the phase of each force that stays in its place in the list.
    pub fn change_forces(&mut self, old: &[Force], new: &[Force], time: f64) {
        self.0.truncate(new.len());
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            if old.module_index() == new.module_index() {
                self.change_tempo(index, old.tempo(), new.tempo(), time);
            }
        }
    }
}
