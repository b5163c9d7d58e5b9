//! What an emitter entity holds while it runs.

use bevy::prelude::*;
use motes_core::{
    effect::{Billboard, Emitter, Facing, Priority, Ribbon, Solid, Storage},
    format::EffectError,
    particles::{Attribute, Bounds, Particles},
    program::{CompiledEmitter, RunningEmitter},
};

use super::{gpu_share::GpuShare, pool_step::PoolStep, state::Pool};
use crate::{
    effect::{EffectInstance, EffectPart, FromFile, PartIndex},
    error_log::LastError,
    scene::PoseHistory,
    seekers::Stepping,
    settings::MotesSettings,
};

/// The running state of an emitter.
#[derive(Component, Debug, Default, Deref, DerefMut)]
#[require(Pool)]
pub struct EmitterState {
    #[deref]
    running: RunningEmitter,
    /// Present while it runs on the GPU.
    pub gpu: Option<Box<GpuPool>>,
    /// Whether it emits from its own place in this step.
    pub(crate) is_emitting: bool,
    /// What its instance multiplies its emission by.
    pub(crate) emission_factor: f32,
    pub(crate) priority: Priority,
    error: LastError,
}

/// What the CPU knows of a pool that is on the GPU. Each playthrough starts with a new one.
#[derive(Debug, Default)]
pub struct GpuPool {
    /// Its place among the GPU's pools. It has none while it is known to be empty.
    pub slot: Option<u32>,
    /// The key that its next particle takes, while it has no slot.
    pub next_key: u32,
    /// Those of the last readback.
    pub bounds: Bounds,
    /// Whether any of its particles has been born away from it, by a parent or a burst.
    pub has_strays: bool,
    /// Copies of the particles that carry lights.
    pub light_particles: Particles,
    /// Its births in this step, and its part of the budget.
    pub share: GpuShare,
}

impl EmitterState {
    /// Its place among the GPU's pools, while it may have particles there.
    pub fn gpu_slot(&self) -> Option<u32> {
        self.gpu.as_ref()?.slot
    }

    /// Whether its particles count against [`MotesSettings::heavy_budget`].
    pub(crate) fn is_heavy(&self) -> bool {
        self.settings().storage == Storage::Entities || self.settings().collision.mutual
    }

    /// The ribbon that the emitter itself is drawing out, if it is emitting.
    pub fn open_strand(&self, step: &PoolStep) -> Option<u32> {
        let flows = self.settings().rate > 0.0 || self.settings().per_distance > 0.0;
        let is_open = self.is_emitting && flows && !self.emission().is_spent(step.time());
        is_open.then_some(self.spawner().own_strand())
    }
}

pub(crate) fn remove_state(removed: On<Remove, Emitter>, mut commands: Commands) {
    Pool::remove_from(commands.entity(removed.entity).try_remove::<EmitterState>());
}

/// Gives each emitter its new settings, from a file or from code.
pub(crate) fn configure(
    mut emitters: Query<
        (
            NameOrEntity,
            Ref<Emitter>,
            &mut EmitterState,
            &mut Particles,
            (&mut Pool, &mut PoolStep),
            &PoseHistory,
            Option<(&EffectPart, &PartIndex, &mut FromFile)>,
        ),
        Changed<Emitter>,
    >,
    instances: Query<&EffectInstance>,
    settings: Res<MotesSettings>,
    stepping: Stepping,
) {
    for (name, emitter, mut state, mut pool, (mut clock, mut step), poses, part) in
        stepping.iter_mut(&mut emitters)
    {
        let mut shared = None;
        if let Some((part, index, mut from_file)) = part {
            if from_file.runs(&emitter) {
                continue;
            }
            from_file.is_running = true;
            let slots = instances.get(part.effect()).ok().and_then(EffectInstance::slots);
            shared = slots.and_then(|slots| slots.compiled().emitter(index.0));
        }
        let mut error = None;
        state.merge_forces();
        if *emitter != *state.settings() {
            match compile(&emitter, shared, state.compiled()) {
                Ok(compiled) => {
                    let (had_bursts, was_heavy) =
                        (!state.settings().bursts.is_empty(), state.is_heavy());
                    state.configure(compiled, &mut pool, &poses.to, step.time());
                    // Its first bursts would never be seen if their time has passed, so it starts over.
                    let time = step.time() + step.context.dt;
                    if !had_bursts && !emitter.bursts.is_empty() && state.emission().is_spent(time)
                    {
                        clock.lag += time;
                        (step.context.time, step.context.dt) = (0.0, 0.0);
                    }
                    if !was_heavy && state.is_heavy() && pool.len() > settings.heavy_budget {
                        pool.clear();
                    }
                }
                Err(why) => error = Some(why),
            }
        }
        state.error.report(error, format_args!("emitter {name}"));
        step.context.space = state.settings().space;
    }
}

/// Checks and compiles settings. It reuses what it can of the asset's emitter, or of the running one.
fn compile(
    settings: &Emitter,
    shared: Option<&CompiledEmitter>,
    running: &CompiledEmitter,
) -> Result<CompiledEmitter, EffectError> {
    if let Some(shared) = shared.filter(|shared| shared.settings() == settings) {
        return Ok(shared.clone());
    }
    let mut settings = settings.clone();
    settings.validate()?;
    let nearest = shared.filter(|shared| shared.settings().shape == settings.shape);
    Ok(nearest.unwrap_or(running).edited(settings))
}

/// Gives pools the attributes that their looks read.
pub(crate) fn fit_looks(
    mut pools: Query<
        (
            &mut Particles,
            &EmitterState,
            &mut PoseHistory,
            Option<&Billboard>,
            Option<&Ribbon>,
            Option<&Solid>,
        ),
        Or<(
            Changed<Billboard>,
            Changed<Ribbon>,
            Changed<Solid>,
            Changed<Emitter>,
            Added<Particles>,
        )>,
    >,
) {
    for (mut pool, state, mut poses, billboard, ribbon, solid) in &mut pools {
        let ribbon = ribbon.filter(|_| solid.is_none());
        let facing = solid
            .map(|it| it.facing)
            .or(ribbon.map(|it| it.facing))
            .or(billboard.map(|it| it.facing));
        let is_blade = ribbon.is_some() && facing == Some(Facing::Free);
        poses.keeps_to_arcs = is_blade;
        pool.store_if(Attribute::Strand, ribbon.is_some());
        pool.store_if(Attribute::Up, is_blade || facing == Some(Facing::Surface));
        let faces_velocity = ribbon.is_none() && matches!(facing, Some(Facing::Velocity(_)));
        pool.store_if(Attribute::Heading, faces_velocity);
        let is_turned = state.behavior().program.attributes.contains(Attribute::Orientation);
        pool.store_if(
            Attribute::Orientation,
            is_turned || (ribbon.is_none() && solid.is_none() && facing == Some(Facing::Free)),
        );
    }
}
