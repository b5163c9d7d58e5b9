//! A Bevy app as a side of a benchmark.

use std::time::Duration;

use bevy::{app::SubApps, log::LogPlugin, prelude::*, time::TimeUpdateStrategy};

use crate::{
    measure::{Side, milliseconds},
    offscreen,
};

pub const FRAME: Duration = Duration::from_nanos(16_666_667);

/// How much of a frame is timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The main world's update.
    Update,
    /// That, and the extraction for a camera. Nothing is drawn.
    Extraction,
}

/// Times the whole main-world update, less that of an app with no plugin for the job.
pub struct MainWorld {
    name: &'static str,
    app: App,
    empty: App,
    reach: Reach,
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
        Self { name, app, empty: start(|_| {}), reach: Reach::Update, evidence }
    }

    /// Runs whole frames for some seconds. With a camera, effects wait until they can be drawn.
    pub fn drawn_first(mut self, seconds: f32) -> Self {
        (0..(seconds * 60.0) as u32).for_each(|_| self.app.update());
        self
    }

    pub fn reaching(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }
}

/// Every side has a renderer, since the peers need one.
pub fn start(setup: impl FnOnce(&mut App)) -> App {
    let plugins = offscreen::plugins().disable::<LogPlugin>();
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
        let time = |app: &mut App| {
            milliseconds(|| {
                let SubApps { main, sub_apps } = app.sub_apps_mut();
                main.update();
                if self.reach == Reach::Extraction {
                    sub_apps.values_mut().for_each(|render| render.extract(main.world_mut()));
                }
            })
        };
        time(&mut self.app) - time(&mut self.empty)
    }

    fn evidence(&mut self) -> String {
        (self.evidence)(&mut self.app)
    }
}
