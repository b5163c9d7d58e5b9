//! What an emitter with formulas or targets keeps from step to step.

use crate::{
    effect::Emitter,
    emission::Timing,
    modules::Target,
    script::{Inherited, Inputs},
    step::StepContext,
};

/// The state that a plain emitter does without.
#[derive(Debug, Default)]
pub struct Variations {
    /// Where each of `Emitter::targets` is.
    pub targets: Vec<Option<Target>>,
    /// Which of its attributes start as its parent's.
    pub inherited: Inherited,
    pub(super) timing: Timing,
    /// In the middle of the step.
    pub(super) cycle_time: f32,
}

impl Variations {
    pub(super) const NONE: &Self =
        &Self { targets: Vec::new(), inherited: [None; _], timing: Timing::NONE, cycle_time: 0.0 };

    #[inline]
    pub(super) fn target(&self, index: usize) -> Option<Target> {
        self.targets.get(index).copied().flatten()
    }

    pub(super) fn inputs<'a>(&self, settings: &'a Emitter, step: &'a StepContext) -> Inputs<'a> {
        Inputs::of_emitter(settings, self.inherited, self.cycle_time, step)
    }
}
