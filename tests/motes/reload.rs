//! Changes reach live instances.

use std::{
    fs,
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use bevy_motes::{EffectInstance, Shape, prelude::*, scenes::Scene};
use tempfile::TempDir;

use crate::harness::*;

pub fn replace(sim: &mut Sim, handle: &Handle<EffectAsset>, text: &str) {
    sim.world_mut()
        .resource_mut::<Assets<EffectAsset>>()
        .insert(handle, read(text).unwrap())
        .unwrap();
}

fn three_instances_follow_changes_of_speed_and_capacity(backend: Backend) {
    let version = |speed: u32, capacity: u32| {
        one_emitter(&format!("rate: 6000, lifetime: 1, speed: {speed}, capacity: {capacity}"))
    };
    let mut sim = Sim::on(backend, 60.0);
    let handle = sim.add(read(version(1, 1000)).unwrap());
    let effects = [(); 3].map(|()| sim.spawn(ParticleEffect(handle.clone())));
    for (speed, capacity) in [(1, 1000), (2, 10), (3, 5000)] {
        replace(&mut sim, &handle, &version(speed, capacity));
        sim.frame();
        assert!(effects.iter().all(|&effect| sim.pool(effect).len() <= capacity as usize));
        let mut most = [0; 3];
        sim.watch(2.5, |sim| most = [0, 1, 2].map(|i| most[i].max(sim.pool(effects[i]).len())));
        assert_eq!(most, [capacity as usize; 3]);
        for effect in effects {
            sim.velocities(effect)
                .iter()
                .for_each(|velocity| near(velocity.length(), speed as f32, 1e-4));
        }
    }
}

#[test]
fn emitters_are_matched_by_name_and_keep_their_particles() {
    let mut sim = Sim::new();
    let effect = sim.play_file(r#"(emitters: [(name: "kept", rate: 60, lifetime: 9, speed: 1, position: (5, 0, 0)), (name: "gone")])"#);
    sim.run(1.0);
    let (kept, before) = (sim.emitter(effect), sim.positions(effect));

    let swapped = r#"(emitters: [(name: "new"), (name: "kept", lifetime: 9, size: 3, space: Local, position: (5, 0, 0))])"#;
    sim.edit::<ParticleEffect>(effect).0 = sim.add(read(swapped).unwrap());
    sim.frame();
    let emitters = sim.all::<Emitter>();
    let mut names: Vec<&str> =
        emitters.iter().map(|&part| sim.get::<Name>(part).as_str()).collect();
    names.sort();
    assert_eq!(names, ["kept", "new"]);
    assert_eq!(sim.pool(kept).columns().size, [3.0; 60]);
    sim.positions(kept)
        .iter()
        .zip(before)
        .for_each(|(now, then)| near(now.distance(then), 1.0 / 60.0, 1e-4));
}

#[test]
fn a_standing_population_follows_its_sliders() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("fireflies", &[]);
    sim.run(20.0);
    let before = sim.positions(effect);
    for (name, value) in [("count", 10.0), ("size", 1.0), ("pace", 0.1)] {
        sim.edit::<EffectParameters>(effect).set(name, value);
    }
    sim.frame();
    assert_eq!(sim.pool(effect).len(), 10);
    assert!(sim.pool(effect).columns().size.iter().all(|&size| size <= 1.0));
    sim.positions(effect).into_iter().zip(before).for_each(|(now, then)| near3(now, then, 10.0));
}

/// An app that plays one file from a folder of its own.
struct OnDisk {
    sim: Sim,
    folder: TempDir,
    file: PathBuf,
    effect: Entity,
}

impl OnDisk {
    fn new(name: &str, contents: Option<&str>) -> Self {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join(name);
        contents.inspect(|contents| fs::write(&file, contents).unwrap());
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..default() },
        ));
        let mut sim = Sim::of(app, 60.0);
        let handle = sim.world().resource::<AssetServer>().load(name.to_owned());
        let effect = sim.spawn(ParticleEffect(handle));
        Self { sim, folder, file, effect }
    }

    fn emitter(&self) -> Option<&Emitter> {
        Some(&self.sim.get::<EffectInstance>(self.effect).effect()?.emitters[0].emitter)
    }

    fn idle(&mut self, millis: u64) {
        let start = Instant::now();
        self.until(|_| start.elapsed() > Duration::from_millis(millis));
    }

    /// The deadline only ends a test that has failed.
    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(20), "it never happened");
            self.sim.frame();
            sleep(Duration::from_millis(5));
        }
    }

    #[track_caller]
    fn until_rate(&mut self, rate: f32) {
        self.until(|disk| disk.emitter().is_some_and(|emitter| emitter.rate == rate));
    }
}

