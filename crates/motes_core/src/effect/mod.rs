//! The description of an effect: everything that a file can say.

mod backend;
mod cloth;
mod collision;
mod color;
mod emitter;
mod flipbook;
pub mod force;
mod layers;
mod light;
mod look;
mod mesh;
pub mod motion;
mod parameter;
mod parent;
mod part;
pub mod preview;
mod ribbon;
pub mod shape;
mod size;
mod structure;
mod value;
mod vector_field;

use std::collections::HashSet;

pub use backend::Backend;
pub use cloth::{
    Air, Cloth, ClothGrid, ClothLook, ClothMass, ClothShape, ClothSurface, Pin, Print, Rope,
    Selection,
};
pub use collision::{Capsule, ColliderShape, Collision, Mass, ParticleCollider, Response};
pub use color::{BirthColor, Hues};
pub use emitter::{
    Burst, Emitter, KeepAlive, Kill, KillSphere, Priority, Region, Space, Storage, Thinning,
};
pub use flipbook::{Flipbook, FrameRate};
pub use force::{FieldShape, Force, ForceField, Reach};
pub use layers::MotesLayers;
pub use light::{Lights, ParticleLights};
pub use look::{Billboard, Blend, Disc, DrawOrder, Facing, Look, Solid, SolidShape, SpriteShape};
pub use mesh::{MeshData, TriangleMesh};
pub use motion::Motion;
pub use parameter::{Parameter, Parameters};
pub use parent::{Align, Inheritance, Parent};
pub use part::{
    EffectCloth, EffectCollider, EffectEmitter, EffectForceField, EffectStructure, Placement,
};
pub use preview::Preview;
pub use ribbon::{Ribbon, RibbonUv};
pub use shape::Shape;
pub use structure::{NamedParticle, RestLength, SpringLook, SpringSet, SpringSettings, Structure};
pub use value::{OverLife, Value, Value3};

use crate::{
    EffectError, Problem,
    setting::{self, FieldPath, Quantity, Step},
};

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
        /// That frame pays for all those steps.
        prewarm: f32 = 0.0 => Quantity::TIME.within(0.0, 60.0),
        /// Multiplies every rate and count, so that one parameter can turn the whole effect up.
        emission: f32 = 1.0 => Quantity::FACTOR,
        /// Where it is simulated.
        backend: Backend = Backend::Cpu,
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
        /// How `motes` stages the effect. A game never reads it.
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

    /// Names what has no name, then checks every field.
    pub(crate) fn validate(&mut self) -> Result<(), EffectError> {
        let mut names = HashSet::new();
        settle_names(
            &mut names,
            "emitters",
            self.emitters.iter_mut().map(|part| &mut part.placement),
        )?;
        settle_names(&mut names, "cloths", self.cloths.iter_mut().map(|part| &mut part.placement))?;
        settle_names(
            &mut names,
            "structures",
            self.structures.iter_mut().map(|part| &mut part.placement),
        )?;
        settle_names(
            &mut names,
            "colliders",
            self.colliders.iter_mut().map(|part| &mut part.placement),
        )?;
        settle_names(
            &mut names,
            "force_fields",
            self.force_fields.iter_mut().map(|part| &mut part.placement),
        )?;
        self.check_cloths()?;
        setting::validate(self)?;
        self.check_size()?;
        parent::check_families(&self.emitters)?;

        for (index, binding) in self.preview.pointer.iter().enumerate() {
            let path = [Step::Field("preview"), Step::Field("pointer"), Step::Index(index)];
            Parameter::find(&self.parameters.0, binding.parameter())
                .map_err(|problem| EffectError::new(path.into(), problem))?;
        }
        Ok(())
    }
}

fn settle_names<'a>(
    seen: &mut HashSet<String>,
    list: &'static str,
    parts: impl Iterator<Item = &'a mut Placement>,
) -> Result<(), EffectError> {
    for (index, Placement { name, .. }) in parts.enumerate() {
        if name.is_empty() {
            *name = format!("{}{index}", list.trim_end_matches('s'));
        }
        if let Some(name) = seen.replace(name.clone()) {
            let path =
                FieldPath::from([Step::Field(list), Step::Index(index), Step::Field("name")]);
            return Err(EffectError::new(path, Problem::Repeated(name)));
        }
    }
    Ok(())
}
