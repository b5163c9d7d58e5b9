//! A Bevy app as a side of a benchmark.

use std::time::Duration;

use bevy::{
    app::TerminalCtrlCHandlerPlugin,
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin},
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};

use crate::measure::{Side, milliseconds};

const FRAME: Duration = Duration::from_nanos(16_666_667);

/// Times the whole main-world update, less that of an app with no plugin for the job.
pub struct MainWorld {
    name: &'static str,
    app: App,
    empty: App,
    evidence: fn(&mut App) -> String,
}

impl MainWorld {
    /// `setup` adds the plugin and the job, which then runs for `warm_up` seconds.
    pub fn new(
        name: &'static str,
        warm_up: f32,
        setup: impl FnOnce(&mut App),
        evidence: fn(&mut App) -> String,
    ) -> Self {
        let mut app = start(setup);
        (0..(warm_up * 60.0) as u32).for_each(|_| app.main_mut().update());
        Self { name, app, empty: start(|_| {}), evidence }
    }
}

/// Every side has a renderer, since the peers need one, and no camera.
fn start(setup: impl FnOnce(&mut App)) -> App {
    let window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let plugins = DefaultPlugins
        .set(window)
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    setup(&mut app);
    app.finish();
    app.cleanup();
    (0..10).for_each(|_| app.update());
    app
}

impl Side for MainWorld {
    fn name(&self) -> &'static str {
        self.name
    }

    fn frame(&mut self) -> f64 {
        milliseconds(|| self.app.main_mut().update())
            - milliseconds(|| self.empty.main_mut().update())
    }

    fn evidence(&mut self) -> String {
        (self.evidence)(&mut self.app)
    }
}
