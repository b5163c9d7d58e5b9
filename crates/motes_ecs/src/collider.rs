//! Colliders in the scene, and the messages that report hits on them.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::{
    Particles,
    contact::{self, ContactQuery, Obstacle, Obstacles},
    effect::{ParticleCollider, Response},
    setting,
    step::Removal,
};

use crate::{
    EffectPart, EmitterState, LastError, PoolStep,
    instance::{PartLayers, Scope},
    particle::sync::Members,
    track::Track,
};

/// On a cloth or a collider whose shape is still to come from a mesh asset.
#[derive(Component, Debug, Default)]
pub struct AwaitsMesh;

#[derive(Component, Default)]
#[require(Track)]
pub(crate) struct ColliderState {
    /// The last valid shape.
    shape: Option<Arc<dyn ContactQuery>>,
    error: LastError,
}

/// Every collider during this step.
#[derive(Resource, Default)]
pub(crate) struct Colliders {
    obstacles: Vec<Obstacle>,
    scopes: Vec<Scope>,
}

impl Colliders {
    pub fn met_by<'a>(&'a self, step: &'a PoolStep) -> Obstacles<'a> {
        Obstacles { all: &self.obstacles, met: &step.colliders }
    }
}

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
    /// The entity with the `ParticleCollider`.
    pub collider: Entity,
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

pub(crate) fn configure(
    mut colliders: Query<
        (NameOrEntity, &ParticleCollider, &mut ColliderState),
        (Changed<ParticleCollider>, Without<AwaitsMesh>),
    >,
) {
    for (name, collider, mut state) in &mut colliders {
        let result = setting::validate(&mut collider.clone());
        let result = result.map(|()| state.shape = Some(contact::prepare(&collider.shape)));
        state.error.report(result.err(), format_args!("collider {name}"));
    }
}

/// Lists the colliders, and for each pool those that it meets.
pub(crate) fn collect(
    query: Query<(Entity, &ColliderState, &Track), With<ParticleCollider>>,
    mut pools: Query<(Entity, &mut PoolStep, &EmitterState, Option<&EffectPart>)>,
    layers: PartLayers,
    mut colliders: ResMut<Colliders>,
) {
    let Colliders { obstacles, scopes } = &mut *colliders;
    obstacles.clear();
    obstacles.extend(query.iter().filter_map(|(entity, state, track)| {
        let shape = state.shape.clone().filter(|_| track.to.scale.abs().min_element() > 1e-9)?;
        Some(Obstacle { id: entity.to_bits(), shape, from: track.from, to: track.to })
    }));
    obstacles.sort_unstable_by_key(|obstacle| Entity::from_bits(obstacle.id).index());
    scopes.clear();
    scopes.extend(obstacles.iter().map(|obstacle| layers.scope(Entity::from_bits(obstacle.id))));

    for (entity, mut step, state, part) in pools.iter_mut().filter(|pool| pool.1.is_active()) {
        let (layers, player) = (step.layers, EffectPart::player(part, entity));
        step.colliders.clear();
        if state.settings().collision.response != Response::Ignore {
            let met = (0..).zip(&*scopes).filter(|(_, scope)| scope.covers(layers, player));
            step.colliders.extend(met.map(|(index, _)| index));
        }
    }
}

/// Sends the step's messages. The dead have been marked, and are not yet removed.
pub(crate) fn report(
    mut pools: Query<(
        Entity,
        &Particles,
        &EmitterState,
        &mut PoolStep,
        Option<&EffectPart>,
        Option<&Members>,
    )>,
    mut hit_messages: MessageWriter<ParticleHit>,
    mut death_messages: MessageWriter<ParticleDied>,
) {
    for (emitter, pool, state, mut step, part, members) in &mut pools {
        let rule = state.settings().collision;
        if !step.is_active() || !(rule.report_hits || rule.report_deaths) {
            continue;
        }
        let (frame, columns) = (step.tick.pool_pose(), pool.columns());
        let source = |key| ParticleSource {
            effect: EffectPart::player(part, emitter),
            emitter,
            key,
            entity: members
                .zip(pool.index_of(key))
                .and_then(|(all, index)| Some(all.list.get(index)?.entity)),
        };
        let hits = step.hits.sorted();
        hit_messages.write_batch(hits.iter().filter(|_| rule.report_hits).map(|hit| ParticleHit {
            position: hit.position,
            normal: hit.normal,
            speed: hit.speed,
            collider: Entity::from_bits(hit.obstacle),
            source: source(hit.key),
        }));
        let dead = (0..pool.len())
            .take_while(|_| rule.report_deaths)
            .filter(|&index| Removal::is_dead(pool, index));
        death_messages.write_batch(dead.map(|index| {
            let key = columns.key[index];
            let hit = hits.binary_search_by_key(&key, |hit| hit.key).ok().map(|found| hits[found]);
            ParticleDied {
                position: frame.point(columns.position_of(index)),
                speed: hit
                    .map_or(frame.vector(columns.velocity_of(index)).length(), |hit| hit.speed),
                collider: hit.map(|hit| Entity::from_bits(hit.obstacle)),
                normal: hit.map(|hit| hit.normal),
                source: source(key),
            }
        }));
        hits.clear();
    }
}
