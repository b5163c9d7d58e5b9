//! What an asset works out once, for all of its instances.

use std::sync::{Arc, OnceLock};

use super::{
    bindings::{Binding, PartId},
    effect_file::EffectFile,
    ranges,
};
use crate::program::CompiledEmitter;

/// An effect's file, with its emitters' programs and its parameters' slots. Each is made when an
/// instance first needs it.
#[derive(Debug)]
pub struct CompiledEffect {
    file: Arc<EffectFile>,
    emitters: OnceLock<Vec<CompiledEmitter>>,
    slots: OnceLock<Vec<Vec<Binding>>>,
    is_timed: bool,
}

impl CompiledEffect {
    /// Compiles a file whose pictures have been attached.
    pub fn new(file: Arc<EffectFile>) -> Self {
        let clock = file.effect().parameters.slot_values().count();
        let is_timed = file.links.iter().any(|link| link.slots.contains(&clock));
        Self { file, emitters: OnceLock::new(), slots: OnceLock::new(), is_timed }
    }

    /// Whether any number follows the clock.
    pub(super) fn is_timed(&self) -> bool {
        self.is_timed
    }

    /// The numbers of parts' positions and tilts that follow the clock.
    pub(super) fn timed_poses(&self) -> impl Iterator<Item = (PartId, [usize; 2], &Binding)> {
        let clock = self.is_timed.then(|| self.file.effect().parameters.slot_values().count());
        let bindings = clock.into_iter().flat_map(|clock| self.bindings(clock));
        bindings.filter_map(|it| Some((it.part?.0, it.place_in_pose()?, it)))
    }

    /// Whether a part's position or tilt follows the clock.
    pub fn is_pose_timed(&self, part: PartId) -> bool {
        self.timed_poses().any(|(own, ..)| own == part)
    }

    /// What it was compiled from.
    pub fn file(&self) -> &Arc<EffectFile> {
        &self.file
    }

    /// The emitter with this index, with each parameter at its default.
    pub fn emitter(&self, index: usize) -> Option<&CompiledEmitter> {
        let parts = self.file.effect().emitters.iter();
        let compile = || parts.map(|part| CompiledEmitter::new(part.emitter.clone())).collect();
        self.emitters.get_or_init(compile).get(index)
    }

    /// The numbers that follow a slot.
    pub fn bindings(&self, slot: usize) -> &[Binding] {
        let find = || ranges::by_slot(&mut self.file.effect().clone(), &self.file.links);
        &self.slots.get_or_init(find)[slot]
    }
}
