//! Forces, against their closed forms.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::harness::*;

/// The acceleration of a particle born at rest at a place, over its first step.
fn acceleration(at: Vec3, force: &str) -> Vec3 {
    let mut sim = Sim::new();
    let at = format!("({}, {}, {})", at.x, at.y, at.z);
    let effect =
        sim.play(&format!("bursts: [1], shape: Line(from: {at}, to: {at}), forces: [{force}]"));
    sim.frame();
    sim.velocities(effect)[0] * 60.0
}

#[test]
fn gravity_is_exact() {
    let mut sim = Sim::new();
    let effect =
        sim.play("bursts: [1], lifetime: 9, velocity: (3, 20, 0), forces: [Gravity, Wind(z: 2)]");
    sim.run(2.0);
    near3(sim.positions(effect)[0], [6.0, 40.0 - 2.0 * 9.81, 4.0], 1e-3);
}

#[test]
fn drag_decays_exponentially_to_the_terminal_velocity() {
    for drag in [2.0f32, 2000.0] {
        let mut sim = Sim::new();
        let effect = sim.play(&format!(
            "bursts: [1], lifetime: 9, velocity: (x: 10), forces: [Drag({drag}), Gravity(0, -10, 0)]"
        ));
        sim.run(1.0);
        let lost = 1.0 - (-drag).exp();
        near3(sim.velocities(effect)[0], [10.0 * (1.0 - lost), -10.0 / drag * lost, 0.0], 1e-4);
        near3(sim.positions(effect)[0], vec3(lost, lost / drag - 1.0, 0.0) * 10.0 / drag, 0.01);
    }
}

#[test]
fn an_attractor_pulls_and_fades() {
    near3(
        acceleration(Vec3::ZERO, "Attractor(strength: 10, center: (3, 4, 0))"),
        [6.0, 8.0, 0.0],
        1e-4,
    );
    near3(acceleration(Vec3::X * 2.0, "Attractor(strength: 10, falloff: 2)"), Vec3::X * -5.0, 1e-4);
}

#[test]
fn a_vortex_turns_anticlockwise_and_pulls_to_its_axis() {
    near3(
        acceleration(vec3(2.0, 7.0, 0.0), "Vortex(strength: 3, pull: 1)"),
        [-1.0, 0.0, -3.0],
        1e-4,
    );
}

#[test]
fn a_ripple_pushes_what_its_crest_passes() {
    let mut sim = Sim::new();
    let effect = sim.play(
        "bursts: [1], lifetime: 9, shape: Line(from: (10, 0, 0), to: (10, 0, 0)), \
         forces: [Ripple(strength: 0.3, speed: 10, width: 2, start: 1)]",
    );
    sim.run(1.75);
    assert_eq!(sim.velocities(effect), [Vec3::ZERO]);
    sim.run(1.0);
    // The integral of (1 - x²)² over -1..1 is 16/15, and a width passes in 0.2 s.
    near3(sim.velocities(effect)[0], Vec3::X * 0.3 * 0.2 * 16.0 / 15.0, 1e-3);
}

#[test]
fn noise_has_about_its_strength_no_bias_and_is_smooth() {
    for kind in ["Turbulence", "Curl"] {
        let force = format!("{kind}(strength: 4, size: 2)");
        let mut sim = Sim::new();
        let effect =
            sim.play(&format!("bursts: [30000], shape: Box(16, 16, 16), forces: [{force}]"));
        sim.frame();
        let pushes: Vec<Vec3> = sim.velocities(effect).iter().map(|v| v * 60.0).collect();
        // Interpolating between the table's samples smooths a little of it away.
        within(mean(pushes.iter().map(|push| push.length_squared())).sqrt(), 3.0..=4.0);
        (0..3).for_each(|axis| near(mean(pushes.iter().map(|push| push[axis])), 0.0, 0.1));
        near3(acceleration(Vec3::splat(0.7), &force), acceleration(Vec3::splat(0.71), &force), 0.4);
    }
}

#[test]
fn gusts_vary_the_wind_within_their_bounds() {
    let mut sim = Sim::new();
    let effect =
        sim.play("bursts: [1], lifetime: 99, forces: [Wind(x: 2, gust: 0.5, gust_rate: 5)]");
    let mut speeds = vec![0.0];
    sim.watch(20.0, |sim| speeds.push(sim.velocities(effect)[0].x));
    let pushes: Vec<f32> = speeds.windows(2).map(|pair| (pair[1] - pair[0]) * 60.0).collect();
    pushes.iter().for_each(|&push| within(push, 0.99..=3.01));
    assert!(spread(pushes).1 > 0.3);
}

