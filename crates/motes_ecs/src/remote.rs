//! What the GPU back end sees of the pools that it simulates.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use motes_core::{
    Particles,
    contact::Obstacle,
    effect::{Billboard, Emitter, Facing, Ribbon},
    step::{Bounds, Brood, Heritage, PlacedForce, Source, Steady, Supply, Tick, TopUp},
};

use crate::{
    EffectPart, EmitterState, ParticleSource, PoolStep, SubEmitter, Viewers, clock::StepClock,
    collider::Colliders, field::Fields, instance::Place,
};

/// What the CPU knows of a pool that is on the GPU. Each run starts with a new one.
#[derive(Debug, Default)]
pub struct Remote {
    /// Its place among the GPU's pools. It has none while it is known to be empty.
    pub slot: Option<u32>,
    /// The key that its next particle takes, while it has no slot.
    pub next_key: u32,
    /// As the GPU last told.
    pub bounds: Bounds,
    /// Copies of the particles that carry lights.
    pub lamps: Particles,
}

/// A pool that may be on the GPU.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct RemotePool {
    /// The emitter.
    pub entity: Entity,
    /// Its settings, and its [`Remote`].
    pub state: &'static mut EmitterState,
    /// Its empty columns, and its tally.
    pub particles: &'static mut Particles,
    step: &'static PoolStep,
    part: Option<&'static EffectPart>,
    child: Option<(&'static SubEmitter, &'static Place)>,
    look: (Option<&'static Billboard>, Option<&'static Ribbon>),
}

/// The emitters' pools.
pub type RemotePools<'w, 's> = Query<'w, 's, RemotePool, With<Emitter>>;

/// What acts on the pools in this step.
#[derive(SystemParam)]
pub struct Surroundings<'w> {
    fields: Res<'w, Fields>,
    colliders: Res<'w, Colliders>,
    viewers: Res<'w, Viewers>,
    clock: Res<'w, StepClock>,
}

impl Surroundings<'_> {
    /// Every collider.
    pub fn obstacles(&self) -> &[Obstacle] {
        &self.colliders.obstacles
    }

    /// Where the cameras are.
    pub fn viewers(&self) -> &[Vec3] {
        &self.viewers.0
    }
}

/// All that decides a pool's step.
pub struct Briefing<'a> {
    /// Its emitter.
    pub source: &'a Source,
    /// Its clock and its poses.
    pub tick: &'a Tick,
    /// The forces that are the same everywhere.
    pub steady: &'a Steady,
    /// Which of the [`Surroundings::obstacles`] it meets.
    pub obstacles: &'a [u32],
    /// The layers on which it meets other particles.
    pub layers: u32,
    /// How it emits from its parent. The pool and the tick in this are its own.
    pub heritage: Option<Heritage<'a>>,
    /// Whether a sub-emitter needs its particles' hits.
    pub owes_hits: bool,
    /// Whether a sub-emitter needs to know how far they have flown.
    pub owes_distance: bool,
    /// Whether its hits and deaths may be reported, which they are not in a seek.
    pub is_heard: bool,
    /// Whether its particles are joined into ribbons.
    pub is_ribbon: bool,
    /// Whether its look needs the emitter's +y at each birth.
    pub needs_up: bool,
    /// The part of its particles' size that hits colliders.
    pub radius: f32,
    fields: &'a Fields,
    step: &'a PoolStep,
    player: Entity,
}

impl<'a> Briefing<'a> {
    /// Its own forces, and those of the fields that it is in.
    pub fn forces(&self) -> impl Iterator<Item = PlacedForce<'a>> + use<'a> {
        self.source.forces(self.tick).chain(self.fields.on(self.step, self.player))
    }
}

impl RemotePoolItem<'_, '_> {
    /// Whether it takes this step.
    pub fn is_active(&self) -> bool {
        self.step.is_active()
    }

    /// How many ancestors it has.
    pub fn generation(&self) -> usize {
        self.child.map_or(0, |(child, _)| child.generation)
    }

    /// The emitter that it is a sub-emitter of.
    pub fn parent(&self) -> Option<Entity> {
        self.child?.0.parent
    }

    /// Whether its own timetable may still give birth.
    pub fn is_emitting(&self) -> bool {
        self.step.emitting && self.child.is_none() && !self.state.source.is_spent(self.step.time())
    }

    /// Names one of its particles.
    pub fn source_of(&self, key: u32) -> ParticleSource {
        let effect = EffectPart::player(self.part, self.entity);
        ParticleSource { effect, emitter: self.entity, key, entity: None }
    }

    /// Lists the births that the CPU can time. Call it once in a step.
    pub fn list_births(&mut self, around: &Surroundings, broods: &mut Vec<Brood>) -> TopUp {
        let PoolStep { tick, emitting, emission, .. } = self.step;
        let supply = Supply {
            emitting: *emitting && self.child.is_none(),
            emission: *emission,
            room: usize::MAX,
            viewers: around.viewers(),
            heritage: None,
        };
        match self.step.is_active() {
            true => self.state.source.list_births(tick, &supply, broods),
            false => TopUp::default(),
        }
    }

    /// All that decides its step.
    pub fn briefing<'a>(&'a self, around: &'a Surroundings) -> Briefing<'a> {
        let (step, (billboard, ribbon)) = (self.step, self.look);
        let facing = ribbon.map(|it| it.facing).or(billboard.map(|it| it.facing));
        Briefing {
            source: &self.state.source,
            tick: &step.tick,
            steady: &step.steady,
            obstacles: &step.colliders,
            layers: step.layers.bits(),
            heritage: self.child.map(|(child, place)| {
                child.heritage((place, &step.tick), (&self.particles, &step.tick))
            }),
            owes_hits: step.owed.hits,
            owes_distance: step.owed.distance,
            is_heard: !around.clock.seeking,
            is_ribbon: ribbon.is_some(),
            needs_up: facing == Some(Facing::Surface),
            radius: step.collision(self.state.settings()).radius,
            fields: &around.fields,
            step,
            player: EffectPart::player(self.part, self.entity),
        }
    }
}

impl RemotePoolReadOnlyItem<'_, '_> {
    /// Whether it takes this step.
    pub fn is_active(&self) -> bool {
        self.step.is_active()
    }
}
