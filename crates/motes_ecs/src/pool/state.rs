//! What every pool holds while it runs, whatever its particles belong to.

use bevy::prelude::*;
use motes_core::{
    collision::{Filter, Hits, NearbyColliders},
    particles::{Bounds, Particles},
    program::{Mover, Passive, PoolForces},
    step::{Phase, Phases},
};

use super::{births::Births, pool_step::PoolStep};
use crate::scene::PoseHistory;

/// On every entity that holds particles. It has an `EmitterState` or a [`PassiveState`] as well.
#[derive(Component, Debug, Default)]
#[require(Particles, PoolStep, Progress, Environment, Events, PoseHistory)]
pub(crate) struct Pool {
    /// The playthrough of its effect that its particles belong to.
    pub playthrough: Option<u64>,
    /// The seconds by which its clock is behind its effect's, for having been added late or disabled.
    pub lag: f64,
    /// Its effect's time when it was last disabled.
    pub disabled_at: f64,
    /// What the solver knows it by in this playthrough, once it has been in an island. Pools are
    /// solved in this order, which is the same in a loaded world, where that of their entities is not.
    pub solver_id: Option<u32>,
}

impl Pool {
    /// Takes the particles, and all that goes with them, from an entity.
    pub fn remove_from(entity: &mut EntityCommands) {
        entity.try_remove::<(Self, Particles, PoolStep, Progress, Environment, Events)>();
    }
}

/// The program of a pool that has no emitter.
#[derive(Component, Debug, Default, Deref, DerefMut)]
#[require(Pool)]
pub(crate) struct PassiveState(pub Passive);

/// On a cloth that the budget has no room for. It keeps its last layout, if it has had one.
#[derive(Component, Debug)]
pub(crate) struct OverBudget;

/// How far a pool has come in this step.
#[derive(Component, Debug, Default)]
pub struct Progress {
    /// The phases that it has still to take.
    pub(crate) left: Phases,
    /// Those that it must wait before, because something looks at it there.
    pub(crate) stops: Phases,
    pub(crate) mover: Mover,
    pub(crate) births: Births,
    /// How many particles it had before them.
    pub(crate) alive: usize,
    pub(crate) passes: u8,
    /// The seconds that each pass took when it was last timed.
    pub(crate) pass_seconds: [f32; 8],
}

impl Progress {
    /// How many passes its last step took: one, and another for each stop.
    pub fn passes(&self) -> u8 {
        self.passes
    }

    /// About the seconds that the runner spends on it in a step. A solver's are not counted.
    pub fn seconds(&self) -> f32 {
        self.pass_seconds.iter().take(self.passes.into()).sum()
    }

    /// Its particles in this step, the newborn included.
    pub(crate) fn count(&self) -> usize {
        self.alive + self.births.count
    }

    /// Whether `phase` is the next that it takes.
    #[inline]
    pub(crate) fn is_at(&self, phase: Phase) -> bool {
        self.left == Phases::ALL.starting_at(phase)
    }

    /// Makes it wait before some phases, if it has not taken them yet.
    pub(crate) fn stop_before(&mut self, phases: &[Phase]) {
        self.stops |= Phases::of(phases);
    }
}

/// What a pool's particles feel and meet in this step.
#[derive(Component, Debug, Default)]
pub(crate) struct Environment {
    pub filter: Filter,
    /// How much of its size a particle collides with.
    pub radius: f32,
    pub forces: PoolForces,
    pub colliders: NearbyColliders,
    /// Where its particles went in the last step, from which this step's colliders are predicted.
    pub last_bounds: Bounds,
}

/// What happens to a pool's particles in a step, and who needs to know.
#[derive(Component, Debug, Default)]
pub(crate) struct Events {
    pub required: RequiredEvents,
    /// Whether messages or sub-emitters want its hits and deaths.
    pub is_recording: bool,
    pub hits: Hits,
}

impl Events {
    /// Where to leave hits, if anything wants them.
    pub fn wanted_hits(&self) -> Option<&Hits> {
        self.is_recording.then_some(&self.hits)
    }
}

/// What a pool's sub-emitters need to know of its particles.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct RequiredEvents {
    /// Where they are once the step's births have been added.
    pub births: bool,
    /// Their hits and their deaths.
    pub hits: bool,
    /// How far they have travelled.
    pub distance: bool,
}
