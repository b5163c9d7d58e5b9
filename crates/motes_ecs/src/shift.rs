//! Moves every particle at once, for a game with a floating origin.

use bevy::{
    ecs::{component::Mutable, entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};
use motes_core::{particles::Particles, step::Space};

use crate::{
    entities::{Particle, ParticleRef},
    physics::{ClothState, Grab, SpringState, structure::StructureState},
    pool::{EmitterState, Environment, PoolStep},
    scene::PoseHistory,
};

/// A command that moves every particle and cloth by an offset, on both back ends. Queue it in the
/// frame in which your game adds the same offset to its own `Transform`s. All then goes on as if
/// nothing had moved: no emitter leaves a trail across the jump, and noise moves along.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias = "floating origin", alias = "rebase")]
pub struct ShiftParticles(pub Vec3);

impl Command for ShiftParticles {
    type Out = ();

    fn apply(self, world: &mut World) {
        if !self.0.is_finite() {
            return error!("expected ShiftParticles of finite numbers, found {}", self.0);
        }
        shift_pools(world, self.0);
        shift_particle_entities(world, self.0);
        shift_each(world, self.0, PoseHistory::shift);
        shift_each(world, self.0, ClothState::shift_origin);
        shift_each(world, self.0, StructureState::shift_origin);
        shift_each(world, self.0, SpringState::shift_origin);
        shift_each(world, self.0, Grab::shift_origin);
    }
}

fn shift_each<C>(world: &mut World, offset: Vec3, shift: fn(&mut C, Vec3))
where
    C: Component<Mutability = Mutable>,
{
    for mut component in world.query_filtered::<&mut C, Allow<Disabled>>().iter_mut(world) {
        shift(&mut component, offset);
    }
}

fn shift_pools(world: &mut World, offset: Vec3) {
    let mut pools = world.query_filtered::<(
        &mut Particles,
        &mut PoolStep,
        &mut Environment,
        Option<&mut EmitterState>,
    ), Allow<Disabled>>();
    for (mut particles, mut step, mut environment, mut emitter) in pools.iter_mut(world) {
        step.shift(offset);
        if let Some(emitter) = &mut emitter {
            emitter.shift(offset);
        }
        if step.space() != Space::World {
            continue;
        }
        particles.shift(offset);
        environment.last_bounds = environment.last_bounds.shifted(offset);
        if let Some(gpu) = emitter.as_mut().and_then(|emitter| emitter.gpu.as_mut()) {
            gpu.bounds = gpu.bounds.shifted(offset);
            gpu.light_particles.shift(offset);
        }
    }
}

/// Their pools have moved too, so they are not marked as changed.
fn shift_particle_entities(world: &mut World, offset: Vec3) {
    let mut pools = world.query_filtered::<(Entity, &PoolStep), Allow<Disabled>>();
    let is_local =
        |(pool, step): (Entity, &PoolStep)| (step.space() == Space::Local).then_some(pool);
    let local_pools: EntityHashSet = pools.iter(world).filter_map(is_local).collect();
    let mut particles =
        world.query_filtered::<(&mut Particle, Option<&ParticleRef>), Allow<Disabled>>();
    for (mut particle, reference) in particles.iter_mut(world) {
        let is_in_world = match reference {
            Some(reference) => !local_pools.contains(&reference.pool),
            // One that was just spawned with no position will start at its `Transform`.
            None => particle.position != Vec3::ZERO,
        };
        if is_in_world {
            particle.bypass_change_detection().position += offset;
        }
    }
}
