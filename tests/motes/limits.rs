//! What is too large is refused by name before its memory is taken, and no path leaves the assets.

use bevy::prelude::default;
use bevy_motes::{EffectAsset, EffectParameters, Emitter, Picture, PictureError, Storage};

use crate::harness::*;

fn list(field: &str, item: &str, count: usize) -> String {
    format!("({field}: [{}])", vec![item; count].join(","))
}

#[test]
fn each_limit_is_named_and_takes_little_memory_to_refuse() {
    let family = (1..12)
        .map(|nth| format!(r#"(name: "{nth}", parent: OnDeath("{}"), bursts: [1])"#, nth - 1));
    let family = format!(r#"(emitters: [(name: "0"), {}])"#, family.collect::<Vec<_>>().join(","));
    let flood = "rate: 1e9, capacity: 16000000";
    let children = [r#"(parent: OnDeath("a"), bursts: [1], capacity: 1)"#; 99].join(",");
    let crowd =
        format!(r#"(emitters: [(name: "a", bursts: [1000000], capacity: 1000000), {children}])"#);
    let entities = "capacity: 16000000, storage: Entities";
    let rapid = "bursts: [(count: 1000000, times: 16, every: 0.001)]";
    let looped = "bursts: [1000000], duration: 0.001, looping: true";
    let faint = "bursts: [(count: 1, times: 16000000, every: 0.001)]";
    let cases = [
        (" ".repeat(5 << 20), "at most 4 MiB"),
        (format!("(emitters: {})", "[".repeat(100_000)), "nested too deeply"),
        (list("emitters", "1", 2_000_000), "at most 200000 values"),
        (list("emitters", "()", 4097), "at most 4096 items"),
        (one_emitter("capacity: 4000000000"), "capacity: expected a number from 0 to 16000000"),
        (one_emitter("rate: 1e30"), "rate: expected a number from 0 to 1e9"),
        (one_emitter("bursts: [4000000000]"), "count: expected a number from 0 to 16000000"),
        (list("emitters", &format!("({flood})"), 3), "at most 32 million particles alive"),
        (one_emitter(&format!("{flood}, storage: Entities")), "at most 2 million that are"),
        (one_emitter(&format!("{flood}, collision: (mutual: true)")), "at most 2 million that are"),
        (
            one_emitter(&format!("{rapid}, lifetime: 0.001, {entities}")),
            "at most 2 million that are",
        ),
        (one_emitter(&format!("{looped}, lifetime: 0, {entities}")), "at most 2 million that are"),
        (
            format!("(emission: 1e-6, emitters: [({faint}, lifetime: Forever, {entities})])"),
            "at most 2 million that are",
        ),
        ("(cloths: [(shape: Grid(columns: 100000, rows: 100000))])".into(), "from 2 to 1024"),
        (list("cloths", "(shape: Grid(columns: 1024, rows: 1024))", 4000), "in all its cloths"),
        ("(cloths: [(substeps: 100000)])".into(), "substeps: expected a number from 1 to 256"),
        ("(prewarm: 1e6)".into(), "prewarm: expected a number from 0 to 60 s"),
        (format!("(prewarm: 60, emitters: [({flood})])"), "prewarm: expected at most 0.2 s"),
        (
            "(prewarm: 60, cloths: [(shape: Grid(columns: 180, rows: 180), substeps: 256)])".into(),
            "prewarm: expected at most",
        ),
        (
            format!(
                r#"(parameters: {{"n": (value: 1, range: (0, 1e4))}}, emission: "n", emitters: [(bursts: [1000], {entities})])"#
            ),
            "at most 2 million that are",
        ),
        (
            format!(
                r#"(parameters: {{"n": (value: 1, range: (0, 1e4))}}, emitters: [(rate: 1000, lifetime: "n", {entities})])"#
            ),
            "at most 2 million that are",
        ),
        (
            list(
                "emitters",
                r#"(shape: Picture(picture: "a.png", cell: 0.0006), capacity: 1)"#,
                99,
            ),
            "cells in all its pictures",
        ),
        (crowd, "events at once for its sub-emitters"),
        (family, "at most 8 generations"),
        (
            one_emitter(r#"shape: Picture(picture: "a.png", cell: 0.0001)"#),
            "at most 4 million cells",
        ),
    ];
    for (text, cause) in cases {
        let mut message = String::new();
        let memory = allocation_counter::measure(|| message = read(&text).unwrap_err().to_string());
        assert!(message.contains(cause), "{message}");
        assert!(memory.bytes_max < 64 << 20, "{} bytes for {cause}", memory.bytes_max);
    }
}

#[test]
fn code_meets_the_limits_that_a_file_does() {
    let asset = read(
        r#"(parameters: {"n": 10}, emitters: [(rate: "n", capacity: 16000000, storage: Entities)])"#,
    );
    let error = asset.unwrap().with_parameters(&EffectParameters::default().with("n", 3e6));
    assert!(error.unwrap_err().to_string().contains("at most 2 million"));

    let mut emitter =
        Emitter { rate: 3e6, capacity: 16_000_000, storage: Storage::Entities, ..default() };
    assert!(emitter.validate().unwrap_err().to_string().contains("at most 2 million"));
    assert_eq!(emitter.max_particles(), 2_000_000);
}

/// The work is measured by what it allocates, since each pass over an effect does.
#[test]
fn checking_ten_times_the_parameters_and_pictures_costs_at_most_fifteen_times() {
    let png = std::fs::read(format!("{DATA}/pictures/palette.png")).unwrap();
    let [small, large] = [25, 250].map(|count| {
        let each = |item: fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(",");
        let text = format!(
            "(parameters: {{{}}}, emitters: [{}])",
            each(|nth| format!(r#""p{nth}": 5"#)),
            each(|nth| format!(
                r#"(rate: "p{nth}", forces: [Drag("p{nth}")], shape: Picture("{nth}.png"))"#
            )),
        );
        allocation_counter::measure(|| {
            let asset =
                EffectAsset::from_bytes("a.effect.ron", text.as_bytes(), |_| Ok(png.clone()));
            assert_eq!(asset.unwrap().warnings(), []);
        })
    });
    within(large.count_total / small.count_total, 5..=14);
    within(large.bytes_total / small.bytes_total, 5..=14);
}

#[test]
fn a_picture_that_claims_to_be_huge_is_refused_from_its_header() {
    let mut jpeg = std::fs::read(format!("{DATA}/pictures/progressive.jpg")).unwrap();
    let frame = jpeg.windows(2).position(|pair| pair == [0xff, 0xc2]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x3e, 0x80, 0x3e, 0x80]);
    let memory = allocation_counter::measure(|| {
        assert_eq!(Picture::decode(&jpeg), Err(PictureError::Size(16_000, 16_000)));
    });
    assert!(memory.bytes_max < 1 << 20);
}

#[test]
fn no_path_leaves_the_asset_folder() {
    let places = [
        r#"shape: Picture("PATH.png")"#,
        r#"look: Billboard(shader: "PATH.wgsl")"#,
        r#"shape: Model("PATH.glb#Mesh0/Primitive0")"#,
        r#"look: Solid(Model("PATH.glb#Mesh0/Primitive0"))"#,
    ];
    for path in [
        "../../a",
        r"..\..\a",
        "/../a",
        "b/../../../a",
        "b#/../../../a",
        "C:/a",
        r"C:\a",
        "other://a",
    ] {
        for place in places {
            let text = one_emitter(&place.replace("PATH", path));
            let result = EffectAsset::from_bytes("fx/a.effect.ron", text.as_bytes(), |path| {
                assert!(!path.contains("..") && !path.starts_with('/'), "{path} was asked for");
                Err(std::io::ErrorKind::NotFound.into())
            });
            let message = result.unwrap_err().to_string();
            assert!(message.contains("the asset folder"), "{text}: {message}");
        }
    }
    for (written, expected) in [
        ("a.png", "fx/a.png"),
        ("../a.png", "a.png"),
        ("/etc/a.png", "etc/a.png"),
        ("#1.png", "fx/#1.png"),
    ] {
        let text = one_emitter(&format!("shape: Picture({written:?})"));
        let read_file = |path: &str| {
            assert_eq!(path, expected);
            std::fs::read(format!("{DATA}/pictures/palette.png"))
        };
        EffectAsset::from_bytes("fx/a.effect.ron", text.as_bytes(), read_file).unwrap();
    }
}

#[test]
fn a_step_reports_at_most_a_million_deaths_and_says_so() {
    let mut sim = Sim::new();
    sim.play(
        "bursts: [1100000], capacity: 1100000, lifetime: 0.01, collision: (report_deaths: true)",
    );
    sim.frame();
    let messages = sim.world().resource::<bevy::prelude::Messages<bevy_motes::ParticleDied>>();
    assert_eq!(messages.len(), 1 << 20);
    assert_eq!(logged("the rest are not reported").len(), 1);
}
