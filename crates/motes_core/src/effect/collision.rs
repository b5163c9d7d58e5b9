//! Colliders, and what particles do when they meet them or each other.

use std::f32::consts::PI;

use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

use super::TriangleMesh;
use crate::format::Quantity;

settings! {
    /// What particles do when they meet a collider, or each other.
    ///
    /// It is a field of an `Emitter`. As a component, it applies to a `Particle` spawned by hand.
    #[derive(Copy, Component)]
    #[reflect(Component)]
    #[doc(alias = "particle collision")]
    pub struct Collision {
        /// What a collider does to a particle.
        response: Response = Response::Bounce,
        /// The part of its approach speed that a bounce gives back. Two particles use their mean.
        /// A hit too slow to rise for three steps does not bounce.
        restitution: f32 = 0.3 => Quantity::FRACTION,
        /// The Coulomb coefficient: a particle rests on a slope whose tangent is less. Two
        /// particles use their mean.
        friction: f32 = 0.3 => Quantity::FACTOR,
        /// How much of its size a particle collides with: 1 is its whole ball, and 0 its centre.
        radius: f32 = 1.0 => Quantity::FACTOR,
        /// Whether particles hit each other, and those of other emitters and cloths on their
        /// layers that set it too. It costs about 200 times a free particle's step.
        mutual: bool = false,
        /// The fewest parts that a step is cut into for `mutual` contacts. The solver takes more when
        /// the weight on them needs it. Raise it for stiffer contacts; the cost rises in proportion.
        substeps: u32 = 2 => Quantity::SUBSTEPS,
        /// Whether each hit on a collider sends a `ParticleHit` message.
        report_hits: bool = false,
        /// Whether each death, of any cause, sends a `ParticleDied` message.
        report_deaths: bool = false,
    }
}

choice! {
    /// What a collider does to a particle.
    #[derive(Copy, Eq)]
    pub enum Response {
        /// It bounces, slides and comes to rest.
        Bounce,
        /// It stays where it hit, and moves with the collider.
        Stick,
        /// It dies.
        Kill,
        /// It passes through.
        Ignore,
    } = Self::Bounce
}

choice! {
    /// A particle's mass, which matters to springs and to other particles. A plain number is short
    /// for `Each`.
    #[derive(Copy)]
    pub enum Mass {
        /// Kilograms.
        Each(f32) = 1.0,
        /// Kilograms for each square unit of its disc.
        ByArea(f32) = 1.0,
        /// Kilograms for each cubic unit of its ball.
        ByVolume(f32) = 1000.0,
    } = Self::Each(1.0), or Each
}

impl Mass {
    /// The mass of a particle of this diameter.
    pub fn of(self, size: f32) -> f32 {
        match self {
            Self::Each(mass) => mass,
            Self::ByArea(density) => density * PI / 4.0 * size * size,
            Self::ByVolume(density) => density * PI / 6.0 * size * size * size,
        }
    }
}

settings! {
    /// Something solid that particles and cloth on its layers hit. They do not push it.
    ///
    /// Its entity's transform places and scales it, and may change at any speed: tests are swept.
    /// Insert `Teleported` when it jumps. `MotesLayers` sets its layers.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct ParticleCollider {
        /// Its shape, about its position.
        shape: ColliderShape = ColliderShape::Plane => Quantity::SPACING,
    }
}

impl ParticleCollider {
    /// A collider of the given shape.
    pub fn new(shape: ColliderShape) -> Self {
        Self { shape }
    }
}

choice! {
    /// The shape of a collider. A particle that starts inside one is put on its surface. What is
    /// round stays round under an uneven scale, and takes the greatest.
    pub enum ColliderShape {
        /// Everything below an endless, level floor.
        Plane,
        /// A ball of this radius.
        Sphere(f32) = 0.5,
        /// A box of this width, height and depth.
        Box(Vec3) = Vec3::ONE,
        /// An upright cylinder with round ends.
        Capsule(Capsule),
        /// Everything outside a box of this width, height and depth, so particles stay within.
        Container(Vec3) = Vec3::splat(4.0),
        /// Triangles, solid from both sides.
        Mesh(TriangleMesh) = TriangleMesh::square(),
        /// The triangles of a glTF file, each mesh where its node puts it: all of `"level.glb"`, or the node
        /// that is named in `"level.glb#Roof"`.
        Model(String),
    } = Self::Plane
}

settings! {
    /// An upright cylinder with round ends.
    #[derive(Copy)]
    pub struct Capsule {
        /// Its radius.
        radius: f32 = 0.5 => Quantity::SPACING,
        /// The distance between the centres of its ends.
        length: f32 = 1.0 => Quantity::LENGTH,
    }
}
