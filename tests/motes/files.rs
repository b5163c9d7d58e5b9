//! Reading effect files, and what is said about those with mistakes.

use bevy_motes::{EffectAsset, Look, ParticleEffect, SpriteShape};

use crate::harness::*;

const ORDINARY: &str = r##"// Café
(
    version: 1,
    emitters: [(
        rate: 5,
        color: "#ffd080",
        look: Billboard(shape: Texture("pictures/puff.png")),
    )],
)
"##;

#[test]
fn a_file_loads_alike_however_it_was_saved_or_typed() {
    let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{ORDINARY}").encode_utf16().flat_map(order).collect()
    };
    let retyped = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("    ", "\t"),
        ("rate: 5", "rate: +5."),
        ("rate: 5", "rate /* a second */ : .5e1"),
        ("(\n    version", "Effect(\n    version"),
        ("// Café", "\u{feff}// Café"),
        ("rate: 5", "rate:\u{a0}5"),
        ("rate: 5", "rate: 5.0"),
        ("rate: 5", "rate: 0_05_"),
        ("rate: 5", "rate: 50.E-1"),
        ("rate: 5", "r#rate: 5"),
        ("rate: 5", "/* a /* nested \" */ comment */ rate: 5"),
        ("rate: 5", "// A lone CR ends this comment.\rrate: 5"),
        ("rate: 5", "\u{200e}rate\u{c}:\u{2028}5"),
        ("// Café", "#![enable(implicit_some, unwrap_newtypes,)] #![type = \"Effect\"]"),
        ("png\"))", "png\",),)"),
        ("\"#ffd080\"", "r##\"#ffd080\"##"),
        ("#ffd080", r"\x23\u{66}fd080"),
        ("\"pictures/", r#"r"pictures\"#),
        ("rate: 5", "rate: 5e0"),
        ("rate: 5", "rate: 5.0f32"),
        ("rate: 5", "rate: Some(5)"),
        ("[(", "[Emitter("),
        ("[(", "[EffectEmitter("),
        ("\"#ffd080\"", "\"ffd080\""),
        ("\"#ffd080\"", "\"rgb(255, 208, 128)\""),
        ("version: 1", "version: 1.0"),
        ("ffd080", "FFD080"),
        ("pictures/", r"pictures\"),
        ("pictures/", r"pictures\\"),
    ];
    let variants = retyped.map(|(from, to)| ORDINARY.replace(from, to).into_bytes());
    let expected = read(ORDINARY).unwrap();
    let Look::Billboard(sprite) = &expected.effect().emitters[0].look else { panic!() };
    assert!(matches!(&sprite.shape, SpriteShape::Texture(picture) if picture.size() == (128, 128)));
    for variant in variants.into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(read(variant).unwrap().effect(), expected.effect());
    }
}

