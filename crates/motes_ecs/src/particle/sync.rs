//! Keeps `Particle` entities and their pool's columns in step, so that every kernel is written
//! once, over columns.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use motes_core::{
    Particles, Rgba8,
    effect::MotesLayers,
    step::{self, Removal},
};

use super::{EmittedBy, Particle};
use crate::{EmitterState, PoolStep, track::Ancestry};

/// Where a particle entity's state is in a pool.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Seat {
    pub pool: Entity,
    pub key: u32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Member {
    pub entity: Entity,
    key: u32,
}

/// The entities of a pool's particles, in the order of its columns.
#[derive(Component, Debug, Default)]
#[component(on_remove = despawn_members)]
pub(crate) struct Members {
    pub list: Vec<Member>,
}

/// On a pool that has no emitter, and holds the hand-spawned particles of one set of layers.
#[derive(Component)]
pub(crate) struct Loose;

impl Seat {
    /// The particle's index in its pool. Keys rise with birth order, though they may wrap.
    pub fn index(&self, pool: &Particles) -> Option<usize> {
        let keys = pool.columns().key;
        let oldest = *keys.first()?;
        keys.binary_search_by_key(&self.key.wrapping_sub(oldest), |key| key.wrapping_sub(oldest))
            .ok()
    }
}

fn despawn_members(mut world: DeferredWorld, context: HookContext) {
    let members = world.get_mut::<Members>(context.entity);
    for member in members.map(|mut members| std::mem::take(&mut members.list)).unwrap_or_default() {
        world.commands().entity(member.entity).try_despawn();
    }
}

/// Seats hand-spawned particles, and those that changed layers, in the pool for their layers.
pub(crate) fn adopt(
    mut particles: Query<
        (Entity, &mut Particle, Option<&MotesLayers>, Has<Seat>),
        (Without<EmittedBy>, Or<(Added<Particle>, Changed<MotesLayers>)>),
    >,
    ancestry: Ancestry,
    mut commands: Commands,
) {
    let mut arrivals = Vec::new();
    for (entity, mut particle, layers, seated) in &mut particles {
        if !seated && particle.position == Vec3::ZERO {
            particle.position = ancestry.locate(entity).0.translation;
        }
        arrivals.push((entity, particle.clone(), layers.copied().unwrap_or_default()));
    }
    if !arrivals.is_empty() {
        commands.queue(move |world: &mut World| seat_all(world, arrivals));
    }
}

fn seat_all(world: &mut World, arrivals: Vec<(Entity, Particle, MotesLayers)>) {
    let mut loose = world.query_filtered::<(Entity, &MotesLayers), With<Loose>>();
    for (entity, particle, layers) in arrivals {
        let existing = loose.iter(world).find(|(_, own)| **own == layers).map(|(pool, _)| pool);
        let pool = existing.unwrap_or_else(|| {
            let name = Name::new("hand-spawned particles");
            world.spawn((name, Loose, layers, EmitterState::default(), Members::default())).id()
        });
        let mut holder = world.entity_mut(pool);
        let Some(mut particles) = holder.get_mut::<Particles>() else { continue };
        let step::Adoption { index, key } = step::adopt(&mut particles);
        write(&particle, &mut particles, index);
        if let Some(mut members) = holder.get_mut::<Members>() {
            members.list.push(Member { entity, key });
        }
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(Seat { pool, key });
        }
    }
}

/// Despawns the entities of pools that were emptied, by a restart or by new settings.
pub(crate) fn release(mut pools: Query<(&Particles, &mut Members)>, mut commands: Commands) {
    for (pool, mut members) in &mut pools {
        if pool.is_empty() {
            for member in members.list.drain(..) {
                commands.entity(member.entity).try_despawn();
            }
        }
    }
}

pub(crate) fn spawn_entities(
    mut pools: Query<(Entity, &Particles, &mut Members, &PoolStep), Without<Loose>>,
    mut commands: Commands,
) {
    for (emitter, pool, mut members, step) in &mut pools {
        let (columns, frame) = (pool.columns(), step.tick.pool_pose());
        for index in members.list.len()..pool.len() {
            let key = columns.key[index];
            let mut particle = Particle::default();
            read(&mut particle, &columns, index);
            let transform = Transform::from_translation(frame.point(particle.position));
            let seat = Seat { pool: emitter, key };
            let entity = commands.spawn((particle, transform, seat, EmittedBy(emitter))).id();
            members.list.push(Member { entity, key });
        }
    }
}