#[test]
fn forces_act_alike_in_both_spaces_under_any_pose() {
    let mut sim = Sim::new();
    let pose = Transform::from_xyz(3.0, 1.0, -2.0)
        .with_rotation(Quat::from_rotation_x(3.0))
        .with_scale(vec3(2.0, 0.5, 1.0));
    let [world, local] = ["World", "Local"].map(|space| {
        let effect = sim.play(&format!(
            "space: {space}, rate: 50, lifetime: 9, shape: Sphere, speed: 1, \
             forces: [Gravity, Drag(0.5), Attractor(center: (4, 0, 0)), Vortex(1), Curl(1), Ripple(3)]"
        ));
        sim.world_mut().entity_mut(effect).insert((pose, Playback::default().with_seed(1)));
        effect
    });
    sim.run(0.5);
    for (a, b) in sim.positions(world).into_iter().zip(sim.positions(local)) {
        near3(a, b, 2e-3);
    }
}

fn gravity_stays_down_under_an_inverted_emitter(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let effect =
        sim.play("space: Local, tilt: (180, 0, 0), bursts: [1], lifetime: 9, forces: [Gravity]");
    sim.run(1.0);
    near3(sim.velocities(effect)[0], [0.0, -9.81, 0.0], 1e-3);
}

fn zero_vectors_and_zero_scales_stay_finite(backend: Backend) {
    for (space, scale) in [("World", 1.0), ("World", 0.0), ("Local", 0.0), ("Local", f32::NAN)] {
        let mut sim = Sim::on(backend, 60.0);
        let effect = sim.play(&format!(
            "space: {space}, rate: 100, size_over_life: [(0, 1), (0.5, 0), (1, 1)], \
             forces: [Attractor(falloff: 1), Vortex, Ripple, Damping], kill: [OutsideSphere(9)]"
        ));
        sim.edit::<Transform>(effect).scale = Vec3::splat(scale);
        sim.run(0.5);
        assert_eq!(sim.pool(effect).len(), 50);
        assert!(sim.positions(effect).iter().chain(&sim.velocities(effect)).all(|v| v.is_finite()));
    }
}

#[test]
fn a_force_field_acts_on_matching_layers_from_its_own_place() {
    let mut sim = Sim::new();
    let field = ForceField::new(force::Attractor { strength: 6.0, ..default() });
    sim.spawn((field, Transform::from_xyz(0.0, 0.0, 100.0), MotesLayers::layer(3)));
    let deaf = sim.play("bursts: [1], lifetime: 9");
    let by_file = sim.play("bursts: [1], lifetime: 9, layers: [0, 3]");
    let by_code = sim.play("bursts: [1], lifetime: 9");
    sim.world_mut().entity_mut(by_code).insert(MotesLayers::ALL);
    sim.run(1.0);
    for (effect, speed) in [(deaf, 0.0), (by_file, 6.0), (by_code, 6.0)] {
        near3(sim.velocities(effect)[0], Vec3::Z * speed, 1e-3);
    }
}

#[test]
fn a_files_force_field_reaches_its_own_instance_or_the_scene() {
    for (reach, felt_outside) in [("Effect", 0.0), ("Scene", 2.0)] {
        let mut sim = Sim::new();
        let own = sim.play_file(&format!(
            "(emitters: [(bursts: [1], lifetime: 9)], force_fields: [(force: Wind(2), reach: {reach})])"
        ));
        let other = sim.play("bursts: [1], lifetime: 9");
        sim.run(1.0);
        near(sim.velocities(own)[0].x, 2.0, 1e-3);
        near(sim.velocities(other)[0].x, felt_outside, 1e-3);
    }
}

#[test]
fn a_users_system_is_a_force_like_any_other() {
    fn push(mut pools: Query<(&mut Particles, &PoolStep)>) {
        for (mut pool, step) in &mut pools {
            pool.columns_mut().velocity[0].iter_mut().for_each(|vx| *vx += 4.0 * step.dt());
        }
    }
    let mut sim = Sim::at(25.0);
    sim.add_systems(MotesStep, push.after(MotesSystems::Force).before(MotesSystems::Integrate));
    let effect = sim.play("rate: 333, lifetime: 9");
    sim.edit::<Playback>(effect).speed = 0.5;
    sim.run(2.0);
    let columns = sim.pool(effect).columns();
    assert_eq!(columns.age.len(), 333);
    columns.age.iter().zip(columns.velocity[0]).for_each(|(age, &vx)| near(vx, 4.0 * age, 1e-4));
}

#[test]
fn any_force_reaches_its_terminal_velocity_under_strong_drag() {
    for force in ["Wind(10, 0, 0)", "Attractor(strength: 10, center: (x: 1000))"] {
        let mut sim = Sim::new();
        let effect = sim.play(&format!("bursts: [1], lifetime: 9, forces: [Drag(50), {force}]"));
        sim.run(1.0);
        near(sim.velocities(effect)[0].x, 0.2, 1e-4);
    }
}

on_both_back_ends!(
    gravity_stays_down_under_an_inverted_emitter,
    zero_vectors_and_zero_scales_stay_finite,
);
