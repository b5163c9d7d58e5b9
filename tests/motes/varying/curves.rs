//! Ranges, curves and gradients.

use bevy::math::curve::{Curve, JumpAt};
use bevy_motes::vary::Ease;

use super::*;

on_both_back_ends!(
    curves_and_gradients_pass_through_their_keys,
    each_particle_keeps_its_place_in_a_range
);

fn curves_and_gradients_pass_through_their_keys(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    // Each particle samples the curve at one place, from -0.2 to 1.2.
    let at = |index: usize| (index as f32 + 0.37) / 50.0 - 0.2;
    let mut play = |keys: &str| {
        sim.play(&format!(
            r#"bursts: [70], lifetime: 9, attributes: {{"out": Curve(over: "(index + 0.37) / 50 - 0.2", keys: [{keys}])}}"#
        ))
    };
    let mut cases: Vec<(Entity, String, Box<dyn Fn(f32) -> f32>)> = Vec::new();
    let named = Ease::named().filter_map(|(name, ease)| match ease {
        Ease::Function(function) => Some((name, function)),
        _ => None,
    });
    let numbered = [
        ("Steps(4)", EaseFunction::Steps(4, JumpAt::End)),
        ("Elastic(20)", EaseFunction::Elastic(20.0)),
    ];
    for (name, function) in named.chain(numbered) {
        let keys = format!("(0, 1, {name}), (1, 3)");
        let expected = move |t: f32| match t {
            ..0.0 => 1.0,
            1.0.. => 3.0,
            _ => 1.0 + 2.0 * function.sample_clamped(t),
        };
        cases.push((play(&keys), keys, Box::new(expected)));
    }
    assert!(cases.len() > 35);
    let others: [(&str, fn(f32) -> f32); 3] = [
        ("(0, 0), (0.25, 1), (1, -2)", |t| {
            (4.0 * t).min(2.0 - 4.0 * t).clamp(if t < 0.25 { 0.0 } else { -2.0 }, 1.0)
        }),
        ("(0, 1, Step), (0.5, 4, Step), (1, 2)", |t| [1.0, 4.0, 2.0][(2.0 * t) as usize]),
        // A cubic is its own Hermite spline.
        ("(0, 0, Tangents(0)), (0.5, 0.125, Tangents(0.75)), (1, 1, Tangents(3))", |t| {
            t.clamp(0.0, 1.0).powi(3)
        }),
    ];
    for (keys, expected) in others {
        cases.push((play(keys), keys.into(), Box::new(expected)));
    }

    let mut play = |fields: &str| sim.play(&format!("bursts: [1], lifetime: 2, size: 1, {fields}"));
    let ramp = "keys: [(0, 0), (4, 8)]";
    let over = [("Life", 1.0), ("Age", 2.0), ("Speed", 6.0), ("Time", 0.0)].map(|(over, size)| {
        (play(&format!("speed: 3, scale: (x: Curve(over: {over}, {ramp}))")), size)
    });
    let (red, blue) = (Srgba::RED, Srgba::BLUE);
    let mixes = [
        ("Srgb", red.mix(&blue, 0.5)),
        ("Linear", LinearRgba::from(red).mix(&blue.into(), 0.5).into()),
        ("Oklab", Oklaba::from(red).mix(&blue.into(), 0.5).into()),
    ]
    .map(|(mix, color)| {
        let keys = r##"keys: [(0, "#f00"), (6, "#00f")]"##;
        (play(&format!("speed: 3, color: Gradient(over: Speed, mix: {mix}, {keys})")), color)
    });
    let hue = play(r##"color: "#f00", hue: 120"##);
    let spin = play("spin: [(0, 0), (1, 180)]");
    let turned = play("orientation: (90, 0, 0), angular_velocity: (0, 0, 45)");
    sim.run(1.0);

    for (effect, keys, expected) in cases {
        for (index, out) in sim.attribute(effect, "out").into_iter().enumerate() {
            let expected = expected(at(index));
            assert!(
                (out - expected).abs() < 2e-3,
                "{keys} at {} is {out}, not {expected}",
                at(index)
            );
        }
    }
    for (effect, size) in over {
        near(sim.drawn_sizes(effect)[0], size, 1e-3);
    }
    for (effect, color) in mixes {
        near3(sim.drawn_color(effect), 255.0 * color.to_vec3(), 1.5);
    }
    near3(sim.drawn_color(hue), [0.0, 255.0, 0.0], 1.0);
    // The integral of 90 t degrees a second.
    near(sim.pool(spin).columns().rotation[0].to_degrees(), 45.0, 1.0);
    let expected =
        Quat::from_rotation_x(90f32.to_radians()) * Quat::from_rotation_z(45f32.to_radians());
    near(sim.pool(turned).columns().orientation_of(0).dot(expected).abs(), 1.0, 1e-5);
}

fn each_particle_keeps_its_place_in_a_range(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let mut play = |fields: &str| sim.play(&format!("bursts: [2000], lifetime: 4, {fields}"));
    let wind = play("forces: [Wind(x: (1, 3), y: (1, 3))]");
    let drag = play("velocity: (x: 1), forces: [Drag((1, 3))]");
    let normal = play("forces: [Gravity(0, (mean: -5, sd: 1), 0)]");
    let between = play("size: 1, size_over_life: Between([(0, 0), (1, 4)], [(0, 0), (1, 12)])");
    let colors = play(
        r##"color_over_life: Between([(0, "#000"), (0.25, "#f00")], [(0, "#000"), (0.25, "#0f0")])"##,
    );
    let limit = play("velocity: (x: 9), max_speed: (1, 2)");
    let floor = play("velocity: (y: -1), kill: [Below((-2, 0))]");
    sim.run(0.5);
    let (early_wind, early_sizes) = (sim.velocities(wind), sim.drawn_sizes(between));
    sim.run(0.5);

    let winds = sim.velocities(wind);
    is_uniform(winds.iter().map(|it| it.x), 1.0, 3.0);
    near(mean(winds.iter().map(|it| (it.x - 2.0) * (it.y - 2.0))), 0.0, 0.03);
    early_wind.iter().zip(winds).for_each(|(early, late)| near3(late, 2.0 * early, 1e-3));
    is_uniform(sim.velocities(drag).iter().map(|it| -it.x.ln()), 1.0, 3.0);
    let (mean, sd) = spread(sim.velocities(normal).iter().map(|it| it.y));
    near(mean, -5.0, 0.08);
    near(sd, 1.0, 0.06);
    let sizes = sim.drawn_sizes(between);
    is_uniform(sizes.iter().copied(), 1.0, 3.0);
    early_sizes.iter().zip(sizes).for_each(|(early, late)| near(late, 2.0 * early, 1e-3));
    let columns = sim.pool(colors).columns();
    let shades = (0..2000).map(|index| columns.shade_of(index).0);
    shades.clone().for_each(|shade| near(shade.x + shade.y + shade.z, 1.0, 1e-2));
    is_uniform(shades.map(|shade| shade.x), 0.0, 1.0);
    is_uniform(sim.velocities(limit).iter().map(|it| it.x), 1.0, 2.0);
    near(sim.pool(floor).len() as f32, 1000.0, 80.0);
}

#[test]
fn a_ribbon_follows_eased_keys_along_its_length() {
    let ribbon = |fields: &str| read(one_emitter(&format!("rate: 1, look: Ribbon({fields})")));
    let eased = ribbon(
        r#"width_along: [(0, 1, CubicOut), (1, 0)], color_along: Gradient(mix: Srgb, keys: [(0, "black"), (1, "white")])"#,
    );
    let bevy_motes::Look::Ribbon(look) = eased.unwrap().effect().emitters[0].look.clone() else {
        panic!()
    };
    near(look.width_along.sample(0.5), 0.125, 3e-3);
    near(Srgba::from(look.color_along.sample(0.5)).red, 0.5, 5e-3);
    assert!(ribbon(r#"width_along: "time""#).unwrap_err().to_string().contains("takes keys"));
}
