//! Hides from `bevy_picking` what lies behind the panels.

use bevy::{
    camera::NormalizedRenderTarget,
    picking::{
        backend::PointerHits,
        pointer::{PointerId, PointerLocation},
    },
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};

use crate::state::Inspector;

/// Empties the hits of each pointer that the panels have, so that it hovers, presses and scrolls nothing.
/// A drag that began in the scene goes on.
pub(crate) fn clear_hits(
    mut hits: MessageMutator<PointerHits>,
    pointers: Query<(&PointerId, &PointerLocation)>,
    primary: Query<Option<&CursorOptions>, With<PrimaryWindow>>,
    inspector: Res<Inspector>,
) {
    let capture = &inspector.capture;
    let is_captured = |location: &PointerLocation| {
        let Some(location) = location.location() else { return false };
        let NormalizedRenderTarget::Window(window) = &location.target else { return false };
        let Ok(cursor) = primary.get(window.entity()) else { return false };
        let is_locked = cursor.is_some_and(|it| it.grab_mode == CursorGrabMode::Locked);
        capture.is_current()
            && !is_locked
            && (capture.has_pointer || capture.covers(location.position))
    };
    for hits in hits.read() {
        if pointers.iter().any(|(id, location)| *id == hits.pointer && is_captured(location)) {
            hits.picks.clear();
        }
    }
}
