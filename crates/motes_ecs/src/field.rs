//! Force fields in the scene.

use bevy::prelude::*;
use motes_core::{
    Pose,
    effect::{Force, ForceField},
    setting,
    step::PlacedForce,
};

use crate::{
    MotesSettings, PoolStep,
    instance::{PartLayers, Scope},
    report::LastError,
    track::Track,
};

#[derive(Component, Default)]
#[require(Track)]
pub(crate) struct FieldState {
    /// The last valid force.
    force: Option<Force>,
    /// Seconds since it was spawned.
    age: f64,
    error: LastError,
}

struct Field {
    entity: Entity,
    force: Force,
    pose: Pose,
    age: f64,
    scope: Scope,
}

/// Every force field during this step.
#[derive(Resource, Default)]
pub(crate) struct Fields(Vec<Field>);

impl Fields {
    /// The fields that act on a pool which `player` plays.
    pub fn on<'a>(
        &'a self,
        step: &PoolStep,
        player: Entity,
    ) -> impl Iterator<Item = PlacedForce<'a>> + use<'a> {
        let (layers, time) = (step.layers, step.time());
        (self.0.iter()).filter(move |field| field.scope.covers(layers, player)).map(move |field| {
            PlacedForce {
                force: &field.force,
                pose: &field.pose,
                time: if field.scope.only_for.is_some() { time } else { field.age },
                phase_offset: 0.0,
            }
        })
    }
}

pub(crate) fn configure(
    mut fields: Query<(NameOrEntity, &ForceField, &mut FieldState), Changed<ForceField>>,
) {
    for (name, field, mut state) in &mut fields {
        let mut field = field.clone();
        let result = setting::validate(&mut field).map(|()| state.force = Some(field.force));
        state.error.report(result.err(), format_args!("force field {name}"));
    }
}

pub(crate) fn collect(
    mut query: Query<(Entity, &mut FieldState, &Track), With<ForceField>>,
    layers: PartLayers,
    settings: Res<MotesSettings>,
    mut fields: ResMut<Fields>,
) {
    fields.0.clear();
    for (entity, mut state, track) in &mut query {
        let age = state.age;
        state.age += 1.0 / f64::from(settings.steps_a_second());
        fields.0.extend(state.force.clone().map(|force| Field {
            entity,
            force,
            pose: track.to,
            age,
            scope: layers.scope(entity),
        }));
    }
    // Sums of floats depend on their order, and a query's order depends on other components.
    fields.0.sort_unstable_by_key(|field| field.entity.index());
}
