//! When particles are born, and with what.

use std::time::Duration;

use bevy::prelude::*;
use bevy_motes::{Value, prelude::*};

use crate::harness::*;

fn born_by(fields: &str, times: &[f64]) -> Vec<u64> {
    let mut sim = Sim::new();
    let effect = sim.play(fields);
    let mut now = 0.0;
    let at = |&time: &f64| {
        sim.run(time - std::mem::replace(&mut now, time));
        sim.pool(effect).tally().born
    };
    times.iter().map(at).collect()
}

fn fractional_rates_carry_over(backend: Backend) {
    let mut sim = Sim::on(backend, 10.0);
    let effects = [0.0, 0.25, 1000.0].map(|rate| sim.play(&format!("rate: {rate}")));
    sim.run(20.0);
    assert_eq!(effects.map(|effect| sim.pool(effect).tally().born), [0, 5, 20_000]);
}

#[test]
fn delay_duration_and_loops_gate_the_rate() {
    let times = [0.45, 1.0, 1.7, 2.5];
    assert_eq!(born_by("rate: 100, delay: 0.5, duration: 1", &times), [0, 50, 100, 100]);
    let looping = "rate: 100, delay: 0.5, duration: 1, looping: true, loop_gap: 0.5";
    assert_eq!(born_by(looping, &times), [0, 50, 100, 150]);
}

#[test]
fn bursts_fire_once_at_each_of_their_times() {
    let fields = "bursts: [7, (count: 10, time: 0.5, times: 3, every: 0.25)]";
    assert_eq!(born_by(fields, &[0.1, 0.6, 0.8, 5.0]), [7, 17, 27, 37]);
    assert_eq!(born_by("bursts: [3], duration: 0.125, looping: true", &[9.95]), [3 * 80]);
}

#[test]
fn keep_alive_releases_at_its_interval_and_replaces_the_dead() {
    let mut sim = Sim::new();
    let effect = sim.play("keep_alive: (count: 30, interval: 0.02), lifetime: (1, 2)");
    sim.run(0.25);
    assert_eq!(sim.pool(effect).len(), 13);
    sim.run(1.0);
    let mut counts = Vec::new();
    sim.watch(20.0, |sim| counts.push(sim.pool(effect).len() as f32));
    assert!(counts.iter().all(|&count| count <= 30.0));
    assert!(mean(counts) > 29.0);
}

#[test]
fn a_full_pool_drops_and_counts_births() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 1e9, capacity: 100, lifetime: 10");
    sim.run(1.0);
    let tally = sim.pool(effect).tally();
    assert_eq!(tally.born, 100);
    within(tally.dropped, 999_999_890..=999_999_910);
}

fn a_moving_emitter_leaves_an_even_trail_at_any_frame_rate(backend: Backend) {
    for fps in [30.0, 60.0, 144.0] {
        let mut sim = Sim::on(backend, fps);
        let effect = sim.play("rate: 600, lifetime: 10");
        sim.advance(Duration::ZERO);
        for _ in 0..fps as u32 {
            sim.edit::<Transform>(effect).translation.x += 60.0 / fps as f32;
            sim.frame();
        }
        let trail = sim.positions(effect);
        assert_eq!(trail.len(), 600);
        trail.windows(2).for_each(|pair| near(pair[1].x - pair[0].x, 0.1, 1e-3));
    }
}

fn a_teleport_leaves_nothing_on_the_way(backend: Backend) {
    let mut sim = Sim::on(backend, 144.0);
    let parent = sim.spawn(Transform::IDENTITY);
    let effect = sim.play("rate: 600, lifetime: 10");
    sim.world_mut().entity_mut(effect).insert(ChildOf(parent));
    sim.run(0.3);
    sim.world_mut().entity_mut(parent).insert((Transform::from_xyz(100.0, 0.0, 0.0), Teleported));
    sim.run(0.3);
    let places = sim.positions(effect);
    assert!(places.iter().all(|at| at.x == 0.0 || at.x == 100.0));
    assert_eq!(places.last().unwrap().x, 100.0);
    assert!(sim.all::<Teleported>().is_empty());
}

