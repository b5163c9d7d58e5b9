//! Makes a game's [avian3d](https://docs.rs/avian3d) colliders stop the particles and cloth of
//! [`bevy_motes`](https://docs.rs/bevy_motes).
//!
//! Depend on `bevy_motes`, and turn on its `avian3d` feature.

mod query;

use std::sync::Arc;

use avian3d::prelude::{Collider, ColliderDisabled, Sensor};
use bevy::prelude::*;
use motes_ecs::{ForeignCollider, FrameSystems, MotesFrame};

/// Mirrors each collider that is not a sensor and not disabled.
pub struct AvianCollidersPlugin;

impl Plugin for AvianCollidersPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(MotesFrame, (add, remove).chain().in_set(FrameSystems::Hold));
    }
}

fn add(
    colliders: Query<
        (Entity, &Collider),
        (
            Without<Sensor>,
            Without<ColliderDisabled>,
            Or<(Changed<Collider>, Without<ForeignCollider>)>,
        ),
    >,
    mut commands: Commands,
) {
    for (entity, collider) in &colliders {
        commands.entity(entity).try_insert(ForeignCollider(Arc::new(query::Solid::of(collider))));
    }
}

fn remove(
    stale: Query<
        Entity,
        (With<ForeignCollider>, Or<(Without<Collider>, With<Sensor>, With<ColliderDisabled>)>),
    >,
    mut commands: Commands,
) {
    for entity in &stale {
        commands.entity(entity).try_remove::<ForeignCollider>();
    }
}
