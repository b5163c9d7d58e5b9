//! A cloth that colliders leave no room, or stand through.

use bevy::prelude::*;
use bevy_motes::{MeshData, prelude::*};

use super::{cloth, is_asleep, keeps_its_lengths, lowest};
use crate::harness::*;

/// The colliders of a floor whose top is at 0, and of something on it, in either order.
fn rug_under(floor: &str, load: &str) -> [(Sim, Entity); 2] {
    [format!("{floor}, {load}"), format!("{load}, {floor}")].map(|colliders| {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(cloths: [(position: (-1, 0.01, -1), shape: Grid(across: (x: 2), down: (z: 2), columns: 30, rows: 30))], \
             colliders: [{colliders}])"
        ));
        sim.run(0.05);
        let rug = sim.part(effect, "cloth0");
        (sim, rug)
    })
}

#[test]
fn a_rug_that_is_squeezed_stays_on_its_floor_and_comes_to_rest() {
    let lowered =
        "motion: [Path(looping: false, keys: [(time: 0), (time: 1, offset: (0, -0.7, 0))])]";
    for floor in ["(shape: Plane)", "(shape: Box(6, 0.002, 6), position: (0, -0.001, 0))"] {
        for load in [
            "(shape: Box(0.6, 0.6, 0.6), position: (0, 0.3, 0))".into(),
            "(shape: Box(0.6, 0.6, 0.6), position: (0, 0.31, 0), tilt: (0, 23, 0))".into(),
            format!("(shape: Box(0.6, 0.6, 0.6), position: (0, 1, 0), {lowered})"),
            format!("(shape: Sphere(0.3), position: (0, 0.9, 0), {lowered})"),
        ] {
            for (mut sim, rug) in rug_under(floor, &load) {
                sim.watch(5.0, |sim| {
                    // Half of its thickness.
                    within(
                        sim.positions(rug).iter().map(|at| at.y).fold(1.0, f32::min),
                        0.0099..=0.0101,
                    );
                });
                assert!(is_asleep(&sim, rug), "{floor}, {load}");
            }
        }
    }
}

#[test]
fn a_rug_lies_flat_through_a_solid_that_stands_in_it() {
    let driven_in =
        "motion: [Path(looping: false, keys: [(time: 0), (time: 1, offset: (0, -1.5, 0))])]";
    for floor in ["(shape: Plane)", "(shape: Box(6, 1, 6), position: (0, -0.5, 0))"] {
        for solid in [
            "(shape: Box(0.6, 0.6, 0.6), position: (0, 0.2, 0))".into(),
            "(shape: Box(0.6, 4, 0.6), tilt: (0, 20, 0))".into(),
            "(shape: Box(0.3, 4, 4))".into(),
            "(shape: Box(1, 4, 1), position: (1, 0, 1))".into(),
            "(shape: Capsule(radius: 0.3, length: 3))".into(),
            format!("(shape: Box(0.3, 3, 0.3), position: (0, 1.6, 0), {driven_in})"),
        ] {
            for (mut sim, rug) in rug_under(floor, &solid) {
                sim.watch(3.0, |sim| keeps_its_lengths(sim, rug));
                assert!(is_asleep(&sim, rug), "{floor}, {solid}");
                for (index, at) in sim.positions(rug).into_iter().enumerate() {
                    let laid = vec2((index / 30) as f32, (index % 30) as f32) * (2.0 / 29.0) - 1.0;
                    // It keeps half of its thickness from the solid's sides.
                    near3(at, vec3(laid.x, 0.01, laid.y), 0.01);
                }
            }
        }
    }
}

#[test]
fn a_post_as_wide_as_a_cell_does_not_drag_a_rug_aside() {
    // They stand round a particle, across an edge, across the border, and in most of a cell.
    for (width, x, z) in
        [(0.3, 0.52, 0.03), (0.05, 0.1, 0.51), (0.05, -0.99, 0.95), (0.45, -0.24, 0.27)]
    {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(cloths: [(position: (-1, 0.01, -1), shape: Grid(across: (x: 2), down: (z: 2), columns: 5, rows: 5))], \
             colliders: [(shape: Plane), (shape: Box({width}, 2, {width}), position: ({x}, 0, {z}), tilt: (0, 20, 0))])"
        ));
        sim.run(3.0);
        for (index, at) in sim.positions(sim.part(effect, "cloth0")).into_iter().enumerate() {
            let laid = vec2((index / 5) as f32, (index % 5) as f32) * 0.5 - 1.0;
            near3(at, vec3(laid.x, 0.01, laid.y), 0.01);
        }
    }
}

