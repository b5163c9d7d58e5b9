//! Spawns a structure's particles and springs.

use bevy::{platform::collections::HashMap, prelude::*};
use motes_core::{
    effect::{Emitter, NamedParticle, RestLength, Structure},
    format,
    particles::Particles,
    pose::Pose,
};

use super::spring::Spring;
use crate::{
    entities::{EmittedBy, Particle, ParticleEntities},
    error_log::LastError,
    pool::{PassiveState, Pool, PoolStep},
    scene::PoseHistory,
};

#[derive(Component, Debug, Default)]
#[require(PassiveState, ParticleEntities)]
pub(crate) struct StructureState {
    /// The last valid settings.
    settings: Structure,
    /// In the order of the settings, whether or not they still exist.
    particles: Vec<Entity>,
    springs: Vec<Entity>,
    stale_springs: bool,
    /// The pose that its particles and springs are scaled for.
    pose: Pose,
    error: LastError,
}

impl StructureState {
    /// Adds `offset` to every position in the world that it keeps. The caller shifts the pool.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.pose.translation += offset;
    }
}

pub(crate) fn remove_state(removed: On<Remove, Structure>, mut commands: Commands) {
    Pool::remove_from(
        commands.entity(removed.entity).try_remove::<(StructureState, PassiveState)>(),
    );
}

/// Takes new settings. Particles that start elsewhere make it start again.
pub(crate) fn configure(
    mut structures: Query<
        (
            NameOrEntity,
            &Structure,
            &mut StructureState,
            &mut PassiveState,
            &mut Particles,
            &PoolStep,
        ),
        (Changed<Structure>, Without<Emitter>),
    >,
    mut particles: Query<&mut Particle>,
) {
    for (name, structure, mut state, mut passive, mut pool, step) in &mut structures {
        let mut new = structure.clone();
        let result = format::validate(&mut new).map(|()| {
            passive.configure(new.forces.iter().cloned(), new.collision, &mut pool, step.time());
            let start = |named: &NamedParticle| (named.name.clone(), named.at, named.velocity);
            if !new.particles.iter().map(start).eq(state.settings.particles.iter().map(start)) {
                pool.reset();
            }
            let pairs = new.particles.iter().zip(&state.settings.particles).zip(&state.particles);
            for ((new, _), &entity) in pairs.filter(|((new, old), _)| new != old) {
                if let Ok(mut particle) = particles.get_mut(entity) {
                    let size = new.size * step.context.to.size_scale();
                    (particle.mass, particle.size, particle.color) = (new.mass, size, new.color);
                }
            }
            state.stale_springs |= new.springs != state.settings.springs;
            state.settings = new;
        });
        state.error.report(result.err(), format_args!("structure {name}"));
    }
}

/// Builds each structure that is new, edited or restarted.
pub(crate) fn build(
    mut structures: Query<
        (Entity, &mut StructureState, &mut Particles, &mut ParticleEntities, &PoseHistory),
        Without<Emitter>,
    >,
    mut commands: Commands,
) {
    for (entity, mut state, mut pool, mut entities, poses) in &mut structures {
        let StructureState { settings, particles, springs, stale_springs, .. } = &mut *state;
        let pose = poses.now;
        if pool.tally().born == 0 && !settings.particles.is_empty() {
            *stale_springs = true;
            particles.clear();
            particles.extend(settings.particles.iter().map(|named| {
                let particle = Particle {
                    position: pose.point(named.at),
                    velocity: pose.vector(named.velocity),
                    size: named.size * pose.size_scale(),
                    color: named.color,
                    mass: named.mass,
                    ..default()
                };
                let mut spawned = commands.spawn((Name::new(named.name.clone()), ChildOf(entity)));
                let reference = entities.add(spawned.id(), &particle, entity, &mut pool);
                spawned.insert((particle, reference, EmittedBy(entity))).id()
            }));
        }
        if !std::mem::take(stale_springs) {
            continue;
        }
        springs.drain(..).for_each(|spring| commands.entity(spring).try_despawn());
        let named = settings.particles.iter().zip(&*particles);
        let ends: HashMap<_, _> =
            named.map(|(named, &entity)| (&named.name, (entity, named.at))).collect();
        for set in &settings.springs {
            for ((a, from), (b, to)) in
                set.between.iter().filter_map(|(a, b)| ends.get(a).zip(ends.get(b)))
            {
                let length = match set.spring.rest_length {
                    RestLength::Exactly(length) => length * pose.size_scale(),
                    _ => pose.vector(to - from).length(),
                };
                let spring =
                    Spring { settings: set.spring, ..Spring::new(*a, *b) }.with_rest_length(length);
                springs.push(commands.spawn((spring, set.look, ChildOf(entity))).id());
            }
        }
    }
}
