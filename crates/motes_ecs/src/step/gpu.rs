//! What the GPU back end sees of the pools that it simulates.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    prelude::*,
};
use motes_core::{
    collision::{Colliders, Filter},
    effect::Emitter,
    emission::ParentContext,
    particles::{Attributes, DeathCause, Particles},
    program::{ForceFields, PoolForces, RunningEmitter},
    step::StepContext,
};

use super::messages::{ParticleSource, cause_of};
use crate::{
    clock::StepClock,
    effect::{EffectPart, RestPose},
    pool::{EmitterState, Environment, Events, PoolStep, SubEmitter},
    scene::{SceneColliders, SceneFields, Targets, Viewers},
};

/// A pool that may be on the GPU.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct GpuPoolData {
    /// The emitter.
    pub entity: Entity,
    /// Its program, and its [`GpuPool`](crate::GpuPool).
    pub state: &'static mut EmitterState,
    /// Its empty columns, and its tally.
    pub particles: &'static mut Particles,
    step: &'static PoolStep,
    environment: &'static Environment,
    events: &'static Events,
    part: Option<&'static EffectPart>,
    targets: Option<&'static Targets>,
    sub_emitter: Option<(&'static SubEmitter, &'static RestPose)>,
}

/// The emitters' pools. One that is disabled takes no step, and keeps its particles.
pub type GpuPools<'w, 's> = Query<'w, 's, GpuPoolData, (With<Emitter>, Allow<Disabled>)>;

/// What acts on the pools in this step.
#[derive(SystemParam)]
pub struct Surroundings<'w> {
    fields: Res<'w, SceneFields>,
    colliders: Res<'w, SceneColliders>,
    viewers: Res<'w, Viewers>,
    clock: Res<'w, StepClock>,
}

impl Surroundings<'_> {
    /// Every collider.
    pub fn colliders(&self) -> &Colliders {
        &self.colliders
    }

    /// Every force field.
    pub fn fields(&self) -> &ForceFields {
        &self.fields
    }

    /// Where the cameras are.
    pub fn viewers(&self) -> &[Vec3] {
        &self.viewers.0
    }
}

/// All that decides a pool's step.
pub struct StepInputs<'a> {
    /// Its program and its settings.
    pub emitter: &'a RunningEmitter,
    /// Its clock and its poses.
    pub step: &'a StepContext,
    /// Its sum of forces.
    pub forces: &'a PoolForces,
    /// Its layers and its effect.
    pub filter: Filter,
    /// How it emits from its parent. The pool and the step in this are its own.
    pub parent: Option<ParentContext<'a>>,
    /// What its program, its look and the game need stored.
    pub attributes: Attributes,
    /// Whether a sub-emitter needs its particles' hits.
    pub requires_hits: bool,
    /// Whether a sub-emitter needs to know how far they have travelled.
    pub requires_distance: bool,
    /// Whether its hits and deaths may be reported, which they are not in a seek.
    pub may_report: bool,
    /// The part of its particles' size that hits colliders.
    pub radius: f32,
}

impl GpuPoolDataItem<'_, '_> {
    /// Whether it takes this step.
    pub fn is_active(&self) -> bool {
        self.step.is_active()
    }

    /// How many ancestors it has.
    pub fn generation(&self) -> usize {
        self.sub_emitter.map_or(0, |(child, _)| child.generation)
    }

    /// The emitter that it is a sub-emitter of.
    pub fn parent(&self) -> Option<Entity> {
        self.sub_emitter?.0.parent
    }

    /// Whether its own schedule may still give birth.
    pub fn is_emitting(&self) -> bool {
        self.state.is_emitting
            && self.sub_emitter.is_none()
            && !self.state.emission().is_spent(self.step.time())
    }

    /// Names one of its particles.
    pub fn source_of(&self, key: u32) -> ParticleSource {
        let effect = EffectPart::root(self.part, self.entity);
        ParticleSource { effect, emitter: self.entity, key, entity: None }
    }

    /// The cause of the death that left a particle with this lifetime, and the anchor that it was at.
    pub fn cause_of(&self, lifetime: f32) -> (DeathCause, Option<Entity>) {
        cause_of(lifetime, Some(self.state.settings()), self.targets)
    }

    /// All that decides its step.
    pub fn inputs<'a>(&'a self, around: &'a Surroundings) -> StepInputs<'a> {
        let (step, environment) = (&self.step.context, self.environment);
        StepInputs {
            emitter: &self.state,
            step,
            forces: &environment.forces,
            filter: environment.filter,
            parent: self
                .sub_emitter
                .map(|(child, rest)| child.context(rest, step, &self.particles, step)),
            attributes: self.particles.stored(),
            requires_hits: self.events.required.hits,
            requires_distance: self.events.required.distance,
            may_report: !around.clock.seeking,
            radius: environment.radius,
        }
    }
}

impl GpuPoolDataReadOnlyItem<'_, '_> {
    /// Whether it takes this step.
    pub fn is_active(&self) -> bool {
        self.step.is_active()
    }
}
