//! `Damping` takes a constant amount of speed off in each second, and stops at zero.

use bevy::prelude::*;
use bevy_motes::{Backend, EffectModifiers};

use crate::harness::*;

/// Checks a particle that leaves the origin at `velocity` and loses `deceleration` of its speed
/// each second: halfway to its stop, just after it, and a second later.
#[track_caller]
fn check_damping(sim: &mut Sim, effect: Entity, velocity: Vec3, deceleration: f32) {
    let time = velocity.length() / deceleration;
    let way = velocity * time / 2.0;
    // Each of 120 steps rounds a number below 16 by a few millionths at most.
    let rounding = 5e-4;
    sim.run(f64::from(time) / 2.0);
    near3(sim.velocities(effect)[0], velocity / 2.0, rounding);
    near3(sim.positions(effect)[0], way * 0.75, rounding);

    sim.run(f64::from(time) / 2.0 + 0.05);
    assert_eq!(sim.velocities(effect), [Vec3::ZERO]);
    let rest = sim.positions(effect)[0];
    near3(rest, way, rounding);

    sim.run(1.0);
    assert_eq!(sim.velocities(effect), [Vec3::ZERO]);
    assert_eq!(sim.positions(effect), [rest]);
}

fn damping_stops_a_particle_for_good(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let effect = sim.play("bursts: [1], lifetime: 9, velocity: (2, -4, 4), forces: [Damping(3)]");
    check_damping(&mut sim, effect, vec3(2.0, -4.0, 4.0), 3.0);
}

fn damping_neither_reverses_a_particle_nor_moves_a_still_one(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let fast = sim.play("bursts: [1], lifetime: 9, velocity: (x: 6), forces: [Damping(1e9)]");
    let still = ["Damping(0)", "Damping(3)", "Damping(1e9)"]
        .map(|forces| sim.play(&format!("bursts: [1], lifetime: 9, forces: [{forces}]")));
    sim.run(0.5);
    assert_eq!(sim.velocities(fast), [Vec3::ZERO]);
    near(sim.positions(fast)[0].x, 0.0, 1e-6);
    for effect in still {
        assert_eq!(sim.velocities(effect), [Vec3::ZERO]);
        near3(sim.positions(effect)[0], Vec3::ZERO, 1e-6);
    }
}

fn damping_stops_at_the_same_place_whenever_in_a_step(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let cases = [1000.0, 333.0, 47.0, 2e4].map(|deceleration: f32| {
        let fields = format!("velocity: (x: 10), forces: [Damping({deceleration})]");
        (deceleration, sim.play(&format!("rate: 370, duration: 0.1, lifetime: 9, {fields}")))
    });
    sim.run(0.5);
    for (deceleration, effect) in cases {
        assert_eq!(sim.positions(effect).len(), 37);
        for place in sim.positions(effect) {
            near(place.x, 100.0 / (2.0 * deceleration), 1e-5);
        }
    }
}

fn damping_holds_a_particle_against_a_weaker_gravity(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let held = [
        "forces: [Gravity(0, -10, 0), Damping(11)]",
        "forces: [Gravity(0, -10, 0), Drag(2), Damping(11)]",
        "forces: [Gravity(0, -10, 0), Damping(11)], space: Local, tilt: (0, 0, 70)",
    ]
    .map(|fields| sim.play(&format!("rate: 37, lifetime: 9, {fields}")));
    let ball = sim.play(
        "bursts: [1], lifetime: 9, forces: [Gravity(0, -10, 0), Damping(11)], collision: (mutual: true)",
    );
    let falling = sim.play("bursts: [1], lifetime: 9, forces: [Gravity(0, -10, 0), Damping(4)]");
    sim.run(1.0);
    for effect in held.into_iter().chain([ball]) {
        let places = sim.positions(effect);
        assert!(!places.is_empty());
        for place in places {
            near3(place, Vec3::ZERO, 1e-4);
        }
    }
    near3(sim.velocities(falling)[0], Vec3::Y * -6.0, 1e-4);
}

fn damping_slows_each_particle_from_its_own_birth(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let effect = sim.play("rate: 37, lifetime: 9, velocity: (x: 6), forces: [Damping(3)]");
    sim.run(3.0);
    let columns = sim.pool(effect).columns();
    assert_eq!(columns.age.len(), 111);
    // Each of 120 steps rounds the speed and the age by less than 1e-6.
    for (age, &vx) in columns.age.iter().zip(columns.velocity[0]) {
        near(vx, (6.0 - 3.0 * age).max(0.0), 2e-4);
    }
}

fn damping_in_a_field_follows_its_weight(backend: Backend) {
    let file = |field: &str| {
        format!(
            "(emitters: [(bursts: [1], lifetime: 9, velocity: (x: 6))], \
             force_fields: [(force: Damping(6), {field})])"
        )
    };
    let slab = |y: f32| file(&format!("shape: Box(99, 8, 99), falloff: 2, position: (y: {y})"));
    let mut sim = Sim::on(backend, 60.0);
    let outside = sim.play_file(&slab(5.0));
    // At a height of 3, the path is halfway through the falloff, where the weight is a half.
    for (text, deceleration) in [(file("shape: Everywhere"), 6.0), (slab(3.0), 3.0)] {
        let effect = sim.play_file(&text);
        check_damping(&mut sim, effect, Vec3::X * 6.0, deceleration);
    }
    assert_eq!(sim.velocities(outside), [Vec3::X * 6.0]);
}

fn damping_is_in_world_units_under_any_pose(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let turn = Quat::from_rotation_x(1.0);
    for space in ["World", "Local"] {
        let effect = sim.play(&format!(
            "space: {space}, bursts: [1], lifetime: 9, velocity: (3, 16, 0), forces: [Damping(5)]"
        ));
        *sim.edit::<Transform>(effect) =
            Transform::from_rotation(turn).with_scale(vec3(2.0, 0.5, 1.0));
        check_damping(&mut sim, effect, turn * vec3(6.0, 8.0, 0.0), 5.0);
    }
}

fn damping_grows_with_the_instances_scale(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    for space in ["World", "Local"] {
        let effect = sim.play(&format!(
            "space: {space}, bursts: [1], lifetime: 9, velocity: (x: 6), forces: [Damping(3)]"
        ));
        sim.world_mut().entity_mut(effect).insert(EffectModifiers { scale: 2.0, ..default() });
        check_damping(&mut sim, effect, Vec3::X * 12.0, 6.0);
    }
}

#[test]
fn damping_cannot_be_negative() {
    assert!(read(one_emitter("rate: 1, forces: [Damping(0)]")).is_ok());
    assert!(read(one_emitter("rate: 1, forces: [Damping(-1)]")).is_err());
}

on_both_back_ends!(
    damping_stops_a_particle_for_good,
    damping_stops_at_the_same_place_whenever_in_a_step,
    damping_neither_reverses_a_particle_nor_moves_a_still_one,
    damping_slows_each_particle_from_its_own_birth,
    damping_in_a_field_follows_its_weight,
    damping_is_in_world_units_under_any_pose,
    damping_grows_with_the_instances_scale,
    damping_holds_a_particle_against_a_weaker_gravity,
);
