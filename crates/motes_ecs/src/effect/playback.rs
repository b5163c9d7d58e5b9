//! Playing, pausing and finishing.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    backend_status::BackendStatus,
    playthrough::{Bookmark, Playthrough},
};
use crate::settings::MotesSettings;

/// Controls a [`ParticleEffect`](crate::ParticleEffect), or an `Emitter`, `Cloth` or `Structure`
/// that stands alone. Each gets one by default. Inserting another restarts the effect; change the
/// fields to keep it going.
///
/// A saved or cloned one keeps its time. Its effect is played up to there, as by a `prewarm`.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component, Default)]
#[component(on_insert = leave_playthrough)]
#[require(BackendStatus)]
pub struct Playback {
    /// Multiplies time, from 0 to 100. Steps get longer, so the cost stays the same. Default: 1.
    pub speed: f32,
    /// With a seed the effect plays the same way every time, and changing it restarts the effect.
    /// Without one, each instance and each restart is different. Default: none.
    pub seed: Option<u64>,
    /// What happens after [`EffectFinished`]. Default: nothing.
    pub when_finished: WhenFinished,
    /// Playing or stopped. A pause leaves it as it is.
    state: PlayState,
    /// The state that `play` and `restart` give it: stopped, if it waits for bursts.
    usual_state: PlayState,
    paused: bool,
    /// The time that it has been asked to go to.
    pub(super) seek: Option<f64>,
    /// How far it had come at the end of the last frame.
    pub(super) bookmark: Option<Bookmark>,
    /// The bookmark that Motes last wrote here. Any other has come from a save or a clone.
    #[reflect(ignore)]
    pub(super) own_bookmark: Option<Bookmark>,
    #[reflect(ignore)]
    pub(crate) run: Option<Playthrough>,
    #[reflect(ignore)]
    pub(crate) pace: Pace,
}

/// A clone has its original's playthrough, and none of the particles.
fn leave_playthrough(mut world: DeferredWorld, context: HookContext) {
    let Some(mut playback) = world.get_mut::<Playback>(context.entity) else { return };
    if playback.run.is_some() {
        playback.bookmark = playback.bookmark.map(|mark| Bookmark { seed: None, ..mark });
    }
    playback.pace = Pace::Normal;
    playback.replay();
}

/// How an effect takes the running step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Pace {
    #[default]
    Normal,
    /// At full speed, even if it is paused.
    Seeking,
    /// Not at all, since the step is another effect's.
    Waiting,
}

/// Whether an effect is playing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum PlayState {
    /// Time runs, and particles are born.
    #[default]
    Playing,
    /// Time stands still.
    Paused,
    /// Time runs and the live particles play out, but none is born.
    Stopped,
}

/// What an effect does when it has finished.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum WhenFinished {
    /// Nothing. It holds no particles and is not drawn.
    #[default]
    Stay,
    /// Its entity is despawned.
    Despawn,
    /// It plays again, unless it was stopped.
    Restart,
}

/// Triggered once on an effect, or on an emitter that stands alone, when no birth is pending and
/// no particle is alive.
#[derive(EntityEvent, Debug, Clone)]
#[non_exhaustive]
pub struct EffectFinished {
    /// The entity with the [`Playback`].
    pub entity: Entity,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            speed: 1.0,
            seed: None,
            when_finished: default(),
            state: default(),
            usual_state: default(),
            paused: false,
            seek: None,
            bookmark: None,
            own_bookmark: None,
            run: None,
            pace: default(),
        }
    }
}

impl Playback {
    /// Plays to the end, and then despawns the entity.
    pub fn once() -> Self {
        Self::default().with_when_finished(WhenFinished::Despawn)
    }

    /// Emits nothing of its own, even after a restart, and waits for
    /// [`EffectBurst`](crate::EffectBurst)s.
    /// [`EffectFinished`] is triggered whenever they have all played out.
    pub fn on_demand() -> Self {
        Self { state: PlayState::Stopped, usual_state: PlayState::Stopped, ..default() }
    }

    /// Starts so many seconds in, in place of the effect's `prewarm`.
    pub fn starting_at(mut self, seconds: f64) -> Self {
        self.seek(seconds);
        self
    }

