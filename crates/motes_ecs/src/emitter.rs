//! What an emitter entity holds while it runs.

use bevy::prelude::*;
use motes_core::{
    Columns, EffectError, Particles,
    contact::Hits,
    drawn::Moment,
    effect::*,
    step::{self, Source, Steady, Tick},
};

use crate::{
    BackendStatus, ClothState, EffectPart, Playback,
    clock::StepClock,
    family::Owed,
    jobs::SharedBounds,
    particle::sync::Members,
    remote::Remote,
    report::LastError,
    structure::StructureState,
    track::{self, Track},
};

/// The step that a pool is taking. A system in [`MotesStep`](crate::MotesStep) reads it for the
/// pool's `dt`, which differs from pool to pool with their playback speed.
#[derive(Component, Debug, Default)]
pub struct PoolStep {
    pub(crate) tick: Tick,
    pub(crate) steady: Steady,
    pub(crate) emitting: bool,
    pub(crate) emission: f32,
    pub(crate) priority: Priority,
    pub(crate) layers: MotesLayers,
    pub(crate) owed: Owed,
    /// The bounds that `Integrate` is gathering.
    pub(crate) measured: SharedBounds,
    /// Which of the step's colliders it meets.
    pub(crate) colliders: Vec<u32>,
    pub(crate) hits: Hits,
    /// Whether its sprites lie on surfaces, which a radius would lift them off.
    pub(crate) flat: bool,
    /// Whether the solver moves it.
    pub(crate) solved: bool,
    /// Whether it takes this whole step in one pass.
    pub(crate) fused: bool,
    /// Its particles in its last fused step, and whether that made it worth all the threads.
    pub(crate) last_len: usize,
    pub(crate) is_large: bool,
    /// Whether it is drawn between its last two steps, as the frame's time says.
    pub(crate) flowing: bool,
    pub(crate) rewind: f32,
    /// The length of the last step that it took.
    pub(crate) last_dt: f32,
}

impl PoolStep {
    /// The length of the step in seconds. It is 0 for a pool that is not active.
    pub fn dt(&self) -> f32 {
        self.tick.dt as f32
    }

    /// Whether the pool takes this step. It does not while it is paused or has not started.
    pub fn is_active(&self) -> bool {
        self.tick.dt > 0.0
    }

    /// Whether it takes this step stage by stage.
    pub(crate) fn is_staged(&self) -> bool {
        !self.fused && self.is_active()
    }

    /// Seconds since the effect started, at the start of the step.
    pub fn time(&self) -> f64 {
        self.tick.time
    }

    /// The frame of the pool's positions and velocities.
    pub fn space(&self) -> Space {
        self.tick.space
    }

    /// The emitter's transform in the world, at the end of the step.
    pub fn emitter_transform(&self) -> Transform {
        track::transform(self.tick.to)
    }

    /// Drawing runs between the last two steps. This is how many seconds it is behind the pool.
    pub fn rewind(&self) -> f32 {
        self.rewind
    }

    /// The moment that is drawn.
    #[doc(hidden)]
    pub fn moment(&self) -> Moment {
        Moment { rewind: self.rewind, dt: self.last_dt }
    }

    /// The effect's time at the moment that is drawn.
    #[doc(hidden)]
    pub fn drawn_time(&self) -> f64 {
        self.tick.time + self.tick.dt - f64::from(self.rewind)
    }

    /// Where particle `index` of this pool is drawn in this frame, in the pool's space.
    #[inline]
    pub fn drawn_position(&self, columns: &Columns, index: usize) -> Vec3 {
        columns.position_before(index, self.rewind, self.last_dt)
    }

    /// The ribbon that the emitter itself is drawing out, if it is emitting.
    #[doc(hidden)]
    pub fn open_strand(&self, state: &EmitterState) -> Option<u32> {
        let settings = state.settings();
        let flows = settings.rate > 0.0 || settings.per_distance > 0.0;
        let open = self.emitting && flows && !state.source.is_spent(self.time());
        open.then(|| state.source.own_strand())
    }

    /// How its particles meet colliders.
    pub(crate) fn collision(&self, emitter: &Emitter) -> Collision {
        let own = emitter.collision;
        Collision { radius: if self.flat { 0.0 } else { own.radius }, ..own }
    }

    pub(crate) fn hits_wanted(&self, rule: &Collision) -> Option<&Hits> {
        (rule.report_hits || rule.report_deaths || self.owed.hits).then_some(&self.hits)
    }
}