#[test]
fn a_rug_at_the_very_height_of_its_floor_is_lifted_out_of_that_under_a_crate() {
    let floor = "(shape: Box(6, 1, 6), position: (0, -0.485, 0))";
    for (mut sim, rug) in rug_under(floor, "(shape: Box(0.6, 0.6, 0.6), position: (0, 0.315, 0))") {
        sim.run(2.0);
        sim.positions(rug).iter().for_each(|at| near(at.y, 0.025, 1e-4));
    }
}

#[test]
fn a_curtain_hangs_straight_through_a_beam_when_mirrored_and_in_2d() {
    for scale in [Vec3::ONE, vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, 0.0)] {
        let mut sim = Sim::new();
        let effect = sim.play_file(
            "(cloths: [(pins: [Top])], colliders: [(shape: Box(0.3, 0.3, 3), position: (0.5, -0.5, 0))])",
        );
        sim.edit::<Transform>(effect).scale = scale;
        sim.run(3.0);
        for (index, at) in sim.positions(sim.part(effect, "cloth0")).into_iter().enumerate() {
            near3(at, scale * vec3((index / 20) as f32, -((index % 20) as f32), 0.0) / 19.0, 0.01);
        }
    }
}

/// One mesh of some boxes, each of which is a unit cube under a transform.
fn level_of(boxes: impl IntoIterator<Item = Transform>) -> ParticleCollider {
    let cube = Mesh::from(Cuboid::default());
    let corners = boxes.into_iter().flat_map(|place| {
        cube.triangles().unwrap().flat_map(|it| it.vertices).map(move |corner| place * corner)
    });
    let positions: Vec<Vec3> = corners.collect();
    let indices = (0..positions.len() as u32).collect();
    ParticleCollider::new(ColliderShape::Mesh(MeshData { positions, indices, ..default() }.into()))
}

#[test]
fn a_rug_rests_on_a_level_whose_triangles_stand_through_it() {
    let floor = Transform::from_xyz(0.0, -0.5, 0.0).with_scale(vec3(6.0, 1.0, 6.0));
    let post = |nth: f32, width: f32| Transform {
        translation: vec3(0.31 * nth - 0.8, 0.4 + 0.1 * (nth % 2.0), 0.27 * nth - 0.7),
        rotation: Quat::from_rotation_y(0.3 * nth),
        scale: vec3(width, 1.0, width),
    };
    let legs = (0..).zip([0.01, 0.02, 0.03, 0.05, 0.05, 0.1]).map(|(n, it)| post(n as f32, it));
    for props in [vec![post(3.0, 0.6)], legs.collect()] {
        for side in [8, 30] {
            let mut sim = Sim::new();
            sim.spawn(level_of(props.iter().copied().chain([floor])));
            let shape =
                format!("Grid(across: (x: 2), down: (z: 2), columns: {side}, rows: {side})");
            let rug = cloth(&mut sim, &format!("position: (-1, 0.01, -1), shape: {shape}"));
            sim.watch(8.0, |sim| {
                near(lowest(sim, rug), 0.01, 1e-4);
                keeps_its_lengths(sim, rug);
            });
            assert!(is_asleep(&sim, rug), "{side} a side, among {} props", props.len());
        }
    }
}

#[test]
fn a_cloth_that_falls_into_a_narrow_groove_comes_to_rest_in_it() {
    let walls = [0.1, -0.1]
        .map(|tilt| Transform::from_xyz(0.0, -5.0, 0.0).with_rotation(Quat::from_rotation_z(tilt)));
    let size = vec3(0.01, 40.0, 40.0);
    let boxes = walls.map(|wall| (ParticleCollider::new(ColliderShape::Box(size)), wall));
    let level = (level_of(walls.map(|wall| wall.with_scale(size))), Transform::IDENTITY);
    for colliders in [&boxes[..], &[level]] {
        for side in [4, 30] {
            let mut sim = Sim::new();
            sim.world_mut().spawn_batch(colliders.to_vec());
            let shape =
                format!("Grid(across: (x: 0.25), down: (z: 0.3), columns: {side}, rows: {side})");
            let cloth = cloth(
                &mut sim,
                &format!("position: (-0.1, 0, -0.15), tilt: (0, 11.5, 0), shape: {shape}"),
            );
            sim.run(25.0);
            // The walls' faces meet at -4.95.
            for at in sim.positions(cloth) {
                within(at.x.abs(), 0.0..=(at.y + 4.95) * 0.1);
            }
            assert!(is_asleep(&sim, cloth), "{side} a side, in {} colliders", colliders.len());
        }
    }
}
