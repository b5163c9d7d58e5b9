//! Holds an effect at its start until it can be drawn, so that no first burst goes unseen.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bevy::{
    asset::UntypedAssetId,
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    prelude::*,
};
use motes_ecs::{EffectPart, Holds, Playback};

use crate::appearance::{key::LookKey, resolve::Appearance};

/// An asset that has not loaded in this time may never do so, and the effect starts without it.
const MAX_WAIT: Duration = Duration::from_secs(10);

/// What drawing particles and springs cost in the last frame that was rendered. A cloth's surface
/// is an ordinary mesh, and is not counted.
#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawStats {
    /// Draw calls, over all cameras, prepasses and shadow maps.
    pub draw_calls: usize,
    /// Particles sent to the GPU.
    pub uploaded: usize,
}

/// What the render world tells the main world.
#[derive(Resource, Clone, Default)]
pub(crate) struct Feedback(Arc<Mutex<Report>>);

#[derive(Default)]
pub(crate) struct Report {
    /// The looks whose pipelines and assets have been ready for every view.
    pub ready: HashSet<LookKey>,
    /// Whether Bevy's own first pipelines have compiled.
    pub is_warm: bool,
    pub stats: DrawStats,
}

impl Report {
    fn is_ready(&self, look: &LookKey) -> bool {
        self.ready.contains(look) && look.mirrored().is_none_or(|it| self.ready.contains(&it))
    }
}

impl Feedback {
    pub fn lock(&self) -> MutexGuard<'_, Report> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What a look is waiting for.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Awaited {
    Asset(UntypedAssetId),
    Pipeline(LookKey),
}

/// Holds each effect that has not started, while one of its looks is not ready. It also publishes
/// the [`DrawStats`].
pub(crate) fn hold(
    emitters: Query<(Entity, &Appearance, Option<&EffectPart>)>,
    effects: Query<&Playback>,
    feedback: Res<Feedback>,
    server: Res<AssetServer>,
    mut holds: ResMut<Holds>,
    mut stats: ResMut<DrawStats>,
    mut waiting_since: Local<HashMap<Awaited, Instant>>,
) {
    let report = feedback.lock();
    stats.set_if_neq(report.stats);
    let mut earlier = std::mem::take(&mut *waiting_since);
    for (entity, appearance, part) in &emitters {
        let effect = EffectPart::root(part, entity);
        if effects.get(effect).is_ok_and(Playback::has_started) {
            continue;
        }
        let Some(look) = &appearance.look else { continue };
        let missing = &look.dependencies.missing;
        let awaited =
            match (missing.first(), look.layers.iter().find(|it| !report.is_ready(&it.key))) {
                _ if missing.iter().any(|&asset| server.load_state(asset).is_failed()) => continue,
                (Some(&asset), _) => Awaited::Asset(asset),
                (None, Some(layer)) => Awaited::Pipeline(layer.key.clone()),
                (None, None) => continue,
            };
        let since = |awaited: &Awaited| earlier.remove(awaited).unwrap_or_else(Instant::now);
        let waited = waiting_since.entry(awaited).or_insert_with_key(since).elapsed();
        if waited < MAX_WAIT {
            holds.insert(effect);
        }
    }
}