#[test]
fn each_birth_has_its_own_moment_in_the_step() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 1000, lifetime: 5, forces: [Gravity(0, -10, 0)]");
    sim.run(0.5);
    let columns = sim.pool(effect).columns();
    for index in 0..500 {
        let age = 0.5 - index as f32 / 1000.0;
        near(columns.age[index], age, 1e-5);
        near(columns.velocity[1][index], -10.0 * age, 1e-4);
        near(columns.position[1][index], -5.0 * age * age, 1e-4);
    }
}

fn a_burst_under_a_new_parent_starts_in_the_right_place(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let parent = sim.spawn(Transform::from_xyz(100.0, 0.0, 0.0));
    let effect = sim.play("bursts: [5]");
    sim.world_mut()
        .entity_mut(effect)
        .insert((Transform::from_xyz(5.0, 3.0, 0.0), ChildOf(parent)));
    sim.frame();
    assert_eq!(sim.positions(effect), [Vec3::new(105.0, 3.0, 0.0); 5]);
}

#[test]
fn values_follow_their_distributions() {
    let mut sim = Sim::new();
    let effect = sim.play(
        "bursts: [40000], size: (2, 8), lifetime: 3, velocity: (x: (mean: 5, sd: 2)), \
         rotation: 90, spin: 60, color: Random",
    );
    sim.run(0.5);
    let columns = sim.pool(effect).columns();
    let (size, speed) =
        (spread(columns.size.iter().copied()), spread(columns.velocity[0].iter().copied()));
    near(size.0, 5.0, 0.04);
    near(size.1, 6.0 / 12f32.sqrt(), 0.02);
    near(speed.0, 5.0, 0.04);
    near(speed.1, 2.0, 0.03);
    let in_one_sd = columns.velocity[0].iter().map(|v| f32::from((v - 5.0).abs() < 2.0));
    near(mean(in_one_sd), 0.6827, 0.01);
    near(columns.rotation[0].to_degrees(), 120.0, 0.01);
    near(mean(columns.color.iter().map(|color| color.0[1].into())), 127.5, 1.5);
    assert!(columns.color.iter().all(|color| color.0[3] == 255));
}

