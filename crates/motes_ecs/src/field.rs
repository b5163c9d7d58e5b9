//! Force fields in the scene.

use bevy::prelude::*;
use motes_core::{
    Pose,
    effect::{Force, ForceField},
    setting,
    step::{PlacedForce, Zone},
};

use crate::{
    AwaitsAsset, MotesSettings, Muted, PoolStep,
    clock::StepClock,
    instance::{PartLayers, Scope},
    report::LastError,
    track::Track,
};

#[derive(Component, Default)]
#[require(Track)]
pub(crate) struct FieldState {
    /// The last valid settings.
    valid: Option<ForceField>,
    /// Seconds since it was spawned.
    age: f64,
    error: LastError,
}

struct Field {
    entity: Entity,
    force: Force,
    pose: Pose,
    zone: Option<Zone>,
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
        let (layers, time, scale) = (step.layers, step.time(), step.tick.scale);
        (self.0.iter()).filter(move |field| field.scope.covers(layers, player)).map(move |field| {
            PlacedForce {
                force: &field.force,
                pose: &field.pose,
                time: if field.scope.only_for.is_some() { time } else { field.age },
                phase_offset: 0.0,
                scale: if field.scope.only_for.is_some() { scale } else { 1.0 },
                zone: field.zone.as_ref(),
            }
        })
    }
}

pub(crate) fn configure(
    mut fields: Query<
        (NameOrEntity, &ForceField, &mut FieldState),
        (Changed<ForceField>, Without<AwaitsAsset>),
    >,
) {
    for (name, field, mut state) in &mut fields {
        let mut field = field.clone();
        let result = setting::validate(&mut field).map(|()| state.valid = Some(field));
        state.error.report(result.err(), format_args!("force field {name}"));
    }
}

pub(crate) fn collect(
    mut query: Query<(Entity, &mut FieldState, &Track), (With<ForceField>, Without<Muted>)>,
    layers: PartLayers,
    (settings, clock): (Res<MotesSettings>, Res<StepClock>),
    mut fields: ResMut<Fields>,
) {
    fields.0.clear();
    for (entity, mut state, track) in &mut query {
        let age = state.age;
        if !clock.seeking {
            state.age += 1.0 / f64::from(settings.steps_a_second());
        }
        fields.0.extend(state.valid.as_ref().map(|field| Field {
            entity,
            force: field.force.clone(),
            zone: Zone::of(field, &track.to),
            pose: track.to,
            age,
            scope: layers.scope(entity),
        }));
    }
    // Sums of floats depend on their order, and a query's order depends on other components.
    fields.0.sort_unstable_by_key(|field| field.entity.index());
}
