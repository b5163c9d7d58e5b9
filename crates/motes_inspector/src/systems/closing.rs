//! Asks about unsaved edits before the window closes.

use bevy::{
    prelude::*,
    window::{PrimaryWindow, WindowCloseRequested},
};

use crate::{
    document::Document,
    state::{Dialog, Inspector},
};

/// Replaces a request to close the primary window with a dialog, if there are unsaved edits.
pub(crate) fn confirm_closing(
    mut requests: ResMut<Messages<WindowCloseRequested>>,
    primary: Query<(), With<PrimaryWindow>>,
    mut inspector: ResMut<Inspector>,
) {
    let mut cursor = requests.get_cursor();
    let closing = cursor
        .read(&requests)
        .map(|request| request.window)
        .find(|&window| primary.contains(window));
    let Some(window) = closing else { return };
    if inspector.capture.may_close || !inspector.documents.iter().any(Document::is_unsaved) {
        return;
    }
    // With no egui context nothing can be asked, and the edits stay in their recovery copies.
    if inspector.capture.is_current() {
        requests.clear();
        inspector.dialog = Some(Dialog::Close(window));
    }
}
