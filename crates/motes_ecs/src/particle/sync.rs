//! Keeps `Particle` entities and their pool's columns in step, so that every kernel is written
//! once, over columns.

use bevy::{
    ecs::{
        change_detection::ContiguousMut, entity::EntityLocation, lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};
use motes_core::{
    Columns, Particles, Rgba8,
    drawn::Drawn,
    effect::{Collision, Emitter, MotesLayers},
    setting,
    step::{self, Removal},
};

use super::{
    EmittedBy, Particle,
    roll::{BATCH, ENTITY_COST, Rolls},
};
use crate::{EmitterState, MotesSettings, PoolStep, jobs, track::Ancestry};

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
    /// Beside `list`.
    pub masses: Vec<f32>,
    /// Beside `list`: how each is drawn in this frame.
    pub drawn: Vec<Drawn>,
}

/// On a pool that has no emitter, and holds a structure's or hand-spawned particles.
#[derive(Component, Default)]
pub(crate) struct Loose;

impl Members {
    /// Adds a particle that no emitter bore to the pool of the entity `holder`.
    pub fn seat(
        &mut self,
        entity: Entity,
        particle: &Particle,
        holder: Entity,
        pool: &mut Particles,
    ) -> Seat {
        let step::Adoption { index, key } = step::adopt(pool);
        write(particle, pool, index);
        self.list.push(Member { entity, key });
        self.masses.push(particle.mass);
        Seat { pool: holder, key }
    }
}

fn despawn_members(mut world: DeferredWorld, context: HookContext) {
    let members = world.get_mut::<Members>(context.entity);
    for member in members.map(|mut members| std::mem::take(&mut members.list)).unwrap_or_default() {
        world.commands().entity(member.entity).try_despawn();
    }
}

/// Seats each hand-spawned particle in the pool for its layers and its way of colliding.
pub(crate) fn adopt(
    mut particles: Query<
        (Entity, &mut Particle, Option<&MotesLayers>, Option<&Collision>, Has<Seat>),
        (Without<EmittedBy>, Or<(Added<Particle>, Changed<MotesLayers>, Changed<Collision>)>),
    >,
    ancestry: Ancestry,
    mut commands: Commands,
) {
    let mut arrivals = Vec::new();
    for (entity, mut particle, layers, collision, seated) in &mut particles {
        if !seated && particle.position == Vec3::ZERO {
            particle.position = ancestry.locate(entity).0.translation;
        }
        let mut collision = collision.copied().unwrap_or_default();
        if let Err(error) = setting::validate(&mut collision) {
            error_once!("collision of particle {entity}: {error}");
            collision = default();
        }
        arrivals.push((
            entity,
            particle.clone(),
            Shared(layers.copied().unwrap_or_default(), collision),
        ));
    }
    if !arrivals.is_empty() {
        commands.queue(move |world: &mut World| seat_all(world, arrivals));
    }
}

/// On a pool of hand-spawned particles: what they all have in common.
#[derive(Component, Clone, Copy, PartialEq)]
struct Shared(MotesLayers, Collision);

fn seat_all(world: &mut World, arrivals: Vec<(Entity, Particle, Shared)>) {
    let mut kinds = world.query::<(Entity, &Shared)>();
    let mut pools = world.query::<(&mut Members, &mut Particles)>();
    for (entity, particle, shared) in arrivals {
        let existing = kinds.iter(world).find(|(_, own)| **own == shared).map(|(pool, _)| pool);
        let holder = existing.unwrap_or_else(|| {
            let (mut state, mut pool) = (EmitterState::default(), Particles::default());
            // The collision was checked on arrival, and the rest are defaults.
            _ = state.source.configure(
                &Emitter { collision: shared.1, ..default() },
                &mut pool,
                &default(),
            );
            let name = Name::new("hand-spawned particles");
            world.spawn((name, Loose, shared, shared.0, state, pool, Members::default())).id()
        });
        let Ok((mut members, mut pool)) = pools.get_mut(world, holder) else { continue };
        let seat = members.seat(entity, &particle, holder, &mut pool);
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(seat);
        }
    }
}

/// Despawns the entities of pools that were emptied, by a restart or by new settings.
pub(crate) fn release(mut pools: Query<(&Particles, &mut Members)>, mut commands: Commands) {
    for (pool, mut members) in &mut pools {
        if pool.is_empty() {
            members.masses.clear();
            for member in members.list.drain(..) {
                commands.entity(member.entity).try_despawn();
            }
        }
    }
}

