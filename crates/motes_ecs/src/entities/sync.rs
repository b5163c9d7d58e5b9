//! Keeps `Particle` entities and their pool's columns in step.

use bevy::{
    ecs::{change_detection::ContiguousMut, entity_disabling::Disabled},
    prelude::*,
};
use motes_core::particles::Particles;

use super::{
    copy::{Reader, write},
    key_index::{BATCH, ENTITY_COST, KeyIndices},
    list::ParticleEntities,
    particle::{Particle, ParticleRef},
};
use crate::{jobs, pool::PoolStep, settings::MotesSettings};

/// Copies into the columns what has been written to the entities.
pub(crate) fn gather(
    changed: Query<(Ref<Particle>, &ParticleRef), Changed<Particle>>,
    mut pools: Query<(&mut Particles, &mut ParticleEntities)>,
    mut last_gather: ResMut<LastGather>,
    ticks: bevy::ecs::system::SystemChangeTick,
) {
    // Every stage has its own copy of this system, and each sees every change. Only the first
    // may act on it, or it would undo what a system had since written to the columns.
    let since = std::mem::replace(&mut last_gather.0, ticks.this_run());
    for (particle, reference) in &changed {
        if particle.last_changed().is_newer_than(since, ticks.this_run())
            && let Ok((mut pool, mut entities)) = pools.get_mut(reference.pool)
            && let Some(index) = pool.index_of(reference.key)
        {
            write(&particle, &mut pool, index);
            if let Some(mass) = entities.masses.get_mut(index) {
                *mass = particle.mass;
            }
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct LastGather(bevy::ecs::change_detection::Tick);

/// Kills the particles whose entity has left, and copies the columns back to the entities.
pub(crate) fn scatter(
    mut pools: Query<(Entity, &mut Particles, &ParticleEntities, &PoolStep), Allow<Disabled>>,
    mut particles: Query<(&mut Particle, &ParticleRef)>,
    references: Query<&ParticleRef, (With<Particle>, Allow<Disabled>)>,
    settings: Res<MotesSettings>,
    mut memory: Local<KeyIndices<'static, Reader<'static>>>,
) {
    if pools.iter().map(|(_, _, entities, _)| entities.list.len()).sum::<usize>()
        != references.count()
    {
        for (entity, mut pool, entities, _) in
            pools.iter_mut().filter(|(.., step)| step.is_active())
        {
            for (index, listed) in entities.list.iter().enumerate() {
                let reference = references.get(listed.entity).copied();
                if reference != Ok(ParticleRef { pool: entity, key: listed.key }) {
                    pool.columns_mut().lifetime[index] = 0.0;
                }
            }
        }
    }
    let active = pools.iter().filter(|(.., step)| step.is_active());
    let indices = std::mem::take(&mut *memory)
        .refilled(active.map(|(entity, pool, ..)| (entity, pool, Reader::new(pool))));
    let work = ENTITY_COST * particles.iter().len();
    let tables = particles.contiguous_iter_mut().into_iter().flatten();
    let batches = tables.flat_map(|(particles, references)| {
        let (particles, _) = ContiguousMut::bypass_change_detection_split(particles);
        particles.chunks_mut(BATCH).zip(references.chunks(BATCH))
    });
    jobs::run(&settings, work, batches, |(particles, references)| {
        for (particle, found) in particles.iter_mut().zip(&indices.find_each(references)) {
            if let Some((reader, index)) = found {
                reader.read(particle, *index);
            }
        }
    });
    *memory = indices.emptied();
}
