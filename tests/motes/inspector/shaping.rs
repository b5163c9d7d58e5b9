//! The timeline, the large curve editor, and formulas.

use bevy_motes::EffectAsset;

use super::*;

fn selected(fields: &str) -> Desk {
    let mut desk = Desk::with_file(&format!("(emitters: [(name: \"jet\", {fields})])"));
    desk.click("select jet");
    desk
}

fn saved(desk: &mut Desk) -> EffectAsset {
    desk.click("Save");
    read(desk.on_disk()).unwrap()
}

#[test]
fn a_bar_on_the_timeline_drags_the_delay_the_duration_and_a_burst() {
    let mut desk = selected("rate: 5, duration: 1, lifetime: 1.5, bursts: [(time: 0.5, count: 3)]");
    desk.click("TIMELINE");
    desk.ui.run_steps(30);
    let place = |desk: &Desk, what: &str| desk.widget(&format!("{what} of jet")).rect().center().x;
    let second = 2.0 * (place(&desk, "duration") - place(&desk, "burst 0"));
    desk.drag("burst 0 of jet", [-0.25 * second, 0.0]);
    desk.drag("duration of jet", [-0.5 * second, 0.0]);
    // The timeline has closed in on what is now a shorter effect.
    let second = 4.0 * (place(&desk, "duration") - place(&desk, "burst 0"));
    desk.drag("delay of jet", [0.75 * second, 0.0]);
    let times = |desk: &Desk| {
        let emitter = desk.emitter();
        [emitter.bursts[0].time, emitter.duration, emitter.delay]
    };
    assert_eq!(times(&desk), [0.25, 0.5, 0.75]);
    desk.click("Undo");
    assert_eq!(times(&desk), [0.25, 0.5, 0.0]);
}

#[test]
fn the_large_editor_has_presets_tangents_and_a_band() {
    let mut desk =
        selected("keep_alive: 200, size: 1, lifetime: 9, size_over_life: [(0, 2), (1, 2)]");
    desk.click("enlarge emitters[0].size_over_life");
    desk.click("Fall");
    assert_eq!(
        saved(&mut desk).effect().emitters[0].emitter.size_over_life.0,
        [(0.0, 2.0), (1.0, 0.0)]
    );

    // This preset leaves its first key level. A tangent that is dragged up makes it rise.
    desk.click("Fade");
    let early = |desk: &mut Desk| {
        let effect = saved(desk);
        match effect.effect().emitters[0].emitter.drivers.get("size_over_life") {
            Some(bevy_motes::vary::Varying::Curve(curve)) => curve.sample(0.01),
            other => panic!("{other:?}"),
        }
    };
    within(early(&mut desk), 1.999..=2.0);
    desk.drag("tangent out", [0.0, -30.0]);
    assert!(early(&mut desk) > 2.005);

    desk.click("Between two curves");
    desk.click("Save");
    assert!(desk.on_disk().contains("Between("), "{}", desk.on_disk());
}

#[test]
fn a_formula_s_mistake_is_marked_in_place_and_its_names_are_listed() {
    let mut desk = selected(r#"rate: 5, on_step: "size = 1""#);
    let start = |desk: &mut Desk, text: &str| {
        desk.enter("emitters[0].on_step", text);
        desk.click("search");
        desk.widget("mistake in emitters[0].on_step").rect().left()
    };
    let [near, middle, far] =
        ["size = agee", "size = 1 + agee", "size = 1 + 1 + agee"].map(|it| start(&mut desk, it));
    assert!(middle > near + 16.0);
    within(far - middle, middle - near - 1.5..=middle - near + 1.5);

    desk.enter("emitters[0].on_step", "size = 2 *");
    desk.click("names for emitters[0].on_step");
    desk.click("age");
    assert_eq!(desk.emitter().on_step.text(), "size = 2 * age");
}

#[test]
fn a_look_keeps_what_it_shares_with_the_next() {
    let mut desk = selected("rate: 5, look: Billboard(blend: Add, brightness: 3)");
    desk.click("emitters[0].look");
    desk.click("Ribbon");
    let wanted = read(one_emitter("look: Ribbon(blend: Add, brightness: 3)")).unwrap();
    assert!(saved(&mut desk).effect().emitters[0].look == wanted.effect().emitters[0].look);
}

#[test]
fn a_colour_that_cannot_be_read_is_explained_and_nothing_moves() {
    let mut desk = selected("rate: 5");
    let before = desk.widget("emitters[0].rate").rect();
    desk.enter("emitters[0].color", "#ff80zz");
    assert!(desk.shows("\"#ff80zz\" is not a colour"));
    assert_eq!(desk.widget("emitters[0].rate").rect(), before);
}
