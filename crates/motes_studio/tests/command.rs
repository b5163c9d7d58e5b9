//! The `motes` command, run as a user runs it.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use image::AnimationDecoder;
use serde_json::Value;
use tempfile::TempDir;

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_motes"));
    command.args(line.split_whitespace()).current_dir(folder).env_remove("DISPLAY");
    command
}

#[track_caller]
fn succeeds(folder: &Path, line: &str) -> String {
    let Output { status, stdout, stderr } = command(folder, line).output().unwrap();
    assert!(status.success(), "motes {line}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn fails(mut command: Command, code: i32, cause: &str) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(
        status.code() == Some(code) && stderr.contains(cause) && stdout.is_empty(),
        "{status}: {stderr}"
    );
}

fn simulate(folder: &Path, line: &str) -> Value {
    serde_json::from_str(&succeeds(folder, &format!("simulate {line}"))).unwrap()
}

/// The option that thins out a scene of a million particles.
fn fewer(scene: &str) -> &'static str {
    match scene {
        "galaxy" => "--set stars=0.05",
        "storm" => "--set intensity=0.02",
        _ => "",
    }
}

#[test]
fn every_scene_can_be_copied_checked_and_simulated() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let list = succeeds(folder, "list");
    assert!(list.lines().count() >= 8);
    for name in list.lines().map(|line| line.split(' ').next().unwrap()) {
        let file = format!("copies/{name}.effect.ron");
        succeeds(folder, &format!("new {file} --from {name}"));
        succeeds(folder, &format!("check {file}"));
        assert!(fs::read_to_string(folder.join(&file)).unwrap().starts_with("//"));
        let run = format!("--seconds 0.5 --backend cpu {}", fewer(name));
        let original = simulate(folder, &format!("{name} {run}"));
        assert!(original["live"].as_u64() > Some(0));
        assert_eq!(simulate(folder, &format!("{file} {run}")), original);
    }
}

#[test]
fn new_overwrites_neither_the_effect_nor_a_picture() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("pictures")).unwrap();
    for mine in ["mine.effect.ron", "pictures/puff.png"] {
        fs::write(folder.join(mine), "mine").unwrap();
    }
    fails(command(folder, "new mine.effect.ron"), 1, "never overwritten");
    succeeds(folder, "new other.effect.ron --from smoke");
    succeeds(folder, "check other.effect.ron");
    for mine in ["mine.effect.ron", "pictures/puff.png"] {
        assert_eq!(fs::read_to_string(folder.join(mine)).unwrap(), "mine");
    }
}

#[test]
fn simulate_depends_on_the_seed_and_nothing_else() {
    let run = |options: &str| {
        simulate(Path::new("."), &format!("smoke-painting --seconds 0.7 {options}"))
    };
    let reference = run("--seed 4");
    assert_eq!((&reference["born"], &reference["backend"]), (&(3600 * 84).into(), &"cpu".into()));
    for options in ["--fps 144", "--fps 1", "--threads 1", "--threads 5", "--backend cpu"] {
        assert_eq!(run(&format!("--seed 4 {options}")), reference, "{options}");
    }
    assert_ne!(run("--seed 5")["hash"], reference["hash"]);
}

#[test]
fn simulate_reads_the_particles_back_from_the_gpu() {
    let folder = TempDir::new().unwrap();
    let text = "(backend: Gpu, emitters: [(bursts: [70], lifetime: 2, velocity: (x: 3), forces: [Gravity(0, -2, 0)])])";
    fs::write(folder.path().join("a.effect.ron"), text).unwrap();
    let summary = simulate(folder.path(), "a.effect.ron --seconds 1 --csv out.csv");
    assert_eq!((&summary["live"], &summary["backend"]), (&70.into(), &"gpu".into()));
    let csv = csv::Reader::from_path(folder.path().join("out.csv")).unwrap();
    let rows: Vec<_> = csv.into_records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 70);
    for (cell, expected) in rows[69].iter().skip(1).zip([69.0, 3.0, -1.0, 0.0, 3.0, -2.0]) {
        assert!((cell.parse::<f32>().unwrap() - expected).abs() < 1e-4, "{:?}", rows[69]);
    }
    let over = simulate(folder.path(), "a.effect.ron --seconds 2.05");
    assert_eq!((&over["died"], &over["finished"]), (&70.into(), &true.into()));
    assert_eq!(simulate(folder.path(), "a.effect.ron --seconds 1 --backend cpu")["backend"], "cpu");
    assert_eq!(simulate(folder.path(), "flag --seconds 0.1 --backend gpu")["backend"], "cpu");
}

