//! The order of everything, declared once.

use bevy::{
    asset::AssetEventSystems,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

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
    app.add_schedule(frame).add_schedule(step).configure_sets(
        PostUpdate,
        MotesUpdate.after(TransformSystems::Propagate).after(AssetEventSystems),
    );
}
