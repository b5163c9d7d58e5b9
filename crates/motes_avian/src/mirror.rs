//! Keeps Motes's view of avian's colliders and layers up to date.

use std::{marker::PhantomData, sync::Arc};

use bevy::prelude::*;
use motes_core::collision::{ContactQuery, PhysicsLayers};
use motes_ecs::{ForeignCollider, FrameSystems, MotesFrame};

/// The components of avian2d, or of avian3d.
pub(crate) trait Engine: Send + Sync + 'static {
    type Collider: Component;
    type Layers: Component;
    type Sensor: Component;
    type Disabled: Component;

    fn shape(collider: &Self::Collider) -> Arc<dyn ContactQuery>;
    fn layers(layers: &Self::Layers) -> PhysicsLayers;
}

macro_rules! engine {
    ($name:ident, $avian:ident, $shape:path) => {
        pub(crate) struct $name;

        impl Engine for $name {
            type Collider = $avian::prelude::Collider;
            type Layers = $avian::prelude::CollisionLayers;
            type Sensor = $avian::prelude::Sensor;
            type Disabled = $avian::prelude::ColliderDisabled;

            fn shape(collider: &Self::Collider) -> Arc<dyn ContactQuery> {
                Arc::new($shape(collider))
            }

            fn layers(layers: &Self::Layers) -> PhysicsLayers {
                PhysicsLayers { memberships: layers.memberships.0, filters: layers.filters.0 }
            }
        }
    };
}

#[cfg(feature = "2d")]
engine!(Avian2d, avian2d, crate::prism::Prism::of);
#[cfg(feature = "3d")]
engine!(Avian3d, avian3d, crate::solid::Solid::of);

/// On an entity whose `ForeignCollider` is of this engine.
#[derive(Component)]
struct Mirrored<E: Engine>(PhantomData<E>);

pub(crate) fn register<E: Engine>(app: &mut App) {
    let systems = (add::<E>, remove::<E>, copy_layers::<E>).chain();
    app.add_systems(MotesFrame, systems.in_set(FrameSystems::Hold));
    app.add_observer(|removed: On<Remove, E::Layers>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<PhysicsLayers>();
    });
}

fn add<E: Engine>(
    colliders: Query<
        (Entity, &E::Collider),
        (
            Without<E::Sensor>,
            Without<E::Disabled>,
            Or<(Changed<E::Collider>, Without<Mirrored<E>>)>,
        ),
    >,
    mut commands: Commands,
) {
    for (entity, collider) in &colliders {
        commands
            .entity(entity)
            .try_insert((ForeignCollider(E::shape(collider)), Mirrored::<E>(PhantomData)));
    }
}

fn remove<E: Engine>(
    stale: Query<
        Entity,
        (With<Mirrored<E>>, Or<(Without<E::Collider>, With<E::Sensor>, With<E::Disabled>)>),
    >,
    mut commands: Commands,
) {
    for entity in &stale {
        commands.entity(entity).try_remove::<(ForeignCollider, Mirrored<E>)>();
    }
}

fn copy_layers<E: Engine>(
    changed: Query<(Entity, &E::Layers), Changed<E::Layers>>,
    mut commands: Commands,
) {
    for (entity, layers) in &changed {
        commands.entity(entity).try_insert(E::layers(layers));
    }
}
