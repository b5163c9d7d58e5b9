//! Force fields in the scene.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::{
    collision::Scope,
    effect::ForceField,
    format,
    program::{ForceFields, PlacedField},
    script::{Call, field_formula},
    vary::Drivers,
};

use super::{
    markers::AwaitsAsset,
    pose_history::PoseHistory,
    targets::{TargetPaths, Targets},
};
use crate::{
    effect::{Muted, Order, PartLayers},
    error_log::LastError,
    seekers::Stepping,
    settings::MotesSettings,
};

#[derive(Component, Default)]
#[require(PoseHistory)]
pub(crate) struct FieldState {
    /// The last valid settings.
    valid: Option<ForceField>,
    formulas: Option<Arc<(Call, Drivers)>>,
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
        let result =
            format::validate(&mut field).and_then(|()| field_formula(&field)).map(|call| {
                state.formulas = call.map(|call| Arc::new((call, field.drivers.clone())));
                state.valid = Some(field);
            });
        state.error.report(result.err(), format_args!("force field {name}"));
    }
}

/// Lists the step's force fields, and updates their broad phase.
pub(crate) fn collect(
    mut query: Query<
        (Entity, &mut FieldState, &PoseHistory, Option<&Targets>),
        (With<ForceField>, Without<Muted>),
    >,
    layers: PartLayers,
    paths: TargetPaths,
    settings: Res<MotesSettings>,
    stepping: Stepping,
    mut fields: ResMut<SceneFields>,
    mut listed: Local<Vec<(Order, Entity, Scope, f64)>>,
) {
    if stepping.visits_all() {
        listed.clear();
        for (entity, mut state, ..) in &mut query {
            listed.push((layers.order(entity), entity, layers.scope(entity), state.age));
            if !stepping.is_seek() {
                state.age += 1.0 / f64::from(settings.steps_a_second());
            }
        }
        // Sums of floats depend on their order, and a query's order depends on other components.
        listed.sort_unstable_by_key(|&(order, ..)| order);
    } else {
        listed.retain(|&(_, _, scope, _)| stepping.is_within(scope));
    }
    fields.0.update(listed.iter().filter_map(|&(_, entity, scope, age)| {
        let (_, state, &PoseHistory { to: pose, .. }, targets) = query.get(entity).ok()?;
        let field = state.valid.as_ref()?;
        let (force, volume) = (field.force.clone(), field.volume(&pose));
        let target = targets.and_then(|it| paths.of(*it.0.last()?));
        Some(PlacedField {
            force,
            pose,
            volume,
            age,
            scope,
            target,
            formulas: state.formulas.clone(),
        })
    }));
}
