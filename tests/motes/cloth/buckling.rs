//! A flat cloth or a straight rope that is compressed.

use bevy::prelude::*;

use super::{is_asleep, keeps_its_lengths};
use crate::harness::*;

/// Plays a cloth with these fields, whose top is 1 above the floor that it stands on.
fn standing(fields: &str, scale: Vec3) -> (Sim, Entity) {
    let mut sim = Sim::new();
    let effect = sim.play_file(&format!(
        "(cloths: [(position: (0, 1.01, 0), {fields})], colliders: [(shape: Plane)])"
    ));
    sim.edit::<Transform>(effect).scale = scale;
    sim.run(0.05);
    let cloth = sim.part(effect, "cloth0");
    (sim, cloth)
}

fn highest(sim: &Sim, cloth: Entity) -> f32 {
    sim.positions(cloth).iter().map(|at| at.y).fold(f32::MIN, f32::max)
}

#[test]
fn a_cloth_or_a_rope_that_is_stood_on_end_falls_and_comes_to_rest() {
    for fields in ["", "substeps: 64", "shape: Grid(columns: 60, rows: 60)", "shape: Line()"] {
        let (mut sim, cloth) = standing(fields, Vec3::ONE);
        sim.run(3.0);
        within(highest(&sim, cloth), 0.01..=0.25);
        sim.run(25.0);
        assert!(is_asleep(&sim, cloth), "{fields}");
    }
}

#[test]
fn a_mirror_image_buckles_as_its_mirror_image() {
    let mirror = vec3(-1.0, 1.0, 1.0);
    for fields in ["", "shape: Line()"] {
        let [plain, mirrored] = [Vec3::ONE, mirror].map(|scale| {
            let (mut sim, cloth) = standing(fields, scale);
            sim.run(0.25);
            sim.positions(cloth)
        });
        assert!(plain.iter().any(|at| at.z.abs() > 0.02), "it has begun to fold");
        plain.into_iter().zip(mirrored).for_each(|(at, image)| near3(image, at * mirror, 1e-3));
    }
}

#[test]
fn in_2d_a_rope_buckles_within_the_plane_and_a_cloth_keeps_to_it() {
    for (fields, top) in [("shape: Line()", 0.01..=0.25), ("", 0.99..=1.01)] {
        let (mut sim, cloth) = standing(fields, vec3(1.0, 1.0, 0.0));
        sim.watch(3.0, |sim| assert!(sim.positions(cloth).iter().all(|at| at.z == 0.0)));
        within(highest(&sim, cloth), top);
    }
}

#[test]
fn a_rug_that_is_pushed_against_a_wall_rises_in_folds() {
    for (seconds, way) in [(2.0, 1.0), (10.0, 0.3)] {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(cloths: [(position: (-1, 0.01, -1), shape: Grid(across: (x: 2), down: (z: 2), columns: 30, rows: 30))], \
             colliders: [(shape: Plane), (shape: Box(0.2, 1, 3), position: (1.11, 0.5, 0)), (shape: Box(0.2, 1, 3), position: (-1.11, 0.5, 0), \
             motion: [Path(looping: false, keys: [(time: 0), (time: {seconds}, offset: ({way}, 0, 0))])])])"
        ));
        sim.run(0.05);
        let (rug, mut top) = (sim.part(effect, "cloth0"), 0.0f32);
        sim.watch(seconds + 1.0, |sim| {
            keeps_its_lengths(sim, rug);
            top = top.max(highest(sim, rug));
        });
        // The least fold is two springs long.
        within(top, 0.01 + 2.0 / 29.0..=1.0);
    }
}

#[test]
fn a_curtain_that_is_wider_than_its_rail_hangs_in_pleats() {
    let mut sim = Sim::new();
    let effect = sim.play_file("(cloths: [(pins: [Top], rest_length: 1.2)])");
    sim.run(10.0);
    // A zigzag that is 1.2 times as long as its base, with a turn at each particle, is 0.035 deep.
    let depths: Vec<f32> = sim.positions(effect).iter().map(|at| at.z).collect();
    let deepest = |sign: f32| depths.iter().map(|z| z * sign).fold(0.0, f32::max);
    within(deepest(1.0) + deepest(-1.0), 0.035..=1.0);
}
