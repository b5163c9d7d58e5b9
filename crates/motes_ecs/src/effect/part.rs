//! The entities that an effect spawns for its parts.

use bevy::{
    ecs::{change_detection::Tick, system::SystemParam},
    prelude::*,
};
use motes_core::{
    collision::{Filter, PhysicsLayers, Scope},
    effect::{Cloth, MotesLayers, Structure},
    pose::Pose,
};

/// On an emitter, cloth, structure, collider or force field that a [`ParticleEffect`](crate::ParticleEffect) spawned.
///
/// It is saved and cloned with the part, so that the effect's copy takes that part as its own.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component, Clone)]
#[relationship(relationship_target = EffectParts)]
pub struct EffectPart(#[entities] pub(crate) Entity);

impl EffectPart {
    /// The entity with the [`ParticleEffect`](crate::ParticleEffect).
    pub fn effect(&self) -> Entity {
        self.0
    }

    /// The entity whose `Playback` drives `entity`: its effect, or itself if it stands alone.
    #[doc(hidden)]
    pub fn root(part: Option<&Self>, entity: Entity) -> Entity {
        part.map_or(entity, Self::effect)
    }
}

/// A part's place in its list in the file.
#[derive(Component, Debug)]
pub struct PartIndex(pub usize);

/// A part's pose in its effect, before any motion.
#[derive(Component, Debug)]
pub(crate) struct RestPose(pub Pose);

/// The entities that a [`ParticleEffect`](crate::ParticleEffect) has spawned.
#[derive(Component, Debug)]
#[relationship_target(relationship = EffectPart, linked_spawn)]
pub struct EffectParts(Vec<Entity>);

/// On a part of an effect that acts only on its own instance.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Default)]
pub(crate) struct OwnEffectOnly;

/// On a force field or a collider that an editor has switched off.
#[derive(Component, Debug)]
pub struct Muted;

/// When the effect last wrote a part's `Emitter` or `Cloth`. If that has a later change, the game
/// has edited it, and a parameter can no longer be written to it in place.
#[derive(Component, Debug)]
pub(crate) struct FromFile {
    pub written: Tick,
    /// Whether what was written has been checked, and the pool runs with it.
    pub is_running: bool,
}

impl FromFile {
    /// Whether the pool runs with a component as the effect last wrote it.
    pub fn runs(&self, settings: &impl DetectChanges) -> bool {
        self.is_running && self.written == settings.last_changed()
    }
}

/// See [`PartLayers::order`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Order {
    root: u32,
    /// Whether it is a structure or a cloth, and its index in its list.
    place: (bool, bool, usize),
    entity: u32,
}

impl Order {
    /// That of an entity that is no part of an effect.
    pub fn alone(entity: Entity) -> Self {
        Self { root: entity.index_u32(), place: default(), entity: entity.index_u32() }
    }
}

/// Finds an entity's layers. An effect's own replace those of its parts.
#[derive(SystemParam)]
pub(crate) struct PartLayers<'w, 's> {
    layers: Query<'w, 's, &'static MotesLayers>,
    physics: Query<'w, 's, &'static PhysicsLayers>,
    parts: Query<'w, 's, (&'static EffectPart, Has<OwnEffectOnly>)>,
    places: Query<'w, 's, (&'static EffectPart, &'static PartIndex, Has<Structure>, Has<Cloth>)>,
}

impl PartLayers<'_, '_> {
    /// What a pool meets.
    pub fn filter(&self, entity: Entity, part: Option<&EffectPart>) -> Filter {
        let root = EffectPart::root(part, entity);
        let layers = self.layers.get(root).or_else(|_| self.layers.get(entity));
        let physics = self.physics.get(root).or_else(|_| self.physics.get(entity));
        Filter {
            layers: layers.copied().unwrap_or_default().bits(),
            effect: root.to_bits(),
            physics: physics.copied().unwrap_or_default(),
        }
    }

    /// A key to sort by: the effect, and then the place in its file. The order of the parts' own
    /// entities differs from one instance to the next, and is reversed in a loaded world.
    pub fn order(&self, entity: Entity) -> Order {
        let Ok((part, index, is_structure, is_cloth)) = self.places.get(entity) else {
            return Order::alone(entity);
        };
        let place = (is_structure, is_cloth, index.0);
        Order { root: part.effect().index_u32(), place, entity: entity.index_u32() }
    }

    /// Whether an entity has layers of its own.
    pub fn has_own(&self, entity: Entity) -> bool {
        self.layers.contains(entity)
    }

    /// Those that a physics engine has given an entity.
    pub fn physics(&self, entity: Entity) -> PhysicsLayers {
        self.physics.get(entity).copied().unwrap_or_default()
    }

    /// Whose particles a force field or a collider acts on.
    pub fn scope(&self, entity: Entity) -> Scope {
        let (part, is_own_only) = self.parts.get(entity).ok().unzip();
        let Filter { layers, effect, .. } = self.filter(entity, part);
        Scope { layers, only_for: (is_own_only == Some(true)).then_some(effect), physics: None }
    }
}