#[test]
fn the_csv_has_world_positions_and_current_sizes() {
    let folder = TempDir::new().unwrap();
    let text = r#"(parameters: {"v": 1}, emitters: [(name: "=a,\"b\"", space: Local, position: (10, 0, 0),
        bursts: [1], lifetime: 2, velocity: (y: "v"), size: 4, size_over_life: [(0, 1), (1, 0)])])"#;
    fs::write(folder.path().join("a.effect.ron"), text).unwrap();
    simulate(folder.path(), "a.effect.ron --seconds 1 --set v=3 --csv out.csv");
    let mut csv = csv::Reader::from_path(folder.path().join("out.csv")).unwrap();
    assert_eq!(
        csv.headers().unwrap().iter().collect::<Vec<_>>().join(","),
        "emitter,id,x,y,z,vx,vy,vz,size,age"
    );
    let row = csv.records().next().unwrap().unwrap();
    assert_eq!(&row[0], "'=a,\"b\"");
    for (cell, expected) in row.iter().skip(1).zip([0.0, 10.0, 3.0, 0.0, 0.0, 3.0, 0.0, 2.0, 1.0]) {
        assert!((cell.parse::<f32>().unwrap() - expected).abs() < 1e-4, "{row:?}");
    }
}

#[test]
fn another_picture_can_be_painted() {
    let folder = TempDir::new().unwrap();
    image::RgbImage::new(1, 1).save(folder.path().join("dot.jpg")).unwrap();
    let summary = simulate(folder.path(), "smoke-painting --seconds 0.1 --image dot.jpg");
    assert_eq!(summary["born"], 45 * 45 * 12);
    fails(
        command(folder.path(), "simulate drops --seconds 1 --image dot.jpg"),
        1,
        "does not emit from a picture",
    );
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("bad.effect.ron"), "(\n  emitters: [(rtae: 1)])").unwrap();
    let cases = [
        ("check bad.effect.ron", 1, "bad.effect.ron:2:15: emitters[0]: unknown field `rtae`"),
        ("simulate nothing --seconds 1", 1, "neither a file nor a built-in scene"),
        ("simulate smoke --seconds 1 --set wnid_x=1", 1, "did you mean `wind_x`?"),
        ("simulate smoke --seconds 1 --set rate=-1", 1, "emitters[0].rate"),
        ("simulate smoke --seconds 0 --csv no/such.csv", 1, "cannot write no/such.csv"),
        (
            "simulate smoke-painting --seconds 1 --image bad.effect.ron",
            1,
            "not a valid PNG or JPEG",
        ),
        ("open smoke", 1, "cannot open a window"),
        ("simulate smoke", 2, "--seconds"),
        ("simulate smoke --seconds NaN", 2, "expected a number"),
        ("simulate smoke --seconds 1 --set rate", 2, "NAME=VALUE"),
        ("render smoke --seconds 1 --out a.bmp", 2, ".png or .gif"),
        ("render smoke --seconds 1 --out a.png --size 0x9", 2, "1280x720"),
    ];
    for (line, code, cause) in cases {
        fails(command(folder.path(), line), code, cause);
    }
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let folder = TempDir::new().unwrap();
    let mut render = command(folder.path(), "render smoke --seconds 1 --out a.png");
    render.env("WGPU_BACKEND", "none");
    fails(render, 1, "mesa-vulkan-drivers");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn render_draws_the_moment_and_the_run() {
    let folder = TempDir::new().unwrap();
    let text = r##"(emitters: [(bursts: [1], lifetime: 9, velocity: (x: 60), size: 10, color: "#f00", look: Billboard(Square))],
        preview: (camera: Flat(160, 90), background: "#00f"))"##;
    fs::write(folder.path().join("a.effect.ron"), text).unwrap();
    succeeds(folder.path(), "render a.effect.ron --seconds 1 --size 160x90 --out a.png");
    let png = image::open(folder.path().join("a.png")).unwrap().into_rgb8();
    let red: Vec<u32> = (0..160).filter(|&x| png.get_pixel(x, 45).0 == [255, 0, 0]).collect();
    assert_eq!((png.dimensions(), red), ((160, 90), (135..145).collect()));
    assert_eq!(png.get_pixel(0, 0).0, [0, 0, 255]);

    succeeds(folder.path(), "render a.effect.ron --seconds 1 --size 160x90 --out a.gif");
    let gif = std::io::Cursor::new(fs::read(folder.path().join("a.gif")).unwrap());
    let frames =
        image::codecs::gif::GifDecoder::new(gif).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.iter().map(|frame| frame.delay().numer_denom_ms().0).sum::<u32>(), 1000);
    assert_eq!(frames[15].buffer().get_pixel(110, 45).0, [255, 0, 0, 255]);
}

