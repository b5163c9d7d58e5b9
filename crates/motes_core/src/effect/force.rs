//! Forces. Each is an acceleration in world units, so it moves every particle alike.
//!
//! Gravity, wind and noise are fixed in the world. A centre or an axis is in the frame of the
//! emitter or force field that holds it.

use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

pub use super::vector_field::VectorField;
use super::{Capsule, shape::check_direction};
use crate::{Problem, setting::Quantity};

choice! {
    /// Something that moves particles.
    pub enum Force {
        /// A constant acceleration.
        Gravity(Gravity),
        /// An acceleration that can gust.
        Wind(Wind),
        /// Slows particles in proportion to their speed.
        Drag(Drag),
        /// Pulls toward a point.
        Attractor(Attractor),
        /// Swirls about an axis.
        Vortex(Vortex),
        /// Perlin noise, which gathers and scatters particles.
        Turbulence(Noise),
        /// The curl of Perlin noise, which swirls particles without gathering them.
        Curl(Noise),
        /// A wave that travels outward from a point.
        Ripple(Ripple),
        /// Follows a 3D texture.
        VectorField(VectorField),
        /// Keeps each particle at its birthplace plus a smooth offset of its own.
        Wander(Wander),
    } = Self::Gravity(Gravity::default())
}

into_choice!(Force: Gravity, Wind, Drag, Attractor, Vortex, Ripple, VectorField, Wander);

settings! {
    /// A force that acts on every emitter and particle on its layers.
    ///
    /// Its entity's transform places the force, and `MotesLayers` sets its layers.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct ForceField {
        /// The force. `Wander` belongs on an emitter, since it needs each particle's home.
        force: Force = Force::default(),
        /// Where it acts, about its position.
        shape: FieldShape = FieldShape::Everywhere => Quantity::SPACING,
        /// The depth within the shape at which it has risen smoothly to its full strength. It
        /// does nothing with `Everywhere`.
        falloff: f32 = 0.0 => Quantity::LENGTH,
    }

    fn check(&self) {
        match self.force {
            Force::Wander(_) => Err(Problem::expected("any force but `Wander`", "`Wander`")),
            _ => Ok(()),
        }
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

settings! {
    /// A constant acceleration, fixed in the world.
    pub struct Gravity {
        /// In units a second squared.
        acceleration: Vec3 = Vec3::new(0.0, -9.81, 0.0) => Quantity::ACCELERATION,
    }
}

settings! {
    /// An acceleration, fixed in the world, whose strength can rise and fall.
    pub struct Wind {
        /// Acceleration along x.
        x: f32 = 0.0 => Quantity::ACCELERATION,
        /// Acceleration along y.
        y: f32 = 0.0 => Quantity::ACCELERATION,
        /// Acceleration along z.
        z: f32 = 0.0 => Quantity::ACCELERATION,
        /// How much the strength varies: at 1, from nothing to double.
        gust: f32 = 0.0 => Quantity::FRACTION,
        /// About how many gusts come a second.
        gust_rate: f32 = 0.5 => Quantity::RATE,
    }
}

settings! {
    /// Resistance in proportion to speed.
    pub struct Drag {
        /// After a second, exp(-rate) of the speed is left.
        rate: f32 = 1.0 => Quantity::RATE,
    }
}

settings! {
    /// A pull toward a point.
    pub struct Attractor {
        /// The acceleration near the centre. Negative repels.
        strength: f32 = 10.0 => Quantity::ACCELERATION,
        /// The point.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The distance at which the pull is halved. Far beyond, it follows the inverse square.
        falloff: f32 = f32::INFINITY => Quantity::REACH,
    }
}

settings! {
    /// A swirl about an axis.
    pub struct Vortex {
        /// The acceleration round the axis, anticlockwise seen from its tip.
        strength: f32 = 10.0 => Quantity::ACCELERATION,
        /// The acceleration toward the axis.
        pull: f32 = 0.0 => Quantity::ACCELERATION,
        /// A point on the axis.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The direction of the axis. Use +z in 2D.
        axis: Vec3 = Vec3::Y,
        /// The distance from the axis at which both are halved.
        falloff: f32 = f32::INFINITY => Quantity::REACH,
    }

    fn check(&self) {
        check_direction("axis", self.axis)
    }
}

settings! {
    /// A smooth, random field of acceleration, fixed in the world. It repeats every 8 sizes.
    pub struct Noise {
        /// The root mean square acceleration of the first octave.
        strength: f32 = 5.0 => Quantity::ACCELERATION,
        /// The width of an eddy.
        size: f32 = 1.0 => Quantity::SPACING,
        /// About how many times a second the field at one place changes.
        change: f32 = 0.3 => Quantity::RATE,
        /// Layers of detail, each half the size and strength of the last. Each costs as much as
        /// the first.
        octaves: u32 = 1 => Quantity::COUNT.within(1.0, 4.0),
        /// Multiplies the acceleration along each axis. Use (1, 1, 0) in 2D.
        axes: Vec3 = Vec3::ONE => Quantity::FACTOR,
    }
}

settings! {
    /// A shell that travels outward from a point, pushing what it passes.
    pub struct Ripple {
        /// The outward acceleration at the crest.
        strength: f32 = 50.0 => Quantity::ACCELERATION,
        /// Where it starts.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How fast the crest travels.
        speed: f32 = 5.0 => Quantity::VELOCITY.at_least(0.0),
        /// The distance from the crest to where the push ends, ahead and behind.
        width: f32 = 0.5 => Quantity::SPACING,
        /// The distance over which it fades to nothing.
        range: f32 = f32::INFINITY => Quantity::REACH,
        /// When it starts, in seconds since the effect or the force field did.
        start: f32 = 0.0 => Quantity::of("s"),
        /// Seconds until it starts again.
        every: f32 = f32::INFINITY => Quantity::PERIOD.or("Forever"),
    }
}

settings! {
    /// Smooth wandering about a home. Every particle has its own path.
    pub struct Wander {
        /// The greatest offset along each axis of the particles' space; about 0.3 of it is
        /// typical. Other forces move a particle only along axes where this is 0.
        extent: Vec3 = Vec3::ONE => Quantity::LENGTH,
        /// About how many times a second a particle changes course.
        change: f32 = 0.3 => Quantity::RATE,
    }
}
