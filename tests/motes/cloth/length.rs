//! A cloth that can neither stretch nor tear keeps its length, by default.

use bevy::prelude::*;

use super::{cloth, lowest};
use crate::harness::*;

/// The length of a cloth's longest column of `rows` particles.
fn longest_column(sim: &Sim, effect: Entity, rows: usize) -> f32 {
    let length = |column: &[Vec3]| column.windows(2).map(|it| it[0].distance(it[1])).sum::<f32>();
    sim.positions(effect).chunks(rows).map(length).fold(0.0, f32::max)
}

#[test]
fn a_fine_cloth_that_can_tear_or_stretch_bears_its_own_weight() {
    for fields in [
        "shape: Line(count: 150), tear_strain: 0.5",
        "shape: Grid(columns: 10, rows: 100), tear_strain: 0.3",
        "shape: Line(count: 500), tear_strain: 100",
        "shape: Line(count: 200), stretch: 1e9",
        "shape: Line(count: 200), tether: 1.5",
    ] {
        let mut sim = Sim::new();
        let effect = cloth(&mut sim, &format!("pins: [Top], {fields}"));
        sim.run(3.0);
        let lowest = lowest(&sim, effect);
        assert!((-1.1..-0.99).contains(&lowest), "{fields} hangs to {lowest}");
    }
}

#[test]
fn it_keeps_its_length_when_it_is_jerked_and_stopped() {
    let cases = [
        ("pins: [Top]", 20, Vec3::Z * 30.0),
        ("pins: [Top]", 20, Vec3::X * 30.0),
        ("pins: [Top], mass: 100", 20, Vec3::Y * 100.0),
        ("pins: [Top, Bottom]", 20, Vec3::Z * 30.0),
        ("pins: [Top], shape: Grid(columns: 8, rows: 70)", 70, Vec3::Z * 30.0),
        ("pins: [Top], shape: Line(count: 100)", 100, Vec3::X * 30.0),
    ];
    for (fields, rows, velocity) in cases {
        let mut sim = Sim::new();
        let effect = cloth(&mut sim, fields);
        let (mut reach, mut length) = (0.0f32, 0.0f32);
        for velocity in [Vec3::ZERO, velocity, Vec3::ZERO] {
            sim.watch(1.0, |sim| {
                for column in sim.positions(effect).chunks(rows) {
                    reach = column.iter().fold(reach, |most, at| most.max(at.distance(column[0])));
                }
                length = length.max(longest_column(sim, effect, rows));
                sim.edit::<Transform>(effect).translation += velocity / 60.0;
            });
        }
        assert!(reach < 1.05 && length < 1.1, "{fields} at {velocity}: {reach}, {length}");
    }
}

#[test]
fn a_fine_rope_or_cloth_hangs_at_its_length() {
    let cases = [
        ("shape: Line(count: 500), pins: [Top]", 500),
        ("shape: Line(count: 5000), pins: [Top]", 5000),
        ("shape: Line(along: (x: 1), count: 500), pins: [Top]", 500),
        ("shape: Line(along: (x: 1), count: 500), pins: [Top, Bottom]", 500),
        ("shape: Grid(columns: 12, rows: 300), pins: [Top]", 300),
        ("shape: Grid(down: (z: 1), columns: 100, rows: 100), pins: [Top], shear: 0, bend: 0", 100),
    ];
    for (fields, rows) in cases {
        let mut sim = Sim::new();
        let effect = cloth(&mut sim, fields);
        let (mut reach, mut length) = (0.0f32, 0.0f32);
        sim.watch(3.0, |sim| {
            reach = reach.max(-lowest(sim, effect));
            length = length.max(longest_column(sim, effect, rows));
        });
        assert!(reach < 1.05 && length < 1.1, "{fields}: {reach}, {length}");
    }
}

#[test]
fn pins_that_are_too_far_apart_stretch_it_evenly() {
    let mut sim = Sim::new();
    let effect = cloth(&mut sim, "pins: [Top, Bottom], rest_length: 0.5, forces: [], damping: 9");
    let rope = cloth(
        &mut sim,
        "shape: Line, pins: [Top, Bottom], rest_length: 0.5, forces: [], damping: 9",
    );
    sim.run(2.0);
    for column in [&sim.positions(effect)[200..220], &sim.positions(rope)] {
        // Tethers of the length at rest would leave a gap of 9 spacings in the middle.
        for pair in column.windows(2) {
            within(pair[0].distance(pair[1]) * 19.0, 0.4..=2.0);
        }
    }
}

#[test]
fn a_cloth_that_must_shrink_is_not_thrown_over_its_pins() {
    for (shape, rest_length) in [
        ("Grid", 0.8),
        ("Line", 0.9),
        ("Grid(columns: 60, rows: 60)", 0.7),
        ("Line(count: 200)", 0.5),
    ] {
        let mut sim = Sim::new();
        let fields = format!("pins: [Top], shape: {shape}");
        let born_short = cloth(&mut sim, &format!("{fields}, rest_length: {rest_length}"));
        let shortened = cloth(&mut sim, &fields);
        sim.run(0.5);
        let pool = sim.emitter(shortened);
        sim.edit::<bevy_motes::Cloth>(pool).rest_length = rest_length;
        sim.frame();
        sim.watch(1.0, |sim| {
            for effect in [born_short, shortened] {
                let hangs = -lowest(sim, effect);
                assert!((0.8 * rest_length..1.01).contains(&hangs), "{shape}: {hangs}");
            }
        });
        for effect in [born_short, shortened] {
            near(-lowest(&sim, effect) / rest_length, 1.0, 0.1);
        }
    }
}
