//! Pauses the effects that ask for it while no camera sees them, and has them catch up when one does.
//!
//! A paused effect's clock runs on, and its pools are `Disabled`, so no system visits them. To catch up,
//! the clock is set back and the effect seeks to where it was. What there is no time to simulate is left
//! out of its pools' own clocks, as for any part that has been disabled.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use motes_core::effect::WhenUnseen;

use super::cost::{PoolCost, STEP_COST, WORK_PER_FRAME};
use crate::{
    effect::{EffectInstance, EffectPart, EffectParts, Playback, memory_of},
    pool::{EffectBurst, EmitterState, SubEmitter},
    settings::MotesSettings,
};

/// It pauses after this many seconds out of view, so that a glance away costs nothing.
const PATIENCE: f64 = 1.0;
/// The most seconds that it plays first, for its extent to be known, and that it catches up by.
const LONGEST_MEMORY: f64 = 10.0;

/// On an effect that pauses when it is unseen. The renderer keeps its fields.
#[derive(Component, Debug)]
pub struct Exposure {
    /// Whether a camera can see any of it in this frame.
    pub is_seen: bool,
    /// How far from its origin it has reached, its lights included, in units of its own scale.
    pub radius: f32,
    /// The seconds that its particles live.
    memory: f64,
    /// Its time when it was last seen.
    last_seen: f64,
    pause: Option<Pause>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Pause {
    playthrough: u64,
    since: f64,
    /// About what one of its steps costs.
    cost: usize,
}

impl Exposure {
    /// Whether its pools are disabled.
    pub fn is_paused(&self) -> bool {
        self.pause.is_some()
    }
}

/// Beside the `Disabled` of a pool whose effect is unseen.
#[derive(Component, Debug, Clone, Default, Reflect)]
#[reflect(Component, Default)]
pub(crate) struct Unseen;

/// Follows each effect's `when_unseen`. A saved or cloned pool that was paused plays again.
pub(crate) fn mark(
    mut effects: ParamSet<(
        Query<(Entity, &EffectInstance, Option<&mut Exposure>), Changed<EffectInstance>>,
        Query<&Exposure, Allow<Disabled>>,
    )>,
    copies: Query<(Entity, &EffectPart), (Added<Unseen>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for (entity, instance, exposure) in &mut effects.p0() {
        let Some(effect) = instance.asset().map(|asset| asset.effect()) else { continue };
        let memory = || match effect.when_unseen {
            WhenUnseen::Pause => memory_of(effect).clamp(PATIENCE, LONGEST_MEMORY),
            _ => f64::INFINITY,
        };
        match exposure {
            Some(mut exposure) => exposure.memory = memory(),
            None if effect.when_unseen == WhenUnseen::Pause => {
                let (is_seen, memory) = (true, memory());
                commands.entity(entity).try_insert(Exposure {
                    is_seen,
                    radius: 0.0,
                    memory,
                    last_seen: 0.0,
                    pause: None,
                });
            }
            None => {}
        }
    }
    for (entity, part) in &copies {
        if !effects.p1().get(part.effect()).is_ok_and(Exposure::is_paused) {
            commands.entity(entity).try_remove::<(Disabled, Unseen)>();
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Pools<'w, 's> {
    playing: Query<'w, 's, (Entity, PoolCost, Option<&'static EmitterState>, Has<SubEmitter>)>,
    paused: Query<'w, 's, Entity, (With<Unseen>, Allow<Disabled>)>,
    commands: Commands<'w, 's>,
}

impl Pools<'_, '_> {
    /// Returns the cost of the step that it saves. An effect that will end by itself is left to.
    fn pause(&mut self, parts: &EffectParts, settings: &MotesSettings) -> Option<usize> {
        let pools = || self.playing.iter_many(parts.iter());
        pools().find(|(_, _, emitter, is_child)| {
            !is_child && emitter.is_none_or(|it| !it.emission().is_spent(1e9))
        })?;
        for (entity, ..) in pools() {
            self.commands.entity(entity).try_insert((Disabled, Unseen));
        }
        Some(STEP_COST + pools().map(|(_, cost, ..)| cost.of_step(settings)).sum::<usize>())
    }

    fn resume(&mut self, parts: &EffectParts) {
        for entity in self.paused.iter_many(parts.iter()) {
            self.commands.entity(entity).try_remove::<(Disabled, Unseen)>();
        }
    }
}

pub(crate) fn pause_or_resume(
    mut effects: Query<(Entity, &mut Exposure, &mut Playback, &EffectParts)>,
    mut pools: Pools,
    mut bursts: MessageReader<EffectBurst>,
    settings: Res<MotesSettings>,
    mut needed: Local<EntityHashSet>,
    mut waking: Local<Vec<(Entity, Pause)>>,
) {
    needed.clear();
    needed.extend(bursts.read().map(|burst| burst.effect));
    for (entity, mut exposure, playback, parts) in &mut effects {
        let (run, time) = (playback.run.filter(|_| playback.is_running_on()), playback.time());
        let is_needed =
            exposure.is_seen || exposure.memory.is_infinite() || needed.contains(&entity);
        match (exposure.pause, run.filter(|_| !is_needed)) {
            (Some(pause), Some(run)) if run.id == pause.playthrough => {}
            (Some(pause), _) => {
                (exposure.pause, exposure.last_seen) = (None, time);
                pools.resume(parts);
                waking.push((entity, pause));
            }
            (None, None) => exposure.last_seen = time,
            (None, Some(run))
                if time >= exposure.memory && (time - exposure.last_seen).abs() >= PATIENCE =>
            {
                exposure.pause = pools.pause(parts, &settings).map(|cost| Pause {
                    playthrough: run.id,
                    since: time,
                    cost,
                });
            }
            (None, Some(_)) => {}
        }
    }

    // All that come into view share one frame's work. A steady effect looks the same however little it gets.
    let cost: usize = waking.iter().map(|(_, pause)| pause.cost).sum();
    let step = 1.0 / f64::from(settings.steps_a_second());
    for (entity, pause) in waking.drain(..) {
        if let Ok((_, exposure, mut playback, _)) = effects.get_mut(entity)
            && let Some(run) = playback.run.as_mut().filter(|run| run.id == pause.playthrough)
        {
            let missed = (run.time - pause.since).min(exposure.memory);
            run.goal = run.time;
            run.time -= step * (missed / step).round().min((WORK_PER_FRAME / cost) as f64);
        }
    }
}
