//! The description of an effect: everything that a file can say.

mod color;
mod emitter;
pub mod force;
mod layers;
mod look;
mod parameter;
pub mod preview;
pub mod shape;
mod value;

use bevy_math::Vec3;

pub use color::{BirthColor, Hues};
pub use emitter::{Burst, Emitter, KeepAlive, Kill, KillBox, KillSphere, Space, Storage};
pub use force::{Force, ForceField, Reach};
pub use layers::MotesLayers;
pub use look::{Billboard, Blend, Disc, Facing, Look, Solid, SolidShape, SpriteShape};
pub use parameter::{Parameter, Parameters};
pub use preview::Preview;
pub use shape::Shape;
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
        /// The version of the file format.
        version: u32 = FORMAT_VERSION => Quantity::NUMBER.within(1.0, FORMAT_VERSION as f32),
        /// One line on what the effect is.
        description: String = String::new(),
        /// Named numbers that each instance can set, and that `motes` shows as sliders.
        parameters: Parameters = Parameters::default(),
        /// The sources of particles.
        emitters: Vec<EffectEmitter> = Vec::new(),
        /// Forces that act on all of the effect's emitters, or on the whole scene.
        force_fields: Vec<EffectForceField> = Vec::new(),
        /// How `motes` stages the effect. A game never reads it.
        preview: Preview = Preview::default(),
    }
}

settings! {
    /// An emitter's place in an effect.
    pub struct EffectEmitter {
        /// Identifies the emitter across reloads, and seeds its randomness. Without one it is
        /// called `emitter0`, `emitter1` and so on, by its place in the list.
        name: String = String::new(),
        /// Where it stands in the effect.
        position: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How it is turned, in degrees about x, then y, then z.
        tilt: Vec3 = Vec3::ZERO => Quantity::ANGLE,
        /// The layers whose force fields it feels.
        layers: MotesLayers = MotesLayers::default(),
        /// How its particles are drawn.
        look: Look = Look::default(),
        ..
        /// How its particles are born and behave.
        emitter: Emitter,
    }
}

settings! {
    /// A force field's place in an effect.
    pub struct EffectForceField {
        /// Identifies the field across reloads. Without one it is called `field0` and so on.
        name: String = String::new(),
        /// Where it stands in the effect.
        position: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How it is turned, in degrees about x, then y, then z.
        tilt: Vec3 = Vec3::ZERO => Quantity::ANGLE,
        /// The layers that it acts on.
        layers: MotesLayers = MotesLayers::default(),
        /// Whose particles it acts on.
        reach: Reach = Reach::Effect,
        ..
        /// What it does.
        field: ForceField,
    }
}

impl Effect {
    /// Names what has no name, then checks every field.
    pub(crate) fn validate(&mut self) -> Result<(), EffectError> {
        settle_names("emitters", "emitter", self.emitters.iter_mut().map(|part| &mut part.name))?;
        let fields = self.force_fields.iter_mut().map(|part| &mut part.name);
        settle_names("force_fields", "field", fields)?;
        setting::validate(self)?;

        for (index, binding) in self.preview.pointer.iter().enumerate() {
            let path = [Step::Field("preview"), Step::Field("pointer"), Step::Index(index)];
            Parameter::find(&self.parameters.0, binding.parameter())
                .map_err(|problem| EffectError::new(path.into(), problem))?;
        }
        Ok(())
    }
}

fn settle_names<'a>(
    list: &'static str,
    stem: &str,
    names: impl Iterator<Item = &'a mut String>,
) -> Result<(), EffectError> {
    let mut seen = std::collections::HashSet::new();
    for (index, name) in names.enumerate() {
        if name.is_empty() {
            *name = format!("{stem}{index}");
        }
        if let Some(name) = seen.replace(&*name) {
            let path =
                FieldPath::from([Step::Field(list), Step::Index(index), Step::Field("name")]);
            return Err(EffectError::new(path, Problem::Repeated(name.clone())));
        }
    }
    Ok(())
}
