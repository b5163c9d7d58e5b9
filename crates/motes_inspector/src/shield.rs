//! Keeps input that is meant for the panels from the game, and holds a window open over unsaved edits.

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
    window::{CursorGrabMode, CursorOptions, PrimaryWindow, WindowCloseRequested},
};

use crate::{Inspector, document::Document, panel::Dialog};

/// What the panels took up when they were last drawn, in logical pixels.
#[derive(Default)]
pub(crate) struct Claim {
    pub panels: Vec<Rect>,
    pub scene: Option<Rect>,
    /// Whether the last press was on a panel.
    pub engaged: bool,
    /// Whether they have the pointer everywhere: in a drag, a menu or a dialog.
    pub pointer: bool,
    /// Whether they have the keys wherever the pointer is.
    pub keys: bool,
    /// Frames since egui last ran.
    pub age: u32,
    /// Whether the user has agreed to close the window.
    pub may_close: bool,
}

impl Claim {
    pub fn covers(&self, at: Vec2) -> bool {
        self.panels.iter().any(|panel| panel.contains(at))
    }

    fn is_current(&self) -> bool {
        self.age <= 2
    }
}

#[derive(SystemParam)]
pub(crate) struct Pointer<'w> {
    buttons: ResMut<'w, ButtonInput<MouseButton>>,
    motion: ResMut<'w, AccumulatedMouseMotion>,
    scroll: ResMut<'w, AccumulatedMouseScroll>,
    clicks: ResMut<'w, Messages<MouseButtonInput>>,
    moves: ResMut<'w, Messages<MouseMotion>>,
    turns: ResMut<'w, Messages<MouseWheel>>,
}

#[derive(SystemParam)]
pub(crate) struct Keys<'w> {
    codes: ResMut<'w, ButtonInput<KeyCode>>,
    meanings: ResMut<'w, ButtonInput<bevy::input::keyboard::Key>>,
    strokes: ResMut<'w, Messages<KeyboardInput>>,
}

/// Only new presses are taken, so what the game saw go down it also sees come up.
fn take_presses<T: Clone + Eq + std::hash::Hash + Send + Sync>(input: &mut ButtonInput<T>) {
    let pressed: Vec<T> = input.get_just_pressed().cloned().collect();
    pressed.into_iter().for_each(|button| input.reset(button));
}

pub(crate) fn keep_from_scene(
    windows: Query<(&Window, Option<&CursorOptions>), With<PrimaryWindow>>,
    mut inspector: ResMut<Inspector>,
    (pointer, keys): (Option<Pointer>, Option<Keys>),
) {
    let claim = &mut inspector.bypass_change_detection().claim;
    claim.age = claim.age.saturating_add(1);
    let (Ok((window, cursor)), Some(mut pointer), Some(mut keys)) =
        (windows.single(), pointer, keys)
    else {
        return;
    };
    // A game that has locked the pointer has it, wherever it is.
    if !claim.is_current() || cursor.is_some_and(|it| it.grab_mode == CursorGrabMode::Locked) {
        return;
    }
    let hovered = window.cursor_position().is_some_and(|at| claim.covers(at));
    if hovered || claim.pointer {
        take_presses(&mut pointer.buttons);
        pointer.scroll.delta = Vec2::ZERO;
        pointer.turns.clear();
        // A drag that began in the scene goes on over a panel.
        if pointer.buttons.get_pressed().len() + pointer.buttons.get_just_released().len() == 0 {
            pointer.motion.delta = Vec2::ZERO;
            pointer.moves.clear();
            pointer.clicks.clear();
        }
    }
    if hovered || claim.keys {
        take_presses(&mut keys.codes);
        take_presses(&mut keys.meanings);
        if keys.codes.get_just_released().len() == 0 {
            keys.strokes.clear();
        }
    }
}

pub(crate) fn hold_closing(
    mut requests: ResMut<Messages<WindowCloseRequested>>,
    primary: Query<(), With<PrimaryWindow>>,
    mut inspector: ResMut<Inspector>,
) {
    let mut cursor = requests.get_cursor();
    let closing =
        cursor.read(&requests).map(|it| it.window).find(|&window| primary.contains(window));
    let Some(window) = closing.filter(|_| inspector.documents.iter().any(Document::is_unsaved))
    else {
        return;
    };
    if inspector.claim.is_current() && !inspector.claim.may_close {
        requests.clear();
        inspector.dialog = Some(Dialog::Close(window));
    } else if !inspector.claim.may_close {
        warn_once!(
            "effects have unsaved edits, and with no egui context the inspector cannot ask about them"
        );
    }
}
