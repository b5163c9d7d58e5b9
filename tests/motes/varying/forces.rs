//! Forces and motions that act along a particle's own path.

use super::*;

on_both_back_ends!(each_matches_its_closed_form);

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
