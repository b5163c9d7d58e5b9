//! The input that belongs to the panels and not to the game.

use bevy::prelude::*;

/// What the panels covered and captured when they were last drawn. Areas are in logical pixels.
#[derive(Default)]
pub(crate) struct InputCapture {
    pub panels: Vec<Rect>,
    /// That of a window beside the panels, in egui's points, until the pass ends.
    pub window: Option<bevy_egui::egui::Rect>,
    /// The area that docked panels leave to the scene.
    pub scene: Option<Rect>,
    /// Whether the last press of a pointer button was on a panel.
    pub has_focus: bool,
    /// Whether the panels have the pointer wherever it is, as in a drag, a menu or a dialog.
    pub has_pointer: bool,
    /// Whether the panels have the keys wherever the pointer is.
    pub has_keys: bool,
    pub frames_since_drawn: u32,
    /// Whether the user has agreed to close the window.
    pub may_close: bool,
}

impl InputCapture {
    pub fn covers(&self, at: Vec2) -> bool {
        self.panels.iter().any(|panel| panel.contains(at))
    }

    /// Whether egui is still running. If it is not, nothing is captured.
    pub fn is_current(&self) -> bool {
        self.frames_since_drawn <= 2
    }
}
