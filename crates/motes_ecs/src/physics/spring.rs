//! Springs between entities.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};
use motes_core::{
    effect::{RestLength, SpringSettings},
    format,
};

use crate::{effect::Prewarming, entities::Particle, error_log::LastError, scene::PoseHistory};

/// Joins two entities, of which at least one is a [`Particle`]. Any other is an anchor, which the
/// spring does not move.
///
/// It is an entity of its own, and is despawned when either end is, or when it breaks. While an end
/// is `Disabled` it does not pull and is not drawn. A `SpringLook` beside it draws it.
#[derive(Component, Debug, Clone, PartialEq, Reflect)]
#[reflect(Component)]
#[require(SpringState, Transform)]
#[non_exhaustive]
pub struct Spring {
    /// What it joins.
    #[entities]
    pub ends: [Entity; 2],
    /// Where it is fixed to an end that is an anchor, in that entity's frame.
    pub anchor_offset: Vec3,
    /// How it pulls.
    pub settings: SpringSettings,
    /// The distance between its ends when it first pulled. It is here so that a copy keeps it.
    placed_length: Option<f32>,
    /// The ends that that was measured between.
    #[entities]
    placed_ends: [Entity; 2],
}

impl Spring {
    /// A spring of 100 N/u that is at rest where its ends start.
    pub fn new(a: Entity, b: Entity) -> Self {
        let ends = [a, b];
        Self {
            ends,
            anchor_offset: Vec3::ZERO,
            settings: default(),
            placed_length: None,
            placed_ends: ends,
        }
    }

    /// Sets the force for each unit of stretch. Infinity makes a rod.
    pub fn with_stiffness(mut self, stiffness: f32) -> Self {
        self.settings.stiffness = stiffness;
        self
    }

    /// Sets the force for each unit a second at which its length changes.
    pub fn with_damping(mut self, damping: f32) -> Self {
        self.settings.damping = damping;
        self
    }

    /// Sets its length at rest.
    pub fn with_rest_length(mut self, length: f32) -> Self {
        self.settings.rest_length = RestLength::Exactly(length);
        self
    }

    /// Makes it break when stretched or squeezed by this fraction of its length at rest.
    pub fn with_breaking_strain(mut self, strain: f32) -> Self {
        self.settings.breaking_strain = strain;
        self
    }

    /// Sets all of its [`settings`](Self::settings).
    pub fn with_settings(self, settings: SpringSettings) -> Self {
        Self { settings, ..self }
    }

    /// Sets [`anchor_offset`](Self::anchor_offset).
    pub fn with_anchor_offset(self, anchor_offset: Vec3) -> Self {
        Self { anchor_offset, ..self }
    }
}

/// Triggered on a [`Spring`] that has reached its breaking strain, just before it is despawned.
#[derive(EntityEvent, Debug, Clone)]
#[non_exhaustive]
pub struct SpringBroke {
    /// The spring.
    pub entity: Entity,
    /// What it joined.
    pub ends: [Entity; 2],
}

/// The running state of a spring.
#[derive(Component, Debug, Default)]
pub struct SpringState {
    /// The last valid spring.
    pub(crate) valid: Option<Spring>,
    /// The distance between its ends when it first pulled.
    pub(crate) placed_length: Option<f32>,
    /// Springs are solved in the order that they were made, which an entity's id does not tell.
    pub(crate) serial: u64,
    /// How near it is to breaking, from 0 to 1.
    pub load: f32,
    /// Where its ends are drawn in this frame, in the world.
    pub drawn: Option<[Vec3; 2]>,
    error: LastError,
}

impl SpringState {
    /// Adds `offset` to every position in the world that it keeps.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.drawn = self.drawn.map(|ends| ends.map(|end| end + offset));
    }
}

pub(crate) fn configure(
    mut springs: Query<(NameOrEntity, &Spring, &mut SpringState), Changed<Spring>>,
    untracked: Query<(), (Without<Particle>, Without<PoseHistory>, Allow<Disabled>)>,
    mut serial: Local<u64>,
    mut commands: Commands,
) {
    for (name, spring, mut state) in &mut springs {
        let result = format::validate(&mut spring.settings.clone()).map(|()| {
            let old = state.valid.replace(spring.clone());
            if old.is_none_or(|old| old.ends != spring.ends) {
                *serial += 1;
                (state.serial, state.placed_length) =
                    (*serial, spring.placed_length.filter(|_| spring.placed_ends == spring.ends));
            }
        });
        state.error.report(result.err(), format_args!("spring {name}"));
        for end in spring.ends.into_iter().filter(|&end| untracked.contains(end)) {
            commands.entity(end).try_insert_if_new(PoseHistory::default());
        }
    }
}

/// Notes where each spring is drawn and how long it was placed, and despawns those that have lost an end.
pub(crate) fn publish(
    mut springs: Query<(Entity, &mut Spring, &mut SpringState, Option<&ChildOf>)>,
    prewarming: Query<(), With<Prewarming>>,
    ends: Query<(Has<Particle>, Has<Disabled>, Option<&GlobalTransform>, Option<&PoseHistory>)>,
    mut commands: Commands,
) {
    for (entity, mut spring, mut state, parent) in &mut springs {
        if let Some(valid) = &state.valid {
            let spring = spring.bypass_change_detection();
            (spring.placed_length, spring.placed_ends) = (state.placed_length, valid.ends);
        }
        let Ok(both) = ends.get_many(spring.ends) else {
            commands.entity(entity).try_despawn();
            state.drawn = None;
            continue;
        };
        let [a, b] = both.map(|(is_particle, is_disabled, global, poses)| {
            if is_disabled {
                None
            } else if is_particle {
                global.map(GlobalTransform::translation)
            } else {
                poses.map(|poses| poses.now.point(spring.anchor_offset))
            }
        });
        let is_hidden = parent.is_some_and(|parent| prewarming.contains(parent.parent()));
        state.drawn = a.zip(b).filter(|_| !is_hidden).map(Into::into);
    }
}