pub(crate) fn spawn_entities(
    mut pools: Query<(Entity, &Particles, &mut Members, &PoolStep, &EmitterState), Without<Loose>>,
    mut commands: Commands,
) {
    for (emitter, pool, mut members, step, state) in &mut pools {
        let (reader, columns, frame) = (Reader::new(pool), pool.columns(), step.tick.pool_pose());
        for index in members.list.len()..pool.len() {
            let key = columns.key[index];
            let mass = state.settings().mass.of(columns.size[index] * frame.size_scale());
            members.masses.push(mass);
            let mut particle = Particle { mass, ..default() };
            reader.read(&mut particle, index);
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
    mut pools: Query<(&mut Particles, &mut Members)>,
    mut last_gather: ResMut<LastGather>,
    ticks: bevy::ecs::system::SystemChangeTick,
) {
    // Every stage has its own copy of this system, and each sees every change. Only the first
    // may act on it, or it would undo what a system had since written to the columns.
    let since = std::mem::replace(&mut last_gather.0, ticks.this_run());
    for (particle, seat) in &changed {
        if particle.last_changed().is_newer_than(since, ticks.this_run())
            && let Ok((mut pool, mut members)) = pools.get_mut(seat.pool)
            && let Some(index) = pool.index_of(seat.key)
        {
            write(&particle, &mut pool, index);
            members.masses.get_mut(index).into_iter().for_each(|mass| *mass = particle.mass);
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct LastGather(bevy::ecs::change_detection::Tick);

/// Kills the particles whose entity has left, and copies the columns back to the entities.
pub(crate) fn scatter(
    mut pools: Query<(Entity, &mut Particles, &Members, &PoolStep)>,
    mut particles: Query<(&mut Particle, &Seat)>,
    settings: Res<MotesSettings>,
    mut memory: Local<Rolls<'static, Reader<'static>>>,
) {
    if pools.iter().map(|pool| pool.2.list.len()).sum::<usize>() != particles.iter().len() {
        for (entity, mut pool, members, _) in pools.iter_mut().filter(|pool| pool.3.is_active()) {
            for (index, member) in members.list.iter().enumerate() {
                let seat = particles.get(member.entity).map(|(_, seat)| *seat);
                if seat != Ok(Seat { pool: entity, key: member.key }) {
                    pool.columns_mut().lifetime[index] = 0.0;
                }
            }
        }
    }
    let active = pools.iter().filter(|pool| pool.3.is_active());
    let rolls = std::mem::take(&mut *memory)
        .refilled(active.map(|(entity, pool, ..)| (entity, pool, Reader::new(pool))));
    let work = ENTITY_COST * particles.iter().len();
    let tables = particles.contiguous_iter_mut().into_iter().flatten();
    let batches = tables.flat_map(|(particles, seats)| {
        let (particles, _) = ContiguousMut::bypass_change_detection_split(particles);
        particles.chunks_mut(BATCH).zip(seats.chunks(BATCH))
    });
    jobs::run(&settings, work, batches, |(particles, seats)| {
        for (particle, found) in particles.iter_mut().zip(&rolls.find_each(seats)) {
            if let Some((reader, index)) = found {
                reader.read(particle, *index);
            }
        }
    });
    *memory = rolls.emptied();
}

pub(crate) fn despawn_entities(
    mut pools: Query<(Entity, &Particles, &mut Members, &PoolStep)>,
    seats: Query<(&Seat, EntityLocation), With<Particle>>,
    mut leaving: Local<Vec<(u32, Entity)>>,
    mut commands: Commands,
) {
    for (entity, pool, mut members, _) in pools.iter_mut().filter(|pool| pool.3.is_active()) {
        let count = members.list.len().min(pool.len());
        let dead = || Removal::dead(pool).take_while(|&index| index < count);
        for member in dead().map(|index| members.list[index]) {
            if let Ok((seat, location)) = seats.get(member.entity)
                && *seat == (Seat { pool: entity, key: member.key })
            {
                leaving.push((location.table_row.index_u32(), member.entity));
            }
        }
        remove(&mut members.list, dead());
        remove(&mut members.masses, dead());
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

/// Copies from a pool's columns to its entities.
pub(crate) struct Reader<'a> {
    columns: Columns<'a>,
    /// The colour, if all have the same.
    color: Option<Color>,
}

impl<'a> Reader<'a> {
    fn new(pool: &'a Particles) -> Self {
        let columns = pool.columns();
        Self { columns, color: columns.color.is_empty().then(|| columns.color_of(0).into()) }
    }

    #[inline(always)]
    fn read(&self, particle: &mut Particle, index: usize) {
        let columns = &self.columns;
        particle.position = columns.position_of(index);
        particle.velocity = columns.velocity_of(index);
        particle.age = columns.age[index];
        particle.lifetime = columns.lifetime[index];
        particle.size = columns.size[index];
        particle.color = self.color.unwrap_or_else(|| columns.color[index].into());
        if let Some(&rotation) = columns.rotation.get(index) {
            (particle.rotation, particle.spin) = (rotation, columns.spin[index]);
        }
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
