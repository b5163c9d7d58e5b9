//! The time and the peak memory of a job.

use std::{
    fmt,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use bevy_motes::prelude::*;

use super::offscreen::advance;

pub const FRAME: Duration = Duration::from_nanos(16_666_667);
/// A job is done so many times, and the quickest counts.
const TRIES: usize = 3;

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>9.2} ms, {:>7.2} MB", self.milliseconds, self.bytes as f64 / 1e6)
    }
}

impl Cost {
    /// Only this thread's allocations are counted.
    pub fn of(job: impl FnOnce()) -> Self {
        let start = Instant::now();
        let bytes = allocation_counter::measure(job).bytes_max;
        Self { milliseconds: start.elapsed().as_secs_f64() * 1e3, bytes }
    }

    pub fn quickest(mut attempt: impl FnMut() -> Self) -> Self {
        let costs = (0..TRIES).map(|_| attempt());
        costs.min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds)).expect("there are tries")
    }

    /// Of setting a scene up, and playing its first frames.
    pub fn of_scene(frames: u32, setup: impl Fn(&mut World)) -> Self {
        Self::quickest(|| {
            let mut app = server();
            Self::of(|| {
                setup(app.world_mut());
                (0..frames).for_each(|_| advance(&mut app, FRAME));
            })
        })
    }
}

/// An app with no renderer, which works on one thread and has run its schedules once.
pub fn server() -> App {
    let mut plugin = MotesPlugin::default();
    plugin.settings.max_threads = 1;
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, plugin));
    app.finish();
    app.cleanup();
    let emitter = app.world_mut().spawn(Emitter::default()).id();
    (0..3).for_each(|_| advance(&mut app, FRAME));
    app.world_mut().despawn(emitter);
    app
}

pub fn read(text: &str) -> Result<EffectAsset, bevy_motes::EffectError> {
    let no_file = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    EffectAsset::from_bytes("growth.effect.ron", text.as_bytes(), no_file)
}

/// An effect to spawn.
pub fn effect(world: &mut World, text: &str) -> ParticleEffect {
    let asset = read(text).unwrap_or_else(|error| panic!("{error}"));
    ParticleEffect(world.resource_mut::<Assets<EffectAsset>>().add(asset))
}