    /// Sets [`seed`](Self::seed).
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`when_finished`](Self::when_finished).
    pub fn with_when_finished(self, when_finished: WhenFinished) -> Self {
        Self { when_finished, ..self }
    }

    /// Sets the state to start in. [`PlayState::Paused`] waits for [`play`](Self::play).
    pub fn with_state(self, state: PlayState) -> Self {
        match state {
            PlayState::Paused => Self { paused: true, ..self },
            state => Self { state, paused: false, ..self },
        }
    }

    /// Ends a pause. If there is none, it makes a stopped effect emit again, and starts a finished
    /// one from the beginning.
    pub fn play(&mut self) {
        if !std::mem::take(&mut self.paused) {
            self.state = self.usual_state;
            if self.is_finished() && self.state == PlayState::Playing {
                self.rewind();
            }
        }
    }

    /// Freezes the effect.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Ends emission. The effect finishes when its live particles have died.
    pub fn stop(&mut self) {
        self.state = PlayState::Stopped;
    }

    /// Removes every particle, and plays from the start.
    pub fn restart(&mut self) {
        (self.state, self.paused) = (self.usual_state, false);
        self.rewind();
    }

    /// Makes it start from the beginning, in whatever state it is.
    pub(crate) fn rewind(&mut self) {
        (self.run, self.bookmark, self.own_bookmark) = (None, None, None);
    }

    /// Makes its particles again, by playing up to where it was at the end of the last frame.
    #[doc(hidden)]
    pub fn replay(&mut self) {
        (self.run, self.own_bookmark) = (None, None);
    }

    /// Whether its bookmark is one that it has still to go to.
    pub(super) fn has_foreign_bookmark(&self) -> bool {
        self.bookmark != self.own_bookmark
    }

    /// Goes to a [`time`](Self::time) within this frame, paused or not, and sends no messages on the
    /// way. The frame pays for every step there, up to 600 s of them. To go back, the effect starts
    /// again with the same seed. The rest of the world stands still meanwhile.
    pub fn seek(&mut self, seconds: f64) {
        self.seek = Some(seconds.max(0.0));
    }

    /// Whether it is playing, paused or stopped.
    pub fn state(&self) -> PlayState {
        if self.paused { PlayState::Paused } else { self.state }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.state == PlayState::Stopped
    }

    /// Whether it has started, and has not been asked to stop, to seek or to start again.
    pub(crate) fn is_running_on(&self) -> bool {
        let is_current = self.run.is_some_and(|run| run.chosen_seed == self.seed);
        is_current && self.has_started() && !self.is_stopped() && self.seek.is_none()
    }

    /// Whether its emitters give birth in a step of this length. A replay does until it was stopped.
    pub(crate) fn is_emitting(&self, dt: f64) -> bool {
        !self.is_stopped() || self.run.is_some_and(|run| run.time + dt / 2.0 < run.emitted_until)
    }

    /// Simulated seconds since it started, its `prewarm` included.
    pub fn time(&self) -> f64 {
        self.run.map_or(0.0, |run| run.time)
    }

    /// Whether it has started, which waits until its file has loaded, it can be drawn, and its
    /// `prewarm` is over.
    pub fn has_started(&self) -> bool {
        self.run.is_some_and(|run| !run.is_prewarming)
    }

    pub(crate) fn is_prewarming(&self) -> bool {
        self.run.is_some_and(|run| run.is_prewarming)
    }

    /// Whether no birth is pending and no particle is alive.
    pub fn is_finished(&self) -> bool {
        if self.has_foreign_bookmark() {
            return self.bookmark.is_some_and(|mark| mark.finished);
        }
        self.run.is_some_and(|run| run.finished)
    }

    /// The length of its next step, which is 0 if it takes none.
    pub(crate) fn step_length(&self, settings: &MotesSettings) -> f64 {
        let step = 1.0 / f64::from(settings.steps_a_second());
        let running = self.has_started() && !self.paused && self.speed >= 1e-6;
        match self.pace {
            Pace::Normal if running => step * f64::from(self.speed.min(100.0)),
            Pace::Seeking => step,
            _ => 0.0,
        }
    }

    /// Moves its clock to the end of the step.
    pub(crate) fn advance(&mut self, settings: &MotesSettings) {
        let (dt, is_stopped) = (self.step_length(settings), self.is_stopped());
        let Some(run) = &mut self.run else { return };
        run.time += dt;
        if !is_stopped {
            run.emitted_until = run.emitted_until.max(run.time);
        }
    }

    /// Whether another step would take it nearer to where a seek is going.
    pub(crate) fn is_behind(&self, step: f64) -> bool {
        self.run.is_some_and(|run| run.time + step / 2.0 < run.goal)
    }
}
