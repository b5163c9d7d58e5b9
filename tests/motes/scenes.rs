//! The built-in scenes, against the figures of the sketches that they recreate.

use bevy::prelude::*;
use bevy_motes::scenes::Scene;

use crate::harness::*;

/// Checks the live count at every frame for a second, after `settle` seconds.
fn holds_live(name: &str, settle: f64, range: std::ops::RangeInclusive<usize>) {
    let mut sim = Sim::new();
    let effect = sim.play_scene(name, &[]);
    sim.run(settle);
    sim.watch(1.0, |sim| within(sim.pool(effect).len(), range.clone()));
}

#[test]
fn every_file_is_a_scene_with_a_description_and_sliders() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/effects")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let scenes: Vec<Scene> = names
        .filter_map(|name| Some(Scene::named(name.strip_suffix(".effect.ron")?).unwrap()))
        .collect();
    assert_eq!(scenes.len(), Scene::all().len());
    for scene in scenes {
        let asset = scene.load().unwrap();
        assert!(
            !asset.effect().description.is_empty() && asset.effect().parameters.iter().count() > 1
        );
    }
}

#[test]
fn drops() {
    holds_live("drops", 3.0, 127..=129);
}

#[test]
fn smoke() {
    holds_live("smoke", 1.0, 79..=81);
    let mut sim = Sim::new();
    let effect = sim.play_scene("smoke", &[("wind_x", 720.0)]);
    sim.run(1.0);
    let mut offsets = Vec::new();
    sim.watch(10.0, |sim| offsets.extend(sim.positions(effect).iter().map(|at| at.x)));
    within(mean(offsets), 52.0..=57.0);
}

#[test]
fn smoke_painting() {
    holds_live("smoke-painting", 0.5, 140_000..=148_000);
}

#[test]
fn fountain() {
    holds_live("fountain", 14.0, 785..=797);
    let mut sim = Sim::new();
    let effect = sim.play_scene("fountain", &[("capacity", 600.0)]);
    let (mut apex, mut born) = (0.0f32, Vec::new());
    sim.watch(14.0, |sim| {
        apex = apex.max(sim.positions(effect)[0].y);
        born.push(sim.pool(effect).tally().born);
    });
    near(apex, 256.0, 0.01);
    // The jet stops when the pool fills, and starts again when the first sphere has fallen.
    let when = |count: u64| born.iter().position(|&born| born >= count).unwrap() as f32 / 60.0;
    near(when(600), 10.0, 0.03);
    near(when(601), 13.19, 0.03);
}

#[test]
fn billboard() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("billboard", &[]);
    sim.run(5.0);
    assert_eq!(sim.positions(effect), [vec3(100.0, 0.0, 0.0)]);
}

#[test]
fn wanderers() {
    let mut sim = Sim::new();
    // With next to no roaming, the same seed shows the homes.
    let [effect, at_home] = [1000.0, 1e-4].map(|roam| {
        let effect = sim.play_scene("wanderers", &[("roam", roam)]);
        sim.edit::<bevy_motes::Playback>(effect).seed = Some(0);
        effect
    });
    sim.frame();
    let homes = sim.positions(at_home);
    assert!(homes.len() == 200 && homes.iter().all(|home| home.abs().max_element() <= 200.0));
    let (mut offsets, mut velocities) = (Vec::new(), Vec::new());
    sim.watch(60.0, |sim| {
        offsets.extend(sim.positions(effect).iter().zip(&homes).map(|(at, home)| at - home));
        velocities.extend(sim.velocities(effect));
    });
    for axis in [0, 2] {
        assert!(offsets.iter().all(|offset| offset[axis].abs() <= 1000.0));
        let sd = spread(offsets.iter().map(|offset| offset[axis])).1;
        within(sd, 250.0..=330.0);
        within(mean(velocities.iter().map(|velocity| velocity[axis].powi(2))).sqrt(), 40.0..=70.0);
        let with_neighbour = mean(offsets.windows(2).map(|pair| pair[0][axis] * pair[1][axis]));
        near(with_neighbour / (sd * sd), 0.0, 0.1);
    }
}

#[test]
fn fireflies() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("fireflies", &[]);
    let mut drifts = Vec::new();
    sim.watch(10.0, |sim| {
        assert_eq!(sim.pool(effect).columns().position[1], [0.0; 1000]);
        drifts.push(mean(sim.velocities(effect).iter().map(|velocity| velocity.x)));
    });
    // Independent paths at about 55 a second leave a common drift of 55 / sqrt(1000).
    drifts.iter().for_each(|&drift| near(drift, 0.0, 7.0));
}
