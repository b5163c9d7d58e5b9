//! The studio in a browser. It starts with the scene that the address names, as in `#fireworks`.

use bevy::{
    asset::AssetMetaCheck,
    log::{Level, LogPlugin},
    prelude::*,
};
use bevy_motes::scenes::Scene;
use js_sys::Reflect;

use crate::{asset_folder, error::Result, source::Source, window};

pub fn open() -> Result {
    let scene = fragment().and_then(|name| Scene::named(&name)).unwrap_or(Scene::all()[0]);
    let canvas = Window { canvas: Some("#motes".into()), fit_canvas_to_parent: true, ..default() };
    let plugins = DefaultPlugins
        .set(LogPlugin { level: Level::WARN, ..default() })
        .set(WindowPlugin { primary_window: Some(canvas), ..default() });
    let mut app = App::new();
    let assets = AssetPlugin {
        meta_check: AssetMetaCheck::Never,
        ..asset_folder::register(&mut app, "assets".as_ref())
    };
    app.add_plugins(plugins.set(assets));
    window::run(app, &Source::BuiltIn(scene), &default())
}

fn fragment() -> Option<String> {
    let location = Reflect::get(&js_sys::global(), &"location".into()).ok()?;
    let hash = Reflect::get(&location, &"hash".into()).ok()?.as_string()?;
    Some(hash.trim_start_matches('#').to_owned())
}
