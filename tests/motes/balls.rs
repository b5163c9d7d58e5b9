//! Particles against each other.

mod cost;
mod speeds;
mod stacks;

use bevy::prelude::*;
use bevy_motes::{Grab, MeshData, MotesSettings, SimdLevel, prelude::*};

use crate::harness::*;

const ELASTIC: &str =
    "bursts: [1], lifetime: Forever, collision: (mutual: true, restitution: 1, friction: 0)";

/// A square of 2 × `cells`² triangles about the origin, with hills of up to `height`.
fn terrain(cells: u32, width: f32, height: f32) -> ColliderShape {
    let row = cells + 1;
    let vertex = |index: u32| {
        let (x, z) = ((index % row) as f32, (index / row) as f32);
        let at = (vec2(x, z) / cells as f32 - 0.5) * width;
        vec3(at.x, height * (x.sin() * z.sin()).abs(), at.y)
    };
    let corners = (0..cells * cells).map(|cell| cell / cells * row + cell % cells);
    let indices = corners.flat_map(|a| [a, a + row, a + 1, a + 1, a + row, a + row + 1]).collect();
    let positions = (0..row * row).map(vertex).collect();
    ColliderShape::Mesh(MeshData { positions, indices, ..default() }.into())
}

#[test]
fn a_head_on_pair_from_two_emitters_follows_the_textbook() {
    let mut sim = Sim::new();
    let light = sim.play(&format!("{ELASTIC}, mass: 1, size: 0.2, velocity: (x: 8)"));
    let heavy = sim.play(&format!("{ELASTIC}, mass: 3, size: 1.8, position: (x: 5)"));
    sim.run(1.0);
    // They meet at 0.5 s, and part at (1 - 3) / 4 and 2 / 4 of the speed.
    near3(sim.positions(light)[0], Vec3::X * 2.0, 1e-3);
    near3(sim.positions(heavy)[0], Vec3::X * 7.0, 1e-3);
}

#[test]
fn an_oblique_pair_keeps_its_momentum_and_energy() {
    let mut sim = Sim::new();
    let a = sim.play(&format!("{ELASTIC}, mass: 2, size: 1, velocity: (30, 0, 0)"));
    let b = sim.play(&format!("{ELASTIC}, mass: 5, size: 2, position: (5.1, 0.9, 0)"));
    sim.run(1.0);
    let (va, vb) = (sim.velocities(a)[0], sim.velocities(b)[0]);
    near3(2.0 * va + 5.0 * vb, Vec3::X * 60.0, 1e-3);
    near(va.length_squared() + 2.5 * vb.length_squared(), 900.0, 0.05);
    // The struck ball leaves along the line of centres, a 3-4-5 triangle.
    near3(vb.normalize(), [0.8, 0.6, 0.0], 1e-3);
}

#[test]
fn balls_on_other_layers_pass_through() {
    let mut sim = Sim::new();
    let a = sim.play(&format!("{ELASTIC}, velocity: (x: 2)"));
    sim.play(&format!("{ELASTIC}, position: (x: 1), layers: [1]"));
    sim.run(1.0);
    near(sim.positions(a)[0].x, 2.0, 1e-4);
}

fn balls_born_at_one_point_part_gently(sim: &mut Sim) {
    let effect = sim.play("bursts: [2], lifetime: 2.1, size: 1, collision: (mutual: true)");
    let crowd = sim.play(
        "bursts: [500], lifetime: 2.1, size: 1, position: (x: 99), collision: (mutual: true)",
    );
    sim.run(2.0);
    let (pair, crowd) = (sim.positions(effect), sim.positions(crowd));
    within(pair[0].distance(pair[1]), 0.99..=1.01);
    let farthest = crowd.iter().map(|at| at.distance(Vec3::X * 99.0)).max_by(f32::total_cmp);
    within(farthest.unwrap(), 4.0..=40.0);
    assert!(pair.iter().chain(&crowd).all(|at| at.z == 0.0), "a 2D effect stays flat");
}

fn balls_of_a_2d_effect_stay_in_their_plane(sim: &mut Sim) {
    let effects = [(1, 0.0, 1), (2, 0.2, 100)].map(|(layer, z, depth)| {
        let effect = sim.play_file(&format!(
            "(emitters: [(bursts: [60], lifetime: 9, size: 10, position: (0, 30, {z}), shape: Box(300, 20, 0), layers: [{layer}],
                forces: [Gravity(0, -600, 0)], collision: (mutual: true))],
              colliders: [(shape: Box(400, 60, 1), layers: [{layer}]), (shape: Container(400, 900, {depth}), layers: [{layer}])])"
        ));
        (effect, z)
    });
    sim.run(0.5);
    for (effect, z) in effects {
        assert!(sim.positions(effect).iter().all(|at| at.z == z && at.y > 34.0), "at z = {z}");
    }
}

