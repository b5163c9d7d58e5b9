//! What formulas compute.

use std::f32::consts::TAU;

use super::*;
use crate::reload::replace;

on_both_back_ends!(arithmetic_is_wgsls, formulas_follow_the_clock_the_parameters_and_the_file);

/// Each formula of `x`, and the same in double precision.
const FUNCTIONS: &[(&str, fn(f64) -> f64)] = &[
    ("1 + 2 * x - 6 / 4 * -x", |x| 1.0 + 3.5 * x),
    ("x % 1.5", |x| x % 1.5),
    ("abs(x) + sign(x)", |x| x.abs() + x.signum()),
    ("sin(9 * x)", |x| (9.0 * x).sin()),
    ("cos(9 * x)", |x| (9.0 * x).cos()),
    ("tan(x / 3)", |x| (x / 3.0).tan()),
    ("asin(x / 4) + 2 * acos(x / 4)", |x| (x / 4.0).asin() + 2.0 * (x / 4.0).acos()),
    ("atan(x) + atan2(1 - x, x)", |x| x.atan() + (1.0 - x).atan2(x)),
    ("sinh(x) + 2 * cosh(x) + tanh(x)", |x| x.sinh() + 2.0 * x.cosh() + x.tanh()),
    ("exp(x) + exp2(x)", |x| x.exp() + x.exp2()),
    ("log(x + 4) + log2(x + 5)", |x| (x + 4.0).ln() + (x + 5.0).log2()),
    ("pow(x + 4, 1.7) + pow(x, 3)", |x| (x + 4.0).powf(1.7) + x.powi(3)),
    ("sqrt(x + 4) + inverseSqrt(x + 4)", |x| (x + 4.0).sqrt() + (x + 4.0).sqrt().recip()),
    ("floor(x) + 3 * ceil(x) + 9 * trunc(x)", |x| x.floor() + 3.0 * x.ceil() + 9.0 * x.trunc()),
    ("fract(x) + round(floor(2 * x) / 2)", |x| {
        x - x.floor() + ((2.0 * x).floor() / 2.0).round_ties_even()
    }),
    ("min(x, 1) + 2 * max(x, -1)", |x| x.min(1.0) + 2.0 * x.max(-1.0)),
    ("clamp(x, -2, 0.5) + saturate(x)", |x| x.clamp(-2.0, 0.5) + x.clamp(0.0, 1.0)),
    ("mix(2, 5, x) + fma(x, 2, 1) + step(1, x)", |x| 3.0 + 5.0 * x + f64::from(x >= 1.0)),
    ("smoothstep(-1, 3, x)", |x| {
        let t = ((x + 1.0) / 4.0).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }),
    ("degrees(x) + radians(x)", |x| x.to_degrees() + x.to_radians()),
    ("select(1, 2, x > 0 && x < 2 || !(x >= -3))", |x| {
        if x > 0.0 && x < 2.0 || x < -3.0 { 2.0 } else { 1.0 }
    }),
    ("f32(all(vec2(x, 1) > vec2(0))) + f32(any(vec2(x, -x) > vec2(2)))", |x| {
        f64::from(x > 0.0) + f64::from(x.abs() > 2.0)
    }),
    ("length(vec3(x, 2, 3)) + distance(vec2(x, 1), vec2(1, x))", |x| {
        (x * x + 13.0).sqrt() + (x - 1.0).abs() * 2f64.sqrt()
    }),
    ("dot(cross(vec3(x, 1, 0), vec3(0, x, 1)), vec3(1, 2, 3))", |x| 1.0 - 2.0 * x + 3.0 * x * x),
    ("normalize(vec2(x, 1)).y", |x| (x * x + 1.0).sqrt().recip()),
    ("reflect(vec3(1, x, 2), vec3(0, 1, 0)).zyx.y", |x| -x),
    ("(2 * vec4(vec2(x, 1), 2, 3) + 1).r", |x| 2.0 * x + 1.0),
];

/// What has no answer, of an `x` that is 0.
const UNDEFINED: [&str; 9] = [
    "1 / x",
    "x / x",
    "1 % x",
    "sqrt(x - 1)",
    "log(x)",
    "exp(1000 + x) - exp(2000 + x)",
    "normalize(vec3(x)).x",
    "pow(x, -1) * 1e38 * 1e38",
    "acos(x + 2) + sin(1e30 + x)",
];

fn arithmetic_is_wgsls(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let mut play = |formula: &str| {
        sim.play(&format!(
            r#"bursts: [77], lifetime: 9, attributes: {{"x": "index / 10 - 3.83", "out": 0}}, on_step: "out = {formula}""#
        ))
    };
    let effects: Vec<Entity> = FUNCTIONS.iter().map(|(formula, _)| play(formula)).collect();
    let [noise, random] = ["noise(vec3(x / 20, 0.3, 7))", "random(1) - random(2)"].map(play);
    let undefined = UNDEFINED.map(|formula| {
        sim.play(&format!(
            r#"{ONE}, attributes: {{"x": "index", "out": 0}}, forces: [Wind(x: "{formula}")], rate: "min(0, 1 / floor(time / 9))",
            on_step: "out = {formula}; position.y = out; velocity.z += out; size = out; color = vec4(out); spin = out""#
        ))
    });
    sim.run(0.2);

    for (effect, (formula, expected)) in effects.into_iter().zip(FUNCTIONS) {
        for (x, out) in sim.attribute(effect, "x").into_iter().zip(sim.attribute(effect, "out")) {
            let expected = expected(x.into());
            let error = (f64::from(out) - expected).abs() / expected.abs().max(1.0);
            assert!(error < 2e-5, "{formula} of {x} is {out}, not {expected}");
        }
    }
    let noise = sim.attribute(noise, "out");
    let [low, high] = extremes(noise.iter().copied());
    assert!(-1.0 <= low && low + 0.01 < high && high <= 1.0);
    assert!(noise.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.03), "noise is smooth");
    near(spread(sim.attribute(random, "out")).1, 6f32.sqrt().recip(), 0.1);
    for (effect, formula) in undefined.into_iter().zip(UNDEFINED) {
        let columns = sim.pool(effect).columns();
        let others = [columns.size[0], columns.rotation[0], sim.attribute(effect, "out")[0]];
        let vectors = [columns.position_of(0), columns.velocity_of(0), others.into()];
        assert!(vectors.iter().all(|it| it.is_finite()), "{formula} gave {vectors:?}");
    }
}