#[test]
fn odd_names_stay_text_and_a_file_finds_its_pictures_from_anywhere() {
    let folder = TempDir::new().unwrap();
    let (folder, name) = (folder.path(), "=a,\"b\"\n");
    fs::create_dir_all(folder.join("assets/fx")).unwrap();
    image::RgbImage::new(1, 1).save(folder.join("assets/dot#1.png")).unwrap();
    image::RgbImage::new(1, 1).save(folder.join("secret.png")).unwrap();
    let text = |picture: &str| {
        format!(
            "(emitters: [(name: {name:?}, bursts: [1], look: Billboard(Texture({picture:?})))])"
        )
    };
    fs::write(folder.join("assets/fx/a.effect.ron"), text("../dot#1.png")).unwrap();
    assert_eq!(
        simulate(folder, "assets/fx/a.effect.ron --seconds 0.1")["emitters"][name]["live"],
        1
    );
    succeeds(folder, "new copy/b.effect.ron --from assets/fx/a.effect.ron");
    succeeds(folder, "check copy/b.effect.ron");

    fs::write(folder.join("assets/fx/a.effect.ron"), text("../../secret.png")).unwrap();
    fails(command(folder, "check assets/fx/a.effect.ron"), 1, "assets/fx/a.effect.ron:1:");
}

/// Bevy keeps some of a device's limits for the life of a process, so each picture has its own.
#[test]
fn scenes_of_every_look_are_the_same_within_the_limits_of_webgl2() {
    let folder = TempDir::new().unwrap();
    let names = "campfire magic-missile impact explosion slash leaves pixel-dust knight galaxy smoke flag bridge ball-collisions";
    for scene in names.split(' ').map(|name| bevy_motes::scenes::Scene::named(name).unwrap()) {
        let (name, moment) = (scene.name(), scene.load().unwrap().effect().preview.moment.min(3.0));
        let fewer = fewer(name);
        let runs = ["functionality", "webgl2"].map(|limits| {
            let line = format!(
                "render {name} --seconds {moment} --size 160x90 --out {limits}.png {fewer}"
            );
            (
                command(folder.path(), &line).env("WGPU_SETTINGS_PRIO", limits).spawn().unwrap(),
                limits,
            )
        });
        let [full, limited] = runs.map(|(mut run, limits)| {
            assert!(run.wait().unwrap().success(), "{name} with {limits}");
            image::open(folder.path().join(format!("{limits}.png"))).unwrap().into_rgb8()
        });
        let distance = |other: &mut dyn Iterator<Item = &u8>| -> u32 {
            full.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
        };
        let (detail, difference) =
            (distance(&mut full[(0, 0)].0.iter().cycle()), distance(&mut limited.iter()));
        assert!(detail > 3000 && difference < detail / 10, "{name}: {difference} of {detail}");
    }
}

#[test]
fn check_warns_once_of_what_does_nothing_and_still_passes() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.effect.ron"), "(emitters: [\n(speed: 5)])").unwrap();
    let Output { status, stdout, stderr } =
        command(folder.path(), "check ./a.effect.ron sparks").output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success() && stdout == "./a.effect.ron: ok\nsparks: ok\n", "{stdout}");
    let start = "./a.effect.ron:2:1: warning: emitters[0]: it never emits";
    assert!(stderr.starts_with(start) && stderr.lines().count() == 1, "{stderr}");
}

#[cfg(target_os = "linux")]
mod outputs {
    use std::{fs::File, os::unix::fs::symlink};

    use super::*;

