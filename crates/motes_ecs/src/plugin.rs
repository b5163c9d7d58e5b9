//! Wiring: the order of a frame, and of a step.

use bevy::prelude::*;
use motes_core::{dynamics::cloth::TopologyCache, effect::*, step::Phase};

use crate::{
    clock::{FixedTicks, StepClock},
    copies, disabling,
    effect::{
        self, EffectModifiers, EffectParameters, EffectPart, Holds, OwnEffectOnly, ParticleEffect,
        Playback,
    },
    entities::{EmittedBy, Particle, ParticleEntities, hand_spawned, list, place, sync},
    instance,
    meter::{self, Meter},
    physics::{ClothState, Grab, Spring, cloth, grab, islands, solve, spring, structure},
    pool::{
        self, EffectBurst, EmitterState, Follows, GpuOffer, admission, backend, burst, emitter,
        follow, lifecycle, sub_emitter, surface,
    },
    scene::{
        AnchorPart, Anchors, Animated, Attached, Rig, SceneColliders, SceneFields, Targets,
        Transient, Viewers, attachments, colliders, force_fields, pose_history, targets,
    },
    schedule::{self, FrameSystems, MotesFrame, MotesSystems, MotesUpdate},
    seekers::{Seekers, visits},
    settings::MotesSettings,
    step::{
        ParticleDied, ParticleHit, begin, frame, messages,
        runner::resume,
        seek, spawn, unseen,
        watchers::{Watchers, add_stage, is_watched_before},
    },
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
            .init_resource::<StepClock>()
            .init_resource::<Seekers>()
            .init_resource::<Holds>()
            .init_resource::<GpuOffer>()
            .init_resource::<SceneFields>()
            .init_resource::<sync::LastGather>()
            .init_resource::<SceneColliders>()
            .init_resource::<islands::Islands>()
            .init_resource::<Watchers>()
            .init_resource::<TopologyCache>()
            .init_resource::<Viewers>()
            .init_resource::<Meter>()
            .add_message::<EffectBurst>()
            .add_message::<ParticleHit>()
            .add_message::<ParticleDied>()
            .register_required_components::<Cloth, ClothState>()
            .register_required_components::<Structure, structure::StructureState>()
            .register_required_components::<ParticleCollider, colliders::ColliderState>()
            .register_required_components::<Emitter, EmitterState>()
            .register_required_components::<ForceField, force_fields::FieldState>()
            .register_type::<MotesSettings>()
            .register_type::<ParticleEffect>()
            .register_type::<EffectParameters>()
            .register_type::<EffectModifiers>()
            .register_type::<EffectPart>()
            .register_type::<OwnEffectOnly>()
            .register_type::<EmittedBy>()
            .register_type::<Transient>()
            .register_type::<unseen::Unseen>()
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
            .register_type::<AnchorPart>()
            .register_type::<Structure>()
            .register_type::<Spring>()
            .register_type::<SpringLook>()
            .register_type::<Collision>()
            .register_type::<ParticleCollider>()
            .register_type::<Grab>()
            .add_observer(lifecycle::give_playback)
            .add_observer(copies::adopt_part)
            .add_observer(emitter::remove_state)
            .add_observer(cloth::remove_state)
            .add_observer(structure::remove_state)
            .add_observer(list::remove_with_pool)
            .add_observer(effect::remove_parts);
        disabling::register(app);
        effect::register_asset(app);
        FixedTicks::register(app);
        schedule::declare(app);
        add_frame(app);
        add_step(app);
    }

    fn finish(&self, app: &mut App) {
        effect::finish_asset(app);
    }
}

