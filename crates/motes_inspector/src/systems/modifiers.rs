//! Makes a shortcut work even if it is pressed and released within one slow frame.

use bevy::{
    input::keyboard::{Key, KeyboardInput},
    prelude::*,
};
use bevy_egui::{
    EguiInput,
    egui::{Event, Modifiers},
};

/// bevy_egui gives each key the modifiers that are held at the end of the frame. This adds the
/// modifiers that were released later in the same frame, and so were held when the key went down.
pub(crate) fn restore_modifiers(
    mut strokes: MessageReader<KeyboardInput>,
    mut inputs: Query<&mut EguiInput>,
) {
    let (mut has_key, mut held) = (false, Modifiers::NONE);
    for stroke in strokes.read() {
        let modifier = match stroke.logical_key {
            Key::Shift => Modifiers::SHIFT,
            Key::Control if !cfg!(target_os = "macos") => Modifiers::COMMAND,
            Key::Super if cfg!(target_os = "macos") => Modifiers::COMMAND,
            _ => Modifiers::NONE,
        };
        has_key |= stroke.state.is_pressed() && modifier.is_none();
        if has_key && !stroke.state.is_pressed() {
            held |= modifier;
        }
    }
    if !held.command {
        return;
    }
    for mut input in &mut inputs {
        for event in &mut input.events {
            if let Event::Key { modifiers, pressed: true, .. } = event {
                *modifiers |= held;
            }
        }
    }
}
