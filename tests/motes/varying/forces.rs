//! Forces and motions that act along a particle's own path.

use super::*;

on_both_back_ends!(
    each_matches_its_closed_form,
    an_added_velocity_presses_on_a_floor_and_is_not_stored,
    a_place_that_follows_the_clock_is_exact_at_any_frame_rate
);

fn each_matches_its_closed_form(backend: Backend) {
    let e = f32::exp;
    let x = |value: f32| Vec3::X * value;
    let round = |radius: f32, degrees: f32| Quat::from_rotation_y(degrees.to_radians()) * x(radius);
    let at_two = "shape: Points([(2, 0, 0)])";
    // The position and the velocity after 2 s. The velocity of a particle that is carried is its path's.
    let cases = [
        ("velocity: (x: 1), forces: [Thrust(3)]".into(), x(8.0), x(7.0)),
        ("velocity: (x: 3), forces: [Thrust(-3)]".into(), x(1.5), x(0.0)),
        ("velocity: (x: 3), forces: [Damping(3)]".into(), x(1.5), x(0.0)),
        // v = v₀ / (1 + k v₀ t)
        ("velocity: (x: 4), forces: [QuadraticDrag(0.5)]".into(), x(2.0 * 5f32.ln()), x(0.8)),
        // v = V tanh(g t / V), with V = √(g / k)
        (
            "forces: [Wind(8), QuadraticDrag(0.5)]".into(),
            x(2.0 * 4f32.cosh().ln()),
            x(4.0 * 4f32.tanh()),
        ),
        (
            "velocity: (x: 5), forces: [SpeedLimit(speed: 1, rate: 2)]".into(),
            x(2.0 + 2.0 * (1.0 - e(-4.0))),
            x(1.0 + 4.0 * e(-4.0)),
        ),
        ("velocity: (x: 0.5), forces: [SpeedLimit(1)]".into(), x(1.0), x(0.5)),
        ("forces: [Velocity(x: 3), Drag(9)]".into(), x(6.0), x(3.0)),
        (r#"forces: [Velocity(x: "3 * age")]"#.into(), x(6.0), x(6.0)),
        (
            format!("{at_two}, forces: [Orbit(rate: 90)]"),
            round(2.0, 180.0),
            Vec3::Z * std::f32::consts::PI,
        ),
        (format!("{at_two}, forces: [Orbit(rate: 0, outward: -3)]"), x(0.0), x(0.0)),
        (format!("{at_two}, forces: [Radial(1.5)]"), x(5.0), x(1.5)),
        (format!("{at_two}, forces: [Radial(-1.5)]"), x(0.0), x(0.0)),
        (
            "forces: [Seek(center: (99, 0, 0), speed: 3, rate: 2, delay: 1)]".into(),
            x(3.0 - 1.5 * (1.0 - e(-2.0))),
            x(3.0 * (1.0 - e(-2.0))),
        ),
    ];
    let mut sim = Sim::on(backend, 60.0);
    let cases = cases.map(|(fields, position, velocity): (String, _, _)| {
        (sim.play(&format!("{ONE}, {fields}")), fields, position, velocity)
    });
    let spiral =
        sim.play(&format!(r#"{ONE}, {at_two}, forces: [Orbit(rate: "100 * age", outward: 0.5)]"#));
    let steered =
        sim.play("bursts: [500], lifetime: 9, shape: Sphere(3), velocity: (x: 2), forces: [Steer]");
    sim.run(2.0);

    for (effect, fields, position, velocity) in cases {
        let actual = (sim.positions(effect)[0], sim.velocities(effect)[0]);
        let is_near = actual.0.distance(position) < 0.01 && actual.1.distance(velocity) < 0.05;
        assert!(is_near, "{fields}: {actual:?} is not {position}, {velocity}");
    }
    near3(sim.positions(spiral)[0], round(3.0, 200.0), 1e-3);
    let velocities = sim.velocities(steered);
    velocities.iter().for_each(|it| near(it.length(), 2.0, 1e-3));
    assert!(mean(velocities.iter().map(|it| it.x)) < 1.0);
}

fn an_added_velocity_presses_on_a_floor_and_is_not_stored(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let cases = [
        ("Velocity(y: -2)", "Bounce", 0.0),
        (r#"Velocity(y: "select(-2, 0, age > 1)")"#, "Bounce", 0.0),
        ("Velocity(y: -2), Gravity", "Bounce", 0.0),
        ("Velocity(x: 1, y: -2)", "Bounce", 3.0),
        ("Velocity(x: 1, y: -2)", "Stick", 0.475),
    ];
    let effects = cases.map(|(forces, response, _)| {
        sim.play_file(&format!(
            "(colliders: [(shape: Plane)], emitters: [({ONE}, position: (0, 1, 0), size: 0.1,
                forces: [{forces}], collision: (friction: 0, response: {response}))])"
        ))
    });
    sim.run(3.0);
    for (effect, (.., x)) in effects.into_iter().zip(cases) {
        near3(sim.positions(effect)[0], [x, 0.05, 0.0], 2e-3);
    }
}

fn a_place_that_follows_the_clock_is_exact_at_any_frame_rate(backend: Backend) {
    let mut sim = Sim::on(backend, 10.0);
    let nozzle = sim.play(r#"rate: 4, lifetime: 9, position: "vec3(10 * time, 0, 0)""#);
    let fan = sim.play(
        "bursts: [3], lifetime: 9, speed: 1, spacing: Even, direction: (0, 1, 0), spread: (angle: 30, flat: true)",
    );
    sim.run(0.9);
    for (position, nth) in sim.positions(nozzle).into_iter().zip(0u8..4) {
        near(position.x, 2.5 * f32::from(nth), 1e-3);
    }
    for (velocity, x) in sim.velocities(fan).into_iter().zip([0.5, 0.0, -0.5]) {
        near(velocity.x, x, 1e-3);
    }
}
