//! The entities of a pool's particles: spawned with them, and despawned with them.

use bevy::{
    ecs::{
        entity::EntityLocation, entity_disabling::Disabled, lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};
use motes_core::{
    effect::{Emitter, Storage},
    particles::{Drawn, Particles},
};

use super::{
    copy::{Reader, write},
    particle::{EmittedBy, Particle, ParticleRef},
};
use crate::{
    pool::{EmitterState, Pool, PoolStep},
    seekers::Stepping,
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct ParticleEntity {
    pub entity: Entity,
    pub key: u32,
}

/// The entities of a pool's particles, in the order of its columns.
#[derive(Component, Debug, Default)]
#[component(on_remove = despawn_all)]
pub(crate) struct ParticleEntities {
    pub list: Vec<ParticleEntity>,
    /// Beside `list`.
    pub masses: Vec<f32>,
    /// Beside `list`: how each is drawn in this frame.
    pub drawn: Vec<Drawn>,
}

impl ParticleEntities {
    /// Adds a particle that no emitter bore to the pool of the entity `holder`.
    pub fn add(
        &mut self,
        entity: Entity,
        particle: &Particle,
        holder: Entity,
        pool: &mut Particles,
    ) -> ParticleRef {
        let (index, key) = (pool.len(), pool.tally().born as u32);
        pool.append(1, key);
        write(particle, pool, index);
        self.list.push(ParticleEntity { entity, key });
        self.masses.push(particle.mass);
        ParticleRef { pool: holder, key }
    }
}

fn despawn_all(mut world: DeferredWorld, context: HookContext) {
    let entities = world.get_mut::<ParticleEntities>(context.entity);
    for listed in
        entities.map(|mut entities| std::mem::take(&mut entities.list)).unwrap_or_default()
    {
        world.commands().entity(listed.entity).try_despawn();
    }
}

/// Gives a list to each emitter whose particles are entities, and takes it from the others.
pub(crate) fn fit_storage(
    emitters: Query<(Entity, &EmitterState, Has<ParticleEntities>), Changed<Emitter>>,
    stepping: Stepping,
    mut commands: Commands,
) {
    for (emitter, state, has_list) in stepping.iter(&emitters) {
        let needs_list = state.settings().storage == Storage::Entities;
        if needs_list && !has_list {
            commands.entity(emitter).try_insert(ParticleEntities::default());
        } else if has_list && !needs_list {
            commands.entity(emitter).try_remove::<ParticleEntities>();
        }
    }
}

pub(crate) fn remove_with_pool(removed: On<Remove, Pool>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<ParticleEntities>();
}

/// Despawns the entities of pools that were emptied, by a restart or by new settings.
pub(crate) fn release(
    mut pools: Query<(&Particles, &mut ParticleEntities)>,
    stepping: Stepping,
    mut commands: Commands,
) {
    for (pool, mut entities) in stepping.iter_mut(&mut pools) {
        if pool.is_empty() {
            entities.masses.clear();
            for listed in entities.list.drain(..) {
                commands.entity(listed.entity).try_despawn();
            }
        }
    }
}

/// Spawns an entity for each of the step's births.
pub(crate) fn spawn_entities(
    mut pools: Query<(Entity, &Particles, &mut ParticleEntities, &PoolStep, &EmitterState)>,
    stepping: Stepping,
    mut commands: Commands,
) {
    for (emitter, pool, mut entities, step, state) in stepping.iter_mut(&mut pools) {
        let (reader, columns, frame) =
            (Reader::new(pool), pool.columns(), step.context.pool_pose());
        for index in entities.list.len()..pool.len() {
            let key = columns.key[index];
            let mass = state.settings().mass.of(columns.size[index] * frame.size_scale());
            entities.masses.push(mass);
            let mut particle = Particle { mass, ..default() };
            reader.read(&mut particle, index);
            let transform = Transform::from_translation(frame.point(particle.position));
            let reference = ParticleRef { pool: emitter, key };
            let entity = commands.spawn((particle, transform, reference, EmittedBy(emitter))).id();
            entities.list.push(ParticleEntity { entity, key });
        }
    }
}

/// Despawns the entities of the marked dead.
pub(crate) fn despawn_entities(
    mut pools: Query<(Entity, &Particles, &mut ParticleEntities, &PoolStep)>,
    references: Query<(&ParticleRef, EntityLocation), (With<Particle>, Allow<Disabled>)>,
    stepping: Stepping,
    mut leaving: Local<Vec<(u32, Entity)>>,
    mut commands: Commands,
) {
    for (entity, pool, mut entities, _) in
        stepping.iter_mut(&mut pools).filter(|(.., step)| step.is_active())
    {
        let count = entities.list.len().min(pool.len());
        let dead = || pool.marked_dead().take_while(|&index| index < count);
        for listed in dead().map(|index| entities.list[index]) {
            if let Ok((reference, location)) = references.get(listed.entity)
                && *reference == (ParticleRef { pool: entity, key: listed.key })
            {
                leaving.push((location.table_row.index_u32(), listed.entity));
            }
        }
        remove(&mut entities.list, dead());
        remove(&mut entities.masses, dead());
    }
    // Bevy fills each hole from the end of the table, where the newborn are. In this order they
    // stay in order of birth, and a pass over the table uses all of each cache line of the columns.
    leaving.sort_unstable();
    leaving.drain(..).rev().for_each(|(_, entity)| commands.entity(entity).try_despawn());
}

/// Removes the items at some indices, which rise.
fn remove<T: Copy>(list: &mut Vec<T>, indices: impl Iterator<Item = usize>) {
    let (mut kept, mut next) = (0, 0);
    for index in indices.chain([list.len()]) {
        list.copy_within(next..index, kept);
        (kept, next) = (kept + index - next, index + 1);
    }
    list.truncate(kept);
}
