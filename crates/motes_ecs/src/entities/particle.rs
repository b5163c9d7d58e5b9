//! The components of a particle entity.

use bevy::prelude::*;

/// One particle as an entity of its own, which can carry a light, a mesh or gameplay components.
///
/// An emitter with `Storage::Entities` makes them. One spawned by hand starts where its
/// `Transform` puts it, unless it is given a `position`, and feels the force fields and colliders
/// on its `MotesLayers`. A `Collision` beside it says how it bounces.
///
/// This is the particle's true state, and what you write to it takes effect. Motes' own writes do
/// not mark it as changed. After spawning, its `Transform` is output: an emitter sets all of it,
/// with the drawn size as the scale, and for a particle spawned by hand Motes sets the translation.
/// To learn of its moves, filter on `Changed<GlobalTransform>`.
/// The entity is despawned when the particle dies, and despawning it kills the particle.
#[derive(Component, Debug, Clone, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct Particle {
    /// In units, in its emitter's `Space`, or in the world if it has no emitter.
    pub position: Vec3,
    /// In units a second, in the same space.
    pub velocity: Vec3,
    /// Seconds since birth.
    pub age: f32,
    /// The age at which it dies. Default: never.
    pub lifetime: f32,
    /// Its diameter, before `size_over_life`. Default: 0.1.
    pub size: f32,
    /// Its colour, before `color_over_life`. Default: white.
    pub color: Color,
    /// In radians, anticlockwise.
    pub rotation: f32,
    /// In radians a second.
    pub spin: f32,
    /// In kilograms. It matters to springs and to other particles, and with infinity neither moves
    /// it. Default: 1.
    pub mass: f32,
}

impl Default for Particle {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            velocity: Vec3::ZERO,
            age: 0.0,
            lifetime: f32::INFINITY,
            size: 0.1,
            color: Color::WHITE,
            rotation: 0.0,
            spin: 0.0,
            mass: 1.0,
        }
    }
}

/// On a [`Particle`] that an emitter or a structure made. Observe `On<Add, EmittedBy>` to give it
/// more components.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, PartialEq)]
pub struct EmittedBy(#[entities] pub(crate) Entity);

impl EmittedBy {
    /// The emitter's entity.
    pub fn emitter(&self) -> Entity {
        self.0
    }
}

/// Where a particle entity's state is in a pool.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct ParticleRef {
    pub pool: Entity,
    pub key: u32,
}