fn overlaps_open_gently_and_in_the_plane(backend: Backend) {
    let mut sim = Sim::on(backend, 10.0);
    balls_born_at_one_point_part_gently(&mut sim);
    balls_of_a_2d_effect_stay_in_their_plane(&mut sim);
}

#[test]
fn a_heap_of_very_mixed_masses_parts_gently() {
    let mut sim = Sim::new();
    let heap = sim.play_file(
        "(emitters: [(bursts: [200], lifetime: 9, position: (y: 1), size: (0.05, 1), mass: ByVolume(1), forces: [Gravity],
            collision: (mutual: true))], colliders: [(shape: Plane)])",
    );
    // A fall from 5 gives 10.
    sim.watch(1.0, |sim| {
        within(mean(sim.velocities(heap).iter().map(|it| it.length())), 0.0..=10.0)
    });
}

pub const PILE: &str = "(emitters: [(position: (y: 14), bursts: [1000], lifetime: Forever, size: (0.6, 1), mass: ByVolume(1), \
    shape: Lattice(size: (9, 24, 9), x: 7, y: 21, z: 7, scatter: 0.1), velocity: ((-1, 1), 0, (-1, 1)), forces: [Gravity], \
    collision: (mutual: true, friction: 0.5, restitution: 0.2))], colliders: [(position: (y: 50), shape: Container(9, 100, 9))])";

#[test]
fn a_pile_of_mixed_balls_comes_to_rest_and_does_not_boil() {
    let mut sim = Sim::new();
    let effect = sim.play_file(PILE);
    sim.run(15.0);
    let before = sim.positions(effect);
    sim.run(5.0);
    let (after, sizes) = (sim.positions(effect), sim.pool(effect).columns().size);
    within(before.iter().zip(&after).filter(|(a, b)| a.distance(**b) < 1e-3).count(), 990..=1000);
    let pairs = (0..1000).flat_map(|a| (0..a).map(move |b| (a, b)));
    let overlaps = pairs.map(|(a, b)| (sizes[a] + sizes[b]) / 2.0 - after[a].distance(after[b]));
    within(mean(overlaps.filter(|&overlap| overlap > 0.0)) / 0.4, 0.0..=0.02);
}

#[test]
fn the_solver_is_deterministic_too() {
    for scene in ["trampoline", "bridge", "cape", "flag", "ball-pit"] {
        let hashes = |fps: f64, configure: fn(&mut MotesSettings)| {
            let mut sim = Sim::at(fps);
            configure(&mut sim.world_mut().resource_mut());
            let effect = sim.play_scene(scene, &[]);
            sim.edit::<Playback>(effect).seed = Some(1);
            let mut run = || {
                sim.edit::<Playback>(effect).restart();
                sim.run(1.0);
                let pools = sim.all::<Particles>();
                pools.iter().fold(0, |hash, &pool| hash ^ sim.pool(pool).state_hash())
            };
            [run(), run()]
        };
        let [reference, restarted] = hashes(60.0, |_| {});
        assert_eq!(restarted, reference, "{scene}, restarted");
        let other = hashes(25.0, |settings| {
            (settings.max_threads, settings.simd) = (1, SimdLevel::Baseline)
        });
        assert_eq!(other[0], reference, "{scene}");
    }
}

#[test]
fn a_grab_drags_a_ball_and_a_cloths_particle() {
    for (scene, target) in
        [("ball-collisions", vec3(100.0, 200.0, 0.0)), ("cloth", vec3(-50.0, 150.0, -100.0))]
    {
        let mut sim = Sim::new();
        let effect = sim.play_scene(scene, if scene == "cloth" { &[] } else { &[("count", 1.0)] });
        sim.frame();
        let (pool, key) = (sim.emitter(effect), if scene == "cloth" { 435 } else { 0 });
        sim.world_mut().entity_mut(pool).insert(Grab::new(key, target));
        sim.run(1.0);
        near3(sim.positions(effect)[key as usize], target, 1.0);
    }
}

on_both_back_ends!(overlaps_open_gently_and_in_the_plane);