#[test]
fn every_way_of_saving_reloads() {
    let rate = |rate: u32| one_emitter(&format!("rate: {rate}"));
    let mut disk = OnDisk::new("saved.effect.ron", Some(&rate(1)));
    let draft = disk.folder.path().join("draft.tmp");
    disk.until_rate(1.0);

    fs::write(&disk.file, rate(2)).unwrap();
    disk.until_rate(2.0);

    fs::write(&disk.file, "").unwrap();
    disk.idle(500);
    fs::write(&disk.file, rate(3)).unwrap();
    disk.until_rate(3.0);

    for (value, wait) in [(4, 0), (5, 1000)] {
        fs::write(&draft, rate(value)).unwrap();
        disk.idle(wait);
        fs::rename(&draft, &disk.file).unwrap();
        disk.until_rate(value as f32);
    }
}

#[test]
fn a_broken_save_logs_one_error_and_the_last_good_version_plays_on() {
    let mut disk = OnDisk::new("broken.effect.ron", Some(&one_emitter("rate: 60")));
    disk.until_rate(60.0);
    fs::write(&disk.file, one_emitter("rtae: 5")).unwrap();
    disk.until(|_| !logged("broken.effect.ron").is_empty());
    let born = disk.sim.pool(disk.effect).tally().born;
    disk.idle(500);
    assert!(disk.sim.pool(disk.effect).tally().born > born);
    let [message] = &logged("broken.effect.ron")[..] else {
        panic!("{:#?}", logged("broken.effect.ron"))
    };
    assert!(
        message.contains("broken.effect.ron:1:26: emitters[0]: unknown field `rtae`"),
        "{message}"
    );
}

#[test]
fn a_file_that_failed_its_first_load_plays_once_it_is_fixed() {
    for (name, contents) in [("invalid.effect.ron", Some("(")), ("missing.effect.ron", None)] {
        let mut disk = OnDisk::new(name, contents);
        disk.until(|_| !logged(name).is_empty());
        fs::write(&disk.file, one_emitter("bursts: [9], lifetime: Forever")).unwrap();
        disk.until_rate(0.0);
        assert_eq!(disk.sim.pool(disk.effect).len(), 9);
    }
}

#[test]
fn a_picture_reloads_when_it_appears_and_when_it_changes() {
    let mut disk =
        OnDisk::new("painted.effect.ron", Some(&one_emitter(r#"shape: Picture("art.png")"#)));
    disk.until(|_| {
        logged("painted.effect.ron").iter().any(|line| line.contains("there is no file"))
    });
    for (source, size) in [("pictures/puff.png", (128, 128)), ("pictures/lake.png", (640, 360))] {
        fs::write(disk.folder.path().join("art.png"), Scene::file(source).unwrap()).unwrap();
        disk.until(|disk| matches!(disk.emitter().map(|e| &e.shape), Some(Shape::Picture(cells)) if cells.picture.size() == size));
    }
}

#[test]
fn a_picture_cannot_lie_outside_the_asset_folder() {
    let mut disk =
        OnDisk::new("escape.effect.ron", Some(&one_emitter(r#"shape: Picture("../art.png")"#)));
    disk.until(|_| {
        logged("escape.effect.ron").iter().any(|line| line.contains("outside the asset folder"))
    });
    assert!(disk.emitter().is_none());
}

on_both_back_ends!(three_instances_follow_changes_of_speed_and_capacity,);
