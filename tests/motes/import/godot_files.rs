//! Godot's scenes as files: groups, reports, names and bad input.

use proptest::prelude::*;

use super::*;

fn scene(nodes: &str) -> String {
    format!("{HEADER}{}", nodes.replace(';', "\n"))
}

fn names(effects: &[ImportedEffect]) -> Vec<(String, Vec<&str>)> {
    effects
        .iter()
        .map(|it| {
            (
                it.file.file_name().unwrap().to_string_lossy().into(),
                it.emitters.iter().map(|it| &*it.name).collect(),
            )
        })
        .collect()
}

#[test]
fn a_level_has_an_effect_for_each_group_and_a_node_can_be_chosen() {
    let folder = Folder::new();
    folder.put("torch.tscn", scene(r#"[node name="Torch" type="Node2D"]; [node name="Flame" type="CPUParticles2D" parent="."]; [node name="Smoke" type="CPUParticles2D" parent="."]; position = Vector2(0, -90)"#));
    let level = scene(
        r#"[ext_resource type="PackedScene" path="res://torch.tscn" id="1"]; [node name="Level" type="Node2D"]
        [node name="Lamp" parent="." instance=ExtResource("1")]; position = Vector2(500, 0); [node name="Flame" parent="Lamp" index="0"]; amount = 50
        [node name="Pool" type="Node2D" parent="."]; [node name="GPUParticles2D" type="GPUParticles2D" parent="Pool"]"#,
    );
    let all = folder.try_import("level.tscn", &level, None).unwrap();
    assert_eq!(
        names(&all),
        [
            ("level-flame.effect.ron".into(), vec!["Flame", "Smoke"]),
            ("level-pool.effect.ron".into(), vec!["GPUParticles2D"])
        ]
    );
    let text = fs::read_to_string(&all[0].file).unwrap();
    assert!(text.contains("rate: 50,") && text.contains("position: (500, 90, 0)"), "{text}");
    assert_eq!(
        names(&folder.try_import("level.tscn", &level, Some("Lamp/Smoke")).unwrap()),
        [("level-smoke.effect.ron".into(), vec!["Smoke"])]
    );
    assert!(
        folder
            .try_import("level.tscn", &level, Some("Lump"))
            .unwrap_err()
            .to_string()
            .ends_with("these do: Lamp/Flame, Lamp/Smoke, Pool/GPUParticles2D")
    );
}

#[test]
fn its_preview_frames_it() {
    let fountain = godot(
        "CPUParticles2D",
        "",
        "position = Vector2(900, 400); lifetime = 1.0",
        "direction = Vector2(0, -1); initial_velocity_min = 500.0",
    );
    let bevy_motes::preview::Viewpoint::Flat(view) = &fountain.effect().preview.camera else {
        panic!()
    };
    let (view, places) = (
        Rect::from_center_size(view.center, view.size),
        fountain.positions_at(fountain.effect().preview.moment.into()),
    );
    assert!(
        places.len() == 2000
            && places.iter().all(|at| view.contains(at.xy()))
            && view.width() < 1000.0,
        "{view:?}"
    );
}

#[test]
fn what_is_lost_is_named_and_has_a_stand_in() {
    let folder = Folder::new();
    fs::write(folder.0.path().join("secret.png"), picture(4, 4, image::ImageFormat::Png)).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret.png", folder.0.path().join("game/link.png")).unwrap();
    for (path, why) in [
        ("res://gone.png", "no such file"),
        ("res://../secret.png", "outside the project"),
        ("link.png", ""),
    ] {
        let resources = format!(
            r#"[ext_resource type="Texture2D" path="{path}" id="t"]; [sub_resource type="ShaderMaterial" id="m"]; shader_parameter/glow = 1.0"#
        );
        let node = r#"texture = ExtResource("t"); material = SubResource("m"); randomness = 0.5; explosiveness = 0.0; amount = "many""#;
        let imported =
            folder.import("it.tscn", burst("GPUParticles2D", &resources, node, "wobble_max = 2.0"));
        let Report { dropped, approximated, .. } = &imported.reports[0];
        let heads = |all: &[String]| {
            all.iter().map(|it| it.split(':').next().unwrap().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(
            (heads(dropped), heads(approximated)),
            (
                ["amount", "texture", "material", "wobble_max"].map(String::from).into(),
                vec!["randomness".into()]
            )
        );
        assert!(
            dropped[1].contains(path)
                && dropped[1].contains(why)
                && dropped.iter().chain(approximated).all(|it| imported.text.contains(it))
        );
        assert!(!imported.positions_at(1.0).is_empty() && !folder.out().join("pictures").exists());
    }
}

#[test]
fn names_stay_text_and_no_file_is_replaced() {
    let folder = Folder::new();
    let name = "../x\", rate: 9) /* \n\u{1b}[2J é";
    let nodes = format!(
        "{HEADER}[node name=\"R\" type=\"Node\"]\n[node name=\"{}\" type=\"CPUParticles2D\" parent=\".\"]\n\"a\nb\" = 1",
        name.replace('"', "\\\"")
    );
    let imported = folder.import("CON.tscn", &nodes);
    assert_eq!(
        (
            &*imported.effect().emitters[0].placement.name,
            imported.effect().emitters[0].emitter.rate
        ),
        (name, 8.0)
    );
    assert!(!imported.text.contains('\u{1b}'));

    let first = folder.out().join("effectcon.effect.ron");
    assert_eq!(folder.try_import("CON.tscn", &nodes, None).unwrap()[0].file, first);
    fs::write(&first, "mine").unwrap();
    assert_eq!(
        folder.try_import("CON.tscn", &nodes, None).unwrap()[0].file,
        folder.out().join("effectcon-2.effect.ron")
    );
    assert_eq!(fs::read_to_string(first).unwrap(), "mine");
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let clean = burst(
        "CPUParticles2D",
        "",
        r#"metadata/a = Array[int]([1]); metadata/b = {&"k": Object(Foo,"x":inf_neg), 2: ^"p"}"#,
        "spread = 1e+01",
    );
    let wanted = Folder::new().import("it.tscn", &clean).whole().text;
    let wide: Vec<u8> =
        "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}\n; mine\n{clean}").into(),
        wide,
    ] {
        assert_eq!(Folder::new().import("it.tscn", bytes).text, wanted);
    }
}

#[test]
fn a_bad_file_says_which_kind_it_is_and_writes_nothing() {
    let folder = Folder::new();
    let copies: String = (0..40)
        .map(|nth| format!("[node name=\"{nth}\" parent=\".\" instance=ExtResource(\"1\")]\n"))
        .collect();
    let nested = |inner: u32| {
        format!(
            "{HEADER}[ext_resource path=\"res://{inner}.tscn\" id=\"1\"]\n[node name=\"R\" type=\"Node\"]\n{copies}"
        )
    };
    (0..8).for_each(|nth| _ = folder.put(&format!("{nth}.tscn"), nested(nth + 1)));
    for (contents, words) in [
        (
            "[gd_scene load_steps=2 format=2]\n[node name=\"A\" type=\"Particles2D\"]".into(),
            "Godot 3",
        ),
        ("RSRC\0\0\0\0".into(), "binary"),
        (String::new(), "corrupt"),
        (scene("[node name=\"A\" type=\"CPUParticles2D\"]; gravity = Vector2(0,"), "it ends where"),
        (
            scene(
                "[node name=\"A\" type=\"CPUParticles2D\"]; texture = SubResource(\"9\"); amount = 2",
            ),
            "line 3",
        ),
        (scene("[node name=\"A\" type=\"Node\"]"), "no particles"),
        (scene(&format!("[node name=\"A\"]; a = {}", "[".repeat(100_000))), "too large"),
        (" ".repeat(33 << 20), "too large"),
        (nested(0), "too large"),
    ] {
        let error = folder.try_import("bad.tscn", contents, None).unwrap_err().to_string();
        assert!(error.contains("bad.tscn: ") && error.contains(words), "{error}");
    }
    assert!(!folder.out().exists());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..default() })]

    #[test]
    fn any_numbers_give_an_effect_or_an_error(
        class in prop::sample::select(&["CPUParticles2D", "GPUParticles2D", "CPUParticles3D", "GPUParticles3D"][..]),
        settings in prop::collection::vec((
            prop::sample::select(&["amount", "lifetime", "speed_scale", "explosiveness", "preprocess", "spread", "flatness", "emission_shape", "initial_velocity_max", "scale_min", "damping_max", "hue_variation_max", "orbit_velocity_max", "fixed_fps", "trail_enabled", "collision_mode"][..]),
            prop::sample::select(&["0", "1", "2", "-1", "0.5", "1e-30", "1e30", "inf", "nan", "9999999"][..]),
        ), 1..6),
    ) {
        let lines: String = settings.iter().map(|(key, value)| format!("{key} = {value};")).collect();
        let folder = Folder::new();
        for written in folder.try_import("it.tscn", burst(class, "", &lines, &lines), None).unwrap_or_default() {
            prop_assert!(read(fs::read(written.file).unwrap()).is_ok());
        }
    }
}
