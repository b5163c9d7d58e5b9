//! Keeps the panels on the screen when a game replaces its camera.

use bevy::{camera::RenderTarget, prelude::*, window::PrimaryWindow};
use bevy_egui::{EguiGlobalSettings, PrimaryEguiContext};

/// bevy_egui gives its primary context only to the first camera that is spawned. If that camera is
/// gone, this gives the context to the topmost camera that draws to a window.
pub(crate) fn restore_context(
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, Ref<Camera>, &RenderTarget)>,
    settings: Option<Res<EguiGlobalSettings>>,
    windows: Query<(), With<PrimaryWindow>>,
    mut commands: Commands,
) {
    let is_automatic = settings.is_some_and(|settings| settings.auto_create_primary_context);
    if !is_automatic || windows.is_empty() || !contexts.is_empty() {
        return;
    }
    // bevy_egui may be about to give the context to a new camera itself.
    let on_screen = cameras.iter().filter(|(_, camera, target)| {
        camera.is_active && !camera.is_added() && matches!(target, RenderTarget::Window(_))
    });
    if let Some((entity, ..)) = on_screen.max_by_key(|(_, camera, _)| camera.order) {
        commands.entity(entity).try_insert(PrimaryEguiContext);
    }
}
