//! What an asset works out once, for all of its instances.

use std::sync::{Arc, OnceLock};

use super::{bindings::Binding, effect_file::EffectFile, ranges};
use crate::program::CompiledEmitter;

/// An effect's file, with its emitters' programs and its parameters' slots. Each is made when an
/// instance first needs it.
#[derive(Debug)]
pub struct CompiledEffect {
    file: Arc<EffectFile>,
    emitters: OnceLock<Vec<CompiledEmitter>>,
    slots: OnceLock<Vec<Vec<Binding>>>,
}

impl CompiledEffect {
    /// Compiles a file whose pictures have been attached.
    pub fn new(file: Arc<EffectFile>) -> Self {
        Self { file, emitters: OnceLock::new(), slots: OnceLock::new() }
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

    /// The numbers that follow the parameter with this index.
    pub fn bindings(&self, slot: usize) -> &[Binding] {
        let find = || ranges::by_parameter(&mut self.file.effect().clone(), &self.file.bindings);
        &self.slots.get_or_init(find)[slot]
    }
}
