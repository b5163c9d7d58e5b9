//! Colliders in the scene.

use std::sync::Arc;

use bevy::{ecs::query::QueryData, prelude::*};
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

/// The triangles of a model: those that a `ParticleCollider` names, or those of one mesh of a level. They take
/// the place of a [`ForeignCollider`] beside them.
#[derive(Component, Debug)]
#[require(PoseHistory)]
pub struct ModelShape {
    /// In the entity's frame.
    pub shape: Arc<dyn ContactQuery>,
    /// The entity whose layers it has.
    pub layers_of: Entity,
}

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
        let result = result.map(|()| state.shape = collision::prepare(&collider.shape));
        state.error.report(result.err(), format_args!("collider {name}"));
    }
}

/// The places that an entity's shape can come from.
#[derive(QueryData)]
pub(crate) struct ShapeSources {
    entity: Entity,
    is_own: Has<ParticleCollider>,
    any: AnyOf<(&'static ColliderState, &'static ModelShape, &'static ForeignCollider)>,
}

impl<'w> ShapeSourcesItem<'w, '_> {
    pub fn shape(&self) -> Option<&'w Arc<dyn ContactQuery>> {
        let (own, model, foreign) = self.any;
        let own = own.and_then(|it| it.shape.as_ref()).filter(|_| self.is_own);
        own.or(model.map(|it| &it.shape)).or(foreign.filter(|_| !self.is_own).map(|it| &it.0))
    }

    pub fn scope(&self, layers: &PartLayers) -> Scope {
        match self.any {
            _ if self.is_own => layers.scope(self.entity),
            (_, Some(model), _) if !layers.has_own(self.entity) => layers.scope(model.layers_of),
            (_, None, Some(_)) => {
                Scope { physics: Some(layers.physics(self.entity)), ..layers.scope(self.entity) }
            }
            _ => layers.scope(self.entity),
        }
    }
}

/// Lists the step's colliders, and updates their broad phase.
pub(crate) fn collect(
    query: Query<(ShapeSources, &PoseHistory), Without<Muted>>,
    layers: PartLayers,
    stepping: Stepping,
    mut colliders: ResMut<SceneColliders>,
    mut listed: Local<Vec<(Order, Entity, Scope)>>,
    mut proxies: Local<Vec<Proxy>>,
) {
    if stepping.visits_all() {
        listed.clear();
        listed.extend(
            query.iter().map(|(it, _)| (layers.order(it.entity), it.entity, it.scope(&layers))),
        );
        // Ties between hits go to the first collider, and a query's order depends on other components.
        listed.sort_unstable_by_key(|&(order, ..)| order);
    } else {
        listed.retain(|&(.., scope)| stepping.is_within(scope));
    }
    let Colliders { all, broad_phase } = &mut colliders.0;
    all.clear();
    proxies.clear();
    for &(_, entity, scope) in &*listed {
        let Ok((sources, poses)) = query.get(entity) else { continue };
        let Some((shape, to)) = sources.shape().zip(poses.to.thickened()) else { continue };
        let from = poses.from.thickened().unwrap_or(to);
        let collider = Collider { id: entity.to_bits(), shape: shape.clone(), from, to };
        proxies.push(Proxy { aabb: collider.swept_box(), scope });
        all.push(collider);
    }
    broad_phase.update(proxies.iter().copied());
}
