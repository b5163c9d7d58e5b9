//! The transport, mute and solo, and pins.

use bevy_motes::{BackendStatus, PlayState};

use super::*;

fn playback(desk: &Desk) -> &Playback {
    desk.ui.state().get(desk.effect)
}

#[test]
fn the_transport_pauses_steps_scrubs_and_restarts() {
    let mut desk = Desk::with_text(&one_emitter("rate: 10, lifetime: 99"));
    desk.click("Play or pause");
    let paused_at = playback(&desk).time();
    desk.click("Step");
    near((playback(&desk).time() - paused_at) as f32, 1.0 / 60.0, 1e-6);
    assert_eq!(playback(&desk).state(), PlayState::Paused);

    desk.drag("timeline", [900.0, 0.0]);
    near(playback(&desk).time() as f32, 10.0, 0.01);
    within(desk.ui.state().pool(desk.effect).len(), 100..=101);
    desk.click("Restart");
    assert_eq!(playback(&desk).time(), 0.0);

    desk.enter("playback speed", "0.5");
    desk.click("Seed");
    desk.enter("playback seed", "7");
    assert_eq!((playback(&desk).speed, playback(&desk).seed), (0.5, Some(7)));
}

#[test]
fn mute_and_solo_silence_parts_and_leave_the_file() {
    let mut desk = Desk::with_text(
        r#"(emitters: [(name: "a", rate: 60, lifetime: 0.02), (name: "b")],
            force_fields: [(name: "pull", force: Gravity)])"#,
    );
    let hidden = |desk: &Desk| {
        ["a", "b"].map(|name| {
            let sim = desk.ui.state();
            sim.world().get(sim.part(desk.effect, name)) == Some(&Visibility::Hidden)
        })
    };
    for (label, expected) in
        [("Solo a", [false, true]), ("Mute a", [true, true]), ("Solo a", [true, false])]
    {
        desk.click(label);
        assert_eq!(hidden(&desk), expected, "{label}");
    }
    let falls = |desk: &Desk| desk.ui.state().velocities(desk.effect)[0].y < 0.0;
    assert!(falls(&desk));
    desk.click("Mute pull");
    assert!(!falls(&desk) && !desk.is_unsaved());
}

#[test]
fn a_solo_follows_a_part_that_is_renamed_and_ends_with_it() {
    let mut desk = Desk::with_text(r#"(emitters: [(name: "a", rate: 9), (name: "b", rate: 9)])"#);
    let is_hidden = |desk: &Desk, name| {
        let sim = desk.ui.state();
        sim.world().get(sim.part(desk.effect, name)) == Some(&Visibility::Hidden)
    };
    desk.click("select a");
    desk.click("Solo a");
    desk.enter("emitters[0].name", "flame");
    assert!(!is_hidden(&desk, "flame") && is_hidden(&desk, "b"));
    desk.click("Remove");
    assert!(!is_hidden(&desk, "b"));
}

#[test]
fn a_click_pins_and_frees_a_particle_of_a_cloth() {
    let mut desk = Desk::with_text("(cloths: [(name: \"sheet\", pins: [Top])])").with_camera();
    desk.click("select sheet");
    desk.click("Play or pause");

    let lowest = desk.ui.state().positions(desk.effect).into_iter();
    let lowest = lowest.min_by(|a, b| (a.y + a.x).total_cmp(&(b.y + b.x))).unwrap();
    for pins in [2, 1] {
        desk.click_at(on_screen(lowest));
        assert_eq!(desk.playing().cloths[0].cloth.pins.len(), pins);
    }
}

#[test]
fn the_back_end_is_switched_and_a_fallback_is_explained() {
    let mut desk = Desk::with_text(&one_emitter("rate: 10"));
    let status = |desk: &Desk| *desk.ui.state().get::<BackendStatus>(desk.effect);
    desk.click("GPU");
    assert_eq!((status(&desk).wanted(), status(&desk).running()), (Backend::Gpu, Backend::Cpu));
    desk.ui.get_by_label("Not on the GPU, since the app has no renderer.");
    desk.click("As saved");
    assert_eq!(status(&desk).wanted(), Backend::Cpu);
}
