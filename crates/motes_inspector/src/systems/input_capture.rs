//! Hides from the game the input that is meant for the panels.

use bevy::{
    ecs::system::SystemParam,
    input::{
        keyboard::KeyboardInput,
        mouse::{
            AccumulatedMouseMotion, AccumulatedMouseScroll, MouseButtonInput, MouseMotion,
            MouseWheel,
        },
    },
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};

use crate::state::Inspector;

#[derive(SystemParam)]
pub(crate) struct PointerInput<'w> {
    buttons: ResMut<'w, ButtonInput<MouseButton>>,
    motion: ResMut<'w, AccumulatedMouseMotion>,
    scroll: ResMut<'w, AccumulatedMouseScroll>,
    button_messages: ResMut<'w, Messages<MouseButtonInput>>,
    motion_messages: ResMut<'w, Messages<MouseMotion>>,
    wheel_messages: ResMut<'w, Messages<MouseWheel>>,
}

#[derive(SystemParam)]
pub(crate) struct KeyInput<'w> {
    codes: ResMut<'w, ButtonInput<KeyCode>>,
    logical: ResMut<'w, ButtonInput<bevy::input::keyboard::Key>>,
    messages: ResMut<'w, Messages<KeyboardInput>>,
}

/// Removes only the new presses, so that the game sees the release of a button whose press it saw.
fn take_presses<T: Clone + Eq + std::hash::Hash + Send + Sync>(input: &mut ButtonInput<T>) {
    let pressed: Vec<T> = input.get_just_pressed().cloned().collect();
    for button in pressed {
        input.reset(button);
    }
}

pub(crate) fn capture_input(
    windows: Query<(&Window, Option<&CursorOptions>), With<PrimaryWindow>>,
    mut inspector: ResMut<Inspector>,
    pointer: Option<PointerInput>,
    keys: Option<KeyInput>,
) {
    let capture = &mut inspector.bypass_change_detection().capture;
    capture.frames_since_drawn = capture.frames_since_drawn.saturating_add(1);
    let (Ok((window, cursor)), Some(mut pointer), Some(mut keys)) =
        (windows.single(), pointer, keys)
    else {
        return;
    };
    // A game that has locked the pointer keeps its input, even over a panel.
    if !capture.is_current() || cursor.is_some_and(|it| it.grab_mode == CursorGrabMode::Locked) {
        return;
    }
    let hovered = window.cursor_position().is_some_and(|at| capture.covers(at));
    if hovered || capture.has_pointer {
        take_presses(&mut pointer.buttons);
        pointer.scroll.delta = Vec2::ZERO;
        pointer.wheel_messages.clear();
        // The motion stays while a button is held, so that a drag from the scene can cross a panel.
        if pointer.buttons.get_pressed().len() + pointer.buttons.get_just_released().len() == 0 {
            pointer.motion.delta = Vec2::ZERO;
            pointer.motion_messages.clear();
            pointer.button_messages.clear();
        }
    }
    if hovered || capture.has_keys {
        take_presses(&mut keys.codes);
        take_presses(&mut keys.logical);
        if keys.codes.get_just_released().len() == 0 {
            keys.messages.clear();
        }
    }
}
