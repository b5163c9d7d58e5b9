//! Gives each pool its clock and its poses for a step, decides where it must stop, and lists its own births.

use std::mem::take;

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use motes_core::{
    effect::{Billboard, Facing},
    particles::Particles,
    step::{EmitterVelocity, Phase, Phases, StepContext},
};

use super::{cpu_births::BirthSource, watchers::Watchers};
use crate::{
    clock::StepClock,
    effect::{EffectInstance, EffectModifiers, EffectPart, PartLayers, Playback},
    entities::ParticleEntities,
    jobs::JobList,
    physics::{Grab, Spring},
    pool::{EmitterState, Environment, Events, PassiveState, Pool, PoolStep, Progress, SubEmitter},
    scene::{PoseHistory, TargetPaths, Targets, Viewers},
    seekers::Stepping,
    settings::MotesSettings,
};

/// Beginning a pool costs about as much as a simple pass over this many particles.
const BEGIN_COST: usize = 200;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct BeginningPool {
    entity: Entity,
    clock: &'static Pool,
    step: &'static mut PoolStep,
    progress: &'static mut Progress,
    environment: &'static mut Environment,
    events: &'static mut Events,
    emitter: Option<&'static mut EmitterState>,
    passive: Option<&'static PassiveState>,
    particles: &'static mut Particles,
    poses: &'static PoseHistory,
    part: Option<&'static EffectPart>,
    billboard: Option<&'static Billboard>,
    has_entities: Has<ParticleEntities>,
    is_grabbed: Has<Grab>,
    has_parent: Has<SubEmitter>,
    targets: Option<&'static Targets>,
}

/// What is the same for every pool in a step.
#[derive(SystemParam)]
pub(crate) struct StepRules<'w, 's> {
    settings: Res<'w, MotesSettings>,
    clock: Res<'w, StepClock>,
    watchers: Res<'w, Watchers>,
    viewers: Res<'w, Viewers>,
    springs: Query<'w, 's, (), With<Spring>>,
}

pub(crate) fn begin_step(
    mut pools: Query<BeginningPool>,
    roots: Query<(&Playback, Option<&EffectModifiers>, Option<&EffectInstance>)>,
    layers: PartLayers,
    paths: TargetPaths,
    rules: StepRules,
    stepping: Stepping,
    mut jobs: Local<JobList<BeginningPoolItem<'static, 'static>>>,
) {
    let StepRules { settings, clock, watchers, viewers, springs } = rules;
    let has_springs = !springs.is_empty();
    let begin = |pool: &mut BeginningPoolItem| {
        let root = roots.get(EffectPart::root(pool.part, pool.entity)).ok();
        let playback = root.map(|(playback, ..)| playback);
        let modifiers = EffectModifiers::valid(root.and_then(|(_, modifiers, _)| modifiers));
        let measured = EmitterVelocity::Measured(1.0 - clock.skipped);
        let context = StepContext {
            time: playback.map_or(0.0, |playback| playback.time() - pool.clock.lag),
            dt: playback.map_or(0.0, |playback| playback.step_length(&settings)),
            from: pool.poses.from,
            to: pool.poses.to,
            emitter_velocity: modifiers.velocity.map_or(measured, EmitterVelocity::Given),
            space: pool.step.space(),
            scale: modifiers.scale,
            simd: settings.simd,
            ..default()
        };
        pool.step.begin(context, clock.seeking);

        if let Some(emitter) = &mut pool.emitter {
            if let Some(Targets(anchors)) = pool.targets {
                let targets = &mut emitter.variations_mut().targets;
                targets.clear();
                targets.extend(anchors.iter().map(|&anchor| paths.of(anchor)));
            }
            if context.dt > 0.0 {
                emitter.drive(&context, pool.has_parent);
            }
            let slots = root.and_then(|(.., instance)| instance?.slots());
            emitter.is_emitting = playback.is_some_and(|playback| playback.is_emitting(context.dt));
            emitter.emission_factor =
                modifiers.emission * slots.map_or(1.0, |slots| slots.emission());
            emitter.priority = modifiers.priority.unwrap_or(emitter.settings().priority);
        }
        pool.environment.filter = layers.filter(pool.entity, pool.part);
        pool.plan(watchers.before, has_springs);
        pool.list_births(&viewers);
    };
    jobs.run(&settings, stepping.iter_mut(&mut pools), |_| BEGIN_COST, begin);
}

