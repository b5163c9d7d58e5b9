//! Colliders in the scene.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::{
    Particles,
    contact::{self, ContactQuery, Crowd, Obstacle, Obstacles},
    effect::{ParticleCollider, Response},
    setting,
};

use crate::{
    EffectPart, EmitterState, LastError, Muted, PoolStep,
    instance::{PartLayers, Scope},
    track::Track,
};

/// On a cloth, a collider or a force field whose settings are still to come from an asset.
#[derive(Component, Debug, Default)]
pub struct AwaitsAsset;

/// A collider whose shape comes from a physics engine. A `ParticleCollider` beside it wins.
#[derive(Component, Debug)]
#[require(Track)]
pub struct ForeignCollider(pub Arc<dyn ContactQuery>);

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
    pub obstacles: Vec<Obstacle>,
    scopes: Vec<Scope>,
    /// The effect that each is only for, and its index, in order.
    owners: Vec<(Option<Entity>, u32)>,
    crowd: Crowd,
}

impl Colliders {
    pub fn met_by<'a>(&'a self, step: &'a PoolStep) -> Obstacles<'a> {
        let crowd = (self.obstacles.len() > Crowd::FEW).then_some(&self.crowd);
        Obstacles { all: &self.obstacles, met: &step.colliders, crowd }
    }
}

pub(crate) fn configure(
    mut colliders: Query<
        (NameOrEntity, &ParticleCollider, &mut ColliderState),
        (Changed<ParticleCollider>, Without<AwaitsAsset>),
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
    own: Query<(Entity, &ColliderState, &Track), (With<ParticleCollider>, Without<Muted>)>,
    foreign: Query<(Entity, &ForeignCollider, &Track), Without<ParticleCollider>>,
    mut pools: Query<(Entity, &mut PoolStep, &EmitterState, &Particles, Option<&EffectPart>)>,
    layers: PartLayers,
    mut colliders: ResMut<Colliders>,
) {
    let Colliders { obstacles, scopes, owners, crowd } = &mut *colliders;
    let own = own
        .iter()
        .filter_map(|(entity, state, track)| Some((entity, state.shape.as_ref()?, track)));
    let all = own.chain(foreign.iter().map(|(entity, shape, track)| (entity, &shape.0, track)));
    let solid = all.filter(|(.., track)| track.to.scale.abs().min_element() > 1e-9);
    obstacles.clear();
    obstacles.extend(solid.map(|(entity, shape, &Track { from, to, .. })| Obstacle {
        id: entity.to_bits(),
        shape: shape.clone(),
        from,
        to,
    }));
    obstacles.sort_unstable_by_key(|obstacle| Entity::from_bits(obstacle.id).index());
    scopes.clear();
    scopes.extend(obstacles.iter().map(|obstacle| layers.scope(Entity::from_bits(obstacle.id))));
    owners.clear();
    owners.extend(scopes.iter().map(|scope| scope.only_for).zip(0..));
    owners.sort_unstable();
    let owned_by = |owner: Option<Entity>| {
        let from = &owners[owners.partition_point(|it| it.0 < owner)..];
        from[..from.partition_point(|it| it.0 == owner)].iter().map(|it| it.1)
    };
    let shared = owned_by(None);
    if obstacles.len() > Crowd::FEW {
        crowd.update(obstacles);
    }

    for (entity, step, state, pool, part) in &mut pools {
        let (step, player) = (step.into_inner(), EffectPart::player(part, entity));
        if !step.is_active() {
            continue;
        }
        step.colliders.clear();
        let collides = state.settings().collision.response != Response::Ignore
            && (step.fused || !pool.is_empty() || state.remote.is_some());
        if !collides {
            continue;
        }
        let own = owned_by(Some(player));
        if shared.len() + own.len() > Crowd::FEW && state.remote.is_none() {
            // Pins and springs can pull a particle beyond where its own velocity would take it.
            let spare = if step.solved { 0.5 } else { 0.0 };
            crowd.near_pool(pool, &step.tick, spare, &mut step.colliders);
        } else {
            step.colliders.extend(shared.clone().chain(own));
            step.colliders.sort_unstable();
        }
        step.colliders.retain(|&index| scopes[index as usize].covers(step.layers, player));
    }
}
