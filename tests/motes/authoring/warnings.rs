//! What will have no effect is pointed out, and nothing else is.

use bevy::prelude::{App, AssetPlugin, DirectAssetAccessExt, MinimalPlugins, default};
use bevy_motes::{EffectWarning, ParticleEffect, scenes::Scene};

use crate::harness::*;

fn warnings(text: &str) -> Vec<EffectWarning> {
    read(text).unwrap_or_else(|error| panic!("{error}")).warnings()
}

fn fields(text: &str) -> Vec<String> {
    warnings(text).iter().map(EffectWarning::field).collect()
}

#[test]
fn no_built_in_scene_has_a_warning() {
    let all = Scene::all().iter().flat_map(|scene| scene.load().unwrap().warnings());
    assert_eq!(all.map(|warning| warning.to_string()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_setting_that_is_ignored_is_named_until_what_it_needs_is_there() {
    let texture = r#"shape: Texture("pictures/puff.png")"#;
    for (ignored, field, (from, to)) in [
        ("duration: 1, loop_gap: 1", "loop_gap", ("loop_gap", "looping: true, loop_gap")),
        ("bursts: [(every: 2)]", "bursts[0].every", ("every", "times: 2, every")),
        ("keep_alive: (interval: 1)", "keep_alive.interval", ("interval", "count: 1, interval")),
        ("thinning: (near: 1)", "thinning.near", ("near", "far: 2, near")),
        ("space: Local, inherit_velocity: 1", "inherit_velocity", ("Local", "World")),
        ("speed: 5, max_speed: 0", "speed", ("0", "1")),
        ("growth: 2, min_size: 1", "min_size", ("2", "0.5")),
        ("mass: 5, collision: (mutual: false)", "mass", ("false", "true")),
        ("collision: (mutual: false, substeps: 9)", "collision.substeps", ("false", "true")),
        ("collision: (response: Kill, friction: 1)", "collision.friction", ("Kill", "Bounce")),
        (
            "collision: (response: Ignore, report_hits: true)",
            "collision.report_hits",
            ("Ignore", "Kill"),
        ),
        ("spin: 9, look: Billboard(facing: Velocity)", "spin", ("Velocity", "Camera")),
        ("rotation: 9, look: Ribbon", "rotation", ("Ribbon", "Billboard")),
        ("size_over_life: [(0, 2)], look: Hidden", "size_over_life", ("Hidden", "Solid")),
        ("look: Billboard(soft: 1, blend: Opaque)", "look.soft", ("Opaque", "Add")),
        ("look: Ribbon(soft: 1, facing: Surface)", "look.soft", ("Surface", "Camera")),
        ("look: Billboard(order: OldOnTop, blend: Add)", "look.order", ("Add", "Alpha")),
        ("look: Billboard(shape: Glow, flipbook: 2)", "look.flipbook", ("shape: Glow", texture)),
        (
            &format!("look: Billboard({texture}, flipbook: (play: 5))"),
            "look.flipbook.play",
            ("play", "rows: 2, play"),
        ),
        (
            r#"look: Billboard(Disc(outline_color: "red"))"#,
            "look.shape.outline_color",
            ("outline_", "outline: 1, outline_"),
        ),
        ("look: Solid(shape: Cube, tumble: true, axis: (x: 1))", "look.axis", ("true", "false")),
        ("look: Solid(shape: Sphere, tumble: true)", "look.tumble", ("Sphere", "Cube")),
    ] {
        let with_rate = |fields: &str| one_emitter(&format!("rate: 1, {fields}"));
        assert_eq!(fields(&with_rate(ignored)), [format!("emitters[0].{field}")]);
        assert_eq!(fields(&with_rate(&ignored.replace(from, to))), [""; 0], "{to}");
    }
}

#[test]
fn parts_and_parameters_that_do_nothing_are_named() {
    let hit = r#"(name: "a", rate: 1, collision: Ignore), (parent: OnHit("a"), bursts: [1])"#;
    let child = |fields: &str, life: &str| {
        format!(r#"(emitters: [(name: "a", rate: 1, lifetime: {life}), ({fields})])"#)
    };
    for (text, field) in [
        (one_emitter("speed: 5"), "emitters[0]"),
        (one_emitter("bursts: [0]"), "emitters[0]"),
        (one_emitter("rate: 1, capacity: 0"), "emitters[0]"),
        (format!("(emitters: [{hit}])"), "emitters[1]"),
        ("(emission: 0, emitters: [(rate: 1)])".into(), "emission"),
        (r#"(parameters: {"a": 1, "b": 1}, emitters: [(rate: "a")])"#.into(), "parameters[1]"),
        ("(force_fields: [(falloff: 1)])".into(), "force_fields[0].falloff"),
        ("(cloths: [(shape: Line, shear: 1)])".into(), "cloths[0].shear"),
        ("(cloths: [(air: (density: 3))])".into(), "cloths[0].air.density"),
        ("(cloths: [()], colliders: [(), (layers: [3])])".into(), "colliders[1]"),
        ("(cloths: [(layers: [1])], force_fields: [()])".into(), "force_fields[0]"),
        (one_emitter("rate: 1, lifetime: 0"), "emitters[0].lifetime"),
        (one_emitter("rate: 1, size: 0"), "emitters[0].size"),
        (child(r#"parent: OnDeath("a"), bursts: [1]"#, "Forever"), "emitters[1].parent"),
        (child(r#"parent: Along("a"), rate: 1, delay: 3"#, "(1, 2)"), "emitters[1].delay"),
    ] {
        assert_eq!(fields(&text), [field]);
    }
}

#[test]
fn a_number_that_follows_a_parameter_may_be_turned_up() {
    let text = r#"(parameters: {"n": 0, "g": (value: 1, range: (0.5, 1))}, emission: "n",
        emitters: [(rate: "n", growth: "g", min_size: 1), (bursts: [(count: "n")])])"#;
    assert_eq!(fields(text), [""; 0]);
}

#[test]
fn a_follow_that_matches_no_part_is_named_with_its_place() {
    let text = "(colliders: [(name: \"torso\")],\ncloths: [(pins: [(follow: \"torso\"), (follow: \"trso\")])])";
    let [warning] = &warnings(text)[..] else { panic!("expected one warning") };
    let start = "test.effect.ron:2:46: warning: cloths[0].pins[1].follow: no part is called `trso`";
    assert!(warning.to_string().starts_with(start) && !warning.is_certain(), "{warning}");
}

#[test]
fn the_loader_logs_what_is_certain_once_however_many_play_it() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"(emitters: [(speed: 5)], cloths: [(pins: [(follow: "neck")])])"#;
    std::fs::write(folder.path().join("idle.effect.ron"), text).unwrap();
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    app.add_plugins((MinimalPlugins, assets));
    let mut sim = Sim::of(app, 60.0);
    for _ in 0..3 {
        let effect = ParticleEffect(sim.world().load_asset("idle.effect.ron"));
        sim.spawn(effect);
        sim.start();
        sim.run(0.1);
    }
    let [line] = &logged("idle.effect.ron:")[..] else { panic!("expected one warning") };
    assert!(line.contains("1:13: warning: emitters[0]: it never emits"), "{line}");
}