#[test]
fn what_people_type_means_what_the_usual_spelling_does() {
    for (typed, usual) in [
        (r#"color: "orange""#, r##"color: "#ffa500""##),
        (
            r#"color: Between(["RebeccaPurple", "hsl(120 100% 50%)"])"#,
            r##"color: Between(["#639", "#0f0"])"##,
        ),
        ("color: (r: 1, g: 0.5, b: 0)", "color: (1, 0.5, 0)"),
        ("color: (alpha: 0.5, red: 1, green: 0, blue: 0)", "color: (1, 0, 0, 0.5)"),
        ("color: [1, 0.5, 0]", "color: (1, 0.5, 0)"),
        ("position: [1, 2, 3], size: [1, 2]", "position: (1, 2, 3), size: (1, 2)"),
        ("position: Vec3(1, 2, 3), velocity: Vec3(y: 2)", "position: (1, 2, 3), velocity: (y: 2)"),
        ("bursts: [Burst(count: 3), Burst(4), Burst()]", "bursts: [3, 4, ()]"),
        ("shape: Box(Cuboid(size: (1, 2, 3)))", "shape: Box(1, 2, 3)"),
        ("shape: Some(Sphere(Sphere(radius: Some(2))))", "shape: Sphere(2)"),
        ("collision: Collision(mutual: true)", "collision: (mutual: true)"),
        ("lifetime: inf", "lifetime: Forever"),
        ("duration: None, delay: None, name: None, keep_alive: None, size_over_life: None", ""),
        ("look: Billboard(shader: None), speed: None, velocity: None, parent: None", ""),
        ("look: None, collision: None", "look: Hidden, collision: (response: Ignore)"),
    ] {
        let [typed, usual] = [typed, usual].map(|fields| read(one_emitter(fields)).unwrap());
        assert_eq!(typed.effect(), usual.effect());
    }
    let parts = "(cloths: [Cloth(forces: None)], colliders: [Collider(shape: Plane)], force_fields: [ForceField(force: Drag)])";
    let usual = "(cloths: [(forces: [])], colliders: [()], force_fields: [(force: Drag)])";
    assert_eq!(read(parts).unwrap().effect(), read(usual).unwrap().effect());
}

#[test]
fn text_is_read_with_its_escapes_unless_it_names_a_file() {
    for (typed, expected) in [
        (r#""a\tb\n\"c\" \\ \' \u{2728}""#, "a\tb\n\"c\" \\ ' ✨"),
        (r##"r#"a\n"b""#"##, r#"a\n"b""#),
        (r#""new\table.PNG""#, "new/table.PNG"),
        (r#""models\tree.glb#Mesh0\Primitive0""#, "models/tree.glb#Mesh0/Primitive0"),
        (r#""5. /* .5 */ // 1..2""#, "5. /* .5 */ // 1..2"),
        ("\"a\u{a0}b\rc\r\nd\"", "a b\nc\r\nd"),
    ] {
        let asset = read(format!("(parameters: {{\"p\": (help: {typed})}})")).unwrap();
        assert_eq!(asset.effect().parameters.get("p").unwrap().help, expected);
    }
}

#[test]
fn a_position_counts_characters_and_every_kind_of_line_end() {
    let error = read("(\r\n\remitters:\n[(name:\u{a0}\"é✨\", rtae: 1)])").unwrap_err();
    assert_eq!(error.position(), Some((4, 15)));
}

#[test]
fn a_file_that_is_too_deep_or_too_long_is_refused() {
    let message = |text: String| read(text).unwrap_err().to_string();
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert!(message(nested(64)).contains("expected an effect"));
    assert!(message(nested(65)).ends_with("1:65: brackets are nested too deeply"));
    assert!(message("A(".repeat(1_000_000)).contains("nested too deeply"));

    let list = |count: usize| format!("[{}]", "1,".repeat(count));
    assert!(message(list(200_000)).contains("expected an effect"));
    assert!(message(list(200_001)).contains("at most 200000 values"));
}

#[test]
fn each_mistake_is_named_with_its_place() {
    let cases = [
        ("rate: 5,", "rate: 5", "6:9: a comma is missing"),
        ("rate:", "rtae:", "5:9: emitters[0]: unknown field `rtae`; did you mean `rate`?"),
        ("rate:", "Rate:", "5:9: emitters[0]: unknown field `Rate`; did you mean `rate`?"),
        (
            "Billboard",
            "billboard",
            "7:15: emitters[0].look: unknown choice `billboard`; did you mean `Billboard`?",
        ),
        ("rate: 5", "rate: 0,5", "5:17: a decimal comma"),
        ("rate: 5", "forces: [Drag(0,5)]", "not a decimal comma"),
        ("rate: 5", "forces: [Force::Gravity]", "write `Gravity` for `Force::Gravity`"),
        ("rate: 5", "position: Vec3::new(1, 2, 3)", "`(1, 2, 3)` for `Vec3::new(1, 2, 3)`"),
        ("rate: 5", "shape: Cone(20, 50)", "as in `(angle: 20, radius: 50)`"),
        ("rate: 5", "color: Orange", "a colour in quotes, \"orange\""),
        ("rate: 5", "capacity: 5.5", "5:19: emitters[0].capacity: expected a whole number"),
        ("rate: 5", "rate: NaN", "5:15: emitters[0].rate: expected a finite number, found NaN"),
        ("rate: 5", "rate: 1e99", "emitters[0].rate: expected a finite number"),
        (
            "rate: 5",
            "rate: -1",
            "5:15: emitters[0].rate: expected a number from 0 to 1e9 1/s, found -1",
        ),
        ("rate: 5", "rate: Forever", "emitters[0].rate: expected a number from 0"),
        ("rate: 5", "rate: \"5\"", "expected a number without quotes"),
        ("rate: 5", "rate: \"flow\"", "5:16: emitters[0].rate: unknown parameter or name `flow`"),
        ("rate: 5", "rate: Some(5, 6)", "5:15: `Some(...)` holds one value"),
        ("rate: 5", "lifetime: None", "emitters[0].lifetime: expected a number, `Forever`"),
        ("rate: 5", "rate: inf", "emitters[0].rate: expected a number from 0"),
        ("#ffd080", "ornage", "6:17: emitters[0].color: expected a colour"),
        ("\"#ffd080\"", "(r: 1, g: 0, a: 1)", "expected a colour"),
        ("rate: 5", "rate: 5, rate: 6", "5:18: emitters[0]: `rate` appears twice"),
        (
            "rate: 5",
            "size: (3, 1)",
            "5:15: emitters[0].size: expected a finite range with its least value first",
        ),
        ("rate: 5", "size: 1..2", "write a range as `(min, max)`"),
        ("rate: 5", "rate: 1/2", "no arithmetic"),
        ("rate: 5", "rate: 2*3", "no arithmetic"),
        ("rate: 5", "rate: 2+3", "5:16: a file does no arithmetic"),
        ("rate: 5", "rate: 0x1F", "5:15: `0x1F` is not a decimal number"),
        ("color:", "color", "6:15: a colon is missing"),
        ("rate: 5", "rate = 5", "5:14: found `=`"),
        ("rate: 5", "name: 'jet'", "5:15: text needs straight double quotes"),
        ("rate: 5", r#"name: "a\qb""#, "5:17: in text, write a backslash"),
        (".png\"", ".png", "7:40: a closing double quote is missing"),
        ("// Café", "#![derive(Debug)]", "1:4: an attribute is"),
        ("rate: 5", "rate: 5, \"speed\": 1", "takes no quotes"),
        ("rate: 5", "shape: Sphere{radius: 1}", "round brackets"),
        ("rate: 5", "shape: \"Sphere\"", "without quotes"),
        ("rate: 5", "lifetime: forever", "`Forever`"),
        ("rate: 5", "/* rate: 5", "has no `*/`"),
        (ORDINARY, "version: 1", "the whole effect goes in round brackets"),
        (ORDINARY, "()\u{1a}", "U+001A"),
        ("rate: 5", "rate: 5s", "no unit"),
        ("rate: 5", "rate: 5%", "no unit"),
        ("rate: 5,", "rate: 5;", "a comma goes between"),
        ("rate: 5", "speed: −5", "U+2212"),
        ("rate: 5", "rate: \u{200b}5", "U+200B"),
        ("rate: 5", "looping: true", "expected a `duration` to loop over"),
        (
            "rate: 5",
            "forces: [Vortex(axis: (0, 0, 0))]",
            "emitters[0].forces[0]: expected a direction for `axis`",
        ),
        ("rate: 5", "size_over_life: [(1, 1), (0, 2)]", "keys in order"),
        ("#ffd080", "#ffd08", "6:16: emitters[0].color: expected a colour"),
        ("\"#ffd080\"", "(255, 0, 0)", "colour channels from 0 to 1"),
        ("\"#ffd080\"", "“#ffd080”", "straight double quotes"),
        (
            "puff",
            "pfuf",
            "7:40: emitters[0].look.shape: cannot use the picture \"pictures/pfuf.png\"",
        ),
        ("version: 1", "version: 2, novelty: 1", "3:14: this file is format version 2"),
        ("    )],\n)", "    )],", "the file ends before every bracket is closed"),
        (ORDINARY, "// nothing", "1:1: the file is empty"),
    ];
    let wrong = cases.iter().filter_map(|(from, to, expected)| {
        let message = read(ORDINARY.replace(from, to))
            .map_or_else(|error| error.to_string(), |_| "none".into());
        (!message.starts_with("test.effect.ron:") || !message.contains(expected))
            .then(|| format!("{to}: {message}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_slider_that_could_reach_an_invalid_value_is_refused() {
    let error = read(r#"(parameters: {"n": (value: 1, range: (-1, 9))}, emitters: [(rate: "n")])"#)
        .unwrap_err();
    assert_eq!(error.field(), "emitters[0].rate");
    assert!(error.to_string().ends_with("found -1, which parameter `n` reaches"), "{error}");
}

#[test]
fn two_emitters_cannot_share_a_name() {
    let error = read(r#"(emitters: [(name: "a"), (name: "a")])"#).unwrap_err();
    assert_eq!(
        error.to_string(),
        "test.effect.ron:1:33: emitters[1].name: `a` appears twice; remove or rename one"
    );
}

#[test]
fn what_is_not_an_effect_is_refused() {
    for bytes in
        [&b"\xff\xd8\xff\xe0\0\x10JFIF"[..], b"[1, 2]", b"{\"emitters\": []}", b"// caf\xe9\n()"]
    {
        assert!(read(bytes).is_err());
    }
}

#[test]
fn a_file_cut_off_anywhere_is_refused_and_one_missing_any_character_is_survived() {
    let text = bevy_motes::scenes::Scene::named("sparks").unwrap().text().trim_end();
    for (at, letter) in text.char_indices() {
        assert!(read(&text[..at]).is_err());
        if let Err(error) = read([&text[..at], &text[at + letter.len_utf8()..]].concat()) {
            assert!(error.position().is_some(), "{error}");
        }
    }
}

#[test]
fn every_version_1_file_loads_and_plays() {
    let folder = std::path::Path::new(DATA).join("version-1");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let play = |path: std::path::PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let read_file = |path: &str| std::fs::read(folder.join(path));
        let effect = EffectAsset::from_bytes(name, &read_file(name).unwrap(), read_file);
        let mut sim = Sim::new();
        let handle = sim.add(effect.unwrap_or_else(|error| panic!("{error}")));
        let effect = sim.spawn(ParticleEffect(handle));
        sim.run(0.5);
        assert!(sim.pool(effect).tally().born > 0, "{name}");
    };
    assert_eq!(files.filter(|path| path.is_file()).map(play).count(), 22);
}