#[test]
fn palettes_give_only_their_colours() {
    let mut sim = Sim::new();
    let one_of = sim.play(r##"bursts: [4000], color: OneOf(["#f00", "#00f"])"##);
    let between = sim.play(r##"bursts: [4000], color: Between(["#f00", "#00f"])"##);
    let hues = sim.play("bursts: [3], color: Hues(3)");
    sim.frame();
    let colors =
        |effect| sim.pool(effect).columns().color.iter().map(|color| color.0).collect::<Vec<_>>();
    let (red, green, blue) = ([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]);
    assert!(colors(one_of).iter().all(|color| [red, blue].contains(color)));
    near(mean(colors(one_of).iter().map(|color| f32::from(*color == red))), 0.5, 0.03);
    colors(between)
        .iter()
        .for_each(|&[r, g, b, _]| within(u32::from(r) + u32::from(g) + u32::from(b), 254..=256));
    assert_eq!(colors(hues), [red, green, blue]);
}

#[test]
fn kill_bounds_are_in_the_emitters_frame() {
    let cases = [
        ("Above(2)", 2.0),
        ("InsideBox(size: (1, 1, 1), center: (0, 3, 0))", 2.5),
        ("OutsideBox(3, 3, 3)", 1.5),
        ("InsideSphere(radius: 1, center: (0, 2, 0))", 1.0),
        ("OutsideSphere(3)", 3.0),
    ];
    for (zone, reach) in cases {
        let mut sim = Sim::new();
        let effect = sim.play(&format!(
            "position: (50, 50, 0), tilt: (0, 0, 90), rate: 60, velocity: (y: 1), lifetime: 9, kill: [{zone}]"
        ));
        sim.run(4.0);
        near3(sim.positions(effect)[0], [50.0 - reach, 50.0, 0.0], 0.02);
    }
}

#[test]
fn an_invalid_emitter_logs_once_and_keeps_its_last_settings() {
    let mut sim = Sim::new();
    let emitter = Emitter { rate: 60.0, lifetime: Value::FOREVER, ..default() };
    let entity = sim.spawn((Name::new("bad-rate"), emitter));
    sim.run(1.0);
    sim.watch(1.0, |sim| sim.edit::<Emitter>(entity).rate = f32::NAN);
    assert_eq!(sim.pool(entity).len(), 120);
    let [message] = &logged("bad-rate")[..] else { panic!("{:?}", logged("bad-rate")) };
    assert!(message.contains("rate: expected a number from 0"), "{message}");
}

#[test]
fn a_pool_holds_at_most_64_bytes_a_particle() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 25000, lifetime: (1.8, 2.2), speed: 5, color: Random");
    sim.run(5.0);
    let pool = sim.pool(effect);
    assert!(pool.memory() <= 64 * pool.len(), "{} for {}", pool.memory(), pool.len());
    assert!(pool.columns().key.is_sorted() && pool.columns().rotation.is_empty());
}

#[test]
fn a_population_is_whole_at_every_step_until_its_duration_ends() {
    let mut sim = Sim::new();
    let effect = sim.play("keep_alive: 1000, capacity: 1000, lifetime: (0.1, 0.3), duration: 2");
    sim.watch(1.95, |sim| assert_eq!(sim.pool(effect).len(), 1000));
    sim.run(0.35);
    assert!(sim.get::<Playback>(effect).is_finished());
}

#[test]
fn births_by_distance_are_evenly_spaced_at_any_speed_and_none_cross_a_teleport() {
    for fps in [30.0, 60.0, 144.0] {
        let mut sim = Sim::at(fps);
        let effect = sim.play("per_distance: 4, lifetime: 99");
        sim.run(0.5);
        assert!(sim.pool(effect).is_empty());
        for speed in [100.0, 0.7] {
            sim.watch(1.0, |sim| sim.edit::<Transform>(effect).translation.x += speed / fps as f32);
        }
        sim.run(0.5);
        sim.world_mut()
            .entity_mut(effect)
            .insert((Transform::from_xyz(500.0, 0.0, 0.0), Teleported));
        sim.run(0.5);
        assert_eq!(sim.pool(effect).len(), 403);
        (0..).zip(sim.positions(effect)).for_each(|(nth, at)| near(at.x, 0.25 * nth as f32, 2e-3));
    }
}

#[test]
fn particles_inherit_a_part_of_the_emitters_velocity() {
    for fps in [30.0, 144.0] {
        let mut sim = Sim::at(fps);
        let effect =
            sim.play("rate: 50, lifetime: 0.5, velocity: (0, 1, 0), inherit_velocity: 0.5");
        sim.watch(1.0, |sim| sim.edit::<Transform>(effect).translation.x += 20.0 / fps as f32);
        assert!(!sim.pool(effect).is_empty());
        sim.velocities(effect)
            .into_iter()
            .for_each(|velocity| near3(velocity, [10.0, 1.0, 0.0], 0.01));
    }
}

#[test]
fn an_inherited_velocity_survives_a_hitch_and_can_be_given() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 200, lifetime: 0.05, inherit_velocity: 1");
    sim.run(0.1);
    sim.edit::<Transform>(effect).translation.x += 2.4;
    sim.advance(Duration::from_millis(240));
    near3(sim.velocities(effect)[0], [10.0, 0.0, 0.0], 0.01);

    let shot = sim.play("bursts: [1], inherit_velocity: 0.5");
    let given = EffectModifiers { velocity: Some(vec3(0.0, 0.0, 8.0)), ..default() };
    sim.world_mut().entity_mut(shot).insert(given);
    sim.run(0.1);
    near3(sim.velocities(shot)[0], [0.0, 0.0, 4.0], 1e-5);
}

on_both_back_ends!(
    fractional_rates_carry_over,
    a_moving_emitter_leaves_an_even_trail_at_any_frame_rate,
    a_teleport_leaves_nothing_on_the_way,
    a_burst_under_a_new_parent_starts_in_the_right_place,
);
