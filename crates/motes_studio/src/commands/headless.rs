//! What `simulate` and `render` share: the real plugin, on a manual clock.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{
    app::TaskPoolThreadAssignmentPolicy,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
};
use bevy_motes::{MotesSettings, prelude::*};

use super::output::protect;
use crate::{
    asset_folder,
    cli::Run,
    error::{Error, Result},
    model::Loading,
    model_files,
    offscreen::{self, advance},
    source::Source,
    window::quiet_log,
};

/// Adds Bevy's plugins, with no renderer, for a run that loads models.
pub fn add_loaders(app: &mut App, root: &Path, task_pools: TaskPoolPlugin) {
    let render = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    let assets = asset_folder::register(app, root);
    app.add_plugins(offscreen::plugins().set(render).set(assets).set(task_pools).set(quiet_log()));
}

impl Run {
    /// The asset folder of its effect.
    pub fn root(&self) -> PathBuf {
        Source::find(&self.effect).map(|source| source.root()).unwrap_or_default()
    }

    /// The effect that it names, tuned. It is an error if the run's `output` is a file that this reads.
    pub fn load(&self, output: Option<&Path>) -> Result<EffectAsset> {
        let mut inputs = Vec::from_iter(self.tuning.image.clone());
        let source = Source::find(&self.effect)?;
        let effect = source.load_listing(&mut inputs)?;
        model_files::check(&source, &effect)?;
        protect(&inputs, output)?;
        self.tuning.apply(effect)
    }

    /// A compute pool that, with the main thread, makes up `--threads`.
    pub fn task_pools(&self) -> TaskPoolPlugin {
        let mut task_pool_options = TaskPoolOptions::default();
        if let Some(threads) = self.threads {
            let workers = usize::from(threads - 1).max(1);
            let compute = task_pool_options.compute;
            task_pool_options.compute = TaskPoolThreadAssignmentPolicy {
                min_threads: workers,
                max_threads: workers,
                ..compute
            };
        }
        TaskPoolPlugin { task_pool_options }
    }

    /// Adds the plugin to an app that has Bevy's, and readies it for `update`.
    pub fn start(&self, app: &mut App) {
        app.add_plugins(MotesPlugin::default());
        // However long a frame is, none of it is dropped.
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        let mut settings = app.world_mut().resource_mut::<MotesSettings>();
        settings.max_steps_per_frame = u32::MAX;
        settings.max_threads = self.threads.map_or(usize::MAX, usize::from);
        app.finish();
        app.cleanup();
    }

    /// Spawns an effect, and runs frames that take no time until all that it needs has compiled.
    pub fn spawn(&self, app: &mut App, effect: EffectAsset) -> Result<Entity> {
        let world = app.world_mut();
        let handle = world.resource_mut::<Assets<EffectAsset>>().add(effect);
        let playback = Playback::default().with_seed(self.seed);
        let mut root = world.spawn((ParticleEffect(handle), playback, self.tuning.parameters()));
        if let Some(backend) = self.backend {
            root.insert(backend);
        }
        let root = root.id();
        let mut settling = 4;
        while settling > 0 {
            advance(app, Duration::ZERO);
            if app.should_exit().is_some() {
                return Err(Error::Renderer);
            }
            let world = app.world_mut();
            let is_loading = world.query::<&Loading>().iter(world).next().is_some();
            settling -= i32::from(
                !is_loading && world.get::<Playback>(root).is_none_or(Playback::has_started),
            );
        }
        Ok(root)
    }
}
