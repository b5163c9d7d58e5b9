//! Particles that a game spawns by hand. Those that collide alike share a passive pool.

use bevy::prelude::*;
use motes_core::{
    effect::{Collision, MotesLayers},
    format,
    particles::Particles,
    program::Passive,
};

use super::{
    list::ParticleEntities,
    particle::{EmittedBy, Particle, ParticleRef},
};
use crate::{
    pool::PassiveState,
    scene::{Ancestry, Transient},
};

/// Puts each hand-spawned particle in the pool for its layers and its way of colliding.
pub(crate) fn adopt(
    mut particles: Query<
        (Entity, &mut Particle, Option<&MotesLayers>, Option<&Collision>, Has<ParticleRef>),
        (
            Without<EmittedBy>,
            Or<(Added<Particle>, Without<ParticleRef>, Changed<MotesLayers>, Changed<Collision>)>,
        ),
    >,
    ancestry: Ancestry,
    mut commands: Commands,
) {
    let mut arrivals = Vec::new();
    for (entity, mut particle, layers, collision, is_in_pool) in &mut particles {
        if !is_in_pool && particle.position == Vec3::ZERO {
            particle.position = ancestry.locate(entity).0.translation;
        }
        let mut collision = collision.copied().unwrap_or_default();
        if let Err(error) = format::validate(&mut collision) {
            error_once!("collision of particle {entity}: {error}");
            collision = default();
        }
        arrivals.push((
            entity,
            particle.clone(),
            Shared { layers: layers.copied().unwrap_or_default(), collision },
        ));
    }
    if !arrivals.is_empty() {
        commands.queue(move |world: &mut World| add_to_pools(world, arrivals));
    }
}

/// On a pool of hand-spawned particles: what they all have in common.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(clone_behavior = Ignore)]
struct Shared {
    layers: MotesLayers,
    collision: Collision,
}

fn add_to_pools(world: &mut World, arrivals: Vec<(Entity, Particle, Shared)>) {
    let mut kinds = world.query::<(Entity, &Shared)>();
    let mut pools = world.query::<(&mut ParticleEntities, &mut Particles)>();
    for (entity, particle, shared) in arrivals {
        let existing = kinds.iter(world).find(|(_, own)| **own == shared).map(|(pool, _)| pool);
        let holder = existing.unwrap_or_else(|| {
            let name = Name::new("hand-spawned particles");
            let passive = PassiveState(Passive::new(shared.collision));
            let entities = ParticleEntities::default();
            world.spawn((name, Transient::ORIGINAL, shared, shared.layers, passive, entities)).id()
        });
        let Ok((mut entities, mut pool)) = pools.get_mut(world, holder) else { continue };
        let reference = entities.add(entity, &particle, holder, &mut pool);
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(reference);
        }
    }
}
