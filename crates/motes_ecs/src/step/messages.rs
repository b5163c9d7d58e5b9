//! The messages that report hits and deaths.

use bevy::prelude::*;
use motes_core::{
    collision::Hit,
    effect::Emitter,
    particles::{AttributeValues, DeathCause, Particles},
};

use crate::{
    effect::EffectPart,
    entities::ParticleEntities,
    pool::{EmitterState, Events, PassiveState, PoolStep},
    scene::Targets,
    seekers::Stepping,
};

/// The most hits, and the most deaths, that are reported in one step. Each takes about 160 bytes.
const MAX_MESSAGES: usize = 1 << 20;

/// A particle has hit a collider. Sent only where `Collision::report_hits` asks for it, and not for
/// resting or sliding.
#[derive(Message, Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ParticleHit {
    /// The point on the collider's surface, in the world.
    pub position: Vec3,
    /// Out of the surface.
    pub normal: Vec3,
    /// How fast the two were closing.
    pub speed: f32,
    /// The entity with the `ParticleCollider`, or with avian's `Collider`.
    pub collider: Entity,
    /// Its values of the `attributes` that its emitter declares.
    pub attributes: AttributeValues,
    /// Which particle it was.
    pub source: ParticleSource,
}

/// A particle has died, of any cause but its effect's restart or despawn. Sent only where
/// `Collision::report_deaths` asks for it.
#[derive(Message, Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ParticleDied {
    /// Where it was, in the world.
    pub position: Vec3,
    /// How fast it was going, or closing on the collider that it hit.
    pub speed: f32,
    /// The collider that it hit in its last step, if it hit one.
    pub collider: Option<Entity>,
    /// Out of that collider's surface.
    pub normal: Option<Vec3>,
    /// Why it died.
    pub cause: DeathCause,
    /// The anchor at which it has arrived, if it died in a kill volume that has a `target`.
    pub target: Option<Entity>,
    /// Its values of the `attributes` that its emitter declares.
    pub attributes: AttributeValues,
    /// Which particle it was.
    pub source: ParticleSource,
}

/// The particle that a message is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParticleSource {
    /// The entity with the `ParticleEffect`, or the emitter itself if it stands alone.
    pub effect: Entity,
    /// The entity with its `Particles`.
    pub emitter: Entity,
    /// Its key in that pool.
    pub key: u32,
    /// Its own entity, if it has one. That of a dead particle has been despawned.
    pub entity: Option<Entity>,
}

impl ParticleSource {
    /// Its hit on a collider.
    #[doc(hidden)]
    pub fn hit(self, position: Vec3, normal: Vec3, speed: f32, collider: Entity) -> ParticleHit {
        ParticleHit { position, normal, speed, collider, attributes: default(), source: self }
    }

    /// Its death, perhaps on a collider with this normal.
    #[doc(hidden)]
    pub fn died(self, position: Vec3, speed: f32, hit: Option<(Entity, Vec3)>) -> ParticleDied {
        let (collider, normal) = hit.unzip();
        let (cause, attributes) = (DeathCause::Expired, default());
        ParticleDied {
            position,
            speed,
            collider,
            normal,
            cause,
            target: None,
            attributes,
            source: self,
        }
    }
}

/// The cause of the death that left a particle with this lifetime, and the anchor that it was at.
pub(super) fn cause_of(
    lifetime: f32,
    emitter: Option<&Emitter>,
    targets: Option<&Targets>,
) -> (DeathCause, Option<Entity>) {
    let cause = DeathCause::of(lifetime);
    let (DeathCause::KillVolume(index), Some(emitter), Some(targets)) = (cause, emitter, targets)
    else {
        return (cause, None);
    };
    (cause, targets.0.get(emitter.forces.len() + index).copied().flatten())
}

/// Sends the step's messages. The dead have been marked, and are not yet removed.
pub(crate) fn report(
    mut pools: Query<(
        Entity,
        &Particles,
        AnyOf<(&EmitterState, &PassiveState)>,
        &PoolStep,
        &mut Events,
        Option<&EffectPart>,
        Option<&ParticleEntities>,
        Option<&Targets>,
    )>,
    stepping: Stepping,
    mut hit_messages: MessageWriter<ParticleHit>,
    mut death_messages: MessageWriter<ParticleDied>,
) {
    let (mut hit_room, mut death_room) = (MAX_MESSAGES, MAX_MESSAGES);
    for (emitter, pool, state, step, mut events, part, entities, targets) in
        stepping.iter_mut(&mut pools)
    {
        if !events.is_recording || !step.is_active() {
            continue;
        }
        let rule = match state {
            (Some(emitter), _) => &emitter.settings().collision,
            (None, Some(passive)) => passive.behavior().collision,
            (None, None) => continue,
        };
        if stepping.is_seek() {
            events.hits.sorted().clear();
            continue;
        }
        let (frame, columns) = (step.context.pool_pose(), pool.columns());
        let source = |key| ParticleSource {
            effect: EffectPart::root(part, emitter),
            emitter,
            key,
            entity: entities
                .zip(pool.index_of(key))
                .and_then(|(all, index)| Some(all.list.get(index)?.entity)),
        };
        let settings = state.0.map(|emitter| emitter.settings());
        let has_attributes = pool.attribute_names() != default();
        let hits = events.hits.sorted();
        let reported = hits.iter().take_while(|_| rule.report_hits && take_room(&mut hit_room));
        hit_messages.write_batch(reported.map(|hit| {
            let index = Some(hit.key).filter(|_| has_attributes).and_then(|key| pool.index_of(key));
            ParticleHit {
                attributes: index.map(|index| pool.attributes_of(index)).unwrap_or_default(),
                ..source(hit.key).hit(
                    hit.position,
                    hit.normal,
                    hit.speed,
                    Entity::from_bits(hit.collider),
                )
            }
        }));
        let dead = pool
            .marked_dead()
            .take_while(|_| rule.report_deaths && !pool.is_empty() && take_room(&mut death_room));
        death_messages.write_batch(dead.map(|index| {
            let key = columns.key[index];
            let hit = Hit::of(hits, key);
            let (cause, target) = cause_of(columns.lifetime[index], settings, targets);
            let died = source(key).died(
                frame.point(columns.position_of(index)),
                hit.map_or(frame.vector(columns.velocity_of(index)).length(), |hit| hit.speed),
                hit.map(|hit| (Entity::from_bits(hit.collider), hit.normal)),
            );
            ParticleDied { cause, target, attributes: pool.named(columns.custom_of(index)), ..died }
        }));
        hits.clear();
    }
}

/// Counts one more message against a step's room, and returns whether it fits.
fn take_room(room: &mut usize) -> bool {
    if *room == 0 {
        warn_once!(
            "over {MAX_MESSAGES} particles hit or died in one step; the rest are not reported"
        );
        return false;
    }
    *room -= 1;
    true
}
