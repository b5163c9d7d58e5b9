//! The studio's window.

mod capture;
mod download;
mod gallery;
mod grab;
mod library;
mod pointer;
mod thumbnails;
mod view;

use std::panic::{self, AssertUnwindSafe};

use std::io::{self, IsTerminal};

use bevy::{
    camera::RenderTarget,
    log::{BoxedFmtLayer, Level, LogPlugin, tracing_subscriber},
    prelude::*,
    window::PrimaryWindow,
};
use bevy_egui::{EguiGlobalSettings, EguiPrimaryContextPass};
use bevy_motes::{Inspector, InspectorLayout, prelude::*, scenes::Scene};

use self::library::Library;
use crate::{
    adapter, asset_folder,
    cli::Tuning,
    error::{Error, Result},
    source::Source,
    stage::{StagePlugin, Staging},
};

/// Whether there is somewhere to open a window.
pub fn has_display() -> bool {
    let uses_x11 = cfg!(all(unix, not(target_os = "macos")));
    !uses_x11 || std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty())
}

/// Warnings and errors, less those that Bevy gives at every start on a software renderer, or on none.
pub fn quiet_log() -> LogPlugin {
    let filter = "wgpu=error,naga=error,bevy_render=error,bevy_pbr=error,bevy_core_pipeline=error,bevy_egui=error,winit=error,\
        bevy_render::extract_resource=off,bevy_gizmos_render=error,bevy_gltf=error";
    let fmt_layer = |_: &mut App| -> Option<BoxedFmtLayer> {
        let layer = tracing_subscriber::fmt::layer().without_time().with_target(false);
        Some(Box::new(layer.with_writer(io::stderr).with_ansi(io::stderr().is_terminal())))
    };
    LogPlugin { level: Level::WARN, filter: filter.into(), fmt_layer, ..default() }
}

pub fn open(effect: Option<&str>, tuning: &Tuning) -> Result {
    let source = effect.map_or(Ok(Source::BuiltIn(Scene::all()[0])), Source::find)?;
    // A file with a mistake still opens: the window shows it, and plays once it is fixed.
    match source.load() {
        Ok(effect) => _ = tuning.apply(effect)?,
        Err(Error::Effect(_)) => {}
        Err(error) => return Err(error),
    }
    if !has_display() {
        return Err(Error::NoWindow("DISPLAY is not set".into()));
    }
    adapter::require()?;

    let mut app = App::new();
    let assets = asset_folder::register(&mut app, &source.root());
    let resize_constraints =
        WindowResizeConstraints { min_width: 1000.0, min_height: 560.0, ..default() };
    let window = Window {
        title: "Motes".into(),
        resolution: (1280, 720).into(),
        resize_constraints,
        ..default()
    };
    let plugins = DefaultPlugins
        .set(assets)
        .set(quiet_log())
        .set(WindowPlugin { primary_window: Some(window), ..default() });
    explain_panic(|| _ = app.add_plugins(plugins))?;

    run(app, &source, tuning)
}

/// Runs the studio in an app that has Bevy's plugins.
pub fn run(mut app: App, first: &Source, tuning: &Tuning) -> Result {
    let layout = InspectorLayout::Docked { left: gallery::WIDTH };
    let before = (library::follow_files, library::play, grab::drag, pointer::steer);
    #[cfg(not(target_family = "wasm"))]
    let importer: Option<bevy_motes::Importer> = Some(motes_import::for_inspector);
    #[cfg(target_family = "wasm")]
    let importer = None;
    app.add_plugins((
        MotesPlugin::default(),
        MotesInspectorPlugin { layout, importer, ..default() },
    ))
    .add_plugins(StagePlugin(RenderTarget::default()))
    .insert_resource(EguiGlobalSettings { auto_create_primary_context: false, ..default() })
    .init_resource::<capture::Capture>()
    .init_resource::<thumbnails::Thumbnails>()
    .add_systems(Startup, view::spawn_panel_camera)
    .add_systems(Update, before.chain().before(Staging))
    .add_systems(Update, (view::fit_scene, capture::record).chain().after(Staging))
    .add_systems(EguiPrimaryContextPass, gallery::show);
    let world = app.world_mut();
    world.resource_mut::<Inspector>().plays_opened = false;
    let library = Library::new(first, tuning.parameters(), world);
    world.insert_resource(library);
    if let Some(path_buf) = tuning.image.clone() {
        let window = world.query_filtered::<Entity, With<PrimaryWindow>>().single(world);
        window
            .map(|window| world.write_message(FileDragAndDrop::DroppedFile { window, path_buf }))
            .ok();
    }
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
