//! The studio's window.

mod grab;
mod library;
mod panel;
mod pointer;

use std::panic::{self, AssertUnwindSafe};

use bevy::{
    camera::RenderTarget,
    log::{Level, LogPlugin},
    prelude::*,
};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass};
use bevy_motes::{prelude::*, scenes::Scene};

use self::library::Library;
use crate::{
    adapter,
    cli::Tuning,
    error::{Error, Result},
    source::{self, Source},
    stage::{StagePlugin, Staging},
};

/// Whether there is somewhere to open a window.
pub fn has_display() -> bool {
    let uses_x11 = cfg!(all(unix, not(target_os = "macos")));
    !uses_x11 || std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty())
}

/// Warnings and errors, less those that Bevy gives at every start on a software renderer.
pub fn quiet_log() -> LogPlugin {
    let filter =
        "wgpu=error,naga=error,bevy_render=error,bevy_pbr=error,bevy_egui=error,winit=error";
    LogPlugin { level: Level::WARN, filter: filter.into(), ..default() }
}

pub fn open(effect: Option<&str>, tuning: &Tuning) -> Result {
    let source = effect.map_or(Ok(Source::BuiltIn(Scene::all()[0])), Source::find)?;
    // A file with a mistake still opens: the window shows it, and plays once it is fixed.
    match source.load() {
        Ok(effect) => _ = tuning.apply(effect)?,
        Err(Error::Effect(_)) => {}
        Err(error) => return Err(error),
    }
    let picture = tuning.image.as_deref().map(source::read_picture).transpose()?;
    if !has_display() {
        return Err(Error::NoWindow("DISPLAY is not set".into()));
    }
    adapter::require()?;

    let mut assets = AssetPlugin::default();
    if let Source::File(file) = &source {
        assets.file_path = file.root.to_string_lossy().into_owned();
    }
    let window = Window { title: "Motes".into(), resolution: (1280, 720).into(), ..default() };
    let plugins = DefaultPlugins
        .set(assets)
        .set(quiet_log())
        .set(WindowPlugin { primary_window: Some(window), ..default() });
    let mut app = App::new();
    explain_panic(|| _ = app.add_plugins(plugins))?;

    app.add_plugins((
        MotesPlugin::default(),
        EguiPlugin::default(),
        StagePlugin(RenderTarget::default()),
    ))
    .insert_resource(EguiGlobalSettings { auto_create_primary_context: false, ..default() })
    .insert_resource(Library::new(source, picture, tuning.parameters()))
    .init_resource::<panel::Layout>()
    .add_systems(Startup, panel::spawn_camera)
    .add_systems(
        Update,
        (
            (library::take_dropped_picture, library::play, grab::drag, pointer::steer)
                .chain()
                .before(Staging),
            panel::fit_scene.after(Staging),
        ),
    )
    .add_systems(EguiPrimaryContextPass, panel::show);
    if app.run().is_success() { Ok(()) } else { Err(Error::Renderer) }
}

/// Bevy panics if it cannot reach the display, or a library for it is missing.
fn explain_panic(action: impl FnOnce()) -> Result {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(action));
    panic::set_hook(hook);
    result.map_err(|why| Error::NoWindow(why.downcast_ref::<String>().cloned().unwrap_or_default()))
}