    #[test]
    fn an_output_that_is_an_input_under_any_name_is_refused() {
        let folder = TempDir::new().unwrap();
        let at = |name: &str| folder.path().join(name);
        let text = r#"(emitters: [(rate: 1, shape: Picture("p.png"), look: Billboard(shader: "s.wgsl"))])"#;
        fs::write(at("a.effect.ron"), text).unwrap();
        fs::write(at("s.wgsl"), "fn shade(s: Sprite) -> vec4f { return s.color; }").unwrap();
        for name in ["p.png", "other.png"] {
            image::RgbImage::new(1, 1).save(at(name)).unwrap();
        }
        symlink("a.effect.ron", at("soft.gif")).unwrap();
        fs::hard_link(at("a.effect.ron"), at("hard.csv")).unwrap();
        let contents =
            || ["a.effect.ron", "s.wgsl", "p.png", "other.png"].map(|it| fs::read(at(it)).unwrap());
        let before = contents();

        for line in [
            "simulate --csv a.effect.ron",
            "simulate --csv ./soft.gif",
            "simulate --csv hard.csv",
            "simulate --csv s.wgsl",
            "simulate --csv other.png --image other.png",
            "render --out p.png",
            "render --out soft.gif",
            "render --out other.png --image ./other.png",
        ] {
            fails(
                command(folder.path(), &format!("{line} a.effect.ron --seconds 0.1")),
                1,
                "is the input",
            );
        }
        for line in ["check sparks", "simulate --seconds 0", "new b.effect.ron --from"] {
            let mut appending = command(folder.path(), &format!("{line} a.effect.ron"));
            appending.stdout(File::options().append(true).open(at("a.effect.ron")).unwrap());
            fails(appending, 1, "standard output is the input a.effect.ron");
        }
        assert!(contents() == before);
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_even_behind_a_link() {
        let folder = TempDir::new().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::write(at("old.csv"), "old").unwrap();
        symlink("old.csv", at("link.csv")).unwrap();
        for line in [
            "simulate sparks --seconds 1 --csv old.csv",
            "simulate sparks --seconds 1 --csv link.csv",
            "new new.effect.ron",
        ] {
            // With no room for any file, each write fails.
            let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line}");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_motes")]).current_dir(&folder);
            fails(shell, 1, "cannot write");
        }
        assert_eq!(fs::read_to_string(at("old.csv")).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

        succeeds(folder.path(), "simulate sparks --seconds 1 --csv link.csv");
        assert!(at("link.csv").is_symlink() && fs::read(at("old.csv")).unwrap().len() > 99);
    }

    #[test]
    fn a_full_disk_exits_with_1_and_a_closed_pipe_does_not_panic() {
        let closed = || std::io::pipe().unwrap().1;
        let mut rows = command(Path::new("."), "simulate sparks --seconds 1 --csv /dev/stdout");
        assert!(rows.stdout(closed()).status().unwrap().success());
        for line in [
            "list",
            "check sparks",
            "simulate sparks --seconds 0",
            "new a.effect.ron",
            "--help",
            "--version",
        ] {
            let mut full = command(Path::new("."), line);
            let folder = TempDir::new().unwrap();
            full.current_dir(&folder).stdout(File::create("/dev/full").unwrap());
            fails(full, 1, "cannot write to standard output");

            let folder = TempDir::new().unwrap();
            let status = command(folder.path(), line).stdout(closed()).status().unwrap();
            assert!(status.success(), "{line}");
        }
        fails(
            command(Path::new("."), "simulate sparks --seconds 0 --csv /dev/full"),
            1,
            "cannot write /dev/full",
        );
        for (line, code) in [("check nothing", 1), ("check nothing sparks", 1), ("nothing", 2)] {
            let output = command(Path::new("."), line).stderr(closed()).output().unwrap();
            assert_eq!(output.status.code(), Some(code), "{line}");
        }
    }
}

#[test]
fn import_reports_each_emitter_and_goes_on_past_a_bad_file() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    fs::write(folder.join("old.tscn"), "[gd_scene format=2]").unwrap();
    fs::write(
        folder.join("jet.tscn"),
        "[gd_scene format=3]\n[node name=\"Jet\" type=\"CPUParticles2D\"]\nwobble = 2",
    )
    .unwrap();
    let Output { status, stdout, stderr } =
        command(folder, "import old.tscn jet.tscn --out fx --json").output().unwrap();
    let (report, stderr): (Value, _) =
        (serde_json::from_slice(&stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert!(
        status.code() == Some(1)
            && stderr.contains("Godot 3")
            && stderr.contains("Jet: dropped wobble"),
        "{stderr}"
    );
    let [jet] = &report["emitters"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(
        jet["name"] == "Jet"
            && jet["approximated"] == serde_json::json!([])
            && jet["dropped"][0].as_str().unwrap().starts_with("wobble")
    );
    assert_eq!(
        simulate(folder, &format!("{} --seconds 0.55", jet["file"].as_str().unwrap()))["live"],
        5
    );
}

#[test]
fn a_model_that_is_missing_or_lacks_its_node_fails_the_check() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    fs::write(
        folder.join("bare.gltf"),
        r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "Lid"}]}"#,
    )
    .unwrap();
    for (effect, cause) in [
        (r#"(colliders: [(shape: Model("gone.glb"))])"#, "gone.glb"),
        (r#"(preview: (model: (path: "gone.glb")))"#, "gone.glb"),
        (r#"(emitters: [(rate: 1, look: Solid(shape: Model("bare.gltf#Led")))])"#, "Lid"),
        (
            r#"(cloths: [(shape: Character("Cape"))], preview: (model: (path: "bare.gltf")))"#,
            "`Cape`",
        ),
        (r#"(preview: (model: (path: "bare.gltf", clip: "Run")))"#, "no clip named `Run`"),
    ] {
        fs::write(folder.join("a.effect.ron"), effect).unwrap();
        fails(command(folder, "check a.effect.ron"), 1, cause);
        fails(command(folder, "simulate a.effect.ron --seconds 1"), 1, cause);
    }
}

#[test]
fn an_effect_waits_for_its_preview_s_model_without_a_word() {
    let folder = TempDir::new().unwrap();
    let output = command(folder.path(), "simulate knight --seconds 0.1").output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8(output.stderr).unwrap()),
        (Some(0), String::new())
    );
}
