//! Whole frames, with the device's work in them.

use std::{fs, path::Path};

use bevy::{
    camera::RenderTarget,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::renderer::RenderAdapterInfo,
};

use crate::{
    app::{FRAME, start},
    measure::{Side, milliseconds},
    offscreen::{self, advance, switch_cameras},
};

const SIZE: UVec2 = UVec2::new(640, 360);

/// What a frame's time covers.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Everything.
    Frame,
    /// The camera is off, and the time of an empty app's frame is taken away.
    Simulation,
}

/// A plugin and its job.
pub struct Job<Setup> {
    pub name: &'static str,
    /// What its picture's name starts with.
    pub row: String,
    pub setup: Setup,
    /// Runs until the job has started.
    pub has_started: fn(&mut World) -> bool,
    pub evidence: fn(&mut World) -> String,
}

pub struct WholeFrame {
    job: Job<()>,
    app: App,
    target: RenderTarget,
    empty: Option<App>,
}

impl WholeFrame {
    pub fn new(job: Job<impl FnOnce(&mut App)>, scope: Scope, warm_up: f32) -> Self {
        let Job { name, row, setup, has_started, evidence } = job;
        let mut app = start(setup);
        let target = offscreen::target(app.world_mut(), SIZE);
        app.world_mut().spawn((
            Camera3d::default(),
            Transform::from_xyz(0.0, 3.0, 24.0).looking_at(Vec3::Y, Vec3::Y),
            (target.clone(), Msaa::Off, Tonemapping::None, DebandDither::Disabled),
        ));
        app.insert_resource(ClearColor(Color::BLACK));
        (0..10).for_each(|_| advance(&mut app, FRAME));
        while !has_started(app.world_mut()) {
            advance(&mut app, FRAME);
        }
        switch_cameras(&mut app, false);
        (0..(warm_up * 60.0) as u32).for_each(|_| advance(&mut app, FRAME));
        switch_cameras(&mut app, scope == Scope::Frame);
        let empty = (scope == Scope::Simulation).then(|| start(|_| {}));
        Self { job: Job { name, row, setup: (), has_started, evidence }, app, target, empty }
    }
}

impl Side for WholeFrame {
    fn name(&self) -> &'static str {
        self.job.name
    }

    fn frame(&mut self) -> f64 {
        let time = |app: &mut App| milliseconds(|| advance(app, FRAME));
        time(&mut self.app) - self.empty.as_mut().map_or(0.0, time)
    }

    fn evidence(&mut self) -> String {
        switch_cameras(&mut self.app, true);
        (0..3).for_each(|_| advance(&mut self.app, FRAME));
        let counts = (self.job.evidence)(self.app.world_mut());
        let picture =
            offscreen::capture(&mut self.app, &self.target, FRAME).expect("the renderer runs");
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/pictures");
        let name = format!("{}-{}.png", self.job.row, self.job.name);
        fs::create_dir_all(&folder).expect("the target folder can be written to");
        picture.save(folder.join(&name)).expect("the target folder can be written to");
        let lit = picture.pixels().filter(|pixel| pixel.0 != [0; 3]).count();
        assert!(lit > 0, "{name} is black");
        let adapter = &self.app.world().resource::<RenderAdapterInfo>().name;
        format!("{counts}, {lit} pixels lit in {name}, on {adapter}")
    }
}
