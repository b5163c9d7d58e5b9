//! Force fields in the scene.

use bevy::prelude::*;
use motes_core::{
    effect::ForceField,
    format,
    program::{ForceFields, PlacedField},
};

use super::{markers::AwaitsAsset, pose_history::PoseHistory};
use crate::{
    clock::StepClock,
    effect::{Muted, PartLayers},
    error_log::LastError,
    settings::MotesSettings,
};

#[derive(Component, Default)]
#[require(PoseHistory)]
pub(crate) struct FieldState {
    /// The last valid settings.
    valid: Option<ForceField>,
    /// Seconds since it was spawned.
    age: f64,
    error: LastError,
}

/// Every force field during this step.
#[derive(Resource, Default, Deref)]
pub(crate) struct SceneFields(ForceFields);

pub(crate) fn configure(
    mut fields: Query<
        (NameOrEntity, &ForceField, &mut FieldState),
        (Changed<ForceField>, Without<AwaitsAsset>),
    >,
) {
    for (name, field, mut state) in &mut fields {
        let mut field = field.clone();
        let result = format::validate(&mut field).map(|()| state.valid = Some(field));
        state.error.report(result.err(), format_args!("force field {name}"));
    }
}

/// Lists the step's force fields, and updates their broad phase.
pub(crate) fn collect(
    mut query: Query<(Entity, &mut FieldState, &PoseHistory), (With<ForceField>, Without<Muted>)>,
    layers: PartLayers,
    settings: Res<MotesSettings>,
    clock: Res<StepClock>,
    mut fields: ResMut<SceneFields>,
    mut placed: Local<Vec<((u32, usize, u32), PlacedField)>>,
) {
    for (entity, mut state, poses) in &mut query {
        let age = state.age;
        if !clock.seeking {
            state.age += 1.0 / f64::from(settings.steps_a_second());
        }
        if let Some(field) = &state.valid {
            let (force, pose, scope) = (field.force.clone(), poses.to, layers.scope(entity));
            placed.push((
                layers.order(entity),
                PlacedField { force, pose, volume: field.volume(&pose), age, scope },
            ));
        }
    }
    // Sums of floats depend on their order, and a query's order depends on other components.
    placed.sort_unstable_by_key(|(order, _)| *order);
    fields.0.update(placed.drain(..).map(|(_, field)| field));
}