/// Copies into the columns what has been written to the entities.
pub(crate) fn gather(
    changed: Query<(Ref<Particle>, &Seat), Changed<Particle>>,
    mut pools: Query<&mut Particles>,
    mut last_gather: ResMut<LastGather>,
    ticks: bevy::ecs::system::SystemChangeTick,
) {
    // Every stage has its own copy of this system, and each sees every change. Only the first
    // may act on it, or it would undo what a system had since written to the columns.
    let since = std::mem::replace(&mut last_gather.0, ticks.this_run());
    for (particle, seat) in &changed {
        if particle.last_changed().is_newer_than(since, ticks.this_run())
            && let Ok(mut pool) = pools.get_mut(seat.pool)
            && let Some(index) = seat.index(&pool)
        {
            write(&particle, &mut pool, index);
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct LastGather(bevy::ecs::change_detection::Tick);

/// Copies the columns back to the entities, and kills the particles whose entity has left.
pub(crate) fn scatter(
    mut pools: Query<(Entity, &mut Particles, &Members, &PoolStep)>,
    mut particles: Query<(&mut Particle, &Seat)>,
) {
    for (entity, mut pool, members, _) in pools.iter_mut().filter(|pool| pool.3.is_active()) {
        let mut columns = pool.columns();
        for (index, member) in members.list.iter().enumerate() {
            match particles.get_mut(member.entity) {
                Ok((mut particle, seat)) if *seat == Seat { pool: entity, key: member.key } => {
                    read(particle.bypass_change_detection(), &columns, index);
                }
                _ => {
                    pool.columns_mut().lifetime[index] = 0.0;
                    columns = pool.columns();
                }
            }
        }
    }
}

pub(crate) fn despawn_entities(
    mut pools: Query<(Entity, &Particles, &mut Members, &PoolStep)>,
    seats: Query<&Seat, With<Particle>>,
    mut commands: Commands,
) {
    for (entity, pool, mut members, _) in pools.iter_mut().filter(|pool| pool.3.is_active()) {
        let mut index = 0;
        members.list.retain(|member| {
            let dead = Removal::is_dead(pool, index);
            index += 1;
            if dead && seats.get(member.entity) == Ok(&Seat { pool: entity, key: member.key }) {
                commands.entity(member.entity).try_despawn();
            }
            !dead
        });
    }
}

fn read(particle: &mut Particle, columns: &motes_core::Columns, index: usize) {
    particle.position = columns.position_of(index);
    particle.velocity = columns.velocity_of(index);
    particle.age = columns.age[index];
    particle.lifetime = columns.lifetime[index];
    particle.size = columns.size[index];
    particle.color = columns.color_of(index).into();
    if let (Some(&rotation), Some(&spin)) = (columns.rotation.get(index), columns.spin.get(index)) {
        (particle.rotation, particle.spin) = (rotation, spin);
    }
}

fn write(particle: &Particle, pool: &mut Particles, index: usize) {
    let color = Rgba8::from(particle.color);
    if color != pool.columns().color_of(index) {
        pool.use_colors();
    }
    if particle.rotation != 0.0 || particle.spin != 0.0 {
        pool.use_rotation();
    }
    let mut columns = pool.columns_mut();
    // What is not finite is left out, and the next scatter puts the last good value back.
    if particle.position.is_finite() && particle.velocity.is_finite() {
        columns.set_position(index, particle.position);
        columns.set_velocity(index, particle.velocity);
    }
    columns.age[index] = particle.age;
    columns.lifetime[index] = particle.lifetime;
    columns.size[index] = if particle.size.is_finite() { particle.size.max(0.0) } else { 0.0 };
    if let Some(slot) = columns.color.get_mut(index) {
        *slot = color;
    }
    if let Some(slot) = columns.rotation.get_mut(index) {
        (*slot, columns.spin[index]) = (particle.rotation, particle.spin);
    }
}
