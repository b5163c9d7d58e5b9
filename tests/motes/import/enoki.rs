//! bevy_enoki's files. `scripts/bench enoki` plays them beside Enoki itself.

use super::*;

/// Its first particle is born after 3 s.
fn enoki(fields: &str) -> Imported {
    Folder::new().import("it.particle.ron", format!("(spawn_rate: 3, spawn_amount: 500, emission_shape: Point, lifetime: (2, 0), scale: Some((5, 0)), {fields})"))
}

#[test]
fn damping_grows_with_life_and_gravity_is_a_velocity() {
    let flight = enoki("direction: Some(((2, 0), 0)), linear_speed: Some((50, 0)), linear_damp: Some((4, 0)), gravity_direction: Some(((0, -1), 0)), gravity_speed: Some((30, 0))").whole();
    assert!(flight.positions_at(2.9).is_empty());
    // The speed is 100 exp(-t²), whose integral up to 1 is 74.68.
    let places = flight.positions_at(4.0);
    assert_eq!(places.len(), 500);
    near3(places[0], [74.68, -30.0, 0.0], 0.7);

    let (sim, effect) = enoki("direction: Some(((0, 1), 0.5)), linear_speed: Some((10, 0)), linear_acceleration: Some((2, 0))").after(4.0);
    near(sim.velocities(effect)[0].length(), 10.0 * 0.5f32.exp(), 0.2);
    near(
        spread(sim.velocities(effect).iter().map(|it| it.xy().to_angle().to_degrees())).1,
        90.0 / 3f32.sqrt(),
        3.0,
    );
    near(
        enoki("attractors: Some([(position: (1000, 0), strength: 4e6, min_distance: 5)])")
            .positions_at(4.0)[0]
            .x,
        2.0,
        0.02,
    );
}

#[test]
fn a_curve_replaces_its_value_and_eases_toward_each_point() {
    let curves = "angular_speed: Some((1, 0)), scale_curve: Some(MultiCurve(points: [(40, 1, Some(QuadraticIn)), (8, 0, None)])), \
        color: Some((red: 0, green: 1, blue: 0, alpha: 1)), sparkle: 3, \
        color_curve: Some((points: [((red: 1, green: 0, blue: 0, alpha: 1), 0, None), ((red: 0, green: 0, blue: 0, alpha: 1), 1, None)]))";
    let imported = enoki(curves);
    let (size, color, degrees) = imported.looks_at(4.0)[0];
    near(size, 8.0 + 32.0 / 4.0, 0.15);
    near3(LinearRgba::from(color).to_vec3(), [0.5, 0.0, 0.0], 0.01);
    near(degrees, 1f32.to_degrees(), 0.1);
    assert!(matches!(&imported.reports[0].dropped[..], [only] if only.starts_with("sparkle")));
}
