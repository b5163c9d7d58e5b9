//! Balls that carry weight, at the default `substeps`.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::harness::*;

const RESTING: &str = "lifetime: Forever, forces: [Gravity], collision: (mutual: true)";

/// A ball on the floor, and one `ratio` times as heavy that starts `drop` above it.
fn heavy_on_light(layer: usize, size: f32, ratio: f32, drop: f32) -> String {
    let ball = format!("{RESTING}, layers: [{layer}], bursts: [1], size: {size}");
    format!(
        r#"(emitters: [(name: "light", {ball}, position: (y: {})), (name: "heavy", {ball}, mass: {ratio}, position: (y: {}))],
            colliders: [(shape: Plane, layers: [{layer}])])"#,
        0.5 * size,
        1.5 * size + drop,
    )
}

fn column(layer: usize, size: f32, count: u32) -> String {
    let height = size * count as f32;
    format!(
        "(emitters: [({RESTING}, layers: [{layer}], bursts: [{count}], size: {size}, position: (y: {}),
            shape: Lattice(size: (0, {height}, 0), y: {count}))], colliders: [(shape: Plane, layers: [{layer}])])",
        0.5 * height,
    )
}

fn heavy_balls_and_tall_columns_are_held_up(backend: Backend) {
    let mut sim = Sim::on(backend, 10.0);
    let pairs = [(0.1, 100.0, 0.0), (1.0, 100.0, 0.0), (0.1, 1000.0, 0.0), (0.1, 100.0, 0.3)];
    let columns = [(0.1, 30), (0.03, 30), (0.1, 100)];
    let mut layers = 0..;
    let pairs = pairs.map(|(size, ratio, drop)| {
        (size, sim.play_file(&heavy_on_light(layers.next().unwrap(), size, ratio, drop)))
    });
    let columns = columns.map(|(size, count)| {
        (size, count, sim.play_file(&column(layers.next().unwrap(), size, count)))
    });
    sim.run(2.0);
    sim.watch(0.3, |sim| {
        for (size, effect) in pairs {
            let [light, heavy] =
                ["light", "heavy"].map(|name| sim.positions(sim.part(effect, name))[0].y);
            within((size - (heavy - light)) / (0.5 * size), -0.01..=0.2);
            within(light / (0.5 * size), 0.8..=1.01);
        }
        for (size, count, effect) in columns {
            let top = sim.positions(effect).iter().map(|at| at.y).fold(0.0, f32::max);
            within((top + 0.5 * size) / (size * count as f32), 0.95..=1.001);
        }
    });
}

#[test]
fn a_heavy_ball_that_is_set_down_never_sinks_in() {
    for (size, ratio) in [(0.1, 30.0), (0.1, 100.0), (0.3, 1000.0)] {
        let mut sim = Sim::new();
        let effect = sim.play_file(&heavy_on_light(0, size, ratio, 0.0));
        sim.watch(2.0, |sim| {
            let [light, heavy] =
                ["light", "heavy"].map(|name| sim.positions(sim.part(effect, name))[0].y);
            within((size - (heavy - light)) / (0.5 * size), -0.1..=0.2);
        });
    }
}

#[test]
fn a_heavy_ball_that_is_dropped_on_a_light_one_gains_no_height() {
    for (ratio, drop) in [(100.0, 0.5), (100.0, 1.8), (100.0, 5.0), (1000.0, 1.8)] {
        let mut sim = Sim::new();
        let effect = sim.play_file(&heavy_on_light(0, 0.1, ratio, drop));
        sim.run((2.0 * f64::from(drop) / 9.81).sqrt() + 0.05);
        sim.watch(1.5, |sim| {
            let [light, heavy] =
                ["light", "heavy"].map(|name| sim.positions(sim.part(effect, name))[0].y);
            within(heavy, light..=0.15 + drop);
        });
    }
}

#[test]
fn a_boulder_rests_on_a_bed_of_small_balls() {
    let mut sim = Sim::new();
    let effect = sim.play_file(&format!(
        r#"(emitters: [
            (name: "bed", {RESTING}, bursts: [400], size: 0.1, mass: ByVolume(1), position: (y: 0.2),
                shape: Lattice(size: (1, 0.4, 1), x: 10, y: 4, z: 10)),
            (name: "boulder", {RESTING}, bursts: [1], size: 0.8, mass: ByVolume(1), position: (y: 1)),
        ], colliders: [(position: (y: 5), shape: Container(1, 10, 1))])"#
    ));
    sim.run(4.0);
    let boulder = sim.positions(sim.part(effect, "boulder"))[0];
    let bed = sim.positions(sim.part(effect, "bed"));
    let nearest = bed.iter().map(|at| at.distance(boulder)).fold(f32::MAX, f32::min);
    within((0.45 - nearest) / 0.05, 0.0..=0.2);
}

on_both_back_ends!(heavy_balls_and_tall_columns_are_held_up);
