//! A whole effect.

use super::{
    backend::{Backend, WhenUnseen},
    parameter::Parameters,
    parent::Parent,
    part::{
        EffectCloth, EffectCollider, EffectEmitter, EffectForceField, EffectStructure, Placement,
    },
    preview::Preview,
};
use crate::format::Quantity;

/// The version of the file format that this release reads.
pub(crate) const FORMAT_VERSION: u32 = 1;

settings! {
    /// A whole effect: the outermost brackets of a file.
    pub struct Effect {
        /// The version of the file format. A file that leaves it out is version 1, in every release.
        version: u32 = FORMAT_VERSION => Quantity::NUMBER.within(1.0, FORMAT_VERSION as f32),
        /// One line on what the effect is.
        description: String = String::new(),
        /// Named numbers that each instance can set, and that `motes` shows as sliders.
        parameters: Parameters = Parameters::default(),
        /// Seconds that are simulated before its first frame, so that a fire is burning already.
        /// A long one takes several frames, and the effect is shown when it is ready.
        prewarm: f32 = 0.0 => Quantity::TIME.within(0.0, 60.0),
        /// Multiplies every rate and count, so that one parameter can turn the whole effect up.
        emission: f32 = 1.0 => Quantity::FACTOR,
        /// Where it is simulated.
        backend: Backend = Backend::Cpu,
        /// Whether it is simulated while it is out of view.
        when_unseen: WhenUnseen = WhenUnseen::Play,
        /// The sources of particles.
        emitters: Vec<EffectEmitter> = Vec::new(),
        /// Cloths and ropes.
        cloths: Vec<EffectCloth> = Vec::new(),
        /// Named particles joined by springs.
        structures: Vec<EffectStructure> = Vec::new(),
        /// Solid things that the effect's particles hit, or the whole scene's.
        colliders: Vec<EffectCollider> = Vec::new(),
        /// Forces that act on all of the effect's emitters, or on the whole scene.
        force_fields: Vec<EffectForceField> = Vec::new(),
        /// Named places for targets to follow, until a game gives its own of those names in `Anchors`.
        anchors: Vec<Placement> = Vec::new(),
        /// How `motes` stages the effect. A game reads only whether its camera is `Flat`.
        preview: Preview = Preview::default(),
    }
}

impl Effect {
    /// How many ancestors one of its emitters has.
    #[doc(hidden)]
    pub fn generation_of(&self, emitter: &EffectEmitter) -> usize {
        let parent = |child: &&EffectEmitter| {
            let name = &child.parent.inheritance()?.emitter;
            self.emitters.iter().find(|other| other.placement.name == *name)
        };
        std::iter::successors(parent(&emitter), parent).take(Parent::MAX_DEPTH).count()
    }
}
