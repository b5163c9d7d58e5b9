//! Files: nothing is lost, and nothing changes but what was edited.

use bevy_motes::{Look, scenes::Scene};

use super::*;

#[test]
fn a_save_changes_only_what_was_edited() {
    let mut desk = Desk::with_file(FILE);
    desk.click("Save");
    assert_eq!(desk.on_disk(), FILE);

    let mut desk = edited();
    assert!(desk.shows("• a"));
    desk.press(Modifiers::COMMAND, Key::S);
    assert_eq!(desk.on_disk(), FILE.replace("50", "75"));
    assert!(!desk.is_unsaved());
    assert_eq!(fs::read_dir(&desk.folder).unwrap().count(), 1);

    desk.enter("emitters[0].rate", "9");
    desk.click("Revert");
    assert_eq!(desk.emitter().rate, 75.0);
}

#[test]
fn a_failed_write_leaves_the_file_and_the_edits() {
    let mut desk = edited();
    let mut permissions = desk.path().metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path(), permissions).unwrap();
    desk.click("Save");
    assert!(desk.shows("read-only"));

    desk.click("Save as");
    desk.enter("file name", "a.effect.ron/below");
    assert!(desk.shows("cannot write"));
    assert_eq!(desk.on_disk(), FILE);
    assert!(desk.is_unsaved());
}

#[test]
fn a_change_on_disk_is_followed_and_its_error_is_shown_with_its_line() {
    let mut desk = Desk::with_file(FILE);
    fs::write(desk.path(), FILE.replace("50", "600")).unwrap();
    desk.until(|desk| desk.emitter().rate == 600.0);
    fs::write(desk.path(), FILE.replace("rate", "rtae")).unwrap();
    desk.until(|desk| desk.shows("a.effect.ron:6:9"));
    assert_eq!(desk.emitter().rate, 600.0);
    fs::write(desk.path(), FILE).unwrap();
    desk.until(|desk| desk.emitter().rate == 50.0 && !desk.shows("a.effect.ron:6:9"));
    assert!(!desk.is_unsaved());
}

#[test]
fn a_file_that_has_never_loaded_shows_why() {
    let mut desk = Desk::loading(&FILE.replace("rate", "rtae"));
    desk.until(|desk| desk.shows("a.effect.ron:6:9"));
    fs::write(desk.path(), FILE).unwrap();
    desk.until(|desk| desk.shows("select jet"));
}

#[test]
fn a_change_on_disk_asks_before_it_replaces_edits() {
    for (answer, rate) in [("Keep my edits", 75.0), ("Load the other version", 600.0)] {
        let mut desk = edited();
        fs::write(desk.path(), FILE.replace("50", "600")).unwrap();
        desk.until(|desk| desk.shows(answer));
        assert_eq!(desk.emitter().rate, 75.0);
        desk.click(answer);
        assert_eq!((desk.emitter().rate, desk.is_unsaved()), (rate, rate == 75.0));
    }
}

#[test]
fn edits_outlive_the_last_instance() {
    let mut desk = edited();
    let old = desk.effect;
    desk.sim().world_mut().despawn(old);
    desk.sim().run(1.0);
    let handle = desk.sim().world().load_asset("a.effect.ron");
    desk.effect = desk.sim().spawn(ParticleEffect(handle));
    desk.settle();
    assert_eq!(desk.emitter().rate, 75.0);
}

#[test]
fn a_built_in_scene_is_saved_as_a_new_file_with_what_it_needs() {
    let mut desk = Desk::with(|sim, _| sim.play_scene("magic-missile", &[]));
    desk.click("Save");
    desk.click("Save file");
    let file = |path: &str| fs::read(desk.folder.path().join(path)).unwrap();
    let scene = Scene::named("magic-missile").unwrap();
    assert_eq!(file("magic-missile.effect.ron"), scene.text().as_bytes());
    assert_eq!(file("shaders/arcane.wgsl"), Scene::file("shaders/arcane.wgsl").unwrap());
}

#[test]
fn a_dropped_picture_is_used_at_once_and_copied_in_at_the_save() {
    let (mut desk, elsewhere) = (Desk::with_file(FILE), TempDir::new().unwrap());
    let (good, bad) = (elsewhere.path().join("dot.png"), elsewhere.path().join("bad.png"));
    image::RgbaImage::new(3, 2).save(&good).unwrap();
    fs::write(&bad, "not a picture").unwrap();
    desk.drop_file(bad);
    assert!(desk.shows("bad.png") && !desk.is_unsaved());

    desk.drop_file(good);
    let Look::Billboard(Billboard { shape: SpriteShape::Texture(picture), .. }) =
        &desk.playing().emitters[0].look
    else {
        panic!("it has no texture");
    };
    assert_eq!(picture.rgba().len(), 3 * 2 * 4);
    desk.click("Save");
    assert!(desk.on_disk().contains("Texture(\"pictures/dot.png\")"));
    assert!(desk.folder.path().join("pictures/dot.png").is_file());
}

#[test]
fn a_save_takes_in_what_is_being_typed() {
    let mut desk = Desk::with_file(&one_emitter(r#"name: "a", rate: 5"#));
    desk.click("select a");
    desk.click("emitters[0].name");
    desk.ui.event(egui::Event::Text("b".into()));
    desk.settle();
    desk.press(Modifiers::COMMAND, Key::S);
    assert_eq!(desk.on_disk(), one_emitter(r#"name: "ab", rate: 5"#));
}