impl BeginningPoolItem<'_, '_> {
    /// Those of a sub-emitter, and those on the GPU, are left to the `Spawn` stage.
    fn list_births(&mut self, viewers: &Viewers) {
        let births = &mut self.progress.births;
        births.begin(self.emitter.as_deref());
        if let Some(emitter) = self.emitter.as_mut().filter(|it| it.gpu.is_none())
            && self.step.is_active()
            && !self.has_parent
        {
            births.list(
                emitter,
                &mut self.particles,
                &self.step.context,
                BirthSource::Own,
                viewers,
            );
        }
    }

    /// A pool takes its whole step in one pass, unless something looks at it on the way.
    fn plan(&mut self, watched: Phases, has_springs: bool) {
        use Phase::*;
        let collision = match (&self.emitter, self.passive) {
            (Some(emitter), _) => emitter.settings().collision,
            (None, passive) => passive.map(|it| *it.behavior().collision).unwrap_or_default(),
        };
        // A radius would lift sprites off the surfaces that they lie on.
        let lies_flat = self.billboard.is_some_and(|it| it.facing == Facing::Surface);
        self.environment.radius = if lies_flat { 0.0 } else { collision.radius };
        let required = self.events.required;
        let acts_on_hits = self.emitter.as_ref().is_some_and(|it| !it.settings().on_hit.is_empty());
        self.events.is_recording =
            collision.report_hits || collision.report_deaths || required.hits || acts_on_hits;

        let left = if self.step.is_active() { Phases::ALL } else { Phases::NONE };
        let progress = &mut *self.progress;
        *progress = Progress {
            left,
            stops: watched,
            alive: self.particles.len(),
            births: take(&mut progress.births),
            pass_seconds: progress.pass_seconds,
            ..default()
        };
        // Islands are built before the forces, from the pools that may be in one.
        let may_be_solved = collision.mutual || self.emitter.is_none();
        if may_be_solved || required.births {
            progress.stop_before(&[Force]);
        }
        if acts_on_hits {
            progress.stop_before(&[Age]);
        }
        if self.is_grabbed {
            progress.stop_before(&[Integrate]);
        }
        if self.events.is_recording {
            progress.stop_before(&[Remove]);
        }
        if self.has_entities {
            progress.stop_before(&[Force, Despawn, Remove]);
            // An observer of `SpringBroke` may write to a particle.
            if has_springs {
                progress.stop_before(&[Age]);
            }
        }
    }
}

/// Moves each effect's clock to the end of the step.
pub(crate) fn advance_clocks(
    mut playbacks: Query<&mut Playback>,
    settings: Res<MotesSettings>,
    stepping: Stepping,
) {
    for mut playback in stepping.iter_mut(&mut playbacks) {
        playback.bypass_change_detection().advance(&settings);
    }
}

/// Checks what must hold between two steps. It runs in debug builds.
pub(crate) fn validate(
    pools: Query<(&Particles, &Progress, Option<&ParticleEntities>)>,
    stepping: Stepping,
) {
    for (particles, progress, entities) in stepping.iter(&pools) {
        assert!(progress.left.is_empty(), "every pool has finished its step");
        assert_eq!(particles.births(), 0, "every newborn has aged");
        particles.validate();
        if let Some(entities) = entities {
            assert_eq!(entities.list.len(), entities.masses.len(), "each entity has a mass");
        }
    }
}
