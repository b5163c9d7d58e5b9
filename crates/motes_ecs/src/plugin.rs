//! Wiring.

use bevy::prelude::*;
use motes_core::effect::*;

use crate::{
    Anchors, ClothState, EffectBurst, EffectModifiers, EffectParameters, EmitterState, Follows,
    FrameSystems, GpuOffer, Grab, Holds, Meter, MotesFrame, MotesSettings, MotesSystems, Particle,
    ParticleDied, ParticleEffect, ParticleHit, Playback, Spring, Viewers, asset, backend, burst,
    clock, cloth, collider, emitter, family, field, follow, fused, grab, instance, messages,
    meter::{self, timed},
    particle::{self, sync},
    playback, schedule, solve, spawn, spring, stages, structure, track,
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
            .init_resource::<GpuOffer>()
            .init_resource::<field::Fields>()
            .init_resource::<sync::LastGather>()
            .init_resource::<collider::Colliders>()
            .init_resource::<solve::Plan>()
            .init_resource::<Viewers>()
            .init_resource::<Meter>()
            .add_message::<EffectBurst>()
            .add_message::<ParticleHit>()
            .add_message::<ParticleDied>()
            .register_required_components::<Cloth, ClothState>()
            .register_required_components::<Structure, structure::StructureState>()
            .register_required_components::<ParticleCollider, collider::ColliderState>()
            .register_required_components::<Emitter, EmitterState>()
            .register_required_components::<ForceField, field::FieldState>()
            .register_type::<MotesSettings>()
            .register_type::<ParticleEffect>()
            .register_type::<EffectParameters>()
            .register_type::<EffectModifiers>()
            .register_type::<Backend>()
            .register_type::<Follows>()
            .register_type::<Playback>()
            .register_type::<Emitter>()
            .register_type::<Particle>()
            .register_type::<Billboard>()
            .register_type::<Solid>()
            .register_type::<Ribbon>()
            .register_type::<ParticleLights>()
            .register_type::<ForceField>()
            .register_type::<MotesLayers>()
            .register_type::<Cloth>()
            .register_type::<ClothSurface>()
            .register_type::<Anchors>()
            .register_type::<Structure>()
            .register_type::<Spring>()
            .register_type::<SpringLook>()
            .register_type::<Collision>()
            .register_type::<ParticleCollider>()
            .register_type::<Grab>()
            .add_observer(emitter::give_playback)
            .add_observer(emitter::remove_state)
            .add_observer(instance::remove_parts);
        asset::register(app);
        schedule::declare(app);

        let prepare = (
            (follow::follow, sync::adopt, cloth::find_anchors, playback::begin_runs).chain(),
            // Springs from code need their anchors tracked; those of structures have none.
            (spring::configure, track::follow, emitter::join_runs).chain(),
            (emitter::configure, cloth::configure, structure::configure).chain(),
            (sync::release, structure::build, spring::configure, sync::gather).chain(),
            (field::configure, collider::configure).chain(),
            (emitter::fit_looks, family::link, burst::deliver).chain(),
        );
        let publish = (
            (emitter::interpolate, track::show_motion, particle::draw, particle::place).chain(),
            (cloth::publish, spring::publish, playback::finish).chain(),
        );
        app.add_systems(
            MotesFrame,
            (
                (meter::reset, playback::release_holds, instance::apply_effects)
                    .chain()
                    .in_set(FrameSystems::Instantiate),
                backend::choose.in_set(FrameSystems::Choose),
                prepare.chain().in_set(FrameSystems::Prepare),
                (clock::seek, clock::run_steps).chain().in_set(FrameSystems::Step),
                publish.chain().in_set(FrameSystems::Publish),
            ),
        );

        // Each stage takes in what was written to `Particle` entities, and hands back what it
        // changed, so a system between two stages may work on either the entities or the pool.
        // With no such system, they are handed back once.
        let is_watched = |systems: Res<schedule::StepSystems>| systems.is_watched();
        let gather = || sync::gather.run_if(is_watched);
        let scatter = || sync::scatter.run_if(is_watched);
        let begin = (
            track::advance,
            emitter::configure,
            cloth::configure,
            sync::release,
            stages::begin_step,
            fused::choose,
        );
        let spawn = (begin.chain(), gather(), spawn::spawn, sync::spawn_entities);
        let force = (
            sync::gather,
            solve::plan,
            field::collect,
            stages::force,
            cloth::blow,
            grab::pull,
            scatter(),
        );
        let integrate = (
            gather(),
            collider::collect,
            fused::step,
            stages::integrate,
            cloth::aim_pins,
            solve::solve,
            scatter(),
        );
        let collide = (gather(), stages::collide, scatter());
        // An observer of `SpringBroke` may have written to a particle.
        let may_be_written = is_watched.or_else(any_with_component::<Spring>);
        let age = (sync::gather.run_if(may_be_written), stages::age, sync::scatter);
        let despawn = (
            gather(),
            stages::find_dead,
            family::hand_down,
            messages::report,
            sync::despawn_entities,
            stages::remove_dead,
        );
        schedule::add_to_step(
            app,
            (
                timed(MotesSystems::Spawn, spawn),
                timed(MotesSystems::Force, force),
                timed(MotesSystems::Integrate, integrate),
                timed(MotesSystems::Collide, collide),
                timed(MotesSystems::Age, age),
                timed(MotesSystems::Despawn, despawn),
            ),
        );
    }

    fn finish(&self, app: &mut App) {
        // `AssetPlugin` may have been added after this one.
        asset::register(app);
    }
}