fn formulas_follow_the_clock_the_parameters_and_the_file(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let file = |fields: &str| {
        format!(
            r##"(parameters: {{"k": 3, "age": 7, "a + b": 5, "aim": (1, 2, 3), "team": "#ff8000"}}, emitters: [({fields})])"##
        )
    };
    let mut play = |fields: &str| sim.play_file(&file(fields));
    let waving = play(&format!(r#"{ONE}, forces: [Wind(x: "k * cos(particle.age)")]"#));
    let clocked = play(&format!(r#"{ONE}, forces: [Wind(y: "k * time")]"#));
    let spring = play(&format!(
        r#"{ONE}, velocity: (x: 2), position: (x: 5), forces: [Wind(x: "-4 * position.x")]"#
    ));
    let named = play(&format!(r#"{ONE}, velocity: (x: "age", y: "a + b", z: "2 * age")"#));
    let pulsing =
        play(r#"rate: 9, lifetime: 99, size: "1 + time", scale: (x: "1 + emitter_time")"#);
    let lasting = play(r#"keep_alive: 1, lifetime: Forever, size: "k * (1 + index)""#);
    let rate = play(r#"rate: "20 * k", lifetime: 99"#);
    let aimed = play(r#"rate: 10, lifetime: 99, velocity: "aim.zyx", color: "team""#);
    let circling = play(&format!(
        r#"{ONE}, on_step: "let angle = tau * life * lifetime; position = vec3(cos(angle), sin(angle), 0)""#
    ));
    let version = |k: u32| file(&format!(r#"{ONE}, forces: [Wind(x: "{k} * step(0, life)")]"#));
    let handle = sim.add(read(version(1)).unwrap());
    let reloaded = sim.spawn(ParticleEffect(handle.clone()));

    sim.run(1.0);
    near3(sim.velocities(aimed)[0], [3.0, 2.0, 1.0], 1e-5);
    near3(sim.drawn_color(aimed), [255.0, 128.0, 0.0], 1.0);
    sim.edit::<EffectParameters>(rate).set("k", 6.0);
    sim.edit::<EffectParameters>(lasting).set("k", 6.0);
    sim.edit::<EffectParameters>(aimed).set_vector("aim", Vec3::X);
    sim.edit::<EffectParameters>(aimed).set_color("team", Srgba::BLUE);
    replace(&mut sim, &handle, &version(5));
    sim.run(1.25);

    let t: f32 = 2.25;
    near(sim.velocities(waving)[0].x, 3.0 * t.sin(), 1e-3);
    near(sim.positions(waving)[0].x, 3.0 * (1.0 - t.cos()), 1e-3);
    near(sim.positions(clocked)[0].y, 0.5 * t.powi(3), 1e-3);
    near(sim.positions(spring)[0].x, 5.0 + (2.0 * t).sin(), 1e-3);
    near3(sim.velocities(named)[0], [7.0, 5.0, 14.0], 1e-5);
    for (size, age) in sim.drawn_sizes(pulsing).into_iter().zip(sim.pool(pulsing).columns().age) {
        near(size, (1.0 + t) * (1.0 + t - age), 1e-3);
    }
    assert_eq!(sim.drawn_sizes(lasting), [6.0]);
    near(sim.pool(rate).len() as f32, 60.0 + 120.0 * 1.25, 2.0);
    near3(*sim.velocities(aimed).last().unwrap(), Vec3::Z, 1e-5);
    let newest = sim.pool(aimed).len() - 1;
    assert_eq!(sim.pool(aimed).columns().shaded_color_of(newest).0, [0, 0, 255, 255]);
    near3(sim.positions(circling)[0], Vec2::from_angle(TAU * t).extend(0.0), 1e-3);
    near(sim.velocities(reloaded)[0].x, 1.0 + 5.0 * 1.25, 0.1);
}

#[test]
fn an_emitter_made_in_code_can_vary() {
    use bevy_motes::vary::{Curve, Drivers};
    let mut sim = Sim::new();
    let emitter = sim.spawn(Emitter {
        rate: 60.0,
        lifetime: 9.0.into(),
        forces: vec![force::Wind::default().into()],
        drivers: Drivers::default()
            .with("size", Curve::new([(0.0, 1.0), (1.0, 10.0)]))
            .with("forces[0].y", "2 * age"),
        ..default()
    });
    sim.run(1.0);
    let columns = sim.pool(emitter).columns();
    for (index, age) in columns.age.iter().enumerate() {
        near(columns.size[index], 1.0 + age, 1e-3);
        near(columns.velocity_of(index).y, age * age, 1e-3);
    }
}
