//! What a mistake in a formula is told.

use std::cell::RefCell;

use proptest::{collection::vec, sample::select};

use super::*;
use crate::properties::for_all;

#[test]
fn a_mistake_has_its_line_its_column_and_the_nearest_name() {
    // `^` stands just before the mistake.
    let cases = [
        (r#"rate: "2 * ^feul""#, "fuel"),
        (r#"size: "^sine(age)""#, "`sin`"),
        (r#"forces: [Wind(x: "1 + ^positon.x")]"#, "position"),
        (r#"size: "position.^q""#, "q"),
        (r#"size: "(1 + 2^""#, "`)`"),
        (r#"size: "1 + ^* 2""#, "`*`"),
        (r#"size: "^min(1)""#, "2"),
        (r#"size: "1 + vec2(1).x * (vec2(1) ^+ vec3(1)).x""#, "vec3"),
        (r#"size: "age ^= 1""#, "`==`"),
        (r#"rate: "9 * ^age""#, "whole emitter"),
        (r#"size: "^hit_speed""#, "on_hit"),
        ("on_step: \"size = 1;\n   ^age = 2\"", "only be read"),
        (r#"on_step: "^fuel = 2""#, "parameter"),
        (r#"on_step: "^while (true)""#, "loops"),
        (r#"attributes: {"heat": 1}, on_hit: "^haet += 1""#, "heat"),
        (r#"size: Curve(over: "^sped", keys: [(0, 1)])"#, "speed"),
        (r#"size: [(0, 1, ^CubicOtu), (1, 0)]"#, "CubicOut"),
        (r#"size: "^lerp(1, 2, life)""#, "`mix("),
        (r#"size: "^if life > 1""#, "select"),
        (r#"on_step: "^alpha = 1""#, "color.a"),
        (r#"size: [(0, ^"fuel"), (1, 0)]"#, "`scale`"),
        (r#"size: "2 * é + ^§""#, "§"),
    ];
    for (fields, word) in cases {
        let marked = format!("(parameters: {{\"fuel\": 1, \"é\": 2}},\n emitters: [({fields})])");
        let before = marked.split_once('^').unwrap().0;
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let place = format!("test.effect.ron:{}:{column}:", before.split('\n').count());
        let error = read(marked.replace('^', "")).expect_err(fields).to_string();
        assert!(error.starts_with(&place) && error.contains(word), "{place} {fields}: {error}");
    }
}

#[test]
fn length_depth_and_attributes_have_limits() {
    let cases = [
        (format!(r#"size: "{}1""#, "1 + ".repeat(100_000)), "4096"),
        (format!(r#"size: "{}1{}""#, "(".repeat(2000), ")".repeat(2000)), "32"),
        (format!(r#"size: "{}1""#, "-".repeat(4000)), "32"),
        (format!(r#"on_step: "{}""#, "velocity = tan(velocity.yzx);".repeat(140)), "2048"),
        (r#"attributes: {"a": (1, 2, 3), "b": (1, 2, 3), "c": (1, 2, 3)}"#.into(), "8"),
    ];
    for (fields, limit) in cases {
        let error = read(one_emitter(&fields)).err().unwrap().to_string();
        assert!(error.contains(limit) && error.len() < 400, "{error}");
    }
}

#[test]
fn the_last_good_formula_plays_on() {
    let mut sim = Sim::new();
    let effect = sim.play(&format!(r#"{ONE}, on_step: "velocity.x += 2 * dt""#));
    sim.run(1.0);
    let emitter = sim.emitter(effect);
    sim.edit::<Emitter>(emitter).on_step = "velocity.x += 9 * no_such_name".into();
    sim.run(1.0);
    near(sim.velocities(effect)[0].x, 4.0, 1e-3);
    assert_eq!(logged("no_such_name").len(), 1);
}

/// Any string of a formula's tokens is refused with a place, or leaves every particle finite.
#[test]
fn random_formulas_are_refused_or_harmless() {
    const WORDS: [&str; 12] = [
        "0",
        "1e38",
        "-3",
        "age",
        "position",
        "velocity.zx",
        "speed",
        "color",
        "random",
        "k",
        "time",
        "é",
    ];
    const FORMS: [&str; 14] = [
        "$ / $",
        "$ * $",
        "$ - $",
        "($ % $)",
        "pow($, $)",
        "exp($)",
        "log($)",
        "normalize($)",
        "tan($)",
        "length($)",
        "select($, $, $ < $)",
        "noise($)",
        "vec3($, $)",
        "$ ($",
    ];
    const TARGETS: [&str; 8] =
        ["position", "velocity", "size", "speed", "scale", "orientation", "color", "spin"];
    let choices =
        (vec(select(&FORMS[..]), 1..5), vec(select(&WORDS[..]), 16), select(&TARGETS[..]), 0..4);
    let all = RefCell::new(Vec::new());
    for_all(1500, choices, |choice| all.borrow_mut().push(choice));
    let (mut sim, mut played) = (Sim::new(), Vec::new());
    for (forms, words, target, place) in all.take() {
        let parts = forms.into_iter().chain(words);
        let formula = parts.fold(String::from("$"), |text, part| text.replacen('$', part, 1));
        let fields = match place {
            0 => format!(r#"on_birth: "{target} = {formula}""#),
            1 => format!(r#"on_step: "{target} *= {formula}""#),
            2 => format!(r#"forces: [Wind(x: "{formula}"), Drag("{formula}")]"#),
            _ => format!(r#"forces: [Orbit(rate: "{formula}"), Thrust("{formula}")]"#),
        };
        let text = format!(
            r#"(parameters: {{"k": 0}}, emitters: [(bursts: [3], lifetime: 9, speed: 1, shape: Sphere, {fields})])"#
        );
        match read(&text) {
            Ok(_) => played.push((sim.play_file(&text), fields)),
            Err(error) => assert!(error.to_string().starts_with("test.effect.ron:1:"), "{error}"),
        }
    }
    assert!(played.len() > 300);
    sim.run(0.5);
    for (effect, fields) in played {
        let columns = sim.pool(effect).columns();
        for index in 0..columns.key.len() {
            let vectors =
                [columns.position_of(index), columns.velocity_of(index), columns.scale_of(index)];
            let is_finite = vectors.iter().all(|it| it.is_finite())
                && columns.size[index].is_finite()
                && columns.orientation_of(index).is_finite();
            assert!(is_finite, "{fields} gave {vectors:?}");
        }
    }
}
