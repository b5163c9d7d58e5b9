//! Effects under each way of setting up Bevy's assets.

use std::{
    fs,
    path::Path,
    sync::Arc,
    thread::sleep,
    time::{Duration, Instant},
};

use bevy::{
    asset::processor::{AssetProcessor, FileTransactionLogFactory},
    prelude::*,
    tasks::block_on,
};
use bevy_motes::{EffectInstance, Shape, prelude::*, scenes::Scene};
use tempfile::TempDir;

use crate::harness::*;

/// Plays `a.effect.ron` from a folder's `source`, or from its `processed`.
fn play(folder: &Path, plugin: AssetPlugin) -> (Sim, Entity) {
    let [file_path, processed_file_path] =
        ["source", "processed"].map(|name| folder.join(name).to_str().unwrap().to_owned());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin { file_path, processed_file_path, ..plugin }));
    let processor = app.world().get_resource::<AssetProcessor>().cloned();
    if let Some(processor) = &processor {
        let log = FileTransactionLogFactory { file_path: folder.join("log") };
        processor.data().set_log_factory(Box::new(log)).unwrap();
    }
    let mut sim = Sim::of(app, 60.0);
    processor.inspect(|processor| block_on(processor.data().wait_until_finished()));
    let effect = ParticleEffect(sim.world().load_asset("a.effect.ron"));
    let effect = sim.spawn(effect);
    let began = Instant::now();
    while !sim.get::<Playback>(effect).has_started() {
        assert!(began.elapsed().as_secs() < 20, "it never loaded");
        sim.frame();
        sleep(Duration::from_millis(2));
    }
    (sim, effect)
}

fn folder_with(effect: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("source")).unwrap();
    fs::write(folder.path().join("source/a.effect.ron"), one_emitter(effect)).unwrap();
    folder
}

fn emitter(sim: &Sim, effect: Entity) -> &Emitter {
    &sim.get::<EffectInstance>(effect).effect().unwrap().emitters[0].emitter
}

#[test]
fn a_game_that_turns_watching_off_is_not_polled() {
    let folder = folder_with("rate: 1");
    let [(mut watching, watched), (mut not_watching, unwatched)] = [None, Some(false)]
        .map(|it| play(folder.path(), AssetPlugin { watch_for_changes_override: it, ..default() }));
    for rate in [22.0, 333.0] {
        let text = one_emitter(&format!("rate: {rate}"));
        fs::write(folder.path().join("source/a.effect.ron"), text).unwrap();
        let began = Instant::now();
        while emitter(&watching, watched).rate != rate {
            assert!(began.elapsed().as_secs() < 20, "it never reloaded");
            [&mut watching, &mut not_watching].into_iter().for_each(Sim::frame);
            sleep(Duration::from_millis(5));
        }
    }
    assert_eq!(emitter(&not_watching, unwatched).rate, 1.0);
}

#[test]
fn a_processed_effect_has_its_picture_and_follows_it() {
    let folder = folder_with(r#"shape: Picture("art.png")"#);
    let size_with = |processes| {
        let mode = AssetMode::Processed;
        let plugin =
            AssetPlugin { mode, use_asset_processor_override: Some(processes), ..default() };
        let (sim, effect) = play(folder.path(), plugin);
        let Shape::Picture(cells) = &emitter(&sim, effect).shape else { panic!() };
        cells.picture.size()
    };
    for (source, size) in [("pictures/puff.png", (128, 128)), ("pictures/lake.png", (640, 360))] {
        fs::write(folder.path().join("source/art.png"), Scene::file(source).unwrap()).unwrap();
        assert_eq!(size_with(true), size);
    }
    // A shipped game has no sources, and its pictures may have been turned into anything.
    fs::remove_dir_all(folder.path().join("source")).unwrap();
    fs::write(folder.path().join("processed/art.png"), "a compressed texture").unwrap();
    assert_eq!(size_with(false), (640, 360));
}

#[test]
fn a_server_frees_the_effects_that_it_replaces() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 1");
    let mut files = Vec::new();
    for rate in 0..20 {
        let asset = read(one_emitter(&format!("rate: {rate}"))).unwrap();
        files.push(Arc::downgrade(asset.file()));
        sim.edit::<ParticleEffect>(effect).0 = sim.add(asset);
        sim.frame();
    }
    assert_eq!(files.iter().filter(|file| file.strong_count() > 0).count(), 1);
    assert_eq!(sim.world().resource::<Assets<EffectAsset>>().len(), 1);
    assert!(!sim.world().contains_resource::<AssetServer>());
}