fn add_frame(app: &mut App) {
    let instantiate = (
        (meter::reset, effect::release_holds, copies::despawn_copies).chain(),
        (instance::apply_assets, instance::apply_parameters, unseen::mark).chain(),
    );
    let prepare = (
        unseen::pause_or_resume,
        (follow::follow, hand_spawned::adopt, cloth::find_anchors, effect::begin_runs).chain(),
        (targets::mark, targets::find, attachments::find, attachments::sweep_anchors).chain(),
        admission::admit_cloths,
        // Springs from code need the poses of their anchors; those of structures have none.
        (spring::configure, pose_history::read_frame, pose_history::end_teleports).chain(),
        (attachments::show, lifecycle::restart).chain(),
        (emitter::configure, list::fit_storage, cloth::configure, structure::configure).chain(),
        (list::release, structure::build, spring::configure, sync::gather).chain(),
        (force_fields::configure, colliders::configure).chain(),
        (emitter::fit_looks, sub_emitter::link, burst::deliver).chain(),
    );
    let publish = (
        (pool::interpolate, pose_history::show_motion, attachments::show, pool::nozzle::catch_up)
            .chain(),
        (place::draw, place::place).chain(),
        (cloth::publish, spring::publish, lifecycle::finish, effect::write_bookmarks).chain(),
    );
    app.add_systems(PostUpdate, frame::run_frame.in_set(MotesUpdate)).add_systems(
        MotesFrame,
        (
            instantiate.chain().in_set(FrameSystems::Instantiate),
            backend::choose.in_set(FrameSystems::Choose),
            prepare.chain().in_set(FrameSystems::Prepare),
            (seek::seek, seek::mark_prewarming, frame::run_steps)
                .chain()
                .in_set(FrameSystems::Step),
            publish.chain().in_set(FrameSystems::Publish),
        ),
    );
}

/// The six stages. Each calls the runner for the pools that are waiting there.
fn add_step(app: &mut App) {
    use Phase::*;

    // A game's system may work on `Particle` entities or on their pool. So the columns are copied to
    // the entities before it, and what it wrote to those is copied back after it.
    let scatter = || sync::scatter.run_if(visits::<With<ParticleEntities>>);
    let gather = || sync::gather.run_if(visits::<With<ParticleEntities>>);
    let scatter_before = |phase| scatter().run_if(is_watched_before(phase));
    let gather_before = |phase| gather().run_if(is_watched_before(phase));

    // The scene stands still for a seek, but for the moving parts of the effects that seek.
    let fields = force_fields::collect
        .run_if(visits::<(Or<(With<Animated>, With<Targets>)>, With<ForceField>)>);
    let colliders = colliders::collect.run_if(visits::<(With<Animated>, With<ParticleCollider>)>);
    let has_cloth = || visits::<With<Cloth>>;

    let begin = (
        (
            pose_history::begin_step,
            attachments::begin_step.run_if(visits::<With<Attached>>),
            emitter::configure,
            surface::pose_surfaces.run_if(any_with_component::<Rig>),
            list::fit_storage,
            cloth::configure.run_if(has_cloth()),
        )
            .chain(),
        (list::release, gather_before(Spawn), fields, colliders).chain(),
        (begin::begin_step, begin::advance_clocks).chain(),
    );
    add_stage(app, MotesSystems::Spawn, (begin.chain(), spawn::spawn, list::spawn_entities));

    let apply_forces = (resume(Force), cloth::apply_air.run_if(has_cloth()), grab::pull).chain();
    let force = (gather(), islands::build, apply_forces, scatter_before(Integrate));
    add_stage(app, MotesSystems::Force, force);

    let solve =
        ((cloth::aim_pins, cloth::follow_skeletons).chain().run_if(has_cloth()), solve::solve)
            .chain();
    let integrate = (gather_before(Integrate), resume(Integrate), solve, scatter_before(Collide));
    add_stage(app, MotesSystems::Integrate, integrate);

    let collide = (gather_before(Collide), resume(Collide), scatter_before(Age));
    add_stage(app, MotesSystems::Collide, collide);

    // An observer of `SpringBroke` may have written to a particle.
    let gather = gather().run_if(is_watched_before(Age).or_else(any_with_component::<Spring>));
    add_stage(app, MotesSystems::Age, (gather, resume(Age), scatter()));

    let report = (sub_emitter::add_events, messages::report, list::despawn_entities).chain();
    let validate = begin::validate.run_if(|| cfg!(debug_assertions));
    let despawn = (gather_before(Despawn), resume(Despawn), report, resume(Remove), validate);
    add_stage(app, MotesSystems::Despawn, despawn);
}
