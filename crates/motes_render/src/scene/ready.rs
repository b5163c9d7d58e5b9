//! Holds an effect at its start until it can be drawn, so that no first burst goes unseen.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bevy::{
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    prelude::*,
};
use motes_ecs::{EffectPart, Holds, Playback};

use super::{key::LookKey, look::Drawn};

/// An asset that has not come by now may never come, and the effect starts without it.
const PATIENCE: Duration = Duration::from_secs(10);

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
    pub stats: DrawStats,
}

impl Feedback {
    pub fn lock(&self) -> MutexGuard<'_, Report> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn hold(
    emitters: Query<(Entity, &Drawn, Option<&EffectPart>)>,
    players: Query<&Playback>,
    (feedback, server): (Res<Feedback>, Res<AssetServer>),
    (mut holds, mut stats): (ResMut<Holds>, ResMut<DrawStats>),
    mut waiting_since: Local<HashMap<LookKey, Instant>>,
) {
    let report = feedback.lock();
    stats.set_if_neq(report.stats);
    waiting_since.retain(|key, _| !report.ready.contains(key));
    for (entity, drawn, part) in &emitters {
        let player = EffectPart::player(part, entity);
        let Some(look) = drawn.look.as_ref().filter(|look| !report.ready.contains(&look.key))
        else {
            continue;
        };
        let failed = look.asset.as_ref().is_some_and(|asset| server.load_state(asset).is_failed());
        let waited = waiting_since.entry(look.key).or_insert_with(Instant::now).elapsed();
        if !failed && waited < PATIENCE && !players.get(player).is_ok_and(Playback::has_started) {
            holds.insert(player);
        }
    }
}
