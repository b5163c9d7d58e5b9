//! Where births are, and where they head.

use std::f32::consts::TAU;

use super::*;

on_both_back_ends!(births_fill_their_shapes_evenly);

fn births_fill_their_shapes_evenly(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let mut play = |fields: &str| sim.play(&format!("bursts: [4000], lifetime: 9, {fields}"));
    let dome = play("shape: Hemisphere(2)");
    let shell = play("shape: Sphere(radius: 2, thickness: 0.5)");
    let walls = play("shape: Box(size: (2, 2, 2), thickness: 0.5)");
    let tube = play("shape: Ring(radius: 2, inner_radius: 1, height: 3)");
    let points = play("shape: Points([(1, 0, 0), (2, 0, 0), (6, 0, 0)])");
    let cone = play("shape: Sphere(3), speed: 1, direction: (5, 0, 0), spread: 60");
    let fan = play("shape: Box, speed: 1, direction: (1, 0, 0), spread: (angle: 30, flat: true)");
    let ranged = play("shape: Ring(radius: (1, 2))");
    let mut play = |fields: &str| sim.play(&format!("lifetime: 9, {fields}"));
    let line = "shape: Line(from: (0, 0, 0), to: (4, 0, 0))";
    let even_ring = play("bursts: [7], shape: Ring, spacing: Even");
    let even_line = play(&format!("bursts: [5], {line}, spacing: Even"));
    let in_order = play(&format!("rate: 24, {line}, spacing: InOrder(5)"));
    let widening = play(r#"rate: 100, shape: Ring(radius: "1 + 4 * time")"#);
    sim.run(0.5);

    let each = |effect, measure: fn(Vec3) -> f32| sim.positions(effect).into_iter().map(measure);
    is_uniform(each(dome, |it| it.length().powi(3)), 0.0, 8.0);
    // Archimedes: a sphere has as much area at each height.
    is_uniform(each(dome, |it| it.normalize().y), 0.0, 1.0);
    is_uniform(each(shell, |it| it.length().powi(3)), 1.0, 8.0);
    is_uniform(each(walls, |it| it.abs().max_element().powi(3)), 0.125, 1.0);
    is_uniform(each(tube, |it| it.xz().length_squared()), 1.0, 4.0);
    is_uniform(each(tube, |it| it.y), -1.5, 1.5);
    is_uniform(each(ranged, Vec3::length), 1.0, 2.0);
    assert!(each(points, |it| it.x).all(|x| [1.0, 2.0, 6.0].contains(&x)));
    near(mean(each(points, |it| it.x)), 3.0, 0.12);
    is_uniform(sim.velocities(cone).iter().map(|it| it.x), 0.5, 1.0);
    is_uniform(sim.velocities(fan).iter().map(|it| it.xy().to_angle().to_degrees()), -30.0, 30.0);
    assert!(sim.velocities(fan).iter().all(|it| it.z == 0.0));

    for pair in sim.positions(even_ring).windows(2) {
        near(pair[0].angle_between(pair[1]), TAU / 7.0, 1e-3);
    }
    for (effect, count) in [(even_line, 5), (in_order, 11)] {
        assert!(sim.pool(effect).len() >= count);
        (0..).zip(each(effect, |it| it.x)).for_each(|(nth, x)| near(x, (nth % 5) as f32, 1e-4));
    }
    for (radius, age) in each(widening, Vec3::length).zip(sim.pool(widening).columns().age) {
        near(radius, 1.0 + 4.0 * (0.5 - age), 1e-3);
    }
}
