//! Force fields in the scene.

use bevy::prelude::*;
use motes_core::{
    Pose,
    effect::{Force, ForceField, MotesLayers},
    setting,
    step::PlacedForce,
};

use crate::{
    EffectPart, MotesSettings, PoolStep, instance::PartLayers, report::LastError, track::Track,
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

/// On a part of an effect that acts only on its own instance.
#[derive(Component)]
pub(crate) struct OwnEffectOnly;

struct Field {
    entity: Entity,
    force: Force,
    pose: Pose,
    age: f64,
    layers: MotesLayers,
    only_for: Option<Entity>,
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
        (self.0.iter())
            .filter(move |field| field.layers.intersects(layers))
            .filter(move |field| field.only_for.is_none_or(|only| only == player))
            .map(move |field| PlacedForce {
                force: &field.force,
                pose: &field.pose,
                time: if field.only_for.is_some() { time } else { field.age },
                phase_offset: 0.0,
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
    mut query: Query<
        (Entity, &mut FieldState, &Track, Option<&EffectPart>, Has<OwnEffectOnly>),
        With<ForceField>,
    >,
    layers: PartLayers,
    settings: Res<MotesSettings>,
    mut fields: ResMut<Fields>,
) {
    fields.0.clear();
    for (entity, mut state, track, part, own_only) in &mut query {
        let age = state.age;
        state.age += 1.0 / f64::from(settings.steps_a_second());
        fields.0.extend(state.force.clone().map(|force| Field {
            entity,
            force,
            pose: track.to,
            age,
            layers: layers.of(entity, part),
            only_for: part.filter(|_| own_only).map(EffectPart::effect),
        }));
    }
    // Sums of floats depend on their order, and a query's order depends on other components.
    fields.0.sort_unstable_by_key(|field| field.entity.index());
}
