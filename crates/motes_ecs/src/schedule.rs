//! The order of everything, declared once.

use std::any::TypeId;

use bevy::{
    asset::AssetEventSystems,
    ecs::{
        schedule::{ScheduleLabel, SingleThreadedExecutor},
        system::ScheduleSystem,
    },
    prelude::*,
};

use motes_core::effect::Billboard;

use crate::{Particle, Playback, Spring, Teleported, track::Track};

/// The schedule of one fixed step. It runs as often as the frame's time calls for, which may be
/// not at all. Add a system to it, between two [`MotesSystems`], for behaviour of your own.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
pub struct MotesStep;

/// The stages of [`MotesStep`], in the order that they run.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MotesSystems {
    /// Sets each pool's [`PoolStep`](crate::PoolStep), and adds the step's births.
    Spawn,
    /// Changes velocities.
    Force,
    /// Moves particles by their velocities, and solves springs, cloth and mutual contacts.
    Integrate,
    /// Sweeps free particles against colliders, and applies kill bounds.
    Collide,
    /// Adds the step to each particle's age.
    Age,
    /// Removes the particles whose age has reached their lifetime.
    Despawn,
}

/// All that Motes does in `PostUpdate`: it follows transform propagation, runs [`MotesStep`], and
/// comes before bounds, frusta and lights are updated.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub struct MotesUpdate;

/// The schedule that [`MotesUpdate`] runs once a frame, for the other crates of Motes.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
pub struct MotesFrame;

/// The parts of [`MotesFrame`].
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FrameSystems {
    /// Makes each instance's parts match its effect.
    Instantiate,
    /// Decides where each effect is simulated.
    Choose,
    /// Fills [`Holds`](crate::Holds).
    Hold,
    /// Reads poses, playback and settings.
    Prepare,
    /// Runs the steps.
    Step,
    /// Writes the transforms of particles, and reports what has finished.
    Publish,
    /// Readies the results for drawing.
    Present,
}

pub(crate) fn declare(app: &mut App) {
    use {FrameSystems::*, MotesSystems::*};

    // The systems share their work among threads themselves. With this executor the main thread
    // runs them and so takes a share, which on two cores doubles the workers. It also saves waking
    // a thread for each system, which costs more than most of them do.
    let (mut frame, mut step) = (Schedule::new(MotesFrame), Schedule::new(MotesStep));
    frame
        .set_executor(SingleThreadedExecutor::new())
        .configure_sets((Instantiate, Choose, Hold, Prepare, Step, Publish, Present).chain());
    step.set_executor(SingleThreadedExecutor::new())
        .configure_sets((Spawn, Force, Integrate, Collide, Age, Despawn).chain());
    app.init_resource::<StepSystems>()
        .add_schedule(frame)
        .add_schedule(step)
        .configure_sets(
            PostUpdate,
            MotesUpdate.after(TransformSystems::Propagate).after(AssetEventSystems),
        )
        .add_systems(PostUpdate, run_frame.in_set(MotesUpdate));
}

/// Anything that Motes acts on has one of these.
type Concerned = Or<(
    With<Track>,
    With<Playback>,
    With<Particle>,
    With<Spring>,
    With<Billboard>,
    With<Teleported>,
)>;

/// The frames that go on after the last such entity, to free what it used.
const WINDING_DOWN: u32 = 16;

fn run_frame(world: &mut World, concerned: &mut QueryState<(), Concerned>, mut idle: Local<u32>) {
    *idle = if concerned.iter(world).next().is_some() { 0 } else { idle.saturating_add(1) };
    if *idle <= WINDING_DOWN {
        count_step_systems(world);
        world.run_schedule(MotesFrame);
    }
}

/// How many systems [`MotesStep`] has.
#[derive(Resource, Default)]
pub(crate) struct StepSystems {
    own: usize,
    /// `None` until the schedule has been built, and after a change.
    all: Option<usize>,
}

/// Adds systems of Motes' own to [`MotesStep`], before it first runs.
pub fn add_to_step<M>(app: &mut App, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    let count = |app: &App| app.get_schedule(MotesStep).map_or(0, Schedule::systems_len);
    let before = count(app);
    let added = count(app.add_systems(MotesStep, systems)) - before;
    app.world_mut().resource_mut::<StepSystems>().own += added;
}

fn count_step_systems(world: &mut World) {
    let step = world.resource::<Schedules>().get(MotesStep).filter(|step| !step.is_changed());
    let systems = step.and_then(|step| step.systems().ok());
    let all = systems
        .map(|all| all.filter(|(_, it)| it.system_type() != TypeId::of::<ApplyDeferred>()).count());
    world.resource_mut::<StepSystems>().all = all;
}

impl StepSystems {
    /// Whether a game may have a system between two stages.
    pub fn is_watched(&self) -> bool {
        self.all != Some(self.own)
    }
}
