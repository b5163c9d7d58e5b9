//! Spawns a structure's particles and springs.

use bevy::{platform::collections::HashMap, prelude::*};
use motes_core::{
    Particles,
    effect::{Emitter, NamedParticle, RestLength, Structure},
    setting, step,
};

use crate::{
    EmittedBy, EmitterState, LastError, Particle, PoolStep, Spring,
    particle::sync::{Loose, Members},
    track::Track,
};

#[derive(Component, Debug, Default)]
#[require(EmitterState, Members, Loose)]
pub(crate) struct StructureState {
    /// The last valid settings.
    settings: Structure,
    /// In the order of the settings, whether or not they still exist.
    particles: Vec<Entity>,
    springs: Vec<Entity>,
    stale_springs: bool,
    error: LastError,
}

pub(crate) fn configure(
    mut structures: Query<
        (
            NameOrEntity,
            &Structure,
            &mut StructureState,
            &mut EmitterState,
            &mut Particles,
            &PoolStep,
        ),
        (Changed<Structure>, Without<Emitter>),
    >,
    mut particles: Query<&mut Particle>,
) {
    for (name, structure, mut state, mut emitter, mut pool, step) in &mut structures {
        let mut new = structure.clone();
        let result = setting::validate(&mut new).and_then(|()| {
            let as_emitter =
                Emitter { forces: new.forces.clone(), collision: new.collision, ..default() };
            emitter.source.configure(&as_emitter, &mut pool, &step.tick)?;
            let start = |named: &NamedParticle| (named.name.clone(), named.at, named.velocity);
            if !new.particles.iter().map(start).eq(state.settings.particles.iter().map(start)) {
                step::empty(&mut pool);
            }
            let pairs = new.particles.iter().zip(&state.settings.particles).zip(&state.particles);
            for ((new, _), &entity) in pairs.filter(|((new, old), _)| new != old) {
                if let Ok(mut particle) = particles.get_mut(entity) {
                    let size = new.size * step.tick.to.size_scale();
                    (particle.mass, particle.size, particle.color) = (new.mass, size, new.color);
                }
            }
            state.stale_springs |= new.springs != state.settings.springs;
            state.settings = new;
            Ok(())
        });
        state.error.report(result.err(), format_args!("structure {name}"));
    }
}

/// Builds each structure that is new, edited or restarted.
pub(crate) fn build(
    mut structures: Query<
        (Entity, &mut StructureState, &mut Particles, &mut Members, &Track),
        Without<Emitter>,
    >,
    mut commands: Commands,
) {
    for (entity, mut state, mut pool, mut members, track) in &mut structures {
        let StructureState { settings, particles, springs, stale_springs, .. } = &mut *state;
        let pose = track.now;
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
                let seat = members.seat(spawned.id(), &particle, entity, &mut pool);
                spawned.insert((particle, seat, EmittedBy(entity))).id()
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
