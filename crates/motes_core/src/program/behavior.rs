//! A program together with the numbers that its ops read.

use super::{compile::Program, init::Initializer, variations::Variations};
use crate::{
    effect::{Collision, Kill, force::SpeedLimit},
    lowered::{KillZone, Launch},
    modules::{Force, ForceContext, arguments::Signature},
    script::{Call, Inputs, Scripts},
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
    /// Its formulas, if it has any.
    pub scripts: Option<&'a Scripts>,
    /// Its targets, and what it takes from its parent.
    pub variations: &'a Variations,
    pub(super) phase_offsets: &'a PhaseOffsets,
    /// For the init ops. Only an emitter has any.
    pub(super) initializer: Option<Initializer<'a>>,
}

/// What applies a `max_speed` that is each particle's own.
static MAX_SPEED: Force = Force::SpeedLimit(SpeedLimit { speed: 1.0, rate: f32::INFINITY });

impl<'a> Behavior<'a> {
    /// Its force with this index. The one after the last is its `max_speed`.
    pub fn force(&self, index: usize) -> &'a Force {
        self.forces.get(index).unwrap_or(&MAX_SPEED)
    }

    /// The formulas that give each particle its own numbers of that force.
    #[inline]
    pub fn call(&self, index: usize) -> Option<&'a Call> {
        self.scripts?.call(index)
    }

    /// Where and when that force is.
    pub fn force_context(&self, index: usize, step: &'a StepContext) -> ForceContext<'a> {
        ForceContext {
            pose: &step.to,
            time: step.time,
            phase_offset: self.phase_offsets.0.get(index).copied().unwrap_or(0.0),
            scale: step.scale,
            step,
            signature: self.call(index).map_or(Signature::NONE, |call| &call.signature),
            target: self.variations.target(index),
        }
    }

    /// Its kill volumes, in this step.
    pub fn kill_zones(&self, step: &StepContext) -> impl Iterator<Item = KillZone> {
        let target = |index| self.variations.target(self.forces.len() + index);
        self.kill
            .iter()
            .enumerate()
            .filter_map(move |(index, kill)| KillZone::new(kill, index, target(index), step))
    }

    /// How it sends particles off in this step, if it is an emitter.
    pub fn launch(&self, step: &StepContext) -> Option<Launch> {
        let end = self.variations.target(self.forces.len() + self.kill.len());
        self.initializer.map(|it| Launch::new(it.settings, it.shape, end, step))
    }

    /// What its formulas read in this step, if it is an emitter.
    pub fn inputs(&self, step: &'a StepContext) -> Option<Inputs<'a>> {
        Some(self.variations.inputs(self.initializer?.settings, step))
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