/// The running state of a pool.
#[derive(Component, Debug, Default)]
#[require(Particles, PoolStep, Track)]
pub struct EmitterState {
    /// Its settings and its timetable.
    pub source: Source,
    /// Present while it runs on the GPU.
    pub remote: Option<Box<Remote>>,
    /// The run that the pool's particles belong to.
    run: Option<u64>,
    error: LastError,
}

impl EmitterState {
    /// The last valid settings.
    pub fn settings(&self) -> &Emitter {
        self.source.settings()
    }

    /// Its place among the GPU's pools, while it may have particles there.
    pub fn gpu_slot(&self) -> Option<u32> {
        self.remote.as_ref()?.slot
    }

    /// A number from 0 to 1 for the look of the particle with this key.
    #[inline]
    pub fn random(&self, key: u32) -> f32 {
        self.source.random(key)
    }

    /// Emits from a mesh in place of the emitter's shape, or with `None` from its shape again.
    pub fn give_mesh(&mut self, mesh: Option<TriangleMesh>) -> Result<(), EffectError> {
        self.source.give_mesh(mesh)
    }
}

/// An emitter that is no part of an effect is its own player.
pub(crate) fn give_playback(
    added: On<Add, EmitterState>,
    parts: Query<(), With<EffectPart>>,
    mut commands: Commands,
) {
    if !parts.contains(added.entity) {
        commands.entity(added.entity).try_insert_if_new(Playback::default());
    }
}

/// An entity that loses what made its particles loses them too.
pub(crate) fn remove_state(
    removed: On<Remove, (Emitter, Cloth, Structure)>,
    mut commands: Commands,
) {
    commands.entity(removed.entity).try_remove::<(
        EmitterState,
        Particles,
        PoolStep,
        Members,
        ClothState,
        StructureState,
    )>();
}

/// Empties the pools whose effect has started again.
pub(crate) fn join_runs(
    mut pools: Query<
        (Entity, &mut EmitterState, &mut Particles, &mut Track, Option<&EffectPart>),
        Or<(With<Emitter>, With<Cloth>, With<Structure>)>,
    >,
    players: Query<(&Playback, &BackendStatus)>,
    names: Query<&Name>,
) {
    for (entity, mut state, mut pool, mut track, part) in &mut pools {
        let (player, status) = players.get(EffectPart::player(part, entity)).ok().unzip();
        let run = player.and_then(|player| player.run);
        if state.run != run.map(|run| run.id) {
            state.run = run.map(|run| run.id);
            let on_gpu = run.and(status).is_some_and(|status| status.running() == Backend::Gpu);
            state.remote = on_gpu.then(default);
            track.forget_path();
            let name = names.get(entity).map_or("", Name::as_str);
            state.source.restart(run.map_or(0, |run| run.seed), name, &mut pool);
        }
    }
}

/// The one path by which new settings reach a pool, from a file, a parameter or code.
pub(crate) fn configure(
    mut emitters: Query<
        (NameOrEntity, &Emitter, &mut EmitterState, &mut Particles, &mut PoolStep, &Track),
        Changed<Emitter>,
    >,
    mut commands: Commands,
) {
    for (name, emitter, mut state, mut pool, mut step, track) in &mut emitters {
        let EmitterState { source, error, .. } = &mut *state;
        let storage = source.settings().storage;
        let result = match emitter == source.settings() {
            true => Ok(()),
            false => source.configure(emitter, &mut pool, &Tick { to: track.to, ..step.tick }),
        };
        error.report(result.err(), format_args!("emitter {name}"));
        step.tick.space = source.settings().space;
        match source.settings().storage {
            same if same == storage => {}
            Storage::Entities => _ = commands.entity(name.entity).try_insert(Members::default()),
            _ => _ = commands.entity(name.entity).try_remove::<Members>(),
        }
    }
}

/// Gives pools the columns that their looks read.
pub(crate) fn fit_looks(
    mut pools: Query<
        (&mut Particles, Option<&Billboard>, Option<&Ribbon>),
        (With<Emitter>, Or<(Changed<Billboard>, Changed<Ribbon>, Added<Particles>)>),
    >,
) {
    for (mut pool, billboard, ribbon) in &mut pools {
        step::keep_for_look(&mut pool, billboard.map(|billboard| billboard.facing), ribbon);
    }
}

/// A paused pool keeps its place between the steps, so that it stands quite still.
pub(crate) fn interpolate(mut steps: Query<&mut PoolStep>, clock: Res<StepClock>) {
    for mut step in steps.iter_mut().filter(|step| step.flowing) {
        step.rewind = step.last_dt * (1.0 - clock.overstep());
    }
}
