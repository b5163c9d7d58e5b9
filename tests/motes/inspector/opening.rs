//! New, Open, Import, recent files, and copying between effects.

use super::*;

const OTHER: &str = "(\n    emitters: [\n        (\n            name: \"mist\",\n            rate: 1,\n        ),\n    ],\n)\n";

fn open(desk: &mut Desk, action: &str, name: &str, text: &str) {
    fs::write(desk.folder.path().join(name), text).unwrap();
    desk.click("File");
    desk.click(action);
    desk.click(name);
}

fn playing(desk: &mut Desk) -> usize {
    let world = desk.sim().world_mut();
    world.query::<&ParticleEffect>().iter(world).count()
}

#[test]
fn an_opened_file_plays_while_it_is_selected_and_is_remembered() {
    let mut desk = Desk::with_file(FILE);
    open(&mut desk, "Open", "b.effect.ron", OTHER);
    desk.until(|desk| desk.shows("select mist"));
    assert_eq!(playing(&mut desk), 2);
    desk.click("select a");
    assert_eq!(playing(&mut desk), 1);

    let Desk { folder, store, .. } = desk;
    let mut next = Desk::within(folder, store, |sim, _| sim.play_file(FILE));
    next.click("File");
    next.click("b.effect.ron");
    next.until(|desk| desk.shows("select mist"));
}

#[test]
fn every_template_plays_and_saves() {
    for template in ["Empty, 3D", "Empty, 2D", "Fountain", "Burst", "Flag"] {
        let mut desk = Desk::with_text(FILE);
        desk.click("File");
        desk.click(template);
        assert_eq!(playing(&mut desk), 2, "{template}");
        desk.click("Save as");
        desk.enter("file name", "a");
        read(desk.on_disk()).unwrap();
    }
}

#[test]
fn an_import_is_written_and_played_and_a_bad_one_says_why() {
    let mut desk = Desk::with_file(FILE);
    let scene = "[gd_scene format=3]\n[node name=\"Dust\" type=\"CPUParticles2D\"]\namount = 12\n";
    open(&mut desk, "Import", "dust.tscn", scene);
    desk.until(|desk| desk.shows("select dust"));
    assert!(desk.folder.path().join("imported/dust.effect.ron").is_file());

    open(&mut desk, "Import", "old.tscn", &scene.replace("format=3", "format=2"));
    assert!(desk.shows("Godot 3"));
}

#[test]
fn a_part_is_pasted_with_its_parameter_and_in_the_file_s_own_layout() {
    let mut desk = Desk::with_file(FILE);
    desk.right_click("select jet");
    desk.click("Copy part");
    open(&mut desk, "Open", "b.effect.ron", OTHER);
    desk.until(|desk| desk.shows("select mist"));
    desk.right_click("select b");
    desk.click("Paste part");
    desk.click("Add part");
    desk.click("Add emitter");
    desk.click("Save");

    let text = fs::read_to_string(desk.folder.path().join("b.effect.ron")).unwrap();
    let (pasted, source) = (read(&text).unwrap(), read(FILE).unwrap());
    assert!(pasted.effect().emitters[1] == source.effect().emitters[0]);
    assert!(pasted.effect().parameters.iter().eq(source.effect().parameters.iter()));
    assert_eq!(
        text.lines().filter(|line| line.starts_with("            name: ")).count(),
        3,
        "{text}"
    );
    assert_eq!(
        text.lines().filter(|line| line.starts_with("            rate: ")).count(),
        3,
        "{text}"
    );
}

#[test]
fn a_curve_is_pasted_into_another_effect() {
    let curve = "size_over_life: [(0, 3), (0.5, 1), (1, 2)]";
    let mut desk = Desk::with_file(&format!("(emitters: [(name: \"jet\", {curve})])"));
    desk.click("select jet");
    desk.right_click("size over life");
    desk.click("Copy value");
    open(&mut desk, "Open", "b.effect.ron", &OTHER.replace("rate: 1", "size_over_life: [(0, 1)]"));
    desk.until(|desk| desk.shows("select mist"));
    desk.click("select mist");
    desk.right_click("size over life");
    desk.click("Paste value");
    desk.click("Save");
    assert!(fs::read_to_string(desk.folder.path().join("b.effect.ron")).unwrap().contains(curve));
}
