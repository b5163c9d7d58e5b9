//! Colliders in the scene.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::{
    collision::{self, Collider, Colliders, ContactQuery, Proxy},
    effect::ParticleCollider,
    format,
};

use super::{markers::AwaitsAsset, pose_history::PoseHistory};
use crate::{
    effect::{Muted, PartLayers},
    error_log::LastError,
};

/// A collider whose shape comes from a physics engine. A `ParticleCollider` beside it wins.
#[derive(Component, Debug)]
#[require(PoseHistory)]
pub struct ForeignCollider(pub Arc<dyn ContactQuery>);

#[derive(Component, Default)]
#[require(PoseHistory)]
pub(crate) struct ColliderState {
    /// The last valid shape.
    shape: Option<Arc<dyn ContactQuery>>,
    error: LastError,
}

/// Every collider during this step.
#[derive(Resource, Default, Deref)]
pub(crate) struct SceneColliders(Colliders);

pub(crate) fn configure(
    mut colliders: Query<
        (NameOrEntity, &ParticleCollider, &mut ColliderState),
        (Changed<ParticleCollider>, Without<AwaitsAsset>),
    >,
) {
    for (name, collider, mut state) in &mut colliders {
        let result = format::validate(&mut collider.clone());
        let result = result.map(|()| state.shape = Some(collision::prepare(&collider.shape)));
        state.error.report(result.err(), format_args!("collider {name}"));
    }
}

/// Lists the step's colliders, and updates their broad phase.
pub(crate) fn collect(
    own: Query<(Entity, &ColliderState, &PoseHistory), (With<ParticleCollider>, Without<Muted>)>,
    foreign: Query<(Entity, &ForeignCollider, &PoseHistory), Without<ParticleCollider>>,
    layers: PartLayers,
    mut colliders: ResMut<SceneColliders>,
    mut proxies: Local<Vec<Proxy>>,
) {
    let Colliders { all, broad_phase } = &mut colliders.0;
    let own = own
        .iter()
        .filter_map(|(entity, state, poses)| Some((entity, state.shape.as_ref()?, poses)));
    let foreign = foreign.iter().map(|(entity, shape, poses)| (entity, &shape.0, poses));
    all.clear();
    for (entity, shape, &PoseHistory { from, to, .. }) in own.chain(foreign) {
        if let Some(to) = to.thickened() {
            let from = from.thickened().unwrap_or(to);
            all.push(Collider { id: entity.to_bits(), shape: shape.clone(), from, to });
        }
    }
    // Ties between hits go to the first collider, and a query's order depends on other components.
    all.sort_unstable_by_key(|collider| Entity::from_bits(collider.id).index());
    proxies.clear();
    proxies.extend(all.iter().map(|collider| Proxy {
        aabb: collider.swept_box(),
        scope: layers.scope(Entity::from_bits(collider.id)),
    }));
    broad_phase.update(proxies.iter().copied());
}
