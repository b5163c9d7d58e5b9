//! Forces. Each is an acceleration in world units, so it moves every particle alike.
//!
//! Gravity, wind and noise are fixed in the world. A centre or an axis is in the frame of the
//! emitter or force field that holds it.

use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

use super::collision::Capsule;
pub use crate::modules::{Force, settings::*};
use crate::{
    format::{Problem, Quantity},
    modules::{FieldVolume, ForceKind},
    particles::Attributes,
    pose::Pose,
    vary::Drivers,
};

settings! {
    /// A force that acts on every emitter and particle on its layers.
    ///
    /// Its entity's transform places the force, and `MotesLayers` sets its layers.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct ForceField {
        /// The force. `Wander`, `Velocity`, `Orbit` and `Radial` belong on an emitter, since they keep
        /// something for each particle.
        force: Force = Force::default(),
        /// Where it acts, about its position.
        shape: FieldShape = FieldShape::Everywhere => Quantity::SPACING,
        /// The depth within the shape at which it has risen smoothly to its full strength. It
        /// does nothing with `Everywhere`.
        falloff: f32 = 0.0 => Quantity::LENGTH,
        ;
        /// Which numbers of its `force` are ranges, curves or formulas.
        drivers: Drivers,
    }

    fn check(&self) {
        // A pool stores only the attributes that its own forces need.
        let module = self.force.module();
        if module.kind == ForceKind::Steering || module.attributes != Attributes::NONE {
            let name = format!("`{}`", module.name);
            return Err(Problem::expected(format!("any force but {name}"), name));
        }
        Ok(())
    }
}

impl ForceField {
    /// A field of the given force.
    pub fn new(force: impl Into<Force>) -> Self {
        Self { force: force.into(), ..Self::default() }
    }

    /// Sets [`shape`](Self::shape) and [`falloff`](Self::falloff).
    pub fn within(self, shape: FieldShape, falloff: f32) -> Self {
        Self { shape, falloff, ..self }
    }

    /// Where it acts when it stands at `pose`, if not everywhere.
    #[doc(hidden)]
    pub fn volume(&self, pose: &Pose) -> Option<FieldVolume> {
        let (half, radius) = match self.shape {
            FieldShape::Everywhere => return None,
            FieldShape::Sphere(radius) => (Vec3::ZERO, radius),
            FieldShape::Box(size) => (size / 2.0, 0.0),
            FieldShape::Capsule(capsule) => (Vec3::Y * capsule.length / 2.0, capsule.radius),
        };
        Some(FieldVolume::new(pose, half, radius, self.falloff))
    }
}

choice! {
    /// Where a force field acts.
    #[derive(Copy)]
    pub enum FieldShape {
        /// Without limit.
        Everywhere,
        /// In a ball of this radius.
        Sphere(f32) = 1.0,
        /// In a box of this width, height and depth.
        Box(Vec3) = Vec3::splat(2.0),
        /// In an upright cylinder with round ends.
        Capsule(Capsule),
    } = Self::Everywhere
}

choice! {
    /// Whose particles a part of an effect acts on.
    #[derive(Copy, Eq)]
    pub enum Reach {
        /// Those of its own instance.
        Effect,
        /// All on its layers.
        Scene,
    } = Self::Effect
}
