//! Balls that go many times their size in a step, and balls that hardly move.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use super::{ELASTIC, terrain};
use crate::harness::*;

/// Twenty pairs meet, each at another moment of a step. Equal elastic balls swap velocities, and
/// those without restitution stop.
fn balls_that_meet_head_on_never_miss(sim: &mut Sim) {
    let cases = [(100.0, 0.1, 1.0), (100.0, 0.1, 0.0), (1000.0, 0.01, 1.0), (7.0, 0.02, 0.5)];
    let mut balls = Vec::new();
    for (layer, (speed, size, restitution)) in cases.into_iter().enumerate() {
        for nth in 0..20 {
            let distance = size + speed * (1.0 + nth as f32 / 20.0) / 60.0;
            for side in [-1.0, 1.0] {
                let ball = sim.play(&format!(
                    "bursts: [1], lifetime: 0.2, size: {size}, layers: [{layer}], position: ({}, {nth}, 0),
                     velocity: (x: {}), collision: (mutual: true, restitution: {restitution})",
                    side * distance,
                    -side * speed,
                ));
                balls.push((ball, side, speed, restitution));
            }
        }
    }
    sim.run(0.1);
    for (ball, side, speed, restitution) in balls {
        assert!(sim.positions(ball)[0].x * side > 0.0, "they crossed at {speed} u/s");
        near3(sim.velocities(ball)[0], Vec3::X * side * speed * restitution, 1e-3 * speed);
    }
}

fn a_glancing_hit_is_exact_and_a_near_miss_is_a_miss(sim: &mut Sim) {
    let mut shoot = |layer: u32, aside: f32| {
        let ball = format!("{ELASTIC}, size: 0.1, layers: [{layer}]");
        sim.play(&format!("{ball}, velocity: (x: 200)"));
        sim.play(&format!("{ball}, position: (4.3, {aside}, 0)"))
    };
    let (struck, missed) = (shoot(10, 0.06), shoot(11, 0.101));
    sim.run(0.1);
    // It leaves along the line of centres, a 3-4-5 triangle.
    near3(sim.velocities(struck)[0], vec3(0.8, 0.6, 0.0) * 160.0, 0.5);
    assert_eq!(sim.velocities(missed)[0], Vec3::ZERO);
}

fn a_stream_is_born_within_the_step(sim: &mut Sim) {
    let stream = "rate: 240, lifetime: 9, velocity: (x: 60), size: 0.01, forces: [Gravity]";
    let [free, mutual] = [false, true]
        .map(|mutual| sim.play(&format!("{stream}, layers: [12], collision: (mutual: {mutual})")));
    sim.run(0.2);
    let places = sim.positions(mutual);
    within(places.len(), 47..=49);
    for pair in places.windows(2) {
        near(pair[0].x - pair[1].x, 0.25, 1e-3);
    }
    for (place, expected) in places.into_iter().zip(sim.positions(free)) {
        near3(place, expected, 1e-3);
    }
}

fn drag_and_slow_motion_follow_their_closed_forms(sim: &mut Sim) {
    let ball = "bursts: [1], lifetime: 99, collision: (mutual: true)";
    let dragged = [2.0f32, 120.0, 5000.0].map(|drag| {
        let fields = format!("{ball}, layers: [], velocity: (x: 100), forces: [Drag({drag})]");
        (drag, sim.play(&fields))
    });
    let far = sim.play(&format!("{ball}, position: (x: 10000), velocity: (x: 0.02)"));
    sim.run(2.0);
    for (drag, effect) in dragged {
        let expected = 100.0 / drag * (1.0 - (-2.0 * drag).exp());
        near(sim.positions(effect)[0].x, expected, 1e-3 * expected);
    }
    near(sim.positions(far)[0].x - 10_000.0, 0.04, 1e-3);
}

fn balls_follow_mechanics_at_any_speed(backend: Backend) {
    let mut sim = Sim::on(backend, 10.0);
    balls_that_meet_head_on_never_miss(&mut sim);
    a_glancing_hit_is_exact_and_a_near_miss_is_a_miss(&mut sim);
    a_stream_is_born_within_the_step(&mut sim);
    for effect in sim.all::<ParticleEffect>() {
        sim.world_mut().despawn(effect);
    }
    drag_and_slow_motion_follow_their_closed_forms(&mut sim);
}

#[test]
fn a_hit_passes_down_a_row_within_one_step() {
    let mut sim = Sim::new();
    sim.play(&format!("{ELASTIC}, size: 0.1, velocity: (x: 600)"));
    let row =
        [1, 2, 3, 4, 5].map(|x| sim.play(&format!("{ELASTIC}, size: 0.1, position: (x: {x})")));
    sim.frame();
    // Each stops a diameter short of the next, so the last has gained five diameters.
    for (ball, x) in row.into_iter().zip([1.9, 2.9, 3.9, 4.9, 10.5]) {
        near3(sim.positions(ball)[0], Vec3::X * x, 1e-3);
    }
}

#[test]
fn a_wall_shelters_a_ball_from_a_pellet() {
    for response in ["Bounce", "Stick", "Kill"] {
        let mut sim = Sim::new();
        let wall = ParticleCollider::new(ColliderShape::Box(vec3(0.01, 9.0, 9.0)));
        sim.spawn((wall, Transform::from_xyz(1.0, 0.0, 0.0)));
        sim.play(&format!(
            "bursts: [1], lifetime: 9, velocity: (x: 600), collision: (mutual: true, response: {response})"
        ));
        let sheltered = sim.play(&format!("{ELASTIC}, position: (x: 2)"));
        sim.run(0.1);
        assert_eq!(sim.positions(sheltered), [Vec3::X * 2.0], "{response}");
    }
}

#[test]
fn a_fast_gas_keeps_its_energy_and_stays_in_its_box() {
    let mut sim = Sim::new();
    let gas = sim.play_file(
        "(emitters: [(bursts: [216], lifetime: 9, size: 0.1, shape: Lattice(size: (3, 3, 3), x: 6, y: 6, z: 6),
            velocity: ((-100, 100), (-100, 100), (-100, 100)), collision: (mutual: true, restitution: 1, friction: 0))],
          colliders: [(shape: Container(3, 3, 3))])",
    );
    let mut energies = Vec::new();
    sim.watch(1.0, |sim| {
        assert!(sim.positions(gas).iter().all(|at| at.abs().max_element() < 1.46));
        energies.push(mean(sim.velocities(gas).iter().map(|it| it.length_squared())));
    });
    near(energies[59] / energies[0], 1.0, 0.02);
}

#[test]
fn a_ball_slides_over_the_seams_of_a_flat_mesh() {
    for speed in [1.0, 5.0, 40.0] {
        let mut sim = Sim::new();
        sim.spawn(ParticleCollider::new(terrain(26, 26.0, 0.0)));
        let ball = sim.play(&format!(
            "bursts: [1], lifetime: 9, position: (-12, 0.05, 0.3), velocity: (x: {speed}), forces: [Gravity],
             collision: (mutual: true, friction: 0)"
        ));
        sim.run(0.5);
        near3(sim.positions(ball)[0], [-12.0 + 0.5 * speed, 0.05, 0.3], 5e-3);
    }
}

on_both_back_ends!(balls_follow_mechanics_at_any_speed);
