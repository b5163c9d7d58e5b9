//! The parts that an effect lists.

use bevy_color::Color;
use bevy_math::Vec3;

use super::{
    Cloth, ClothLook, Emitter, ForceField, Lights, Look, MotesLayers, Motion, Parent,
    ParticleCollider, Reach, Solid, Structure,
};
use crate::format::Quantity;

settings! {
    /// What every part of an effect has.
    pub struct Placement {
        /// Identifies the part across reloads, and seeds its randomness. Without one it is called
        /// `emitter0`, `cloth1` and so on, by its kind and its place in its list.
        name: String = String::new(),
        /// Where it stands in the effect.
        position: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How it is turned, in degrees about x, then y, then z.
        tilt: Vec3 = Vec3::ZERO => Quantity::ANGLE,
        /// How it moves from there.
        motion: Vec<Motion> = Vec::new(),
        /// The name of an anchor or of a bone that it moves with. `position` and `tilt` are then from there.
        follow: String = String::new(),
        /// The name of an anchor that its +y points at. It is stretched so that y = 1 lies there.
        stretch_to: String = String::new(),
        /// Particles meet the force fields, colliders and other particles that share a layer.
        layers: MotesLayers = MotesLayers::default(),
    }
}

settings! {
    /// An emitter in an effect.
    pub struct EffectEmitter {
        /// How its particles are drawn.
        look: Look = Look::default(),
        /// Another emitter, whose particles it emits from.
        parent: Parent = Parent::None,
        /// Lights that follow its particles.
        lights: Lights = Lights::None,
        ..
        /// Its name and place.
        placement: Placement,
        /// How its particles are born and behave.
        emitter: Emitter,
    }
}

settings! {
    /// A cloth or a rope in an effect.
    pub struct EffectCloth {
        /// How it is drawn.
        look: ClothLook = ClothLook::default(),
        ..
        /// Its name and place.
        placement: Placement,
        /// What it is made of.
        cloth: Cloth,
    }
}

settings! {
    /// A structure in an effect.
    pub struct EffectStructure {
        /// How its particles are drawn.
        look: Look = Look::Solid(Solid::default()),
        ..
        /// Its name and place.
        placement: Placement,
        /// What it is made of.
        structure: Structure,
    }
}

settings! {
    /// A force field in an effect.
    pub struct EffectForceField {
        /// Whose particles it acts on.
        reach: Reach = Reach::Effect,
        ..
        /// Its name and place.
        placement: Placement,
        /// What it does.
        field: ForceField,
    }
}

settings! {
    /// A collider in an effect.
    pub struct EffectCollider {
        /// Whose particles it stops.
        reach: Reach = Reach::Effect,
        /// The colour that `motes` shows it in; with alpha 0 it is not shown. A game never draws it.
        preview_color: Color = Color::srgb_u8(110, 114, 126),
        ..
        /// Its name and place.
        placement: Placement,
        /// Its shape.
        collider: ParticleCollider,
    }
}
