//! Wiring.

use bevy::prelude::*;
use motes_core::effect::{Billboard, Emitter, ForceField, MotesLayers, Solid};

use crate::{
    EffectParameters, EmitterState, FrameSystems, Holds, MotesFrame, MotesSettings, MotesStep,
    MotesSystems, Particle, ParticleEffect, Playback, asset, clock, emitter, field, instance,
    particle::{self, sync},
    playback, schedule, stages, track,
};

/// Simulates effects. It needs only Bevy's task pools and time.
#[derive(Default)]
pub struct SimulationPlugin {
    /// The settings to start with.
    pub settings: MotesSettings,
}

impl Plugin for SimulationPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.settings.clone())
            .init_resource::<clock::StepClock>()
            .init_resource::<Holds>()
            .init_resource::<field::Fields>()
            .init_resource::<sync::LastGather>()
            .register_required_components::<Emitter, EmitterState>()
            .register_required_components::<ForceField, field::FieldState>()
            .register_type::<MotesSettings>()
            .register_type::<ParticleEffect>()
            .register_type::<EffectParameters>()
            .register_type::<Playback>()
            .register_type::<Emitter>()
            .register_type::<Particle>()
            .register_type::<Billboard>()
            .register_type::<Solid>()
            .register_type::<ForceField>()
            .register_type::<MotesLayers>()
            .add_observer(emitter::give_playback)
            .add_observer(emitter::remove_state)
            .add_observer(instance::remove_parts);
        asset::register(app);
        schedule::declare(app);

        app.add_systems(
            MotesFrame,
            (
                instance::apply_effects.in_set(FrameSystems::Instantiate),
                (
                    sync::adopt,
                    track::follow,
                    playback::begin_runs,
                    emitter::join_runs,
                    emitter::configure,
                    sync::release,
                    sync::gather,
                    field::configure,
                )
                    .chain()
                    .in_set(FrameSystems::Prepare),
                clock::run_steps.in_set(FrameSystems::Step),
                (emitter::interpolate, particle::place, playback::finish)
                    .chain()
                    .in_set(FrameSystems::Publish),
            ),
        );

        // Each stage takes in what was written to `Particle` entities, and hands back what it
        // changed, so a system between two stages may work on either the entities or the pool.
        app.add_systems(
            MotesStep,
            (
                (
                    track::advance,
                    emitter::configure,
                    sync::release,
                    stages::begin_step,
                    sync::gather,
                    stages::spawn,
                    sync::spawn_entities,
                )
                    .chain()
                    .in_set(MotesSystems::Spawn),
                (sync::gather, field::collect, stages::force, sync::scatter)
                    .chain()
                    .in_set(MotesSystems::Force),
                (sync::gather, stages::integrate, sync::scatter)
                    .chain()
                    .in_set(MotesSystems::Integrate),
                (sync::gather, stages::collide).chain().in_set(MotesSystems::Collide),
                (sync::gather, stages::age, sync::scatter).chain().in_set(MotesSystems::Age),
                (sync::gather, stages::find_dead, sync::despawn_entities, stages::remove_dead)
                    .chain()
                    .in_set(MotesSystems::Despawn),
            ),
        );
    }

    fn finish(&self, app: &mut App) {
        // `AssetPlugin` may have been added after this one.
        asset::register(app);
    }
}
