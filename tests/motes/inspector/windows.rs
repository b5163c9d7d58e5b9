//! What the game sees of the input, and closing.

use bevy::{
    input::{ButtonState, keyboard, mouse::MouseButtonInput},
    window::{PrimaryWindow, WindowCloseRequested, WindowEvent},
};

use super::*;

fn add_window(desk: &mut Desk) -> Entity {
    desk.sim().spawn((Window::default(), PrimaryWindow))
}

#[test]
fn pointer_and_keys_over_the_panel_never_reach_the_game() {
    let mut desk = Desk::with_text(FILE);
    let window = add_window(&mut desk);
    for (x, reaches) in [(100.0, false), (900.0, true)] {
        desk.sim().edit::<Window>(window).set_cursor_position(Some(vec2(x, 100.0)));
        desk.ui.step();
        let (world, state) = (desk.sim().world_mut(), ButtonState::Pressed);
        world.write_message(MouseButtonInput { button: MouseButton::Left, state, window });
        world.write_message(keyboard::KeyboardInput {
            key_code: KeyCode::Space,
            logical_key: keyboard::Key::Space,
            state,
            text: None,
            repeat: false,
            window,
        });
        desk.sim().frame();
        let world = desk.sim().world();
        assert_eq!(world.resource::<ButtonInput<_>>().pressed(MouseButton::Left), reaches);
        assert_eq!(world.resource::<ButtonInput<_>>().pressed(KeyCode::Space), reaches);
    }
}

#[test]
fn a_click_on_the_panel_never_reaches_the_games_picking() {
    #[derive(Resource, Default)]
    struct Clicks(usize);

    let mut desk = Desk::with_text(FILE);
    // Bevy picks a window wherever nothing else is hit.
    let window = add_window(&mut desk);
    desk.sim().init_resource::<Clicks>();
    desk.sim().add_observer(|_: On<Pointer<Click>>, mut clicks: ResMut<Clicks>| clicks.0 += 1);
    for (x, clicks) in [(100.0, 0), (900.0, 1)] {
        let moved = CursorMoved { window, position: vec2(x, 100.0), delta: None };
        let button = |state| MouseButtonInput { button: MouseButton::Left, state, window }.into();
        let events = [moved.into(), button(ButtonState::Pressed), button(ButtonState::Released)];
        for event in events {
            desk.sim().world_mut().write_message::<WindowEvent>(event);
            desk.settle();
        }
        assert_eq!(desk.sim().world().resource::<Clicks>().0, clicks);
    }
}

#[test]
fn closing_asks_about_unsaved_edits() {
    for (answer, closes, speed) in
        [("Cancel", false, "2"), ("Discard edits", true, "2"), ("Save all", true, "7")]
    {
        let mut desk = Desk::with_file(FILE);
        let window = add_window(&mut desk);
        desk.enter("power", "7");
        desk.sim().world_mut().write_message(WindowCloseRequested { window });
        desk.settle();
        assert!(desk.sim().exists(window));
        desk.click(answer);
        desk.settle();
        assert_eq!(desk.sim().exists(window), !closes, "{answer}");
        assert_eq!(desk.on_disk(), FILE.replace("value: 2", &format!("value: {speed}")));
    }
}

#[test]
fn the_panels_come_back_when_the_camera_is_replaced_and_survive_the_window() {
    let mut app = App::new();
    app.add_plugins(crate::offscreen::plugins().disable::<bevy::log::LogPlugin>()).add_plugins(
        MotesInspectorPlugin::default().with_layout(InspectorLayout::Docked { left: 0.0 }),
    );
    let mut sim = Sim::of(app, 60.0);
    sim.play("rate: 5");
    let window = sim.spawn((Window::default(), PrimaryWindow));
    for _ in 0..2 {
        let camera = sim.spawn(Camera2d);
        sim.run(0.1);
        assert!(sim.world().get::<bevy_egui::PrimaryEguiContext>(camera).is_some());
        assert!(sim.world().resource::<Inspector>().scene_area().is_some());
        sim.world_mut().despawn(camera);
        sim.run(0.1);
    }
    sim.spawn(Camera2d);
    sim.run(0.1);
    sim.world_mut().despawn(window);
    sim.run(0.1);
    assert!(sim.should_exit().is_none());
}
