//! Handles and the brush, in a view of 200 points to a unit.

use super::*;

/// The one part, named `it`, is selected.
fn holding(list: &str, fields: &str) -> Desk {
    let mut desk = Desk::with_file(&format!("({list}: [(name: \"it\", {fields})])")).with_camera();
    desk.click("select it");
    desk
}

#[track_caller]
fn saves(desk: &mut Desk, list: &str, fields: &str) {
    desk.click("Save");
    let wanted = read(format!("({list}: [(name: \"it\", {fields})])")).unwrap();
    assert!(read(desk.on_disk()).unwrap().effect() == wanted.effect(), "{}", desk.on_disk());
}

#[test]
fn each_handle_goes_with_the_pointer_and_is_one_step_of_the_history() {
    let (tall, wide) = ("kill: [InsideBox(size: (1, 2, 1))]", "kill: [InsideBox(size: (1, 1, 1))]");
    for (list, before, handle, by, after) in [
        ("emitters", "", "move", [100.0, -50.0], "position: (0.5, 0.25, 0)"),
        ("emitters", "", "move x", [100.0, -50.0], "position: (0.5, 0, 0)"),
        (
            "emitters",
            "tilt: (0, 0, 90)",
            "move y",
            [9.0, 300.0],
            "tilt: (0, 0, 90), position: (0, -1.5, 0)",
        ),
        (
            "emitters",
            "shape: Sphere(radius: 1)",
            "radius",
            [-100.0, 30.0],
            "shape: Sphere(radius: 1.5)",
        ),
        (
            "emitters",
            "shape: Sphere(radius: 1)",
            "radius",
            [300.0, 0.0],
            "shape: Sphere(radius: 0)",
        ),
        (
            "emitters",
            "shape: Box(size: (1, 1, 1))",
            "size x",
            [-50.0, 0.0],
            "shape: Box(size: (1.5, 1, 1))",
        ),
        ("emitters", "kill: [Below(-1)]", "kill 0 height", [0.0, 100.0], "kill: [Below(-1.5)]"),
        ("emitters", wide, "kill 0 size y", [0.0, 100.0], tall),
        ("colliders", "shape: Sphere(1)", "radius", [100.0, 0.0], "shape: Sphere(0.5)"),
        ("force_fields", "shape: Box(1, 1, 1)", "size y", [0.0, 200.0], "shape: Box(1, 3, 1)"),
    ] {
        let mut desk = holding(list, before);
        desk.drag(&format!("handle {handle}"), by);
        saves(&mut desk, list, after);
        desk.click("Undo");
        saves(&mut desk, list, before);
    }
}

#[test]
fn a_handle_works_in_the_frame_of_a_turned_scaled_and_mirrored_instance() {
    let mut desk = holding("emitters", "");
    let (effect, turn) = (desk.effect, Quat::from_rotation_z(90f32.to_radians()));
    let pose = Transform::from_rotation(turn).with_scale(vec3(-2.0, 2.0, 2.0));
    desk.sim().world_mut().entity_mut(effect).insert(pose);
    desk.settle();
    // Its X points down the screen, and its Y to the left.
    desk.drag("handle move", [-100.0, 200.0]);
    saves(&mut desk, "emitters", "position: (0.5, 0.25, 0)");
}

#[test]
fn angles_follow_the_pointer_round_their_centre_and_snap() {
    let swing = |desk: &mut Desk, handle: &str, degrees: f32| {
        let arm = desk.widget(handle).rect().center() - on_screen(Vec3::ZERO);
        let by = egui::emath::Rot2::from_angle(-degrees.to_radians()) * arm - arm;
        desk.drag(handle, by.into());
    };
    let mut desk = holding("emitters", "shape: Cone(angle: 20, radius: 0)");
    swing(&mut desk, "handle angle", 12.0);
    desk.click("Turn");
    desk.click("Snap");
    swing(&mut desk, "handle turn z", 41.0);
    desk.click("Move");
    // Lengths snap to 0.2 at this zoom.
    desk.drag("handle move x", [73.0, 0.0]);
    saves(
        &mut desk,
        "emitters",
        "shape: Cone(angle: 32, radius: 0), tilt: (0, 0, 45), position: (0.4, 0, 0)",
    );
}

#[test]
fn a_setting_that_follows_a_parameter_has_no_handle() {
    let text =
        r#"(parameters: {"r": (value: 1)}, emitters: [(name: "it", shape: Sphere(radius: "r"))])"#;
    let mut desk = Desk::with_text(text).with_camera();
    desk.click("select it");
    assert!(desk.shows("handle move") && !desk.shows("handle radius"));
}

#[test]
fn a_click_selects_a_part_by_its_mark_or_by_a_particle() {
    let text = r#"(colliders: [(position: (1, -1, 0), shape: Sphere(0.1))],
        emitters: [(keep_alive: 1, lifetime: Forever, speed: 0, size: 0.5, shape: Points([(-1, 2, 0)]))])"#;
    let mut desk = Desk::with_text(text).with_camera();
    desk.settle();
    desk.click_at(on_screen(vec3(1.0, -1.0, 0.0)));
    assert!(desk.shows("colliders[0].shape"));
    desk.click_at(on_screen(vec3(-1.1, 2.0, 0.0)));
    assert!(desk.shows("emitters[0].rate"));
}

#[test]
fn the_brush_pins_what_it_covers_and_erases_it() {
    let grid = "shape: Grid(across: (1.5, 0, 0), down: (0, -2, 0), columns: 3, rows: 3)";
    let mut desk = holding("cloths", &format!("{grid}, pins: [], forces: []"));
    desk.click("Paint");
    // Along the middle row, whose particles are 1, 4 and 7.
    let left = on_screen(desk.ui.state().positions(desk.effect)[1]);
    desk.drag_from(left, [300.0, 0.0]);
    saves(
        &mut desk,
        "cloths",
        &format!("{grid}, pins: [(on: Indices([1, 4, 7]), in_place: true)], forces: []"),
    );
    desk.click("Erase");
    desk.drag_from(left, [2.0, 0.0]);
    saves(
        &mut desk,
        "cloths",
        &format!("{grid}, pins: [(on: Indices([4, 7]), in_place: true)], forces: []"),
    );
}
