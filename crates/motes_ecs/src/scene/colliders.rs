//! Colliders in the scene.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::{
    collision::{self, Collider, Colliders, ContactQuery, Proxy, Scope},
    effect::ParticleCollider,
    format,
};

use super::{markers::AwaitsAsset, pose_history::PoseHistory};
use crate::{
    effect::{Muted, Order, PartLayers},
    error_log::LastError,
    seekers::Stepping,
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
    query: Query<
        (Entity, Has<ParticleCollider>, AnyOf<(&ColliderState, &ForeignCollider)>, &PoseHistory),
        Without<Muted>,
    >,
    layers: PartLayers,
    stepping: Stepping,
    mut colliders: ResMut<SceneColliders>,
    mut listed: Local<Vec<(Order, Entity, Scope)>>,
    mut proxies: Local<Vec<Proxy>>,
) {
    if stepping.visits_all() {
        listed.clear();
        listed.extend(query.iter().map(|(it, ..)| (layers.order(it), it, layers.scope(it))));
        // Ties between hits go to the first collider, and a query's order depends on other components.
        listed.sort_unstable_by_key(|&(order, ..)| order);
    } else {
        listed.retain(|&(.., scope)| stepping.is_within(scope));
    }
    let Colliders { all, broad_phase } = &mut colliders.0;
    all.clear();
    proxies.clear();
    for &(_, entity, scope) in &*listed {
        let Ok((_, is_own, (own, foreign), poses)) = query.get(entity) else { continue };
        let shape =
            if is_own { own.and_then(|it| it.shape.as_ref()) } else { foreign.map(|it| &it.0) };
        let Some((shape, to)) = shape.zip(poses.to.thickened()) else { continue };
        let from = poses.from.thickened().unwrap_or(to);
        let collider = Collider { id: entity.to_bits(), shape: shape.clone(), from, to };
        proxies.push(Proxy { aabb: collider.swept_box(), scope });
        all.push(collider);
    }
    broad_phase.update(proxies.iter().copied());
}
